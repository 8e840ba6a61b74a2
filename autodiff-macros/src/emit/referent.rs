//! Parameters whose referents are in registers. The runtime's module of this name says how.
//!
//! The root of such a parameter is its copy of the referent. The parameter itself has slots, and points there.

use super::Emitter;
use super::reverse::{Held, Root, fresh, kind_of};
use crate::ir::{Expr, ExprKind, LocalId};
use crate::optimise::registers::Residence;
use crate::syntax::names;
use proc_macro2::TokenStream;
use quote::quote;

impl Emitter<'_> {
    pub(super) fn is_by_referent(&self, local: LocalId) -> bool {
        matches!(self.registers.residence(local), Residence::Referent(_))
    }

    /// The root that a variable is itself.
    pub(super) fn own_root(&self, local: LocalId) -> Option<Root> {
        self.root_of(local).filter(|_| !self.is_by_referent(local))
    }

    /// The root behind this expression, if it is such a parameter.
    pub(super) fn referent_of(&self, parameter: &Expr) -> Option<Root> {
        self.root_of(parameter.as_local().filter(|&local| self.is_by_referent(local))?)
    }

    /// Whether a pointer lies between this place and its root.
    pub(super) fn is_behind_pointer(&self, place: &Expr) -> bool {
        place.bases().any(|it| matches!(&it.kind, ExprKind::Deref(base) if self.referent_of(base).is_none()))
    }

    /// The statements that make the root of a parameter, if it is such a one. The function's `result` is held there.
    pub(super) fn copy_referent(&mut self, parameter: LocalId, result: &Held) -> Option<TokenStream> {
        let Root { register, slot: copy, ty } =
            self.root_of(parameter).filter(|_| self.is_by_referent(parameter))?;
        // A result that is in registers has no pointer to the copy.
        self.only_if(ty.as_ref(), kind_of(result));
        let (rt, slot, way, kind) =
            (names::private(), self.slot(parameter), self.way(), fresh(&kind_of(&Some(register))));
        Some(quote! {
            #rt::tie(#ty, #rt::referent(#slot.place()).tag());
            let #copy = #rt::Slot::zero();
            #rt::copy_referent(&#slot, &#copy, #kind, #way);
        })
    }
}

/// The place of this root, from that of the parameter that points to it.
pub(super) fn own_referent(parameter: TokenStream, Root { register, slot: copy, .. }: Root) -> TokenStream {
    let (rt, kind) = (names::private(), fresh(&kind_of(&Some(register))));
    quote!(#rt::own_referent(#parameter, &#copy, #kind))
}
