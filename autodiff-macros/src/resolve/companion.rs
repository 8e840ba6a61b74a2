//! Companions: macros that have an item's name, so that every `use` of the item imports them too.

use crate::syntax::names;
use crate::syntax::spelling::last_name;
use crate::syntax::tokens::{at, quiet};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::sync::atomic::{AtomicU64, Ordering};
use syn::Visibility;

/// A key that no other item in the program has. The count tells apart the outputs of one `macro_rules!`.
pub fn identity(name: &Ident) -> u64 {
    static EXPANSIONS: AtomicU64 = AtomicU64::new(0);
    let package = ["CARGO_CRATE_NAME", "CARGO_PKG_NAME", "CARGO_PKG_VERSION"]
        .map(|it| std::env::var(it).unwrap_or_default());
    names::key(&format!("{package:?} {name} {}", EXPANSIONS.fetch_add(1, Ordering::Relaxed)))
}

pub fn declare(name: &Ident, key: u64, visibility: &Visibility, rules: &TokenStream) -> TokenStream {
    let (quiet, companion) = (quiet(), format_ident!("autodiff_function_{key:016x}"));
    let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    quote! {
        #[doc(hidden)]
        #export
        #quiet
        macro_rules! #companion { #rules }
        #[doc(hidden)]
        #quiet
        #visibility use #companion as #name;
    }
}

/// The path by which an item is imported. It has this crate's hygiene, since rustc refuses a name that a variable
/// further out has too, and the edition of 2015 starts an import at the root.
pub fn import(item: &syn::Path) -> syn::Path {
    let mut path = item.clone();
    path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
    let first = &mut path.segments[0].ident;
    if item.leading_colon.is_none() && first != "$crate" {
        first.set_span(at(first.span()));
    }
    path
}

/// A block with the answer of a trait's companion to `question`, or with `otherwise` if it has none.
pub fn ask_trait(of_trait: &syn::Path, question: TokenStream, otherwise: TokenStream) -> TokenStream {
    let (rt, import) = (names::private(), import(of_trait));
    let alias = format_ident!("autodiff_trait_{}", last_name(of_trait));
    quote!({
        use #rt::no_companion as #alias;
        {
            use #import as #alias;
            (#alias!({ #question } { #otherwise }))
        }
    })
}
