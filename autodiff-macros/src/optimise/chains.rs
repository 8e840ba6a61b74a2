//! Calls that only run a closure, written in place, on each item. Such a call becomes a loop, in which the closure's
//! body is a part of the function around it.

use super::registers::may_leave_unseen;
use crate::ir::{Call, Callee, Closure, Expr, ExprKind};
use crate::syntax::hints;

/// An iterator, and what is done with its items.
pub struct Chain<'e> {
    pub source: &'e Expr,
    /// The expression that is the closure.
    pub argument: &'e Expr,
    pub closure: &'e Closure,
    pub consumer: Consumer<'e>,
}

#[derive(Clone, Copy)]
pub enum Consumer<'e> {
    /// `source.map(closure).sum()`
    Sum,
    /// `source.map(closure).collect()`
    Collect,
    ForEach,
    /// It starts from this value.
    Fold(&'e Expr),
}

/// The chain that this call is, if its methods are std's.
pub fn chain_of(call: &Call) -> Option<Chain<'_>> {
    let (receiver, name) = call.as_method()?;
    let mapped = receiver.as_call().and_then(|map| match (map.as_method()?, map.arguments.as_slice()) {
        ((source, name), [argument]) if name == "map" => Some((source, argument)),
        _ => None,
    });
    let ((source, argument), consumer) = match (name.as_str(), call.arguments.as_slice()) {
        ("sum", []) => (mapped?, Consumer::Sum),
        ("collect", []) => (mapped?, Consumer::Collect),
        ("for_each", [argument]) => ((receiver, argument), Consumer::ForEach),
        ("fold", [initial, argument]) => ((receiver, argument), Consumer::Fold(initial)),
        _ => return None,
    };
    let closure = in_place(argument, if matches!(consumer, Consumer::Fold(_)) { 2 } else { 1 })?;
    // A variable's `map` or `fold` may be its own.
    let is_made = matches!(source.kind, ExprKind::Call(_) | ExprKind::Range(..));
    is_made.then_some(Chain { source, argument, closure, consumer })
}

impl Chain<'_> {
    /// Whether its source is spelled as an iterator is. The derivative checks its type.
    pub fn is_likely(&self) -> bool {
        self.source
            .as_call()
            .is_none_or(|it| it.as_method().is_some_and(|(_, name)| hints::makes_iterator(&name)))
    }
}

/// The path and the closure, if this is `array::from_fn(closure)`. rustc checks that the function is std's.
pub fn filling_of(call: &Call) -> Option<(&syn::ExprPath, &Closure)> {
    let (Callee::Function(path), [argument]) = (&call.callee, call.arguments.as_slice()) else { return None };
    let mut names = path.path.segments.iter().rev().map(|segment| &segment.ident);
    (names.next()? == "from_fn" && names.next()? == "array").then_some((path, in_place(argument, 1)?))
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
    (closure.parameters.len() == arity && !closure.is_move && !may_leave).then_some(closure)
}
