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

use crate::resolve::hiding::{self, Hiding};
use crate::syntax::lints::allowing;
use crate::syntax::names::runtime;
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
    let mut code = algebra::emit(&model, &tangent);
    code.extend(differentiable(&model, &tangent));
    // An inner operator's result varies for the outer one, so a tangent is differentiable too.
    if let Some(declaration) = tangent.declaration(&model) {
        let declared = syn::parse2(declaration.clone())?;
        let model = Model::of_tangent(&declared)?;
        code.extend([declaration, differentiable(&model, &TangentType::of(&model)?)]);
    }
    Ok(code)
}

fn differentiable(model: &Model, tangent: &TangentType) -> TokenStream {
    let hidden = hidden_methods(model.input).unwrap_or_default();
    [differentiable::emit(model, tangent), fields::emit(model), hidden].into_iter().collect()
}

/// Every type has rules for these methods of std's traits and the runtime's, which an inherent method of the same name would hide.
fn hidden_methods(input: &DeriveInput) -> Option<TokenStream> {
    let (name, (generics, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    let of_any = ["clone", "to_owned", "move_by", "scale_by", "add_scaled", "inner_product", "to_flat"]
        .map(|method| (method, Hiding::IfInherent));
    let of_ordered = ["max", "min", "clamp"].map(|method| (method, Hiding::IfInherentAndOrdered));
    let methods = Vec::from_iter(of_any.into_iter().chain(of_ordered));
    hiding::record_hidden(&syn::parse_quote!(impl #generics #name #arguments #bounds {}), &methods)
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

/// What the impls of a derive allow.
fn quiet() -> TokenStream {
    allowing("deprecated private_bounds single_use_lifetimes clippy::all clippy::pedantic clippy::nursery")
}

#[cfg(test)]
mod tests {
    /// Checks that `item` is refused with one error, which contains `message`.
    #[track_caller]
    fn refuses(item: &str, message: &str) {
        let input = syn::parse_str(item).expect("the item is valid Rust");
        let errors = Vec::from_iter(super::derive(&input).expect_err("it is refused"));
        assert!(matches!(&errors[..], [error] if error.to_string().contains(message)), "{errors:?}");
    }

    #[test]
    fn layouts_that_have_no_shadow() {
        refuses("union Bits { float: f64, word: u64 }", "use an enum");
        refuses("#[repr(C, packed(2))] struct Packed(u8, f64);", "remove `packed`");
    }

    #[test]
    fn misplaced_and_malformed_attributes() {
        refuses("#[no_derivative] struct A(f64);", "goes on a field");
        refuses("enum A { #[no_derivative] B(f64) }", "each field of the variant");
        refuses("struct A(#[no_derivative(always)] f64);", "takes no arguments");
        refuses("struct A(#[tangent(Self)] f64);", "expected `boxed`");
        refuses("#[tangent(rename = B)] struct A(f64);", "expected `derive(..)`, `name = ..` or `Self`");
        refuses("#[tangent(name = B)] #[tangent(Self)] struct A(f64);", "makes no new type");
    }

    #[test]
    fn generic_recursion_through_an_unknown_container() {
        refuses("struct Tree<T>(T, Children<Self>);", "only through std's pointers and containers");
    }
}
