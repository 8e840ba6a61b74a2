//! Expressions that evaluate to a `Dual`.

use super::plain::{symbol, unary_symbol};
use super::{Emitter, Want};
use crate::analysis::types::Type;
use crate::ir::{Call, Callee, Expr, ExprKind};
use crate::syntax::names;
use crate::syntax::spelling::{bare, named};
use crate::syntax::tokens::{at, runtime_at, standing_for};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

impl Emitter<'_> {
    /// A `Dual` of exactly the expression's type.
    pub(super) fn dual(&mut self, expr: &Expr) -> TokenStream {
        standing_for(self.dual_at(expr, false), expr.span)
    }

    /// A `Dual` where Rust may coerce the value: an argument, a field, a result, a branch.
    pub(super) fn coerced(&mut self, expr: &Expr) -> TokenStream {
        standing_for(self.dual_at(expr, !self.type_of(expr).is_plain_data()), expr.span)
    }

    fn dual_at(&mut self, expr: &Expr, may_coerce: bool) -> TokenStream {
        let (rt, span) = (runtime_at(expr.span), at(expr.span));
        if let Some(closure) = self.closure_literal(expr, &quote!(), None) {
            return closure;
        }
        if !self.varies(expr) {
            let primal = self.plain(expr);
            return quote_spanned!(span=> #rt::Dual::constant(#primal));
        }
        match &expr.kind {
            _ if expr.is_place() => self.load(expr, may_coerce),
            ExprKind::Borrow { is_mutable, place } => self.borrow(expr, *is_mutable, place),
            ExprKind::Lent(_, value) => self.dual(value),
            ExprKind::Unary(op, operand) => {
                let (name, symbol) =
                    (format_ident!("{op:?}", span = expr.span), unary_symbol(*op, expr.span));
                let operand = self.dual(operand);
                self.operation("unary", &name, &[operand], quote_spanned!(expr.span=> #symbol __a))
            }
            ExprKind::Binary(op, left, right) => {
                let is_real = [left, right].iter().all(|operand| *self.type_of(operand) == Type::Float);
                let (name, symbol) =
                    (format_ident!("{op:?}", span = expr.span), symbol(*op, false, expr.span));
                let (left, right) = (self.dual(left), self.dual(right));
                match is_real {
                    true => quote_spanned!(span=> #rt::real::<#rt::op::#name, _>(#left, #right)),
                    false => self.operation(
                        "binary",
                        &name,
                        &[left, right],
                        quote_spanned!(expr.span=> __a #symbol __b),
                    ),
                }
            }
            ExprKind::Cast(operand, ty) => self.cast(expr, operand, ty),
            ExprKind::Range(..) => {
                let range = self.plain(expr);
                quote_spanned!(span=> #rt::Dual::constant(#rt::as_discrete(#range)))
            }
            ExprKind::Construct(construct) => self.construct(expr, construct),
            ExprKind::Repeat { is_vec, element, count } => {
                let (element, count) = (self.coerced(element), self.plain(count));
                match is_vec {
                    true => quote_spanned!(span=> #rt::vec_repeat(#element, #count)),
                    false => quote_spanned!(span=> #rt::array_repeat(#element, |element| [element; #count])),
                }
            }
            ExprKind::Function(path, _) => self.function_value(path),
            ExprKind::Call(call) => {
                match call.arguments.first().and_then(|only| self.point_to_callable(expr, only)) {
                    Some(pointer) => pointer,
                    None if may_coerce && self.boxes_own_type(call) => {
                        let (result, boxed) = (self.call(expr, call), names::hygienic("boxed"));
                        let route = quote_spanned!(span=> (&&#rt::tag_of(&#boxed.value)).boxing());
                        quote_spanned!(span=> match #result { #boxed => #route.coerce(#boxed.value, #boxed.shadow) })
                    }
                    None => {
                        let result = self.call(expr, call);
                        coerce_result(expr, result, may_coerce)
                    }
                }
            }
            ExprKind::Try { .. } => coerce_result(expr, self.flow(expr, &Want::Dual), may_coerce),
            _ => self.flow(expr, &Want::Dual),
        }
    }

    /// Whether this is `Box::new` or the like of a type that is named outright, and so may become any object.
    fn boxes_own_type(&self, call: &Call) -> bool {
        let (Callee::Associated(path), [content]) = (&call.callee, call.arguments.as_slice()) else {
            return false;
        };
        let mut names = path.path.segments.iter().rev().map(|segment| &segment.ident);
        names.next().is_some_and(|name| name == "new")
            && names.next().is_some_and(|name| name == "Box" || name == "Rc" || name == "Arc")
            && content.as_local().map_or(self.facts.nominal[content], |local| self.facts.nominal[local])
    }

    fn cast(&mut self, expr: &Expr, operand: &Expr, ty: &syn::Type) -> TokenStream {
        let (rt, span) = (runtime_at(expr.span), at(expr.span));
        let is_smart_pointer =
            named(ty).is_some_and(|(name, _)| ["Box", "Rc", "Arc"].contains(&name.as_str()));
        match bare(ty) {
            syn::Type::Ptr(_) => {
                let message = "a derivative cannot follow a varying value into a raw pointer; use a reference, or wrap \
                               the value in `without_derivative(..)`";
                self.errors.at(expr.span, message);
                quote!()
            }
            target if is_smart_pointer || matches!(target, syn::Type::Reference(_)) => {
                let operand = self.coerced(operand);
                quote_spanned!(span=> ::core::convert::identity::<#rt::Dual<#ty>>(#operand))
            }
            _ => {
                self.cast_operand = Some(operand.id);
                let operand = self.dual(operand);
                quote_spanned!(expr.span=> #rt::cast(#operand, |a| a as #ty))
            }
        }
    }
}

fn coerce_result(expr: &Expr, result: TokenStream, may_coerce: bool) -> TokenStream {
    let (rt, span) = (runtime_at(expr.span), at(expr.span));
    match may_coerce {
        true => {
            quote_spanned!(span=> match #result { __result => #rt::coerce(__result.value, __result.shadow) })
        }
        false => result,
    }
}
