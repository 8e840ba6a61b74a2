//! A method call is looked up twice, under its own name and its derivative's, and only the second runs. The check
//! here is that both lookups stop at one place. The runtime's `namesakes` module says how.

use super::{Emitter, at, never_run, runtime_at};
use crate::ir::Expr;
use crate::names;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;

/// The tags of a receiver's type, and of the form in which the derivative takes its shadow.
pub(super) struct Lookup {
    pub receiver: Ident,
    pub form: Ident,
}

impl Emitter<'_> {
    pub(super) fn lookup(&mut self) -> Lookup {
        let (rt, [receiver, form]) =
            (names::private(), ["receiver", "form"].map(|role| self.temporary(role)));
        self.hoisted.extend(quote!(let (#receiver, #form) = (#rt::tag(), #rt::tag());));
        Lookup { receiver, form }
    }

    /// `call`, which does not compile if the original reaches another method than its derivative.
    pub(super) fn unhidden(
        &mut self,
        call: TokenStream,
        lookup: &Lookup,
        name: &Ident,
        arity: usize,
    ) -> TokenStream {
        // `lower::listing` wrote this call, of a method that every type has.
        if name == "__listing" {
            return call;
        }
        let (rt, span, Lookup { receiver, form }) = (runtime_at(name.span()), at(name.span()), lookup);
        let (text, [peeled, route, found]) =
            (name.unraw().to_string(), ["__peeled", "__route", "__found"].map(|name| Ident::new(name, span)));
        let (key, decoys) = (names::key(&text), module(&text, arity));
        let arguments = vec![quote!(#rt::tag().conjure()); arity];
        let probes = never_run(quote_spanned! {span=>
            let #peeled = #receiver.peeled().peeled();
            let #route = (&&&&&&&&#rt::route(#receiver, #peeled, #form)).earlier();
            {
                use #decoys::AtPointer as _;
                #rt::expect_decoy(#route.__pointer(#decoys::Skip).#name(#(#arguments),*));
            }
            let #found = #route.decoy_tag();
            {
                use #decoys::ByValue as _;
                #found.note_decoy(#route.__value(#decoys::Skip).#name(#(#arguments),*));
            }
            #rt::expect_decoy((&&#found).answer());
            (&&#rt::inherent::<#key, _>(#peeled)).expect_no_inherent();
        });
        self.decoys.insert((text, arity));
        quote_spanned!(span=> #rt::first(#call, { #probes }))
    }

    /// Code, never to be run, that gives a decoy unless a trait's method comes before the one of slices.
    pub(super) fn before_slices(&mut self, receiver: &Expr, name: &str, arity: usize) -> TokenStream {
        let (rt, decoys, receiver) = (names::private(), module(name, arity), self.plain(receiver));
        let (method, [tag, route]) = (format_ident!("{name}"), ["receiver", "route"].map(names::hygienic));
        let arguments = vec![quote!(#rt::tag().conjure()); arity];
        self.decoys.insert((name.to_string(), arity));
        quote!({
            let #tag = #rt::tag_of(&(#receiver));
            let #route = (&&&&&&&&#rt::route(#tag, #tag.peeled().peeled(), #rt::tag::<()>())).earlier();
            use #decoys::AtPointer as _;
            #route.__pointer(#decoys::Skip).#method(#(#arguments),*)
        })
    }
}

fn module(name: &str, arity: usize) -> Ident {
    format_ident!("__decoys_{arity}_{name}")
}

/// The traits whose methods are the last candidates at a pointer, and the first at a value.
pub(super) fn declare_decoys((name, arity): &(String, usize)) -> TokenStream {
    let (rt, module, units) = (names::private(), module(name, *arity), vec![quote!(_: ()); *arity]);
    let name = Ident::new_raw(name, proc_macro2::Span::call_site());
    quote! {
        #[doc(hidden)]
        mod #module {
            pub struct Skip;
            impl Skip { pub fn #name(self, #(#units),*) -> #rt::Decoy { loop {} } }
            pub trait AtPointer { fn #name(&mut self, #(#units),*) -> #rt::Decoy { loop {} } }
            impl<T: ?::core::marker::Sized> AtPointer for T {}
            pub trait ByValue: ::core::marker::Sized { fn #name(self, #(#units),*) -> #rt::Decoy { loop {} } }
            impl<T> ByValue for T {}
        }
    }
}
