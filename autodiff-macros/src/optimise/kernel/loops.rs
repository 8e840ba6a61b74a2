//! The loops of a kernel: a `for`, or a call that consumes an iterator.

use super::build::{Builder, OpenLoop};
use super::invariance::Changes;
use super::premises::is_pure;
use super::program::*;
use super::views::ingredients;
use crate::ir::{Binding, Block, Closure, Expr, ExprKind, Form, LocalId, Pattern, Step};
use crate::optimise::chains::{Chain, Consumer, chain_of};

impl<'e> Builder<'e> {
    pub(super) fn repeat(&mut self, expr: &'e Expr, is_root: bool) -> Option<Loop<'e>> {
        if let ExprKind::For(each) = &expr.kind {
            let build = |this: &mut Self| this.block(&each.body, false).map(|_| LoopForm::For(each));
            return self.iterate(
                expr,
                &each.source,
                (&each.pattern, each.target.result),
                Some(&each.body),
                build,
            );
        }
        let call = expr.as_call()?;
        let Chain { source, stages, consumer } = chain_of(call)?;
        let &(closure, _) = stages.first()?;
        let build = |this: &mut Self| match consumer {
            Consumer::ForEach => this.tail(&closure.body, false).map(|_| LoopForm::ForEach(closure)),
            Consumer::Fold(initial) if !this.varies(initial) => this.fold(initial, closure, is_root),
            Consumer::Fold(_) | Consumer::Product => None,
            Consumer::Collect if !is_root => None,
            Consumer::Sum | Consumer::Collect => Some(LoopForm::Map {
                map: call.receiver()?,
                closure,
                item: this.tail(&closure.body, true)??,
                is_collected: matches!(consumer, Consumer::Collect),
            }),
        };
        self.iterate(
            expr,
            source,
            (&closure.parameters.last()?.0, closure.this),
            closure.body.block().filter(|_| matches!(closure.body.kind, ExprKind::Block(..))),
            build,
        )
    }

    pub(super) fn fold(
        &mut self,
        initial: &Expr,
        closure: &'e Closure,
        is_root: bool,
    ) -> Option<LoopForm<'e>> {
        let pattern = &closure.parameters[0].0;
        let variables: Vec<_> = pattern.locals().map(|local| self.declare(local)).collect();
        self.is_plain(initial).then_some(())?;
        if pattern.as_variable().is_some() {
            let accumulators = vec![(variables[0], self.tail(&closure.body, true)??)];
            return Some(LoopForm::Fold { closure, accumulators, tuple: None });
        }
        let mut tuple = &*closure.body;
        if let ExprKind::Block(None, block) = &tuple.kind {
            self.statements(block)?;
            tuple = block.tail.as_ref()?;
        }
        let is_flat = |(i, binding): (usize, &Binding)| matches!(binding.path.as_deref(), Some([Step::Field { name, .. }]) if *name == i.to_string());
        let is_tuple = matches!(&tuple.kind, ExprKind::Construct(it) if matches!(it.form, Form::Tuple) && it.fields.len() == variables.len());
        (is_root && is_tuple && pattern.bindings.iter().enumerate().all(is_flat)).then_some(())?;
        let next = self.operands(&tuple.children())?;
        Some(LoopForm::Fold {
            closure,
            accumulators: variables.into_iter().zip(next).collect(),
            tuple: Some(tuple),
        })
    }

    /// `items` is the pattern that gets each item, and the first local that the loop declares.
    pub(super) fn iterate(
        &mut self,
        expr: &'e Expr,
        source: &'e Expr,
        items: (&'e Pattern, LocalId),
        block: Option<&'e Block>,
        build: impl FnOnce(&mut Self) -> Option<LoopForm<'e>>,
    ) -> Option<Loop<'e>> {
        let (id, changes) = (self.fresh(), Changes::of(expr, items.1, self.body, self.facts));
        self.first_locals.push(items.1);
        let statements =
            block.iter().flat_map(|block| block.children()).map(|statement| statement.id).collect();
        // The kernel reads its inputs before the source runs.
        let impure: Vec<_> = ingredients(source).into_iter().filter(|part| !is_pure(part)).collect();
        impure.iter().all(|part| self.is_plain(part)).then_some(())?;
        self.loops.push(OpenLoop {
            id,
            changes,
            statements,
            before: Vec::new(),
            conditions: 0,
            is_starting: true,
            source,
            is_source_pure: impure.is_empty(),
        });
        let (mut before, count) = self.nested(|this| {
            let item = this.item(source, Whole::Iteration(id), id)?;
            this.bind(items.0, &item)?;
            let count = this.count(source, id).filter(|_| !this.varies(source));
            // Anything else may be endless, or not even an iterator of std's.
            (count.is_some() || item.is_in_array() || matches!(source.kind, ExprKind::Range(_, _, Some(_))))
                .then_some(())?;
            count.iter().for_each(|count| this.use_whole(count));
            Some(count.map_or(Count::Saved, Count::Replayed))
        })?;
        self.loops.last_mut()?.is_starting = false;
        let (body, form) = self.nested(build)?;
        before.extend(self.loops.pop()?.before);
        let repeat = Loop { id, expr, source, form, before, count, body, probe: None };
        let probe = self.probe(&repeat, items);
        Some(Loop { probe, ..repeat })
    }
}
