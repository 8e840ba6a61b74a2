//! What tells the checker of each call and comparison. The runtime's module of this name keeps the log.

use super::Emitter;
use super::plain::parenthesised;
use crate::analysis::types::Type;
use crate::ir::{Expr, ExprKind, LocalId};
use crate::syntax::names;
use crate::syntax::tokens::{never_run, runtime_at, standing_for};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::BinOp;

/// A function that the checker can name, with the value and the shadow of each argument that it is shown.
pub struct Watched {
    pub name: Ident,
    pub arguments: Vec<(TokenStream, TokenStream)>,
}

fn watch() -> Ident {
    names::hygienic("watch")
}

impl Emitter<'_> {
    /// The statements with which the function starts.
    pub(super) fn entering(&self) -> TokenStream {
        let Some(Watched { name, arguments }) = &self.watched else { return quote!() };
        let (rt, way, watch, output) =
            (runtime_at(name.span()), self.way(), watch(), names::hygienic("output"));
        let sightings = arguments
            .iter()
            .map(|(value, shadow)| quote!((&&&#rt::tag_of(&#value)).__sight().of(&#value, &#shadow)));
        let text = name.to_string();
        let entry = quote!(#rt::Watch::enter(#text, (&&#output).__sight(), &[#(#sightings),*]));
        let (typed, entry) = (
            never_run(quote!(return #rt::Dual::constant(#output.conjure());)),
            standing_for(entry, name.span()),
        );
        quote! {
            let #output = #rt::Tag;
            #typed
            let #watch = if #way.is_watched() { #entry } else { #rt::Watch::NONE };
        }
    }

    /// A `Dual` on its way to `target`, which may be the function's result.
    pub(super) fn leaving(&self, target: LocalId, dual: TokenStream) -> TokenStream {
        let watch = watch();
        if self.watched.is_some() && target == self.body.result { quote!(#watch.leave(#dual)) } else { dual }
    }

    /// The `code` of an expression, which may compare floats that depend on `wrt`.
    pub(super) fn comparing(&self, expr: &Expr, code: TokenStream) -> TokenStream {
        let ExprKind::Test(op, left, right) = &expr.kind else { return code };
        let sides = [&**left, &**right];
        let is_watched = !self.is_kernel
            && sides.iter().any(|&side| self.facts.dependent[side])
            && sides.iter().all(|side| *self.type_of(side) != Type::Discrete);
        let if_equal = match op {
            BinOp::Eq(_) if is_watched => quote!(Some(true)),
            BinOp::Ne(_) if is_watched => quote!(Some(false)),
            BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_) if is_watched => quote!(None),
            _ => return code,
        };
        let (rt, way) = (runtime_at(expr.span), self.way());
        let call = quote!(#rt::compared(#way, ::core::option::Option::#if_equal, #code));
        parenthesised(standing_for(call, expr.span), expr.span)
    }
}
