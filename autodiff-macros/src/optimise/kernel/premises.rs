//! The steps that a kernel takes for std's, which change nothing and give the same value each time.
//!
//! A name or an operator may be anyone's, so the kernel only runs if the types bear it out.

use crate::analysis::Facts;
use crate::analysis::types::{Shape, Type};
use crate::ir::{Body, Expr, ExprKind};
use crate::syntax::known;

/// What an operand must turn out to be.
#[derive(Clone, Copy, PartialEq)]
pub enum Premise {
    /// A float or an integer, or a shared reference to one.
    Number,
    /// A float, or a shared reference to one.
    Float,
    /// One of std's sequences.
    Sequence,
}

/// What the receiver of this call must be for it to be std's, and only read.
pub fn of_receiver(expr: &Expr) -> Option<Premise> {
    let call = expr.as_call()?;
    match (call.as_method()?.1.as_str(), call.arguments.len()) {
        ("len" | "is_empty" | "iter", 0) | ("windows" | "chunks" | "chunks_exact", 1) => {
            Some(Premise::Sequence)
        }
        ("min" | "max", 0) => None,
        // Integers have these too.
        ("abs" | "clamp" | "div_euclid" | "max" | "min" | "rem_euclid" | "signum", _) => {
            Some(Premise::Number)
        }
        (name, _) => (name == "powi" || known::real_method_arity(name).is_some()).then_some(Premise::Float),
    }
}

/// Whether an expression can be evaluated twice.
pub fn is_pure(expr: &Expr) -> bool {
    !expr.any(&|part| !part.is_place() && !is_pure_step(part))
}

pub fn is_pure_step(expr: &Expr) -> bool {
    use ExprKind::*;
    match &expr.kind {
        Literal(_) | Item(_) | Unary(..) | Binary(..) | Cast(..) | Range(..) | Length(_) => true,
        Call(call) => call.as_method().is_some_and(|(_, name)| {
            of_receiver(expr).is_some()
                && ["abs", "len", "min", "max", "sqrt", "powi"].contains(&name.as_str())
        }),
        _ => false,
    }
}

/// The children of an expression whose types a kernel may rely on, by position, unless their syntax proves them.
pub fn relied_on(expr: &Expr, body: &Body, facts: &Facts) -> Vec<(usize, Premise)> {
    let premises = match &expr.kind {
        ExprKind::Index(..) if is_pure(expr) => vec![(0, Premise::Sequence), (1, Premise::Number)],
        ExprKind::Unary(..) | ExprKind::Binary(..) if is_pure(expr) => {
            (0..expr.children().len()).map(|position| (position, Premise::Number)).collect()
        }
        ExprKind::Call(call)
            if is_pure(expr)
                || !call.arguments.is_empty()
                || facts.activity.writes[expr]
                || super::invariance::may_write_receiver(call, body, facts) =>
        {
            of_receiver(expr).map(|premise| (0, premise)).into_iter().collect()
        }
        _ => Vec::new(),
    };
    let (children, is_call) = (expr.children(), expr.as_call().is_some());
    let is_proved =
        |&(position, premise): &(usize, Premise)| match (&facts.types[children[position]], premise) {
            (Type::Float, Premise::Number | Premise::Float) => true,
            (ty, _) if !is_call => *ty.peeled() != Type::Unknown,
            (ty, Premise::Sequence) => matches!(ty.peeled(), Type::Sequence(_, Shape::Slice | Shape::Vec)),
            _ => false,
        };
    premises.into_iter().filter(|premise| !is_proved(premise)).collect()
}
