//! An operator on a function that has a direct derivative tries that first.

use super::list;
use crate::items::operator::Operator;
use crate::resolve::companion::if_direct;
use crate::syntax::names;
use crate::syntax::operator::Argument;
use proc_macro2::TokenStream;
use quote::quote;

pub fn exists(operator: Operator, arguments: &[Argument]) -> bool {
    match operator {
        Operator::Gradient | Operator::ValueAndGradient => arguments.iter().all(|it| it.direction.is_none()),
        Operator::Vjp | Operator::Jvp => true,
        Operator::Jacobian | Operator::Hessian | Operator::Hvp => false,
    }
}

/// `general` is the code that the operator has for any function. The arguments are `bound` to variables.
pub fn around(
    operator: Operator,
    path: &syn::ExprPath,
    bound: &[Argument],
    general: &TokenStream,
) -> TokenStream {
    let (rt, [entry, operands, found]) =
        (names::private(), ["entry", "operands", "found"].map(names::hygienic));
    let values = bound.iter().map(|argument| &argument.value);
    let (some, none) = (quote!(::core::option::Option::Some), quote!(::core::option::Option::None));
    let direction =
        |it: &Argument| it.direction.as_ref().map_or(quote!(#none::<&f64>), |it| quote!(#some(&#it)));
    let directions = list(bound.iter().map(direction));

    let or_general =
        |attempt| quote!(match #rt::direct::#attempt { #some(#found) => #found, #none => #general });
    let result = match operator {
        Operator::Gradient => or_general(quote!(gradient(#entry, #operands))),
        Operator::ValueAndGradient => or_general(quote!(value_and_gradient(#entry, #operands))),
        Operator::Jvp => or_general(quote!(jvp(#entry, #operands, #directions))),
        _ => quote!(#rt::direct::either(match #rt::direct::vjp(#entry, #operands) {
            #some(#found) => ::core::result::Result::Ok(#found),
            #none => ::core::result::Result::Err(#general),
        })),
    };
    let shortcut = |key: &TokenStream| {
        quote!({
            use #rt::direct::{FindDirect as _, FindRefused as _};
            let #entry = #rt::direct::search(#key).__entry();
            let #operands = #rt::direct::operands(#entry, (#(&#values,)*));
            #result
        })
    };
    if_direct(path, bound.len(), shortcut, general)
}
