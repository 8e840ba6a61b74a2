//! Which values vary: they depend on a `wrt` parameter, and their derivative is of use.
//!
//! It is a fixed point that ignores the order of statements, so a variable varies throughout or not at all.

use super::aliases::{Loans, written_receiver};
use super::types::Type;
use super::usefulness::Usefulness;
use super::{Table, Values};
use crate::ir::{Body, Call, Callee, Closure, Expr, ExprKind, Form, LocalId, LocalKind, Matching, Step};
use crate::syntax::hints;
use crate::syntax::outline::Outline;

pub struct Activity {
    pub varies: Table<bool>,
    /// For a call, operator, `for` or assignment: it must run as a derivative even where only its primal is
    /// wanted, because it may change something that varies, or keep a varying value.
    pub writes: Table<bool>,
    /// For a variable: it is given a varying value in plain sight, and not just lent to a call that might.
    pub is_assigned: Table<bool>,
}

/// Only the variables that `may_vary` do.
pub fn solve(body: &Body, values: &Values, usefulness: &Usefulness, may_vary: &Table<bool>) -> Activity {
    let activity =
        Activity { varies: Table::new(body), writes: Table::new(body), is_assigned: Table::new(body) };
    let Values { types, aliases: loans, discarded, nominal, .. } = values;
    let mut solver =
        Solver { body, types, loans, discarded, nominal, usefulness, may_vary, activity, changed: true };
    for parameter in body.parameters.iter().filter(|parameter| parameter.is_wrt) {
        parameter.pattern.locals().for_each(|local| solver.assign(local));
    }
    body.varying_captures.iter().for_each(|&local| solver.assign(local));
    // Whoever gets a closure as a result may call it with anything.
    for &returned in loans[&body.value].callables.iter().chain(&loans[body.result].callables) {
        solver.feed(returned);
    }
    while std::mem::take(&mut solver.changed) {
        solver.expr(&body.value);
    }
    solver.activity
}

struct Solver<'a> {
    body: &'a Body,
    types: &'a Table<Type>,
    loans: &'a Table<Loans>,
    discarded: &'a Table<bool>,
    nominal: &'a Table<bool>,
    usefulness: &'a Usefulness,
    may_vary: &'a Table<bool>,
    activity: Activity,
    changed: bool,
}

impl Solver<'_> {
    fn varies(&self, expr: &Expr) -> bool {
        self.activity.varies[expr]
    }

    /// A call that borrows such a variable may well return a view of it. A store to a lender that is missed panics.
    fn has_floats(&self, local: LocalId) -> bool {
        matches!(self.types[local].peeled(), Type::Float | Type::Sequence(..))
    }

    fn mark(&mut self, local: LocalId) {
        if self.body.local(local).kind != LocalKind::Builder {
            self.set(local);
        }
    }

    fn set(&mut self, local: LocalId) {
        if self.may_vary[local] && self.types[local] != Type::Discrete {
            self.changed |= !std::mem::replace(&mut self.activity.varies[local], true);
        }
    }

    fn assign(&mut self, local: LocalId) {
        self.mark(local);
        self.changed |= !std::mem::replace(&mut self.activity.is_assigned[local], true);
    }

    /// Notes that a closure or function value may be called with varying arguments.
    fn feed(&mut self, callable: LocalId) {
        self.assign(callable);
    }

    fn expr(&mut self, expr: &Expr) {
        let mut matchings = expr.matchings().into_iter().peekable();
        for child in expr.children() {
            self.expr(child);
            while let Some(matching) = matchings.next_if(|matching| matching.scrutinee.id == child.id) {
                self.bind(&matching);
            }
        }
        if let Some((result, _)) = expr.delivers().filter(|(_, value)| self.varies(value)) {
            self.mark(result);
        }
        match &expr.kind {
            ExprKind::Assign { place, value, .. } => self.assignment(expr, place, value),
            ExprKind::Call(call) => self.call(expr, call),
            ExprKind::Closure(closure) => self.closure(closure),
            // It may be a function's call.
            ExprKind::Construct(_) if expr.operands().iter().any(|it| self.varies(it)) => {
                let loans = self.loans;
                expr.operands().into_iter().flat_map(|it| &loans[it].callables).for_each(|&it| self.feed(it));
            }
            _ => {}
        }
        if self.usefulness.has_effects[expr] {
            self.effects(expr);
        }
        let reads = expr.reads().is_some_and(|local| self.activity.varies[local]);
        let varies = reads || expr.sources().into_iter().any(|source| self.varies(source));
        self.activity.varies[expr] = varies && self.types[expr] != Type::Discrete;
    }

    fn bind(&mut self, matching: &Matching) {
        for binding in &matching.pattern.bindings {
            let path = binding.path.as_deref().unwrap_or_default();
            let varies = match matching.is_iterated {
                true => self.item_varies(matching.scrutinee, path),
                false => self.part_varies(matching.scrutinee, path),
            };
            if varies {
                self.assign(binding.local);
            }
        }
    }

    /// Whether the part of `value` at `path` varies.
    fn part_varies(&self, value: &Expr, path: &[Step]) -> bool {
        match (&value.kind, position(path)) {
            (ExprKind::Construct(tuple), Some(i))
                if matches!(tuple.form, Form::Tuple) && i < tuple.fields.len() =>
            {
                self.part_varies(&tuple.fields[i].1, &path[1..])
            }
            _ => self.varies(value),
        }
    }

    /// Whether the part of each of `source`'s items at `path` varies.
    fn item_varies(&self, source: &Expr, path: &[Step]) -> bool {
        let ExprKind::Call(call) = &source.kind else { return self.varies(source) };
        let Some((receiver, name)) = call.as_method() else { return self.varies(source) };
        match (name.as_str(), position(path), call.arguments.as_slice()) {
            ("zip", Some(0), _) | ("enumerate", Some(1), _) => self.item_varies(receiver, &path[1..]),
            ("zip", Some(1), [other]) => self.item_varies(other, &path[1..]),
            ("enumerate", Some(0), _) => false,
            (name, ..) if hints::selects_items(name) => self.item_varies(receiver, path),
            _ => self.varies(source),
        }
    }

    fn assignment(&mut self, expr: &Expr, place: &Expr, value: &Expr) {
        if self.types[place] == Type::Discrete {
            return;
        }
        let root = place.root();
        if self.varies(place) && matches!(expr.kind, ExprKind::Assign { op: Some(_), .. }) {
            self.loans[value].evident.iter().for_each(|&lender| self.mark(lender));
        }
        if self.varies(value) {
            root.as_local().into_iter().for_each(|local| self.assign(local));
            // An assigning operator of a view, such as a matrix's column, writes to what it views.
            if place.base().is_some() || matches!(expr.kind, ExprKind::Assign { op: Some(_), .. }) {
                self.loans[root].possible.iter().for_each(|&lender| self.mark(lender));
            }
        }
        self.activity.writes[expr] =
            self.varies(place) || (self.varies(value) && self.usefulness.useful[value]);
    }

    /// What is lent to code that gets a varying value may come to vary too.
    fn effects(&mut self, expr: &Expr) {
        let operands = expr.operands();
        let is_given_varying = operands.iter().any(|operand| self.varies(operand));
        let mut lent: Vec<_> =
            operands.iter().flat_map(|&operand| &self.loans[operand].possible).copied().collect();
        let receiver = expr.as_call().and_then(Call::receiver);
        if let Some(call) = expr.as_call() {
            lent.extend(written_receiver(call, self.body, self.types, self.loans));
        }
        let is_procedure = self.discarded[expr]
            && expr.as_call().and_then(Call::as_method).is_none_or(|(_, name)| !hints::is_of_library(&name));
        for &operand in operands.iter().skip(receiver.iter().len()).filter(|_| is_given_varying) {
            let Loans { possible, evident, .. } = &self.loans[operand];
            let may_view = is_procedure || matches!(expr.kind, ExprKind::Binary(..));
            let viewed =
                possible.iter().filter(|&&it| may_view && (self.has_floats(it) || !operand.is_place()));
            let lenders: Vec<_> = viewed.chain(evident).copied().collect();
            lenders.into_iter().for_each(|lender| self.mark(lender));
        }
        self.activity.writes[expr] =
            is_given_varying || lent.iter().any(|&local| self.activity.varies[local]);
    }

    fn call(&mut self, expr: &Expr, call: &Call) {
        let method = call.as_method();
        if call.arguments.iter().any(|argument| self.varies(argument)) {
            if let Some((object, name)) = &method {
                if !hints::is_of_library(name) {
                    let Loans { callables, held, .. } = &self.loans[*object];
                    let called = if self.types[*object] == Type::Callable { callables } else { held };
                    called.iter().for_each(|&callable| self.feed(callable));
                }
                let written = written_receiver(call, self.body, self.types, self.loans);
                let root = object.root().as_local().filter(|root| written.contains(root));
                let may_store = self.discarded[expr]
                    || !hints::seldom_stores(name)
                    || root.is_some_and(|root| self.nominal[root] && object.as_local().is_some());
                let lenders = self.loans[object.root()].evident.intersection(&written).copied();
                let lenders = lenders.filter(|_| may_store || !object.is_place());
                let viewed = written
                    .iter()
                    .copied()
                    .filter(|&it| self.discarded[expr] && !object.is_place() && self.has_floats(it));
                let lenders: Vec<_> = lenders.chain(viewed).collect();
                root.filter(|_| may_store).into_iter().chain(lenders).for_each(|local| self.mark(local));
                if matches!(&call.callee, Callee::Method { name, .. } if !object.is_place() && Outline::has_setter(name))
                {
                    written.into_iter().for_each(|builder| self.set(builder));
                }
            }
            if let Callee::Value(callee) = &call.callee {
                self.loans[&**callee].callees().into_iter().for_each(|callable| self.feed(callable));
            }
        }
        self.feed_arguments(call, method);
    }

    /// Works out which parameters of the closures among a call's arguments vary.
    fn feed_arguments(&mut self, call: &Call, method: Option<(&Expr, String)>) {
        if !call.operands().any(|operand| self.varies(operand))
            && !call.made.is_some_and(|it| self.activity.varies[it])
        {
            return;
        }
        let adaptor = method.and_then(|(receiver, name)| Some((receiver, hints::item_parameter(&name)?)));
        for argument in &call.arguments {
            match (&argument.kind, adaptor) {
                (ExprKind::Closure(closure), Some((receiver, item))) => {
                    self.mark(closure.this);
                    for (position, (pattern, _)) in closure.parameters.iter().enumerate() {
                        for binding in &pattern.bindings {
                            let path = binding.path.as_deref().unwrap_or_default();
                            if position != item || self.item_varies(receiver, path) {
                                self.assign(binding.local);
                            }
                        }
                    }
                }
                _ => self.loans[argument].callables.iter().for_each(|&callable| self.feed(callable)),
            }
        }
    }

    fn closure(&mut self, closure: &Closure) {
        if self.usefulness.is_pure_predicate(closure) {
            return;
        }
        if self.activity.is_assigned[closure.this] {
            closure
                .parameters
                .iter()
                .flat_map(|(pattern, _)| pattern.locals())
                .for_each(|local| self.assign(local));
            self.loans[closure.result].callables.iter().for_each(|&returned| self.feed(returned));
        }
        let made = &self.loans[closure.result].callables;
        if closure.captures.iter().chain(made).any(|&local| self.activity.varies[local]) {
            self.mark(closure.this);
        }
    }
}

/// The tuple position that a path starts with.
fn position(path: &[Step]) -> Option<usize> {
    match path.first()? {
        Step::Field { variant, name } if variant.is_empty() => name.parse().ok(),
        _ => None,
    }
}
