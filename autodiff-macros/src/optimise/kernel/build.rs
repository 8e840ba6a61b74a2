//! From a loop in the IR to a [`Kernel`]. Anything that a kernel cannot express gives `None`.

use super::invariance::Changes;
use super::operands::arithmetic;
use super::premises::{is_pure, of_receiver};
use super::program::*;
use super::views::{Item, is_followed};
use crate::analysis::Facts;
use crate::analysis::types::Type;
use crate::ir::{Block, Body, Expr, ExprId, ExprKind, Let, LocalId, Statement};
use crate::optimise::replay::is_unrolled;
use crate::syntax::known;
use crate::syntax::spelling::last_name;
use std::collections::{BTreeMap, HashMap};

/// The kernel for a `for`, or for a call that consumes an iterator.
pub fn kernel_of<'e>(expr: &'e Expr, body: &'e Body, facts: &'e Facts) -> Option<Kernel<'e>> {
    let leaves = |part: &Expr| match &part.kind {
        ExprKind::Format { path, .. } => known::is_log_macro(&last_name(path).to_string()),
        kind => matches!(kind, ExprKind::Exit(_) | ExprKind::Try { .. }) || part.is_unseen(),
    };
    let mut builder = Builder {
        body,
        facts,
        root: expr,
        loops: Vec::new(),
        first_locals: Vec::new(),
        invariants: Vec::new(),
        accessed: Vec::new(),
        operations: Vec::new(),
        items: BTreeMap::new(),
        saved_locals: BTreeMap::new(),
        lent: Vec::new(),
        consumed: Vec::new(),
        keys: HashMap::new(),
        variables: Vec::new(),
        arrays: Vec::new(),
        accesses: Vec::new(),
        saves: Vec::new(),
        may_be_singular: false,
        count: 0,
        needs_iterations: None,
    };
    // There a `static mut` may be read, which any call may change.
    let is_unsafe =
        |outer: &Expr| outer.block().is_some_and(|it| it.is_unsafe) && outer.any(&|part| part.id == expr.id);
    let nest = builder.repeat(expr, true).filter(|_| !expr.any(&leaves) && !body.value.any(&is_unsafe))?;
    let loans = builder.loans(&nest);
    let is_repeatable = builder.is_repeatable(&nest, &|_| true);
    let is_lent = |base: &Expr| builder.is_lent(base);
    let written: Vec<_> =
        builder.arrays.iter().map(|array| array.is_written || is_lent(array.base)).collect();
    let Builder { variables, mut arrays, accesses, saves, may_be_singular, needs_iterations, .. } = builder;
    arrays.iter_mut().zip(written).for_each(|(array, is_written)| array.is_written = is_written);
    let has_work = !variables.is_empty() || arrays.iter().any(|array| array.varies);
    (has_work && !is_short(&nest)).then_some(Kernel {
        nest,
        variables,
        arrays,
        accesses,
        saves,
        loans,
        is_repeatable,
        may_be_singular,
        needs_iterations,
    })
}

/// Whether every loop of a nest is unrolled. Its arrays are then best left in registers.
fn is_short(nest: &Loop) -> bool {
    fn are_short(operations: &[Operation]) -> bool {
        operations.iter().all(|operation| match operation {
            Operation::Loop(_, inner) => is_short(inner),
            Operation::If { branches, .. } => branches.iter().all(|branch| are_short(&branch.body)),
            _ => true,
        })
    }
    is_unrolled(nest.source) && are_short(&nest.body)
}

pub(super) struct Builder<'e> {
    pub body: &'e Body,
    pub facts: &'e Facts,
    pub root: &'e Expr,
    pub loops: Vec<OpenLoop<'e>>,
    /// The first local of each loop so far, which for a closure is the closure itself.
    pub first_locals: Vec<LocalId>,
    /// The integers that are saved once for a loop.
    pub invariants: Vec<&'e Expr>,
    /// The mentions of arrays whose elements have adjoints.
    pub accessed: Vec<ExprId>,
    /// Those of the block being built.
    pub operations: Vec<Operation<'e>>,
    pub items: BTreeMap<LocalId, Item<'e>>,
    /// The variables whose present value the current run of straight-line code has saved.
    pub saved_locals: BTreeMap<LocalId, usize>,
    /// The variables that are borrowed mutably by an iterator or a sub-slice.
    pub lent: Vec<LocalId>,
    /// The sequences that may be moved into an iterator, and so be gone after the loop.
    pub consumed: Vec<ExprId>,
    /// How each mention of a grid is indexed.
    pub keys: HashMap<ExprId, Key>,
    pub variables: Vec<Variable<'e>>,
    pub arrays: Vec<Array<'e>>,
    pub accesses: Vec<Access>,
    pub saves: Vec<Save>,
    pub may_be_singular: bool,
    /// Numbers loops and temporaries.
    pub count: usize,
    pub needs_iterations: Option<&'e Expr>,
}

pub(super) struct OpenLoop<'e> {
    pub id: usize,
    pub changes: Changes<'e>,
    /// The statements that every iteration runs once.
    pub statements: Vec<ExprId>,
    pub before: Vec<Operation<'e>>,
    /// How many `if`s of this loop are around this point.
    pub conditions: usize,
    /// The source is still being read.
    pub is_starting: bool,
    pub source: &'e Expr,
    /// Evaluating the source changes nothing, so its parts can be read beforehand.
    pub is_source_pure: bool,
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

    pub fn fresh(&mut self) -> usize {
        self.count += 1;
        self.count
    }

    pub fn new_save(&mut self, is_real: bool, once_for: Option<usize>) -> usize {
        self.saves.push(Save { is_real, once_for, is_used: is_real });
        self.saves.len() - 1
    }

    pub fn outermost_keeping(&mut self, expr: &'e Expr) -> Option<usize> {
        let id = self.loops.iter().find(|open| open.changes.keeps(expr))?.id;
        self.assume_fields(expr);
        Some(id)
    }

    /// Notes that the places in an expression were taken to be what their spelling says. Behind a `Deref`, one could
    /// be another under a second name, or move when a call changes a cell.
    pub fn assume_fields(&mut self, expr: &'e Expr) {
        let is_opaque = |part: &Expr| {
            part.as_call().is_some()
                && !self.varies(part)
                && !is_followed(part)
                && of_receiver(part).is_none()
        };
        let (has_calls, mut bases) = (self.root.any(&is_opaque), Vec::new());
        expr.walk(&mut |step| {
            if let ExprKind::Field(base, _) | ExprKind::Deref(base) = &step.kind
                && *self.facts.types[&**base].peeled() == Type::Unknown
                && (has_calls || self.loops.first().is_some_and(|root| root.changes.writes_root(base)))
            {
                bases.push(&**base);
            }
        });
        for base in bases {
            // Inside, a loan may be in the way of naming it.
            let is_inner = |local| self.loops[0].changes.declares(local) || self.is_assigned_late(local);
            let is_ahead = !base.any(&|part| part.as_local().is_some_and(is_inner));
            if is_ahead { &mut self.loops[0].before } else { &mut self.operations }
                .push(Operation::AssumeFields(base));
        }
    }

    /// Whether a variable is declared without a value, so that it may have none before a loop.
    pub fn is_assigned_late(&self, local: LocalId) -> bool {
        let declares = |statement: &Statement| matches!(statement, Statement::Let(it) if it.value.is_none() && it.pattern.locals().any(|it| it == local));
        self.body.value.any(&|expr| expr.block().is_some_and(|block| block.statements.iter().any(declares)))
    }

    /// Whether code can run as written, with no shadow to keep in step.
    pub fn is_plain(&self, expr: &Expr) -> bool {
        !expr.any(&|part| self.facts.touches_shadows(part) && of_receiver(part).is_none())
    }

    /// Builds a block of operations of its own.
    pub fn nested<R>(
        &mut self,
        build: impl FnOnce(&mut Self) -> Option<R>,
    ) -> Option<(Vec<Operation<'e>>, R)> {
        let outer = std::mem::take(&mut self.operations);
        self.saved_locals.clear();
        let built = build(self);
        self.saved_locals.clear();
        Some((std::mem::replace(&mut self.operations, outer), built?))
    }

    pub fn statements(&mut self, block: &'e Block) -> Option<()> {
        (!block.is_unsafe).then_some(())?;
        block.statements.iter().try_for_each(|statement| match statement {
            Statement::Let(binding) => self.binding(statement, binding),
            Statement::Expr(expr) => self.effect(expr),
            _ => None,
        })
    }

    /// The statements of a block, and its value if one is wanted.
    pub fn block(&mut self, block: &'e Block, has_value: bool) -> Option<Option<Operand<'e>>> {
        self.statements(block)?;
        match &block.tail {
            Some(tail) => self.tail(tail, has_value),
            None => (!has_value).then_some(None),
        }
    }

    /// The last thing in a block, whose scope it may therefore share.
    pub fn tail(&mut self, expr: &'e Expr, has_value: bool) -> Option<Option<Operand<'e>>> {
        match &expr.kind {
            ExprKind::Block(None, block) => self.block(block, has_value),
            _ if has_value => self.operand(expr).map(Some),
            _ => self.effect(expr).map(|()| None),
        }
    }

    pub fn binding(&mut self, statement: &'e Statement, binding: &'e Let) -> Option<()> {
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

    pub fn effect(&mut self, expr: &'e Expr) -> Option<()> {
        let operation = match &expr.kind {
            _ if self.is_plain(expr) => Operation::PlainTail(expr),
            ExprKind::Assign { place, value, .. } if self.disturbs(place, value) => return None,
            // Which side comes first depends on their types.
            ExprKind::Assign { op: Some(_), place, value }
                if [place, value]
                    .iter()
                    .all(|side| side.any(&|it| it.may_act() && of_receiver(it).is_none())) =>
            {
                return None;
            }
            ExprKind::Assign { op, place, value } => {
                let (value, place) =
                    (self.operand(value)?, self.varies(place).then(|| self.operand(place))??);
                let function = op.map_or(Some(None), |op| arithmetic(op).map(Some))?;
                let rule = function.map(|function| self.rule(function, &[place.clone(), value.clone()]));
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

    pub fn branch(&mut self, expr: &'e Expr, temporary: Option<usize>) -> Option<Operation<'e>> {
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
}
