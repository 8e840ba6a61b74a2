//! A method call is looked up twice, under its own name and its derivative's, and only the second runs. The check
//! here is that both lookups stop at one place. The runtime's `namesakes` module says how.

use super::Emitter;
use crate::ir::Expr;
use crate::syntax::names;
use crate::syntax::tokens::{at, never_run, runtime_at};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;

/// The tags of a receiver's type, and of the form in which the derivative takes its shadow.
pub(super) struct Lookup {
    pub receiver: Ident,
    pub form: Ident,
}

/// How many types of a receiver's autoderef are probed.
const STEPS: usize = 4;

/// Calls of a method's name on what its lookup tries before it finds the derivative.
struct Probes {
    /// The statements that declare their receivers.
    walk: TokenStream,
    /// A namesake comes before the decoy of each of these.
    pointers: Vec<TokenStream>,
    /// A trait's namesake ties with the decoy of each of these.
    values: [TokenStream; 2],
}

impl Emitter<'_> {
    pub(super) fn lookup(&mut self) -> Lookup {
        Lookup { receiver: self.hoisted_tag("receiver"), form: self.hoisted_tag("form") }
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
        if name.to_string().starts_with("__listing") {
            return call;
        }
        let (rt, span, Lookup { receiver, form }) = (runtime_at(name.span()), at(name.span()), lookup);
        let (text, found) = (name.unraw().to_string(), Ident::new("__found", span));
        let Probes { walk, pointers, values } = self.probes(receiver, form, name, arity);
        let key = names::key(&text);
        let probes = never_run(quote_spanned! {span=>
            #walk
            #(#rt::expect_decoy(#pointers);)*
            #(let #found = __walk.__decoy_tag(); #found.note_decoy(#values); #rt::expect_decoy((&&#found).answer());)*
            (&&#rt::inherent::<#key, _>(#receiver.peeled().peeled())).expect_no_inherent();
        });
        quote_spanned!(span=> #rt::first(#call, { #probes }))
    }

    /// Code, never to be run, that gives only decoys unless a trait's method comes before the one of slices.
    pub(super) fn before_slices(&mut self, receiver: &Expr, name: &str, arity: usize) -> TokenStream {
        let (rt, receiver) = (names::private(), self.plain(receiver));
        let [tag, form] = ["receiver", "form"].map(names::hygienic);
        let Probes { walk, pointers, .. } = self.probes(&tag, &form, &format_ident!("{name}"), arity);
        quote!({
            let (#tag, #form) = (#rt::tag_of(&(#receiver)), #rt::Tag::<#rt::OfSlice>);
            #walk
            (#(#pointers),*)
        })
    }

    fn probes(&mut self, receiver: &Ident, form: &Ident, name: &Ident, arity: usize) -> Probes {
        let (rt, span, text) = (runtime_at(name.span()), at(name.span()), name.unraw().to_string());
        let (decoys, arguments) = (module(&text, arity), vec![quote!(#rt::Tag.conjure()); arity]);
        self.decoys.insert((text, arity));
        let [walk, borrow, value, shared] =
            ["__walk", "__borrow", "__value", "__shared"].map(|name| Ident::new(name, span));
        let passed: Vec<_> = (0..STEPS).map(|step| format_ident!("__passed{step}", span = span)).collect();
        let probe = |decoy: &str, subject: &Ident| {
            let decoy = Ident::new(decoy, span);
            quote_spanned!(span=> { use #decoys::#decoy as _; #subject.#name(#(#arguments),*) })
        };
        Probes {
            walk: quote_spanned! {span=>
                let #walk = #rt::walk(#receiver, #form, #decoys::Skip);
                #(let (#passed, #walk) = (&&&&&&&&#walk).__pass();)*
                let (#borrow, #value, #shared) = #walk.remaining();
            },
            pointers: passed
                .iter()
                .map(|it| probe("AtPointer", it))
                .chain([probe("AtBorrow", &borrow)])
                .collect(),
            values: [&value, &shared].map(|it| probe("ByValue", it)),
        }
    }
}

fn module(name: &str, arity: usize) -> Ident {
    format_ident!("autodiff_namesakes_of_{name}_{arity}")
}

/// The traits whose methods are the last candidates at a pointer and at a `&mut`, and the first at a value.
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
            pub trait AtBorrow { fn #name(&mut self, #(#units),*) -> #rt::Decoy { loop {} } }
            impl<T: ?::core::marker::Sized> AtBorrow for &mut T {}
            pub trait ByValue: ::core::marker::Sized { fn #name(self, #(#units),*) -> #rt::Decoy { loop {} } }
            impl<T> ByValue for T {}
        }
    }
}
