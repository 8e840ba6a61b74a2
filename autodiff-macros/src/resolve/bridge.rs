//! Bridges: local traits that offer `#[derivative]` rules under the name of a method's derivative.
//!
//! A rule's crate cannot add a method to a foreign type, or make callers import a trait. So each derivative
//! declares the trait itself, implemented wherever a rule is. It is also what makes a missing derivative an
//! error in words.

use crate::syntax::names;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Bridge {
    name: String,
    /// Without the receiver.
    arity: usize,
    is_method: bool,
}

impl Bridge {
    pub fn method(name: &Ident, arity: usize) -> Self {
        Self { name: name.unraw().to_string(), arity, is_method: true }
    }

    pub fn path(name: &Ident, arity: usize) -> Self {
        Self { name: name.unraw().to_string(), arity, is_method: false }
    }

    pub fn declare(&self) -> TokenStream {
        let (rt, key, name) =
            (names::private(), names::key(&self.name), Ident::new(&self.name, Span::call_site()));
        let bridge = format_ident!(
            "Autodiff{}Rule_{}_{}",
            if self.is_method { "Method" } else { "Path" },
            self.name,
            self.arity
        );
        let numbered =
            |prefix: &str| (0..self.arity).map(|i| format_ident!("__{prefix}{i}")).collect::<Vec<_>>();
        let (types, forms, values) = (numbered("Type"), numbered("Form"), numbered("value"));
        let duals =
            types.iter().zip(&forms).map(|(ty, form)| quote!(#rt::Dual<#ty, #form>)).collect::<Vec<_>>();
        let mut parameters = quote!(__Marker, __Output, #(#types, #forms,)*);

        let (derivative, receiver) = match self.is_method {
            true => (names::method_derivative(&name), Some(quote!(self, shadow: __Form,))),
            false => (names::path_derivative(&name), None),
        };
        let for_method = |tokens: TokenStream| self.is_method.then_some(tokens);
        let (this, this_dual) = (for_method(quote!(Self,)), for_method(quote!(#rt::Dual<Self, __Form>,)));
        let this_value = for_method(quote!(#rt::Dual { value: self, shadow },));
        let (owner, size) =
            if self.is_method { (quote!(__Owner), None) } else { (quote!(Self), Some(quote!(: ?Sized))) };
        let declared = [parameters.clone(), for_method(quote!(__Form, __Owner: ?Sized)).unwrap_or_default()];
        parameters.extend(for_method(quote!(__Form, __Owner)));

        let found = quote!(#rt::Method<#key, #owner>, __Marker, (#this #(#types,)*), __Output);
        let rule = quote!(#rt::HasRule<#found>);
        // rustc lists the bounds of an impl that does not apply, and these types would mean nothing to the user.
        let signature = quote! {
            fn #derivative(#receiver #(#values: #duals),*) -> #rt::Dual<__Output>
            where
                Self: #rt::HasRule<#found, Duals = (#this_dual #(#duals,)*)>
        };
        // rustc uses the words of `HasRule` only if a bound failed for exactly the receiver's type, lifetimes
        // and all, which takes a `&mut self`. This one always fails.
        let sized = for_method(quote!(: ::core::marker::Sized));
        let exact = format_ident!("{bridge}_exactly");
        let wording = for_method(quote! {
            trait #exact { fn #derivative(&mut self) {} }
            impl<__Self: ?Sized + #rt::HasRule<(), (), (), ()>> #exact for __Self {}
        });
        quote! {
            #wording
            trait #bridge<#(#declared)*> #sized { #[track_caller] #signature; }
            impl<__Self #size, #(#declared)*> #bridge<#parameters> for __Self
            where
                __Self: #rule,
            {
                #[cfg_attr(not(debug_assertions), inline(always))]
                #signature {
                    <__Self as #rule>::by_rule((#this_value #(#values,)*))
                }
            }
        }
    }
}
