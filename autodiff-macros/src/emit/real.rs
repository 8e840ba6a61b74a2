//! The floats' own operators and methods, where syntax proves that they are those.
//!
//! Their reverse does not depend on a type, and so needs no tag. That leaves rustc a fraction of the work.

use super::Emitter;
use super::reverse::{Held, back, is_float};
use crate::analysis::types::Type;
use crate::ir::{BinaryOp, Call, Callee, Expr, ExprKind, UnaryOp};
use crate::syntax::known;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

pub(super) struct Real<'e> {
    expr: &'e Expr,
    /// The method of the runtime's `Way`.
    name: Ident,
    operands: Vec<(&'e Expr, Slope)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Slope {
    One,
    MinusOne,
    Recorded,
    /// The operand is an integer.
    Discrete,
}

impl<'e> Real<'e> {
    pub(super) fn arithmetic(op: BinaryOp, left: &'e Expr, right: &'e Expr, expr: &'e Expr) -> Option<Self> {
        let slopes = match op {
            BinaryOp::Add => [Slope::One; 2],
            BinaryOp::Sub => [Slope::One, Slope::MinusOne],
            BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem => [Slope::Recorded; 2],
            _ => return None,
        };
        let name = Ident::new(&format!("{op:?}").to_lowercase(), expr.span);
        Some(Self { expr, name, operands: [left, right].into_iter().zip(slopes).collect() })
    }
}

impl Emitter<'_> {
    pub(super) fn are_floats(&self, operands: &[&Expr]) -> bool {
        operands.iter().all(|operand| *self.type_of(operand) == Type::Float)
    }

    pub(super) fn as_real<'e>(&self, expr: &'e Expr) -> Option<Real<'e>> {
        match &expr.kind {
            _ if self.evaluated.contains_key(&expr.id) => None,
            ExprKind::Unary(UnaryOp::Neg, only) if self.are_floats(&[only]) => Some(Real {
                expr,
                name: Ident::new("neg", expr.span),
                operands: vec![(only, Slope::MinusOne)],
            }),
            ExprKind::Binary(op, left, right) if self.are_floats(&[left, right]) => {
                Real::arithmetic(*op, left, right, expr)
            }
            ExprKind::Call(
                call @ Call { callee: Callee::Method { receiver, name, turbofish: None }, .. },
            ) if self.are_floats(&[receiver]) => {
                let slopes = match name.to_string().as_str() {
                    "powi" => vec![Slope::Recorded, Slope::Discrete],
                    other => vec![Slope::Recorded; known::real_method_arity(other)?],
                };
                (call.operands().count() == slopes.len()).then(|| Real {
                    expr,
                    name: name.clone(),
                    operands: call.operands().zip(slopes).collect(),
                })
            }
            _ => None,
        }
    }

    /// The `Dual` of an operation, and a new register for it.
    pub(super) fn real(&mut self, operation: &Real) -> (TokenStream, Held) {
        let result = self.register(None);
        (self.real_into(operation, &result), result)
    }

    /// The same, for a float's register that is at hand.
    pub(super) fn real_into(&mut self, Real { expr, name, operands }: &Real, result: &Held) -> TokenStream {
        let mut role = self.role(expr);
        let (mut duals, mut varying, mut reverse) = (Vec::new(), 0_u64, Vec::new());
        for (position, &(operand, slope)) in operands.iter().enumerate() {
            let (varies, later) =
                (self.varies(operand) && slope != Slope::Discrete, &operands[position + 1..]);
            // A term has the adjoint of its sum, unless an exit may give that register another value to stand for.
            let is_shared = slope == Slope::One && later.iter().all(|(it, _)| it.exits().is_empty());
            let held = match is_shared {
                _ if !varies => None,
                true => result.clone(),
                false => self.own_register(operand, later).or_else(|| self.register(None)),
            };
            duals.push(self.term(&mut role, operand, None, |this| this.coerced_into(operand, &held)));
            varying |= u64::from(varies) << position;
            if let (Some(operand), Some(result)) = (&held, result) {
                let (back, operand, result) = (back(), &operand.adjoint, &result.adjoint);
                reverse.extend(match slope {
                    Slope::One if !is_shared => Some(quote!(#operand.gain(&#result);)),
                    Slope::MinusOne => Some(quote!(#operand.lose(&#result);)),
                    Slope::Recorded => Some(quote!(#back.chain(&mut #operand, &#result);)),
                    Slope::One | Slope::Discrete => None,
                });
            }
        }
        reverse.into_iter().for_each(|statement| self.record(statement));
        let (way, role) = (self.way(), self.played(role).unwrap_or(quote!(0)));
        quote_spanned!(name.span()=> #way.#name::<#varying, _>(#(#duals,)* #role))
    }

    /// That of a variable, unless it is assigned between its use and the operation.
    fn own_register(&self, operand: &Expr, later: &[(&Expr, Slope)]) -> Held {
        let is_kept = later.iter().all(|(it, _)| !it.assigns());
        self.held_in(operand.as_local().filter(|_| is_kept)?).filter(is_float)
    }
}
