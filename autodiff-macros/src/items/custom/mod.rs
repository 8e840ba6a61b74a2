//! `#[derivative(of = ..)]`: a user's VJP or JVP, registered under the name of its original.
//!
//! The rule stays as written, except that its closure is declared to own what it uses.

mod adapter;
mod derived;
mod register;
mod rule;
mod target;

use crate::syntax::Errors;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ItemFn;

pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Ok(mut function) = syn::parse2::<ItemFn>(item.clone()) else {
        errors.on(&item, "`#[derivative]` goes on a free function that returns the value and a closure");
        let errors = errors.into_tokens();
        return quote!(#errors #item);
    };
    match rule::Rule::parse(arguments, &mut function, &mut errors) {
        Some(rule) if errors.count() == 0 => {
            let registration = register::registration(&rule);
            // The type of the result is this macro's choice, and not the user's.
            quote!(#[allow(clippy::type_complexity)] #function #registration)
        }
        _ => {
            let errors = errors.into_tokens();
            quote!(#errors #[allow(dead_code)] #function)
        }
    }
}
