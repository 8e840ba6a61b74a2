//! From a loop in the IR to a [`Kernel`]. Anything that a kernel cannot express gives `None`.

use super::invariance::{Changes, Path, is_pure};
use super::kernel::*;
use super::views::Item;
use crate::analysis::Facts;
use crate::analysis::types::Type;
use crate::hints;
use crate::ir::{
    Binding, Block, Body, Closure, Expr, ExprId, ExprKind, Form, Let, LocalId, Statement, Step, UnaryOp,
};
use std::collections::BTreeMap;

/// The kernel for a `for`, or for a call that consumes an iterator.
pub fn kernel_of<'e>(expr: &'e Expr, body: &'e Body, facts: &'e Facts) -> Option<Kernel<'e>> {
    let leaves =
        |part: &Expr| matches!(part.kind, ExprKind::Exit(_) | ExprKind::Try { .. } | ExprKind::Opaque { .. });
    let mut builder = Builder {
        body,
        facts,
        root: expr,
        loops: Vec::new(),
        operations: Vec::new(),
        items: BTreeMap::new(),
        saved_locals: BTreeMap::new(),
        lent: Vec::new(),
        consumed: Vec::new(),
        variables: Vec::new(),
        arrays: Vec::new(),
        accesses: Vec::new(),
        saves: Vec::new(),
        count: 0,
        needs_iterations: None,
    };
    let nest = builder.repeat(expr, true).filter(|_| !expr.any(&leaves))?;
    let is_lent = |base: &Expr| builder.is_lent(base);
    let written: Vec<_> =
        builder.arrays.iter().map(|array| array.is_written || is_lent(array.base)).collect();
    let Builder { variables, mut arrays, accesses, saves, needs_iterations, .. } = builder;
    arrays.iter_mut().zip(written).for_each(|(array, is_written)| array.is_written = is_written);
    let has_work = !variables.is_empty() || arrays.iter().any(|array| array.varies);
    has_work.then_some(Kernel { nest, variables, arrays, accesses, saves, needs_iterations })
}

pub(super) struct Builder<'e> {
    pub body: &'e Body,
    pub facts: &'e Facts,
    root: &'e Expr,
    pub loops: Vec<OpenLoop<'e>>,
    /// Those of the block being built.
    pub operations: Vec<Operation<'e>>,
    pub items: BTreeMap<LocalId, Item<'e>>,
    /// The variables whose present value the current run of straight-line code has saved.
    pub saved_locals: BTreeMap<LocalId, usize>,
    /// The variables that are borrowed mutably by an iterator or a sub-slice.
    lent: Vec<LocalId>,
    /// The sequences that may be moved into an iterator, and so be gone after the loop.
    pub consumed: Vec<ExprId>,
    variables: Vec<Variable<'e>>,
    arrays: Vec<Array<'e>>,
    pub accesses: Vec<Access>,
    pub saves: Vec<Save>,
    /// Numbers loops and temporaries.
    count: usize,
    needs_iterations: Option<&'e Expr>,
}

pub(super) struct OpenLoop<'e> {
    pub id: usize,
    pub changes: Changes<'e>,
    /// The statements that every iteration runs once.
    pub statements: Vec<ExprId>,
    pub before: Vec<Operation<'e>>,
    /// How many `if`s of this loop are around this point.
    conditions: usize,
    /// The source is still being read.
    is_starting: bool,
}

impl<'e> Builder<'e> {
    pub fn varies(&self, expr: &Expr) -> bool {
        self.facts.activity.varies[expr]
    }

    pub fn local_varies(&self, local: LocalId) -> bool {
        self.facts.activity.varies[local]
    }

    pub fn is_discrete(&self, expr: &Expr) -> bool {
        self.facts.types[expr] == Type::Discrete
    }

    fn fresh(&mut self) -> usize {
        self.count += 1;
        self.count
    }

    pub fn new_save(&mut self, is_real: bool, once_for: Option<usize>) -> usize {
        self.saves.push(Save { is_real, once_for, is_used: is_real });
        self.saves.len() - 1
    }

    pub fn outermost_keeping(&self, expr: &Expr) -> Option<usize> {
        self.loops.iter().find(|open| open.changes.keeps(expr)).map(|open| open.id)
    }

    /// Whether a variable is declared without a value, so that it may have none before a loop.
    pub fn is_assigned_late(&self, local: LocalId) -> bool {
        let declares = |statement: &Statement| matches!(statement, Statement::Let(it) if it.value.is_none() && it.pattern.locals().any(|it| it == local));
        self.body.value.any(&|expr| expr.block().is_some_and(|block| block.statements.iter().any(declares)))
    }

    /// Whether code can run as written, with no shadow to keep in step.
    fn is_plain(&self, expr: &Expr) -> bool {
        !expr.any(&|part| self.facts.touches_shadows(part))
    }

    // Arrays.

    /// Whether a sequence can be found once, before the kernel starts.
    pub fn is_stationary(&mut self, base: &'e Expr, is_source: bool) -> bool {
        let Some(root) = self
            .loops
            .first()
            .filter(|root| root.changes.keeps_shape(base) || (is_source && root.is_starting))
        else {
            return false;
        };
        if !is_pure(base) || !(base.is_place() || matches!(base.kind, ExprKind::Item(_))) {
            return false;
        }
        if root.is_starting || !base.bases().any(|step| matches!(step.kind, ExprKind::Index(..))) {
            return true;
        }
        // An index may be out of bounds unless the first iteration would have used it too.
        let is_unconditional =
            self.loops.iter().filter(|open| !open.is_starting).count() == 1 && root.conditions == 0;
        let ExprKind::For(each) = &self.root.kind else { return false };
        let is_range =
            matches!(each.source.kind, ExprKind::Range(Some(_), _, Some(_))) && is_pure(&each.source);
        self.needs_iterations =
            self.needs_iterations.or((is_unconditional && is_range).then_some(&*each.source));
        is_unconditional && is_range
    }

    /// Whether a name in an array's path may mean something else here, as after `let v = &v[start..]`.
    pub fn is_hidden(&self, base: &Expr) -> bool {
        let [root, .., innermost] = self.loops.as_slice() else { return false };
        let around = (0..self.body.locals.len())
            .map(LocalId)
            .filter(|&local| root.changes.declares(local) && !innermost.changes.declares(local));
        let names: Vec<_> = around.map(|local| &self.body.local(local).name).collect();
        base.any(&|part| part.as_local().is_some_and(|local| names.contains(&&self.body.local(local).name)))
    }

    pub fn note_lending(&mut self, borrow: &Expr) {
        self.lent.extend(&self.facts.aliases[borrow].evident);
    }

    fn is_lent(&self, base: &Expr) -> bool {
        let root = base.root();
        root.as_local()
            .iter()
            .chain(&self.facts.aliases[root].possible)
            .any(|local| self.lent.contains(local))
    }

    pub fn writes_array(&self, base: &Expr) -> bool {
        self.is_lent(base) || self.loops.last().is_none_or(|open| !open.changes.writers(base).is_empty())
    }

    pub fn array(&mut self, base: &'e Expr) -> usize {
        self.arrays.iter().position(|array| is_same_place(array.base, base)).unwrap_or_else(|| {
            let is_written = self.loops.first().is_some_and(|root| !root.changes.writers(base).is_empty());
            self.arrays.push(Array { base, varies: self.varies(base), is_written });
            self.arrays.len() - 1
        })
    }

    pub fn access_pattern(&self, base: &Expr, index: &Whole) -> AccessPattern {
        let Some(open) = self.loops.last().filter(|open| open.conditions == 0) else {
            return AccessPattern::Scattered;
        };
        match index.stride(open.id) {
            _ if index
                .saves()
                .iter()
                .any(|&save| self.saves[save].once_for.is_none_or(|id| id > open.id)) =>
            {
                AccessPattern::Scattered
            }
            Some(1) => AccessPattern::Consecutive,
            Some(0) if !self.writes_array(base) => AccessPattern::Repeated,
            _ => AccessPattern::Scattered,
        }
    }

    pub fn access(&mut self, base: &'e Expr, index: Whole, has_adjoint: bool) -> usize {
        self.use_whole(&index);
        let (array, pattern) = (self.array(base), self.access_pattern(base, &index));
        let owner = self.loops.last().map_or(0, |open| open.id);
        self.accesses.push(Access { array, index, owner, pattern, has_adjoint, held_for: None });
        self.accesses.len() - 1
    }

    // Values.

    fn operand(&mut self, expr: &'e Expr) -> Option<Operand<'e>> {
        if !self.varies(expr) {
            return self.constant(expr);
        }
        if expr.is_place() {
            return self.place(expr);
        }
        let (name, parts) = match &expr.kind {
            ExprKind::Unary(UnaryOp::Neg, _) => ("neg".to_owned(), expr.children()),
            ExprKind::Binary(op, ..) => (arithmetic(*op)?, expr.children()),
            ExprKind::Cast(..) if self.facts.types[expr] == Type::Float => {
                ("cast".to_owned(), expr.children())
            }
            ExprKind::Call(call) if self.is_real_method(expr) => (call.as_method()?.1, expr.children()),
            ExprKind::Call(_) => {
                let (temporary, nest) = (self.fresh(), self.repeat(expr, false)?);
                return Some(self.push_result(Operation::Loop(temporary, nest), temporary, expr));
            }
            ExprKind::If { .. } if !expr.any(&|part| matches!(part.kind, ExprKind::Assign { .. })) => {
                let temporary = self.fresh();
                let branch = self.branch(expr, Some(temporary))?;
                return Some(self.push_result(branch, temporary, expr));
            }
            _ => return None,
        };
        if name == "powi" && self.varies(parts[1]) {
            return None;
        }
        if (1..parts.len()).any(|i| parts[..i].iter().any(|earlier| self.disturbs(parts[i], earlier))) {
            return None;
        }
        let known = self.variables.len();
        let operands = parts.into_iter().map(|part| self.operand(part)).collect::<Option<Vec<_>>>()?;
        if name == "cast" && matches!(operands[0].sink, Sink::Variable(variable) if variable == known) {
            self.variables[known].is_only_cast = true;
        }
        operands.iter().for_each(|operand| self.save_index_here(operand));
        let (temporary, rule) = (self.fresh(), self.rule(&name, &operands));
        Some(self.push_result(Operation::Apply { temporary, expr, operands, rule }, temporary, expr))
    }

    /// Whether `later` may change a place that comes before it, but that a kernel would read after it.
    fn disturbs(&self, later: &'e Expr, earlier: &Expr) -> bool {
        earlier.is_place() && {
            let changes = Changes::of(later, LocalId(usize::MAX), self.body, self.facts);
            earlier.any(&|part| changes.writers(part).iter().any(|writer| !self.is_real_method(writer)))
        }
    }

    /// Moves the save of an element's index past any branch or loop, to where the reverse loop needs it.
    fn save_index_here(&mut self, operand: &Operand) {
        let Code::Indexed(_, index) = operand.code else { return };
        let saves_it = |it: &Operation| matches!(it, Operation::SaveWhole { source: WholeSource::Temporary(it), .. } if *it == index);
        if let Some(position) = self.operations.iter().rposition(saves_it) {
            self.operations[position..].rotate_left(1);
        }
    }

    fn push_result(&mut self, operation: Operation<'e>, temporary: usize, expr: &'e Expr) -> Operand<'e> {
        self.operations.push(operation);
        Operand { code: Code::Temporary(temporary), sink: Sink::Temporary(temporary), element: None, expr }
    }

    fn is_real_method(&self, expr: &Expr) -> bool {
        let ExprKind::Call(call) = &expr.kind else { return false };
        call.as_method().is_some_and(|(receiver, name)| {
            let arity = if name == "powi" { Some(2) } else { hints::real_method_arity(&name) };
            arity == Some(call.arguments.len() + 1)
                && (!self.facts.has_foreign_bounds || *self.facts.types[receiver].peeled() == Type::Float)
        })
    }

    fn constant(&mut self, expr: &'e Expr) -> Option<Operand<'e>> {
        if !self.is_plain(expr) {
            return None;
        }
        if is_pure(expr) && (expr.is_place() || matches!(expr.kind, ExprKind::Literal(_) | ExprKind::Item(_)))
        {
            return Some(Operand {
                code: Code::Inline(expr),
                sink: Sink::Constant,
                element: self.element(expr),
                expr,
            });
        }
        let temporary = self.fresh();
        // A place that is not pure may be the receiver of a method, and must not be moved.
        (!expr.is_place() || self.facts.types[expr] == Type::Float).then_some(())?;
        self.operations.push(Operation::Constant { temporary, expr });
        self.saved_locals.clear();
        Some(Operand { code: Code::Temporary(temporary), sink: Sink::Constant, element: None, expr })
    }

    /// The array and index of an element whose index can be replayed.
    fn element(&mut self, expr: &'e Expr) -> Option<(&'e Expr, Whole)> {
        match &expr.kind {
            ExprKind::Local(local) => match self.items.get(local)? {
                Item::Element(base, index) => Some((base, index.clone())),
                _ => None,
            },
            ExprKind::Deref(inner) if inner.as_local().is_some() => self.element(inner),
            ExprKind::Index(base, index) => {
                let (base, offset) = self.view(base, None)?;
                Some((base, offset.with(crate::ir::BinaryOp::Add, self.replay(index, None)?)))
            }
            _ => None,
        }
    }

    /// A varying float in a variable, a field or an array.
    fn place(&mut self, expr: &'e Expr) -> Option<Operand<'e>> {
        let mut code = Code::Inline(expr);
        let element = match (self.element(expr), &expr.kind) {
            (None, ExprKind::Index(base, index))
                if self.is_plain(index) && !matches!(index.kind, ExprKind::Range(..)) =>
            {
                let ((base, offset), temporary) = (self.view(base, None)?, self.fresh());
                self.operations.push(Operation::Constant { temporary, expr: index });
                self.saved_locals.clear();
                code = Code::Indexed(expr, temporary);
                Some((
                    base,
                    offset.with(
                        crate::ir::BinaryOp::Add,
                        self.save_whole(WholeSource::Temporary(temporary), None),
                    ),
                ))
            }
            (element, _) => element,
        };
        let sink = match element.clone() {
            Some((base, index)) => Sink::Element(self.access(base, index, true)),
            None => Sink::Variable(self.variable(expr)?),
        };
        Some(Operand { code, sink, element, expr })
    }

    fn variable(&mut self, place: &'e Expr) -> Option<usize> {
        let is_it = |variable: &Variable| match variable.origin {
            Origin::Inside(local) => place.as_local() == Some(local),
            Origin::Outside(known) => is_same_place(known, place),
        };
        if let Some(known) = self.variables.iter().position(is_it) {
            self.variables[known].is_only_cast = false;
            return Some(known);
        }
        let (root, path) = (place.root().as_local()?, Path::of(place)?);
        let is_indexed = place.bases().any(|step| matches!(step.kind, ExprKind::Index(..)));
        // `r` and `*r` would be two names for one float.
        let is_alias = |variable: &Variable| matches!(variable.origin, Origin::Outside(known) if Path::of(known).is_some_and(|it| it.overlaps(&path)));
        let changes = &self.loops.first()?.changes;
        let is_written = !changes.writers(place).is_empty();
        if is_indexed
            || changes.declares(root)
            || (is_written && (self.variables.iter().any(is_alias) || self.is_assigned_late(root)))
        {
            return None;
        }
        self.variables.push(Variable { origin: Origin::Outside(place), is_written, is_only_cast: false });
        Some(self.variables.len() - 1)
    }

    fn declare(&mut self, local: LocalId) -> usize {
        self.variables.push(Variable {
            origin: Origin::Inside(local),
            is_written: true,
            is_only_cast: false,
        });
        self.variables.len() - 1
    }

    // Statements.

    /// Builds a block of operations of its own.
    fn nested<R>(&mut self, build: impl FnOnce(&mut Self) -> Option<R>) -> Option<(Vec<Operation<'e>>, R)> {
        let outer = std::mem::take(&mut self.operations);
        self.saved_locals.clear();
        let built = build(self);
        self.saved_locals.clear();
        Some((std::mem::replace(&mut self.operations, outer), built?))
    }

    fn statements(&mut self, block: &'e Block) -> Option<()> {
        (!block.is_unsafe).then_some(())?;
        block.statements.iter().try_for_each(|statement| match statement {
            Statement::Let(binding) => self.binding(statement, binding),
            Statement::Expr(conditions, expr) if conditions.is_empty() => self.effect(expr),
            _ => None,
        })
    }

    /// The statements of a block, and its value if one is wanted.
    fn block(&mut self, block: &'e Block, has_value: bool) -> Option<Option<Operand<'e>>> {
        self.statements(block)?;
        match &block.tail {
            Some(tail) => self.tail(tail, has_value),
            None => (!has_value).then_some(None),
        }
    }

    /// The last thing in a block, whose scope it may therefore share.
    fn tail(&mut self, expr: &'e Expr, has_value: bool) -> Option<Option<Operand<'e>>> {
        match &expr.kind {
            ExprKind::Block(None, block) => self.block(block, has_value),
            _ if has_value => self.operand(expr).map(Some),
            _ => self.effect(expr).map(|()| None),
        }
    }

    fn binding(&mut self, statement: &'e Statement, binding: &'e Let) -> Option<()> {
        let value = binding.value.as_ref().filter(|_| binding.otherwise.is_none())?;
        let variable = binding.pattern.as_variable();
        let immutable = variable.filter(|&local| !self.body.local(local).is_mutable);
        if !binding.pattern.locals().any(|local| self.local_varies(local)) {
            self.is_plain(value).then_some(())?;
            if let Some((local, whole)) = immutable
                .filter(|_| matches!(value.kind, ExprKind::Binary(..)))
                .and_then(|local| Some((local, self.replay(value, None)?)))
            {
                self.items.insert(local, Item::Whole(whole));
            }
        } else if let ExprKind::Borrow { place, .. } = &value.kind {
            let is_slice =
                matches!(&place.kind, ExprKind::Index(_, range) if matches!(range.kind, ExprKind::Range(..)));
            let (base, offset) = self.view(value, None).filter(|_| is_slice && is_pure(place))?;
            self.note_lending(value);
            self.items.insert(immutable?, Item::View(base, offset));
        } else {
            let (value, variable) = (self.operand(value)?, self.declare(variable?));
            self.operations.push(Operation::Define { binding, variable, value });
            return Some(());
        }
        self.operations.push(Operation::Plain(statement));
        self.saved_locals.clear();
        Some(())
    }

    fn effect(&mut self, expr: &'e Expr) -> Option<()> {
        let operation = match &expr.kind {
            _ if self.is_plain(expr) => Operation::PlainTail(expr),
            ExprKind::Assign { place, value, .. } if self.disturbs(place, value) => return None,
            ExprKind::Assign { op, place, value } => {
                let (value, place) = (self.operand(value)?, self.varies(place).then(|| self.place(place))??);
                let name = op.map_or(Some(None), |op| arithmetic(op).map(Some))?;
                let rule = name.map(|name| self.rule(&name, &[place.clone(), value.clone()]));
                self.saved_locals.retain(|&local, _| place.expr.root().as_local() != Some(local));
                self.operations.push(Operation::Store { expr, place, value, rule });
                return Some(());
            }
            ExprKind::If { .. } => self.branch(expr, None)?,
            _ => Operation::Loop(self.fresh(), self.repeat(expr, false)?),
        };
        self.operations.push(operation);
        self.saved_locals.clear();
        Some(())
    }

    fn branch(&mut self, expr: &'e Expr, temporary: Option<usize>) -> Option<Operation<'e>> {
        let ExprKind::If { condition, then, otherwise } = &expr.kind else { return None };
        (self.is_plain(condition) && !condition.any(&|part| matches!(part.kind, ExprKind::Let(..))))
            .then_some(())?;
        self.loops.last_mut()?.conditions += 1;
        let has_value = temporary.is_some();
        let then = self.nested(|this| this.block(then, has_value))?;
        let otherwise =
            self.nested(|this| otherwise.as_ref().map_or(Some(None), |it| this.tail(it, has_value)))?;
        self.loops.last_mut()?.conditions -= 1;
        Some(Operation::If {
            condition,
            temporary,
            branches: [then, otherwise].map(|(body, value)| Branch { body, value }),
        })
    }

    // Loops.

    fn repeat(&mut self, expr: &'e Expr, is_root: bool) -> Option<Loop<'e>> {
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
        let ExprKind::Call(call) = &expr.kind else { return None };
        let (receiver, name) = call.as_method()?;
        let (source, closure) = match (name.as_str(), &receiver.kind, call.arguments.as_slice()) {
            ("sum" | "collect", ExprKind::Call(map), []) if name == "sum" || is_root => {
                (map.as_method().filter(|(_, name)| name == "map")?.0, as_closure(map.arguments.first()?, 1)?)
            }
            ("for_each", _, [closure]) => (receiver, as_closure(closure, 1)?),
            ("fold", _, [initial, closure]) if !self.varies(initial) => (receiver, as_closure(closure, 2)?),
            _ => return None,
        };
        // A variable's `map` or `fold` may be its own.
        matches!(source.kind, ExprKind::Call(_) | ExprKind::Range(..)).then_some(())?;
        let build = |this: &mut Self| match name.as_str() {
            "for_each" => this.tail(&closure.body, false).map(|_| LoopForm::ForEach(closure)),
            "fold" => this.fold(&call.arguments[0], closure, is_root),
            _ => Some(LoopForm::Map {
                map: receiver,
                closure,
                item: this.tail(&closure.body, true)??,
                is_collected: name == "collect",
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

    fn fold(&mut self, initial: &Expr, closure: &'e Closure, is_root: bool) -> Option<LoopForm<'e>> {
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
        let next = tuple.children().into_iter().map(|part| self.operand(part)).collect::<Option<Vec<_>>>()?;
        Some(LoopForm::Fold {
            closure,
            accumulators: variables.into_iter().zip(next).collect(),
            tuple: Some(tuple),
        })
    }

    /// `items` is the pattern that gets each item, and the first local that the loop declares.
    fn iterate(
        &mut self,
        expr: &'e Expr,
        source: &'e Expr,
        items: (&'e crate::ir::Pattern, LocalId),
        block: Option<&'e Block>,
        build: impl FnOnce(&mut Self) -> Option<LoopForm<'e>>,
    ) -> Option<Loop<'e>> {
        let (id, changes) = (self.fresh(), Changes::of(expr, items.1, self.body, self.facts));
        let statements =
            block.iter().flat_map(|block| block.children()).map(|statement| statement.id).collect();
        self.loops.push(OpenLoop {
            id,
            changes,
            statements,
            before: Vec::new(),
            conditions: 0,
            is_starting: true,
        });
        // Any iterator that is not made here may have been advanced already, or be needed afterwards.
        let is_fresh = !source.any(&|part| {
            matches!(part.kind, ExprKind::Closure(_) | ExprKind::Assign { .. }) && self.varies(part)
        });
        let (mut before, count) = self.nested(|this| {
            let item = this.item(source, Whole::Iteration(id), id).filter(|_| is_fresh)?;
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
        Some(Loop { id, expr, source, form, before, count, body })
    }
}

fn as_closure(expr: &Expr, arity: usize) -> Option<&Closure> {
    let ExprKind::Closure(closure) = &expr.kind else { return None };
    (closure.parameters.len() == arity && !closure.is_move).then_some(closure)
}

fn arithmetic(op: crate::ir::BinaryOp) -> Option<String> {
    use crate::ir::BinaryOp::*;
    matches!(op, Add | Sub | Mul | Div | Rem).then(|| format!("{op:?}").to_lowercase())
}

/// Whether two expressions are written alike, and so name one place wherever both are invariant.
fn is_same_place(a: &Expr, b: &Expr) -> bool {
    let is_alike = match (&a.kind, &b.kind) {
        (ExprKind::Local(a), ExprKind::Local(b)) => a == b,
        (ExprKind::Field(_, a), ExprKind::Field(_, b)) => a == b,
        (ExprKind::Deref(_), ExprKind::Deref(_)) | (ExprKind::Index(..), ExprKind::Index(..)) => true,
        _ => a.id == b.id,
    };
    is_alike && a.children().into_iter().zip(b.children()).all(|(a, b)| is_same_place(a, b))
}
