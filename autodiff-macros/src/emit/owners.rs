//! What tells the runtime's `Owner` of each move and drop.

use super::Emitter;
use crate::analysis::types::Type;
use crate::ir::{Expr, ExprKind, LocalId};
use crate::optimise::owners::may_be_vec;
use crate::syntax::names;
use crate::syntax::tokens::{at, runtime_at};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

impl Emitter<'_> {
    /// A closure must not capture an owner, and moves nothing that has one.
    pub(super) fn owner(&self, variable: Option<LocalId>) -> Option<Ident> {
        let variable =
            variable.filter(|it| self.owners.variables.contains(it) && !self.captured.contains(it))?;
        (!self.is_kernel).then(|| names::hygienic(&format!("owner_{}", variable.0)))
    }

    /// The statement that follows a variable's declaration.
    pub(super) fn owned(&self, variable: Option<LocalId>) -> TokenStream {
        let (rt, Some((owner, variable))) = (names::private(), self.owner(variable).zip(variable)) else {
            return quote!();
        };
        let slot = self.slot(variable);
        quote!(let #owner = #rt::Owner::of(&#slot);)
    }

    /// Follows the declaration of a slot that is to hold this temporary.
    pub(super) fn own_temporary(&mut self, temporary: &Expr, slot: &Ident) {
        if self.owners.temporaries.contains(&temporary.id) {
            let (rt, owner) = (names::private(), self.temporary("owner"));
            self.hoisted.extend(quote!(let #owner = #rt::Owner::of(&#slot);));
        }
    }

    /// `code`, passed through this method of the owner of `variable`, if it has one.
    pub(super) fn told(&self, variable: &Expr, method: TokenStream, code: TokenStream) -> TokenStream {
        match self.owner(variable.as_local()) {
            Some(mut owner) => {
                owner.set_span(at(variable.span));
                quote_spanned!(at(variable.span)=> #owner.#method(#code))
            }
            None => code,
        }
    }

    /// `dual`, which is `value` on its way to the `shadow` of a place that is no variable.
    pub(super) fn overwriting(
        &self,
        [place, value]: [&Expr; 2],
        shadow: &TokenStream,
        dual: TokenStream,
    ) -> TokenStream {
        let is_whole = matches!(value.kind, ExprKind::Local(_) | ExprKind::Call(_) | ExprKind::Repeat { .. });
        let is_behind_reference = matches!(self.type_of(place.root()), Type::Reference { .. });
        if !(is_whole && is_behind_reference && [place, value].iter().all(|it| may_be_vec(self.type_of(it))))
        {
            return dual;
        }
        let rt = runtime_at(place.span);
        quote_spanned!(at(place.span)=> #rt::overwriting(#shadow, #dual))
    }
}
