//! Bridges: local traits that offer `#[derivative]` rules under the name of a method's derivative.
//!
//! A rule's crate cannot add a method to a foreign type, or make callers import a trait. So each derivative
//! declares the trait itself, implemented wherever a rule is. It is also what makes a missing derivative an
//! error in words.

use crate::syntax::names;
use crate::syntax::tokens::always_inline;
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
        // Of a type parameter, rustc only says which traits have the method. So their names give the way out.
        let advice = format_ident!("mark_the_trait_of_{}_{}_as_differentiable", self.name, self.arity);
        let bridge = match self.is_method {
            true => format_ident!("AutodiffRule_{}_{}", self.name, self.arity),
            false => format_ident!("mark_the_owner_of_{}_{}_as_differentiable", self.name, self.arity),
        };
        let numbered =
            |prefix: &str| (0..self.arity).map(|i| format_ident!("{prefix}{i}")).collect::<Vec<_>>();
        let (types, forms, values) = (numbered("Type"), numbered("Form"), numbered("value"));
        let duals =
            types.iter().zip(&forms).map(|(ty, form)| quote!(#rt::Dual<#ty, #form>)).collect::<Vec<_>>();
        let mut parameters = quote!(Marker, Output, #(#types, #forms,)*);

        let (derivative, receiver) = match self.is_method {
            true => (names::method_derivative(&name), Some(quote!(self, shadow: Form,))),
            false => (names::path_derivative(&name), None),
        };
        let for_method = |tokens: TokenStream| self.is_method.then_some(tokens);
        let (this, this_dual) =
            (for_method(quote!(#rt::Tag<Self>,)), for_method(quote!(#rt::Dual<Self, Form>,)));
        let this_value = for_method(quote!(#rt::Dual { value: self, shadow },));
        let owner = if self.is_method { quote!(Owner) } else { quote!(Self) };
        let declared = [parameters.clone(), for_method(quote!(Form, Owner: ?Sized)).unwrap_or_default()];
        parameters.extend(for_method(quote!(Form, Owner)));

        let found = quote!(#rt::Method<#key, #owner>, Marker, (#this #(#rt::Tag<#types>,)*), Output);
        let rule = quote!(#rt::HasRule<#found>);
        let sized = for_method(quote!(::core::marker::Sized+));
        // rustc lists the bounds of an impl that does not apply, and these types would mean nothing to the user.
        let signature = quote! {
            fn #derivative(#receiver #(#values: #duals),*) -> #rt::Dual<Output>
            where
                Self: #sized #rt::HasRule<#found, Duals = (#this_dual #(#duals,)*)>
        };
        // rustc uses the words of `HasRule` only if a bound failed for exactly the receiver's type, lifetimes
        // and all, which takes a `&mut self`. This one always fails.
        let wording = for_method(quote! {
            trait #advice { fn #derivative(&mut self) {} }
            impl<Receiver: ?Sized + #rt::HasRule<(), (), (), ()>> #advice for Receiver {}
        });
        let always = always_inline();
        quote! {
            #wording
            trait #bridge<#(#declared)*> { #[track_caller] #signature; }
            impl<Receiver: ?Sized, #(#declared)*> #bridge<#parameters> for Receiver
            where
                Receiver: #rule,
            {
                #always
                #signature {
                    <Receiver as #rule>::by_rule((#this_value #(#values,)*))
                }
            }
        }
    }
}
