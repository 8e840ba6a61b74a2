//! Loops that are pulled back as they run. The reverse of their iterations is a closure, which the body finds by its tag.

use super::Emitter;
use super::reverse::{Held, Root, back, fresh, way_name};
use super::unit::{inlined, list};
use crate::analysis::types::Type;
use crate::ir::{Expr, LocalId};
use crate::optimise::fusion::{Outside, may_be_borrowed, outside};
use crate::syntax::names;
use crate::syntax::spelling::identifiers;
use crate::syntax::tokens::never_run;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub(super) struct Fusible {
    /// The adjoint of the one value that it carries.
    carried: Ident,
    outside: Outside,
}

impl Emitter<'_> {
    /// The loop that repeats these `parts`, if it may be fused. It carries its `total`, or else a variable.
    pub(super) fn fusible(&self, parts: &[&Expr], first: LocalId, total: &Held) -> Option<Fusible> {
        // An inner loop's reverse would be compiled once more for each loop around it.
        (self.reverse.as_ref()?.scopes.len() == 1 && !self.is_fallback).then_some(())?;
        let mut outside = outside(parts, first, self.body, self.facts);
        let variables = outside.written.iter().filter_map(|&local| self.held_in(local));
        let [carried] = <[_; 1]>::try_from(Vec::from_iter(variables.chain(total.clone()))).ok()?;
        let variable = outside.written.iter().copied().find(|&local| self.held_in(local).is_some());
        outside.written.retain(|&local| Some(local) != variable);
        let is_borrowed = variable.is_some_and(|local| may_be_borrowed(local, parts, self.body, self.facts));
        (!is_borrowed).then_some(Fusible { carried: carried.adjoint, outside })
    }

    /// Records the reverse of a loop from that of its `iteration`, and gives the statement that each must start with.
    pub(super) fn fuse(
        &mut self,
        Fusible { carried, outside }: Fusible,
        count: &Ident,
        iteration: TokenStream,
    ) -> TokenStream {
        let (rt, back, way) = (names::private(), back(), way_name());
        let (tag, fusion) = (self.shared_tag("loop"), self.temporary("fusion"));
        self.hoisted.extend(quote!(let mut #fusion = #rt::Fusion::start();));
        let (mut prelude, mut only_reads) = (TokenStream::new(), quote!(true));
        for &local in &outside.read {
            let slot = self.slot(local);
            if let Some(Root { slot, .. }) = self.root_of(local) {
                let first = self.temporary("first");
                self.hoisted.extend(quote!(let mut #first = ::core::option::Option::None;));
                prelude.extend(quote!(#rt::rewind(&mut #first, &#slot);));
            }
            if outside.doubted.contains(&local) {
                let ty = self.shared_tag("type");
                prelude.extend(never_run(quote!(#rt::tie(#ty, #slot.tag());)));
                only_reads.extend(quote!(&& (&&&&&(&&#ty).__if_data()).lending().is_none()));
            }
        }
        let is_blank = outside.written.iter().map(|&local| {
            let slot = self.slot(local);
            match self.facts.types[local] {
                Type::Reference { .. } => quote!((&&#slot).__lends_constant()),
                _ => quote!(#slot.get().is_zero()),
            }
        });
        let (is_blank, tag) = (quote!(true #(&& #is_blank)*), fresh(&tag));

        let (named, declared) =
            (identifiers(iteration.clone()), self.reverse.iter().flat_map(|it| &it.outermost));
        let others = declared.filter(|&it| *it != carried && named.contains(it));
        let adjoints = Vec::from_iter([&carried].into_iter().chain(others));
        let [state, pattern] =
            [quote!(), quote!(mut)].map(|mode| list(adjoints.iter().map(|it| quote!(#mode #it)), quote!(())));
        let iterations =
            inlined(quote!(move |#back, #count, #pattern| { for _ in 0..#count { #iteration } #state }));
        self.record(quote!(#state = #back.iterate(#state, #tag, #iterations, move || #only_reads);));
        quote!(if #fusion.is_due(#count, #way) { #prelude #count = #fusion.fuse(#count, #is_blank, #tag, #way); })
    }
}
