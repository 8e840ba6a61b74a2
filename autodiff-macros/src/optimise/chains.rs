//! Calls that only run a closure, written in place, on each item. Such a call becomes a loop, in which the closure's
//! body is a part of the function around it.

use super::registers::may_leave_unseen;
use crate::ir::{Call, Callee, Closure, Expr, ExprKind};
use crate::syntax::{hints, surroundings};

/// An iterator, and what is done with its items.
pub struct Chain<'e> {
    pub source: &'e Expr,
    /// The closures of its `map`s in order, and then any of its consumer.
    pub stages: Vec<Stage<'e>>,
    pub consumer: Consumer<'e>,
}

/// A closure, and the argument that it is.
pub type Stage<'e> = (&'e Closure, &'e Expr);

#[derive(Clone, Copy)]
pub enum Consumer<'e> {
    Sum,
    Product,
    Collect,
    ForEach,
    /// It starts from this value.
    Fold(&'e Expr),
}

/// The chain that this call ends, if its methods are std's. It has one closure at most.
pub fn chain_of(call: &Call) -> Option<Chain<'_>> {
    let (receiver, name) =
        call.as_method().filter(|(receiver, _)| is_made(receiver) && !is_parallel(receiver))?;
    let terms = || mapped(receiver).map_or((receiver, None), |(source, it)| (source, Some(it)));
    let ((source, stage), consumer) = match (name.as_str(), call.arguments.as_slice()) {
        ("sum", []) => (terms(), Consumer::Sum),
        ("product", []) => (terms(), Consumer::Product),
        ("collect", []) => (mapped(receiver).map(|(source, it)| (source, Some(it)))?, Consumer::Collect),
        ("for_each", [last]) => ((receiver, Some((in_place(last, 1)?, last))), Consumer::ForEach),
        ("fold", [initial, last]) => ((receiver, Some((in_place(last, 2)?, last))), Consumer::Fold(initial)),
        _ => return None,
    };
    Some(Chain { source, stages: Vec::from_iter(stage), consumer })
}

/// A variable's `map` or `fold` may be its own.
fn is_made(source: &Expr) -> bool {
    matches!(source.kind, ExprKind::Call(_) | ExprKind::Range(..))
}

/// The parts of `source.map(closure)`.
fn mapped(iterator: &Expr) -> Option<(&Expr, Stage<'_>)> {
    let call = iterator.as_call()?;
    let ((source, name), [argument]) = (call.as_method()?, call.arguments.as_slice()) else { return None };
    (name == "map" && is_made(source)).then_some((source, (in_place(argument, 1)?, argument)))
}

impl Chain<'_> {
    /// It with every `map` that has derivatives as a stage, if a loop is likely to stand for it. The derivative
    /// checks the type of its source.
    pub fn for_loop(mut self, is_differentiated: impl Fn(&Closure) -> bool) -> Option<Self> {
        while let Some((source, stage)) = mapped(self.source).filter(|(_, stage)| is_differentiated(stage.0))
        {
            self.source = source;
            self.stages.insert(0, stage);
        }
        let makes_iterator =
            |call: &Call| call.as_method().is_some_and(|(_, name)| hints::makes_iterator(&name));
        // The calls as written are left to the tape, and so may neither leave nor assign.
        let is_eventful =
            |part: &Expr| matches!(part.kind, ExprKind::Assign { .. }) || !part.exits().is_empty();
        let is_likely = self.source.as_call().is_none_or(makes_iterator)
            && self.stages.iter().all(|(closure, _)| is_differentiated(closure))
            && !matches!(self.consumer, Consumer::Fold(initial) if initial.any(&is_eventful));
        is_likely.then_some(self)
    }
}

/// What the closure that fills an array is given.
#[derive(Clone, Copy)]
pub enum Filling<'e> {
    /// Each index, by `array::from_fn` under this path. rustc checks that the function is std's.
    Indices(&'e syn::ExprPath),
    /// Each element of this array, by its `map`.
    Elements(&'e Expr),
}

pub fn filling_of(call: &Call) -> Option<(Filling<'_>, &Closure)> {
    let [argument] = call.arguments.as_slice() else { return None };
    let closure = in_place(argument, 1)?;
    let filling = match &call.callee {
        Callee::Function(path) if is_from_fn(path)? => Filling::Indices(path),
        Callee::Method { receiver, .. } if closure.maps_array => Filling::Elements(receiver),
        _ => return None,
    };
    Some((filling, closure))
}

fn is_from_fn(path: &syn::ExprPath) -> Option<bool> {
    let mut names = path.path.segments.iter().rev().map(|segment| &segment.ident);
    let name = names.next().filter(|name| *name == "from_fn")?;
    let is_std = |root: String| (root == "std" || root == "core") && !surroundings::declares_function(name);
    Some(names.next().map_or_else(|| surroundings::crate_of(name).is_some_and(is_std), |it| it == "array"))
}

/// A closure whose body means the same outside it.
fn in_place(expr: &Expr, arity: usize) -> Option<&Closure> {
    let ExprKind::Closure(closure) = &expr.kind else { return None };
    let may_return = |part: &Expr| match &part.kind {
        ExprKind::Exit(exit) => exit.result == closure.result,
        ExprKind::Try { result, .. } => *result == closure.result,
        _ => false,
    };
    let may_leave = closure.body.any(&may_return) || may_leave_unseen(&closure.body);
    let is_in_place = !closure.is_move && !may_leave && !may_hold_closure(&closure.body);
    (closure.parameters.len() == arity && is_in_place).then_some(closure)
}

/// Whether the type of this value may name a closure that is written in it. A second copy would have another type.
fn may_hold_closure(value: &Expr) -> bool {
    let is_lazy = |call: &Call| {
        call.makes_pointer() || call.as_method().is_some_and(|(_, name)| hints::makes_iterator(&name))
    };
    match &value.kind {
        ExprKind::Closure(_) => true,
        ExprKind::Call(call) if !is_lazy(call) => false,
        _ => value.sources().into_iter().any(may_hold_closure),
    }
}

/// Whether it looks like one of rayon's iterators. No loop can stand for that, and its closures are compiled by themselves.
fn is_parallel(iterator: &Expr) -> bool {
    let method = iterator.as_call().and_then(Call::as_method);
    method.is_some_and(|(receiver, name)| hints::is_parallel(&name) || is_parallel(receiver))
}
