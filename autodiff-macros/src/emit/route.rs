//! Loads and stores in the reverse code. The runtime's module of this name says how.

use super::Emitter;
use super::place::field_place;
use super::reverse::{Held, Root, adjoint_of, back, fresh, kind_of, kinds_of};
use crate::analysis::types::{Shape, Type};
use crate::ir::{Expr, ExprKind, member_name};
use crate::syntax::names;
use crate::syntax::tokens::{at, runtime_at};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

/// A place, as the reverse code finds it.
#[derive(Clone)]
pub(super) struct Target {
    /// What it is a part of, if that may be in registers.
    pub root: Option<Root>,
    /// The root's own place.
    whole: TokenStream,
    /// Its place from the root's origin, unless an index leads there that must be recorded.
    place: Option<TokenStream>,
}

impl Target {
    pub(super) fn in_memory() -> Self {
        Self { root: None, whole: quote!(), place: None }
    }

    /// All of a root, whose own place is `whole`.
    pub(super) fn at(root: Root, whole: TokenStream) -> Self {
        let (rt, adjoint) = (names::private(), &root.register.adjoint);
        let ty = root.ty.as_ref().map_or(quote!(#rt::Tag::<f64>), |ty| quote!(#ty));
        Self { place: Some(quote!(#adjoint.origin(#ty))), root: Some(root), whole }
    }

    pub(super) fn of(root: Option<Root>) -> Self {
        let Some(root @ Root { slot, .. }) = &root else { return Self::in_memory() };
        Self::at(root.clone(), quote!(#slot.place_mut()))
    }

    /// The part that `step` leads to from a place.
    pub(super) fn part(self, step: impl FnOnce(TokenStream) -> TokenStream) -> Self {
        Self { place: self.place.map(step), ..self }
    }

    fn held(&self) -> Held {
        self.root.as_ref().map(|root| root.register.clone())
    }

    /// The first arguments of the reverse of a step along a route.
    pub(super) fn arguments(&self) -> TokenStream {
        let (rt, root) = (names::private(), adjoint_of(&self.held()));
        let part =
            self.place.as_ref().map_or(quote!(#rt::Part::Recorded), |place| quote!(#rt::Part::of(#place)));
        quote!(#part, &mut #root)
    }
}

impl Emitter<'_> {
    /// Whether the reverse code finds this place by computing its indices. Only those of arrays tell where it is.
    pub(super) fn is_replayed(&self, root: Option<&Root>, place: &Expr) -> bool {
        place.bases().all(|step| match &step.kind {
            ExprKind::Index(base, index) => {
                (self.is_array(base) || root.is_some_and(|root| self.is_undecided(root)))
                    && self.replay.has_index(index, self.replayed())
            }
            _ => true,
        })
    }

    pub(super) fn is_array(&self, expr: &Expr) -> bool {
        let ty = self.type_of(expr);
        matches!(
            if self.referent_of(expr).is_some() { ty.peeled() } else { ty },
            Type::Sequence(_, Shape::Array)
        )
    }

    /// `place`, which is in `root` unless a pointer lies between them.
    pub(super) fn within(&self, root: Option<Root>, place: &Expr) -> Target {
        let rt = names::private();
        let whole = Target::of(root.filter(|_| !self.is_behind_pointer(place)));
        let follow = |base, step: &Expr| match &step.kind {
            ExprKind::Field(_, member) => field_place(base, "", &member_name(member), false, step.span),
            ExprKind::Index(_, index) => {
                let index = self.again(index);
                quote!((&&#rt::Indexed(#base)).__element(#index))
            }
            _ => base,
        };
        match self.is_replayed(whole.root.as_ref(), place) {
            true => whole.part(|origin| Vec::from_iter(place.bases()).into_iter().rfold(origin, follow)),
            false => Target { place: None, ..whole },
        }
    }

    /// The runtime's `Route` between a place and a value of this kind.
    pub(super) fn route(&mut self, target: &Target, kind: &TokenStream) -> TokenStream {
        let (rt, way, is_indexed) = (names::private(), self.way(), target.place.is_none());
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

    /// The function that stores the shadow of `value` in a place.
    pub(super) fn storing(&mut self, target: &Target, value: &Held, span: Span) -> TokenStream {
        let rt = runtime_at(span);
        match self.putting(target, value) {
            Some(route) => quote_spanned!(at(span)=> #route.put),
            None => quote_spanned!(at(span)=> #rt::put),
        }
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
