//! What can be written through each value.
//!
//! Whatever may hold a mutable borrow is taken to, unless its type or its making proves otherwise. Where the borrow
//! can be traced to a variable, the value has a *loan* of it, and every call that gets the value runs as a
//! derivative. Where the type is just out of sight, the value is in *doubt*: it is most likely plain data, and the
//! derivative checks that by its type before it lets code run as written on it.

use super::Table;
use super::nominal::constructed;
use super::types::Type;
use crate::ir::{Body, Call, Callee, Closure, Expr, ExprKind, LocalId, LocalKind, Pattern};
use crate::syntax::bounds::Bounds;
use crate::syntax::outline::Outline;
use crate::syntax::spelling::may_lend_mutably;
use crate::syntax::{hints, known};
use std::collections::BTreeSet;

#[derive(Clone, Default, PartialEq)]
pub struct Loans {
    /// Every variable that the value might borrow mutably.
    pub possible: BTreeSet<LocalId>,
    /// Those that it visibly does.
    pub evident: BTreeSet<LocalId>,
    /// The closures and functions that it is or holds. They are differentiated if it goes anywhere beside a varying value.
    pub callables: BTreeSet<LocalId>,
    /// Those among them that are in a struct which keeps their derivatives. Its methods may call them.
    pub held: BTreeSet<LocalId>,
    /// Those that it may be, as it came out of something that held them. They are differentiated if it is called.
    pub kin: BTreeSet<LocalId>,
    /// Those that were given to the calls that made it. Its type must show that it hides none that writes.
    pub kept: BTreeSet<LocalId>,
    pub doubt: Doubt,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    #[default]
    None,
    /// It came from a call that was lent nothing, so it can only borrow what is no variable's, such as an arena.
    Remote,
    /// It came from a call. A loan may have been lost there, so its type is checked like any other's.
    Derived,
    /// It is a part of a parameter or a capture, which nothing has checked.
    Direct,
}

impl Loans {
    /// Whether anything might be written through the value.
    pub fn may_lend(&self) -> bool {
        !self.possible.is_empty() || self.doubt > Doubt::None
    }

    /// All that a call of the value may run.
    pub fn callees(&self) -> BTreeSet<LocalId> {
        &self.callables | &self.kin
    }

    /// The doubt about what is made from this value.
    fn passed_on(&self) -> Doubt {
        if self.possible.is_empty() { self.doubt.min(Doubt::Derived) } else { Doubt::Derived }
    }

    fn doubted(doubt: Doubt) -> Self {
        Self { doubt, ..Self::default() }
    }

    fn absorb(&mut self, other: &Self) {
        self.possible.extend(&other.possible);
        self.evident.extend(&other.evident);
        self.callables.extend(&other.callables);
        self.held.extend(&other.held);
        self.kin.extend(&other.kin);
        self.kept.extend(&other.kept);
        self.doubt = self.doubt.max(other.doubt);
    }

    fn weakened(mut self) -> Self {
        self.evident.clear();
        self
    }

    /// What a value of this type can keep of them.
    fn kept_by(self, ty: &Type) -> Self {
        match ty {
            _ if ty.is_plain_data() => Self::default(),
            _ if ty.is_shared_reference() => {
                Self { callables: self.callables, held: self.held, kin: self.kin, ..Self::default() }
            }
            _ => self,
        }
    }
}

pub fn trace(body: &Body, bounds: &Bounds, types: &Table<Type>, nominal: &Table<bool>) -> Table<Loans> {
    let mut tracer = Tracer { body, bounds, types, nominal, loans: Table::new(body), changed: true };
    for parameter in &body.parameters {
        tracer.lend_from_outside(&parameter.pattern, parameter.ty.as_ref());
    }
    for local in body.local_ids().filter(|&local| body.local(local).kind == LocalKind::Capture) {
        tracer.give(local, &Loans::doubted(Doubt::Direct));
    }
    while std::mem::take(&mut tracer.changed) {
        tracer.expr(&body.value);
    }
    tracer.loans
}

/// The receiver of a method, or the closure that is called, unless the language proves that the call only reads it.
pub fn exposed_receiver<'c>(call: &'c Call, types: &Table<Type>) -> Option<&'c Expr> {
    let receiver = call.receiver()?;
    let is_copied = types[receiver] == Type::Float
        && call.as_method().is_some_and(|(_, name)| known::is_method_of_floats(&name));
    let is_shared = receiver.bases().skip(1).any(|base| types[base].is_shared_reference());
    (!is_copied && !is_shared && types[receiver] != Type::Discrete).then_some(receiver)
}

/// The places that this step may borrow, each with whether it may do so mutably.
pub fn borrowed<'e>(expr: &'e Expr, types: &Table<Type>) -> Vec<(&'e Expr, bool)> {
    match &expr.kind {
        ExprKind::Borrow { is_mutable, place } => vec![(place, *is_mutable)],
        ExprKind::Call(call) => {
            Vec::from_iter(exposed_receiver(call, types).map(|receiver| (receiver, true)))
        }
        _ => (expr.matchings().into_iter())
            .filter_map(|it| {
                Some((it.scrutinee, it.pattern.bindings.iter().filter_map(|it| it.by_reference).max()?))
            })
            .collect(),
    }
}

/// The variables that a call may write through its receiver.
pub fn written_receiver(
    call: &Call,
    body: &Body,
    types: &Table<Type>,
    loans: &Table<Loans>,
) -> BTreeSet<LocalId> {
    let Some(root) = exposed_receiver(call, types).map(Expr::root) else { return BTreeSet::new() };
    let variable = match root.kind {
        ExprKind::Lent(builder, _) if body.local(builder).kind == LocalKind::Builder => Some(builder),
        _ => root.as_local().filter(|&local| body.local(local).is_mutable),
    };
    loans[root].possible.iter().copied().chain(variable).collect()
}

/// Whether this is `Solver { .. }` or `Solver::new(..)`, for a struct that may hold a closure.
fn makes_holder(expr: &Expr) -> bool {
    let is_holder = |name| Outline::around(name).is_some_and(|outline| outline.callables.is_holder(name));
    constructed(expr).is_some_and(|path| path.segments.iter().any(|segment| is_holder(&segment.ident)))
}

/// Whether this is a closure that calls a method which may have none. Its holder may only ever give it constants.
fn may_lack_derivative(callable: LocalId, body: &Body) -> bool {
    let is_doubtful = |part: &Expr| {
        let name = part
            .as_call()
            .filter(|it| !matches!(it.callee, Callee::Function(_)))
            .and_then(|it| it.callee.name());
        name.is_some_and(|name| {
            !hints::is_of_library(&name.to_string())
                && !Outline::around(name).is_some_and(|outline| outline.callables.is_marked(name))
        })
    };
    body.value.any(
        &|it| matches!(&it.kind, ExprKind::Closure(it) if it.this == callable && it.body.any(&is_doubtful)),
    )
}

struct Tracer<'a> {
    body: &'a Body,
    bounds: &'a Bounds,
    types: &'a Table<Type>,
    nominal: &'a Table<bool>,
    loans: Table<Loans>,
    changed: bool,
}

impl Tracer<'_> {
    fn give(&mut self, local: LocalId, loans: &Loans) {
        let mut grown = self.loans[local].clone();
        grown.absorb(&loans.clone().kept_by(&self.types[local]));
        self.changed |= grown != self.loans[local];
        self.loans[local] = grown;
    }

    /// A parameter stands for whatever the caller lent through it.
    fn lend_from_outside(&mut self, pattern: &Pattern, ty: Option<&syn::Type>) {
        for local in pattern.locals() {
            let lent = Loans { possible: [local].into(), evident: [local].into(), ..Loans::default() };
            let loans = match ty.map(|ty| (ty, self.bounds.item_of(ty))) {
                None => lent.weakened(),
                Some((ty, _)) if may_lend_mutably(ty) => lent,
                // A varying iterator keeps its own derivatives, whoever advances it. Only its items matter.
                Some((_, Some(item))) if Type::spelled(item, self.bounds).cannot_lend() => continue,
                Some((ty, _)) if self.bounds.is_iterable(ty) => lent,
                Some(_) => Loans::doubted(Doubt::Direct),
            };
            self.give(local, &loans);
        }
    }

    fn mutable_borrow(&self, place: &Expr) -> Loans {
        let mut loans = self.loans[place.root()].clone();
        if let ExprKind::Local(lender) | ExprKind::Lent(lender, _) = place.root().kind {
            loans.possible.insert(lender);
        }
        loans.evident = loans.possible.clone();
        loans
    }

    fn expr(&mut self, expr: &Expr) {
        // A variable is bound before it is used, so one sweep in this order does most of the work.
        let mut matchings = expr.matchings().into_iter().peekable();
        for child in expr.children() {
            self.expr(child);
            while let Some(matching) = matchings.next_if(|matching| matching.scrutinee.id == child.id) {
                for binding in &matching.pattern.bindings {
                    let is_borrow = binding.by_reference == Some(true);
                    let loans =
                        if is_borrow { self.mutable_borrow(child) } else { self.loans[child].clone() };
                    self.give(binding.local, &loans);
                }
            }
        }
        if let Some((result, value)) = expr.delivers() {
            self.give(result, &self.loans[value].clone());
        }

        let mut loans = expr.reads().map(|local| self.loans[local].clone()).unwrap_or_default();
        expr.sources().into_iter().for_each(|source| loans.absorb(&self.loans[source]));
        let mut loans = match &expr.kind {
            ExprKind::Function(_, this) => Loans { callables: [*this].into(), ..loans },
            ExprKind::Closure(closure) => self.closure(closure),
            ExprKind::Borrow { is_mutable: true, place } => self.mutable_borrow(place),
            ExprKind::Field(..) | ExprKind::Index(..) | ExprKind::Deref(_) => loans.weakened(),
            ExprKind::Unary(..) | ExprKind::Binary(..) => {
                let doubt = loans.passed_on();
                Loans { possible: loans.evident.clone(), evident: loans.evident, ..Loans::doubted(doubt) }
            }
            ExprKind::Call(call) => {
                let mut loans = self.call(call, loans, self.types[expr] == Type::Callable);
                loans.callables.extend(expr.reads());
                loans
            }
            ExprKind::Assign { op, place, value } => {
                let mut stored = self.loans[&**value].clone();
                if op.is_some() {
                    stored = Loans { possible: stored.evident.clone(), doubt: Doubt::None, ..stored };
                }
                let holders = self.mutable_borrow(place).possible;
                let root = place.root().as_local();
                for holder in holders.into_iter().filter(|&it| Some(it) == root || !stored.evident.is_empty())
                {
                    self.give(holder, &stored);
                }
                loans
            }
            _ => loans,
        };
        if makes_holder(expr) {
            let given = expr.children().into_iter().flat_map(|it| &self.loans[it].callables);
            loans.held.extend(given.filter(|&&it| !may_lack_derivative(it, self.body)));
            loans.callables.extend(&loans.held);
        }
        // The type of a call's result may be a guess.
        let is_guess = matches!(expr.kind, ExprKind::Call(_))
            && self.types[expr] != Type::Discrete
            && !loans.evident.is_empty();
        self.loans[expr] = if is_guess { loans } else { loans.kept_by(&self.types[expr]) };
        self.lend_to_closures(expr);
    }

    fn closure(&self, closure: &Closure) -> Loans {
        let may_write = |&local: &LocalId| self.body.local(local).is_mutable || self.loans[local].may_lend();
        let doubt = if closure.captures.iter().any(may_write) { Doubt::Derived } else { Doubt::None };
        // Whoever calls it gets what it returns.
        let returned = self.loans[closure.result].evident.iter().filter(|it| closure.captures.contains(it));
        let lent = closure.captures.iter().flat_map(|&it| &self.loans[it].evident);
        let possible = returned.chain(lent.filter(|it| self.loans[closure.result].evident.contains(it)));
        Loans {
            possible: possible.copied().collect(),
            callables: [closure.this].into(),
            ..Loans::doubted(doubt)
        }
    }

    /// `operands` has the loans of the receiver and all the arguments.
    fn call(&mut self, call: &Call, operands: Loans, is_callable: bool) -> Loans {
        let written = written_receiver(call, self.body, self.types, &self.loans);
        self.store_arguments(call, &written);
        let doubt = operands.doubt.clamp(Doubt::Remote, Doubt::Derived);
        let callables = self.callables_from(call, &operands);
        let mut loans = Loans { possible: operands.possible.clone(), doubt, ..callables.clone() };
        let Some((receiver, name)) = call.as_method() else {
            return if is_callable && !matches!(call.callee, Callee::Value(_)) { operands } else { loans };
        };
        if hints::lends_mutably(&name) {
            loans.evident.extend(&written);
        } else if name == "zip" || name == "chain" {
            loans.evident = operands.evident;
        } else if !matches!(self.types[receiver], Type::Reference { .. }) {
            loans.evident = self.loans[receiver].evident.clone();
        }
        loans.possible.extend(written);
        let is_lent = call.arguments.iter().any(|argument| !self.loans[argument].evident.is_empty());
        if hints::only_reads(&name) && !is_lent {
            Loans { doubt: loans.passed_on(), ..callables }
        } else {
            loans
        }
    }

    /// What a call's result has of the closures and functions among its `operands`.
    fn callables_from(&self, call: &Call, operands: &Loans) -> Loans {
        let mut loans = Loans { kept: &operands.callees() | &operands.kept, ..Loans::default() };
        match (call.as_method(), call.arguments.as_slice()) {
            (None, _) if call.makes_pointer() => loans.kin = operands.callees(),
            (Some((receiver, name)), _) if hints::passes_items(&name) => {
                loans.kin = operands.callees();
                if known::lists("iter iter_mut into_iter", &name) || self.has_only_callables(receiver) {
                    loans.callables.clone_from(&operands.callables);
                }
            }
            (Some(_), [Expr { kind: ExprKind::Closure(maker), .. }]) => {
                loans.kin = self.loans[maker.result].callees()
            }
            _ => {}
        }
        // Only an iterator's own items come to the closures of its adaptors.
        if call.as_method().is_some_and(|(_, name)| hints::makes_iterator(&name)) {
            loans.kept.clear();
        }
        loans
    }

    /// Whether this is a function or a sequence of them, or comes from one by methods that have no arguments.
    fn has_only_callables(&self, value: &Expr) -> bool {
        match value.as_call() {
            Some(call) => {
                call.arguments.is_empty()
                    && call.as_method().is_some_and(|(it, _)| self.has_only_callables(it))
            }
            None => [self.types[value].clone(), self.types[value].element()].contains(&Type::Callable),
        }
    }

    /// A call may put what it is lent in anything else that it can write.
    fn store_arguments(&mut self, call: &Call, receiver: &BTreeSet<LocalId>) {
        for argument in &call.arguments {
            let lent = self.loans[argument].clone();
            let others = call.arguments.iter().filter(|other| other.id != argument.id);
            let holders: Vec<_> = others.flat_map(|other| &self.loans[other].evident).copied().collect();
            for &holder in receiver.iter().chain(&holders) {
                let is_container = !self.nominal[holder] && !self.loans[holder].evident.contains(&holder);
                let stored = match lent.evident.is_empty() {
                    false if is_container => lent.clone(),
                    false => Loans::doubted(Doubt::Derived),
                    true => Loans { callables: lent.callables.clone(), ..Loans::doubted(lent.passed_on()) },
                };
                self.give(holder, &stored);
            }
        }
    }

    /// The items of an adaptor's receiver come to its closure. Any other closure may be lent anything.
    fn lend_to_closures(&mut self, expr: &Expr) {
        let method = if let ExprKind::Call(call) = &expr.kind { call.as_method() } else { None };
        for child in expr.children() {
            let ExprKind::Closure(closure) = &child.kind else { continue };
            for (position, (pattern, ty)) in closure.parameters.iter().enumerate() {
                let (mut loans, doubt) = match &method {
                    Some((receiver, name)) if closure.is_predicate && hints::hands_over_items(name) => {
                        (self.loans[*receiver].clone(), Doubt::Derived)
                    }
                    _ if closure.is_predicate => (Loans::default(), Doubt::Derived),
                    Some((receiver, name)) if hints::item_parameter(name) == Some(position) => {
                        (self.loans[*receiver].clone(), Doubt::Direct)
                    }
                    _ => {
                        self.lend_from_outside(pattern, ty.as_ref());
                        let kin = method.iter().flat_map(|it| self.loans[it.0].callees());
                        (Loans { kin: kin.collect(), ..Loans::default() }, Doubt::None)
                    }
                };
                loans.doubt = doubt;
                pattern.locals().for_each(|local| self.give(local, &loans));
            }
        }
    }
}
