//! A *unit* is a function or a closure whose reverse is compiled.

use super::Emitter;
use super::reverse::{Finished, Held, Reverse, adjoint_of, back, kind_of, way_name};
use crate::ir::Expr;
use crate::optimise::registers::{is_worth_compiling, likely_bytes};
use crate::syntax::names;
use crate::syntax::tokens::always_inline;
use proc_macro2::TokenStream;
use quote::quote;

/// What a marked function has beside its body.
pub struct Unit {
    reverse: Finished,
    parameters: Vec<Held>,
    result: Held,
    is_small: bool,
}

/// How code that is not compiled starts a derivative, by the runtime's function of the same name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    Complete,
    Trace,
    Interpret,
}

pub(super) fn inlined(closure: TokenStream) -> TokenStream {
    let always = always_inline();
    quote!(#always #closure)
}

/// `(first, (second, end))`.
pub(super) fn list(items: impl DoubleEndedIterator<Item = TokenStream>, end: TokenStream) -> TokenStream {
    items.rfold(end, |rest, item| quote!((#item, #rest)))
}

impl Unit {
    pub(super) fn new(reverse: Finished, parameters: Vec<Held>, result: Held, is_small: bool) -> Self {
        Self { reverse, parameters, result, is_small }
    }

    /// The runtime's `Unit` for a call of the function. Each of `duals` is given to `body`
    /// as one of `patterns`.
    pub fn call(
        &self,
        (duals, patterns): (&[TokenStream], &[TokenStream]),
        output: &syn::Type,
        body: &TokenStream,
    ) -> TokenStream {
        let (rt, way, back, given) = (names::private(), way_name(), back(), names::hygienic("given"));
        let (Finished { tags, statements }, seed) = (&self.reverse, names::hygienic("seed"));
        let is_small = self.is_small;
        let [duals, patterns] = [duals, patterns].map(|items| list(items.iter().cloned(), quote!(())));
        let kinds = self.parameters.iter().rfold(kind_of(&None), |rest, held| {
            let kind = kind_of(held);
            quote!(#rt::tags((#kind, #rest)))
        });
        let (result, adjoints) =
            (kind_of(&self.result), list(self.parameters.iter().map(adjoint_of), quote!(())));
        let kinds = quote!(#rt::tags((#kinds, #result)));
        let forward = inlined(
            quote!(|#way, #given| -> #rt::Dual<#output> { let #patterns = #rt::arguments(#given); #body }),
        );
        let reverse = inlined(quote!(move |#back, #seed| { #statements #adjoints }));
        let turns =
            inlined(quote!(|#way, #given| { #tags #rt::turn(#way, #given, #kinds, #forward, #reverse) }));
        quote!(#rt::unit::<#is_small, _, _, _, _, _>(#duals, #rt::Tag::<#output>, #turns))
    }

    /// The name by which the body knows its way.
    pub fn way() -> proc_macro2::Ident {
        way_name()
    }
}

impl Emitter<'_> {
    /// Emits the statements of a unit, and gives the register of its result.
    pub(super) fn compiled(
        &mut self,
        code: &Expr,
        emit: impl FnOnce(&mut Self) -> (TokenStream, Held),
    ) -> (TokenStream, Finished) {
        let (outer, mut result) = (self.reverse.replace(Reverse::new()), None);
        let (statements, reversed) = self.alone(None, None, |this| {
            let statements;
            (statements, result) = emit(this);
            statements
        });
        let inner = std::mem::replace(&mut self.reverse, outer).expect("it was put there above");
        let (way, seed, adjoint) = (way_name(), names::hygienic("seed"), adjoint_of(&result));
        let seeded = result.map(|_| quote!(#adjoint = #seed.copy();)).unwrap_or_default();
        let (switches, room) = (&inner.switches, likely_bytes(code, self.facts));
        (quote!(#switches #way.expect(#room); #statements), inner.finish(seeded, reversed))
    }

    /// The statements of a closure, all of whose values come and go with slots.
    pub(super) fn activation(
        &mut self,
        code: &Expr,
        entry: Entry,
        emit: impl FnOnce(&mut Self) -> TokenStream,
    ) -> TokenStream {
        if entry == Entry::Interpret || self.registers.is_all_erased {
            return self.erased(emit);
        }
        let (body, Finished { tags, statements }) = self.compiled(code, |this| (emit(this), None));
        let (rt, way, back, is_worthwhile) =
            (names::private(), way_name(), back(), is_worth_compiling(code, self.facts));
        let (forward, reverse) =
            (inlined(quote!(|#way| { #body })), inlined(quote!(move |#back| { #statements })));
        let activate = if entry == Entry::Trace {
            quote!(activate_traced)
        } else {
            quote!(activate::<#is_worthwhile, _, _>)
        };
        quote!(#tags #rt::#activate(#forward, #reverse))
    }
}
