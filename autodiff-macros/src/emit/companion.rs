//! Companions: macros that have an item's name, so that every `use` of the item imports them too.

use super::quiet;
use crate::names;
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
    let (quiet, companion) = (quiet(), format_ident!("__companion_{key:016x}"));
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
