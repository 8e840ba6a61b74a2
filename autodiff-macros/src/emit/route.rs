//! Loads and stores in the reverse code. The runtime's module of this name says how.

use super::Emitter;
use super::place::field_place;
use super::reverse::{Held, Register, Root, adjoint_of, back, fresh, kind_of, kinds_of};
use crate::ir::{Expr, ExprKind, member_name};
use crate::syntax::names;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// A place, as the reverse code finds it.
pub(super) struct Target {
    /// What it is a part of, if that may be in registers.
    pub root: Option<Root>,
    /// The runtime's `Part`.
    pub part: TokenStream,
    /// The root's own place.
    whole: TokenStream,
    is_indexed: bool,
}

impl Target {
    pub(super) fn in_memory() -> Self {
        let rt = names::private();
        Self { root: None, part: quote!(#rt::Part::Nowhere), whole: quote!(), is_indexed: false }
    }

    /// A field of a value that is being assembled. `place` leads there from the variable `whole`.
    pub(super) fn assembled(register: Register, ty: Ident, place: &TokenStream) -> Self {
        let (rt, whole, adjoint) = (names::private(), names::hygienic("whole"), &register.adjoint);
        let part = quote!(#rt::Part::of({ let #whole = #adjoint.origin(#ty); #place }));
        let root = Root { register, slot: whole.clone(), ty: Some(ty) };
        Self { root: Some(root), part, whole: quote!(#whole), is_indexed: false }
    }

    /// The element of an array whose position the reverse knows by the same name.
    pub(super) fn element(root: Root, index: &Ident) -> Self {
        let (rt, Root { register: Register { adjoint, .. }, slot, ty }) = (names::private(), &root);
        let part = quote!(#rt::Part::of(#rt::from_start(#adjoint.origin(#ty), #index)));
        Self { whole: quote!(#slot.place_mut()), part, root: Some(root), is_indexed: false }
    }

    fn held(&self) -> Held {
        self.root.as_ref().map(|root| root.register.clone())
    }

    /// The first arguments of the reverse of a step along a route.
    pub(super) fn arguments(&self) -> TokenStream {
        let (part, root) = (&self.part, adjoint_of(&self.held()));
        quote!(#part, &mut #root)
    }
}

impl Emitter<'_> {
    /// Whether the reverse code can compute every index on the way to this place.
    pub(super) fn is_replayed(&self, place: &Expr) -> bool {
        place.bases().all(|step| match &step.kind {
            ExprKind::Index(_, index) => self.replay.has_index(index, self.replayed()),
            _ => true,
        })
    }

    /// `place`, which is in `root` unless a pointer lies between them.
    pub(super) fn within(&self, root: Option<Root>, place: &Expr) -> Target {
        let (rt, is_indexed) = (names::private(), !self.is_replayed(place));
        let Some(root) = root.filter(|_| !place.bases().any(|it| matches!(it.kind, ExprKind::Deref(_)))) else {
            return Target::in_memory();
        };
        let follow = |base, step: &Expr| match &step.kind {
            ExprKind::Field(_, member) => field_place(base, "", &member_name(member), false, step.span),
            ExprKind::Index(_, index) => {
                let index = self.again(index);
                quote!((&&#rt::Indexed(#base)).__element(#index))
            }
            _ => base,
        };
        let (adjoint, slot) = (&root.register.adjoint, &root.slot);
        let part = match (&root.ty, place.base()) {
            _ if is_indexed => quote!(#rt::Part::Recorded),
            (Some(ty), Some(_)) => {
                let place = Vec::from_iter(place.bases()).into_iter().rfold(quote!(#adjoint.origin(#ty)), follow);
                quote!(#rt::Part::of(#place))
            }
            _ => quote!(#rt::Part::WHOLE),
        };
        Target { whole: quote!(#slot.place_mut()), root: Some(root), part, is_indexed }
    }

    /// The runtime's `Route` between a place and a value of this kind.
    pub(super) fn route(&mut self, target: &Target, kind: &TokenStream) -> TokenStream {
        let (rt, way, is_indexed) = (names::private(), self.way(), target.is_indexed);
        match &target.root {
            Some(_) => {
                let (whole, kinds) = (&target.whole, kinds_of(&target.held(), kind));
                quote!(#rt::route_within(#whole, #is_indexed, #kinds, #way))
            }
            None => {
                let kind = fresh(kind);
                quote!(#rt::route(#kind, #way))
            }
        }
    }

    /// The route of a load into `value`, unless both have slots.
    pub(super) fn fetching(&mut self, target: &Target, value: &Held) -> Option<TokenStream> {
        (self.is_compiled() && (target.root.is_some() || value.is_some())).then_some(())?;
        let (route, back) = (self.route(target, &kind_of(value)), back());
        let (place, value) = (target.arguments(), adjoint_of(value));
        self.record(quote!(#back.fetch(#place, &#value);));
        Some(route)
    }

    /// The route of a store of `value`, unless both have slots.
    pub(super) fn putting(&mut self, target: &Target, value: &Held) -> Option<TokenStream> {
        (self.is_compiled() && (target.root.is_some() || value.is_some())).then_some(())?;
        let (route, back) = (self.route(target, &kind_of(value)), back());
        let (place, value) = (target.arguments(), adjoint_of(value));
        self.record(quote!(#back.put(#place, &mut #value);));
        Some(route)
    }
}
