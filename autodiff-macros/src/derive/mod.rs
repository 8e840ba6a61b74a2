//! `#[derive(Differentiable)]`.
//!
//! [`model`] reads the type, and [`tangent_type`] works out the type of its tangent. The other modules each
//! emit one part: the tangent with its algebra, the `Differentiable` impl, and the places of the fields.

mod algebra;
mod differentiable;
mod fields;
mod model;
mod spelling;
mod tangent_type;

use crate::names::runtime;
use model::Model;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Result};
use tangent_type::TangentType;

pub fn expand(item: TokenStream) -> TokenStream {
    match syn::parse2(item) {
        Ok(input) => derive(&input).unwrap_or_else(|error| refused(&input, &error)),
        Err(error) => error.into_compile_error(),
    }
}

fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let model = Model::read(input)?;
    let tangent = TangentType::of(&model)?;
    let parts = [
        tangent.declaration(&model),
        algebra::emit(&model, &tangent),
        differentiable::emit(&model, &tangent),
        fields::emit(&model),
    ];
    Ok(parts.into_iter().collect())
}

/// The error, and an impl that keeps every use of the type from adding another.
fn refused(input: &DeriveInput, error: &syn::Error) -> TokenStream {
    let (runtime, name, error) = (runtime(), &input.ident, error.to_compile_error());
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    quote! {
        #error
        impl #generics #runtime::Differentiable for #name #arguments #bounds {
            type Tangent = #runtime::NoTangent;
            fn zero_tangent(&self) -> #runtime::NoTangent {
                #runtime::NoTangent
            }
        }
    }
}
