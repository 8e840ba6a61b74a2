//! Attribute arguments and signatures, parsed and checked, and what is known of names.

pub mod bounds;
pub mod callables;
pub mod configuration;
pub mod declarations;
pub mod features;
pub mod floats;
pub mod fragments;
pub mod function;
pub mod hints;
pub mod known;
pub mod lifetimes;
pub mod lints;
pub mod macros;
pub mod names;
pub mod operator;
pub mod options;
pub mod outline;
pub mod records;
pub mod spelling;
pub mod surroundings;
pub mod templates;
pub mod tokens;

use proc_macro2::TokenStream;

/// Gathers errors, so that one run reports them all.
#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn push(&mut self, error: syn::Error) {
        self.0.push(error);
    }

    pub fn at(&mut self, span: proc_macro2::Span, message: impl std::fmt::Display) {
        self.push(syn::Error::new(span, message));
    }

    pub fn on(&mut self, tokens: impl quote::ToTokens, message: impl std::fmt::Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Removes the errors from this position on, and gives the first of them.
    pub fn take_from(&mut self, position: usize) -> Option<syn::Error> {
        self.0.drain(position..).next()
    }

    pub fn into_tokens(self) -> TokenStream {
        self.0.into_iter().map(syn::Error::into_compile_error).collect()
    }
}
