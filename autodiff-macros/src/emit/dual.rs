//! Expressions that evaluate to a `Dual`.

use super::closure::as_closure_literal;
use super::plain::{symbol, unary_symbol};
use super::reverse::{Held, fresh, is_float};
use super::{Emitter, Want};
use crate::ir::{Call, Expr, ExprKind};
use crate::optimise::registers::Residence;
use crate::syntax::names;
use crate::syntax::spelling::{bare, named};
use crate::syntax::tokens::{at, runtime_at, standing_for};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

impl Emitter<'_> {
    /// A `Dual` of exactly the expression's type, with slots.
    pub(super) fn dual(&mut self, expr: &Expr) -> TokenStream {
        self.dual_into(expr, &None)
    }

    pub(super) fn dual_into(&mut self, expr: &Expr, held: &Held) -> TokenStream {
        standing_for(self.dual_at(expr, false, held), expr.span)
    }

    /// A `Dual` where Rust may coerce the value: an argument, a field, a result, a branch.
    pub(super) fn coerced(&mut self, expr: &Expr) -> TokenStream {
        self.coerced_into(expr, &None)
    }

    pub(super) fn coerced_into(&mut self, expr: &Expr, held: &Held) -> TokenStream {
        standing_for(self.dual_at(expr, !self.type_of(expr).is_plain_data(), held), expr.span)
    }

    /// A `Dual` that is held wherever is best for it.
    pub(super) fn natural(&mut self, expr: &Expr, is_coerced: bool) -> (TokenStream, Held) {
        let may_coerce = is_coerced && !self.type_of(expr).is_plain_data();
        if let Some((dual, held)) = self.produced(expr, may_coerce) {
            return (standing_for(dual, expr.span), held);
        }
        let (held, ty) = self.register_for(self.type_of(expr), Residence::IfFlat);
        (self.typed(expr, may_coerce, &held, ty), held)
    }

    /// A `Dual` for a register whose kind follows from the tag `ty`.
    pub(super) fn typed(
        &mut self,
        expr: &Expr,
        may_coerce: bool,
        held: &Held,
        ty: Option<Ident>,
    ) -> TokenStream {
        let (rt, dual) = (runtime_at(expr.span), self.dual_at(expr, may_coerce, held));
        let typed =
            ty.as_ref().map(fresh).map(|ty| quote_spanned!(at(expr.span)=> #rt::Tag::expect(#ty, #dual)));
        standing_for(typed.unwrap_or(dual), expr.span)
    }

    /// The result of a varying operator or call, which decides where it is held.
    pub(super) fn produced(&mut self, expr: &Expr, may_coerce: bool) -> Option<(TokenStream, Held)> {
        if let Some(dual) = self.evaluated.get(&expr.id) {
            return Some((quote!(#dual), None));
        }
        (self.varies(expr) && as_closure_literal(expr, self.facts).is_none()).then_some(())?;
        if let Some(operation) = self.as_real(expr) {
            return Some(self.real(&operation));
        }
        let (rt, span) = (runtime_at(expr.span), at(expr.span));
        Some(match &expr.kind {
            ExprKind::Unary(op, _) => {
                let (name, symbol) =
                    (format_ident!("{op:?}", span = expr.span), unary_symbol(*op, expr.span));
                self.operator(expr, "unary", &name, quote_spanned!(expr.span=> #symbol __a))
            }
            ExprKind::Binary(op, ..) => {
                let (name, symbol) =
                    (format_ident!("{op:?}", span = expr.span), symbol(*op, false, expr.span));
                self.operator(expr, "binary", &name, quote_spanned!(expr.span=> __a #symbol __b))
            }
            ExprKind::Call(call) => {
                if let Some(pointer) =
                    call.arguments.first().and_then(|only| self.point_to_callable(expr, only))
                {
                    return Some((pointer, None));
                }
                let (result, held) = self.call(expr, call);
                if !(may_coerce && self.boxes_own_type(call)) {
                    return Some((coerce_result(expr, result, may_coerce), held));
                }
                let boxed = names::hygienic("boxed");
                let route = quote_spanned!(span=> (&&#rt::tag_of(&#boxed.value)).boxing());
                (
                    quote_spanned!(span=> match #result { #boxed => #route.coerce(#boxed.value, #boxed.shadow) }),
                    held,
                )
            }
            _ => return None,
        })
    }

    fn dual_at(&mut self, expr: &Expr, may_coerce: bool, wanted: &Held) -> TokenStream {
        let (rt, span) = (runtime_at(expr.span), at(expr.span));
        if let Some(closure) = self.closure_literal(expr, &quote!(), None) {
            return closure;
        }
        if !self.varies(expr) {
            let primal = self.plain(expr);
            return quote_spanned!(span=> #rt::Dual::constant(#primal));
        }
        if let Some(operation) = self.as_real(expr).filter(|_| wanted.as_ref().is_some_and(is_float)) {
            return self.real_into(&operation, wanted);
        }
        if let Some((dual, held)) = self.produced(expr, may_coerce) {
            return self.converted(dual, &held, wanted);
        }
        let with_slots = match &expr.kind {
            _ if expr.is_place() => return self.load(expr, may_coerce, wanted),
            ExprKind::Borrow { is_mutable, place } => return self.borrow(expr, *is_mutable, place, wanted),
            ExprKind::Lent(_, value) => return self.dual_into(value, wanted),
            ExprKind::Construct(construct) => return self.construct(expr, construct, wanted),
            ExprKind::Cast(operand, ty) => self.cast(expr, operand, ty),
            ExprKind::Range(Some(start), limits, Some(end)) => {
                let (start, end) = (self.dual(start), self.dual(end));
                quote_spanned!(span=> #rt::range(#start, #end, |start, end| start #limits end))
            }
            ExprKind::Range(..) => {
                let range = self.plain(expr);
                quote_spanned!(span=> #rt::Dual::constant(#rt::as_discrete(#range)))
            }
            ExprKind::Repeat { is_vec, element, count } => {
                let (element, count) = (self.coerced(element), self.plain(count));
                match is_vec {
                    true => quote_spanned!(span=> #rt::vec_repeat(#element, #count)),
                    false => quote_spanned!(span=> #rt::array_repeat(#element, |element| [element; #count])),
                }
            }
            ExprKind::Function(path, _) => self.function_value(expr, path),
            ExprKind::Try { .. } => coerce_result(expr, self.flow(expr, &Want::Dual(None)), may_coerce),
            _ if self.registers.is_erased(expr) => self.erased(|this| this.flow(expr, &Want::Dual(None))),
            _ => return self.flow(expr, &Want::Dual(wanted.clone())),
        };
        self.converted(with_slots, &None, wanted)
    }

    /// Whether this is `Box::new` or the like of a type that is named outright, and so may become any object.
    fn boxes_own_type(&self, call: &Call) -> bool {
        let [content] = call.arguments.as_slice() else { return false };
        call.makes_pointer()
            && content.as_local().map_or(self.facts.nominal[content], |local| self.facts.nominal[local])
    }

    fn cast(&mut self, expr: &Expr, operand: &Expr, ty: &syn::Type) -> TokenStream {
        let (rt, span) = (runtime_at(expr.span), at(expr.span));
        let is_smart_pointer =
            named(ty).is_some_and(|(name, _)| ["Box", "Rc", "Arc"].contains(&name.as_str()));
        match bare(ty) {
            syn::Type::Ptr(_) => self.refuse_raw_pointer(expr),
            target if is_smart_pointer || matches!(target, syn::Type::Reference(_) | syn::Type::FnPtr(_)) => {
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
