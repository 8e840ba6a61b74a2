//! From the IR and its facts to Rust.

mod body;
mod bridge;
mod companion;
mod derivative;
mod direct;
mod dispatch;
mod dump;
pub mod function;
pub mod hiding;
pub mod methods;
pub mod operator;
pub mod overriding;
mod signature;
mod std_traits;
mod survey;
pub mod traits;
mod validity;
pub mod witness;

use proc_macro2::TokenStream;
use quote::quote;

/// Users' lints are for users' code. What they would say about a body, they say about the original.
pub fn quiet() -> TokenStream {
    quote! {
        #[allow(
            warnings, unused, unreachable_code, unreachable_pub, unnameable_types, unused_qualifications,
            unused_results, missing_docs, missing_debug_implementations, missing_copy_implementations,
            nonstandard_style, refining_impl_trait, rust_2018_idioms, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction
        )]
    }
}
