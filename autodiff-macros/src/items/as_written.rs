//! The derivatives of functions that are not differentiated. Each runs the original, if nothing is lost by that.

use super::derivative::{expect_no_loan, is_constant};
use super::overriding;
use super::signature::{Form, Signature, turbofish};
use super::std_traits::is_known;
use crate::analysis::types::Type;
use crate::syntax::function::{Function, Parameter};
use crate::syntax::lifetimes::with_lifetime;
use crate::syntax::spelling::{is_plainly_discrete, mentions};
use crate::syntax::tokens::{runtime_at, standing_for};
use crate::syntax::{known, names};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

/// That of a `#[no_derivative]` method. What it may write must be constant, since no shadow would follow the writing.
pub fn constant(function: &Function, signature: &Signature) -> TokenStream {
    let parameters = function.parameters.iter().zip(&signature.names);
    let checks = parameters.map(|(parameter, name)| expect_no_loan(function, parameter, name));
    call_after(quote!(#(#checks)*), function, signature)
}

/// That of a marked trait's method in an impl that is not marked.
pub fn unmarked(function: &Function, signature: &Signature) -> TokenStream {
    let (rt, name, are_constant) =
        (names::private(), function.name().to_string(), are_constant(function, signature));
    call_after(quote!(#rt::expect_marked::<Self>(#are_constant, #name);), function, signature)
}

/// That of a function which was marked along with others, and has an `obstacle`. Its panic is reported there.
pub fn despite(obstacle: &syn::Error, function: &Function, signature: &Signature) -> TokenStream {
    if only_answers(function) {
        return constant(function, signature);
    }
    let (rt, name, reason) = (runtime_at(obstacle.span()), function.name().to_string(), obstacle.to_string());
    let refusal = |are_constant: TokenStream| {
        let call = quote_spanned!(obstacle.span()=> #rt::expect_constants(#are_constant, #name, #reason));
        let call = standing_for(call, obstacle.span());
        quote!(#call;)
    };
    // The derivative of `sum` or `from_iter` lacks the original's type parameter.
    if is_of_std(function) && function.signature.generics.type_params().count() > 0 {
        let (refusal, output) = (refusal(quote!(false)), &signature.output);
        let terms =
            signature.names.iter().zip(&signature.forms).filter(|it| *it.1 == Form::Items).map(|it| it.0);
        return quote!(#refusal #(#rt::tracked(#terms);)* #rt::Tag::<#output>.conjure());
    }
    call_after(refusal(are_constant(function, signature)), function, signature)
}

fn is_of_std(function: &Function) -> bool {
    function.home.iter().filter_map(|home| home.of_trait.as_ref()).any(is_known)
}

/// Whether its signature leaves a float no way out: not in the bits of its result, nor from one argument into another.
fn only_answers(function: &Function) -> bool {
    let (output, parameters) = (function.output(), &function.parameters);
    let is_only_read = |parameter: &Parameter| match Type::spelled(&parameter.ty, &function.bounds) {
        Type::Reference { is_mutable: false, referent } => referent.is_plain_data(),
        other => other.is_plain_data(),
    };
    is_plainly_discrete(&output)
        && output.to_token_stream().to_string() != "()"
        && !mentions(&output, |word| known::lists("u8 u32 u64 i64 u128 i128", &word.to_string()))
        && (parameters.len() == 1 || parameters.iter().all(is_only_read))
}

/// That of a method which was taken to be out of every derivative's reach. It only has to compile.
pub fn unreached(function: &Function, signature: &Signature) -> TokenStream {
    let (rt, name, output) =
        (runtime_at(function.name().span()), function.name().to_string(), function.output());
    let refusal = standing_for(quote!(#rt::unreached(#name)), function.name().span());
    match mentions(&output, |word| word == "impl") {
        true if function.bounds.is_iterable(&output) => {
            quote!(let () = #refusal; #rt::track(::core::iter::empty::<#rt::Dual<_>>()))
        }
        true => call_after(quote!(let () = #refusal;), function, signature),
        false => quote!(#rt::Dual::constant(#refusal)),
    }
}

fn are_constant(function: &Function, signature: &Signature) -> TokenStream {
    let parameters = function.parameters.iter().zip(&signature.names).zip(&signature.forms);
    let answers = parameters.map(|((parameter, name), form)| match form {
        Form::Items => quote!(false),
        _ => is_constant(function, parameter, name),
    });
    quote!(true #(&& #answers)*)
}

fn call_after(checks: TokenStream, function: &Function, signature: &Signature) -> TokenStream {
    // The rule of `impl Add for &T` gives each operand a lifetime of its own, and the original wants the shorter.
    let path = match is_of_std(function) && function.receiver().is_some() {
        true => with_lifetime(&overriding::original(function, Some(&syn::parse_quote!(_))), "'_"),
        false => overriding::own_path(function),
    };
    let (rt, safety) = (names::private(), &function.signature.safety);
    let (rule, turbofish) =
        (overriding::prologue(function, signature), turbofish(&function.signature.generics));
    let values =
        function.parameters.iter().zip(&signature.names).map(|(parameter, name)| match parameter.name() {
            Some(receiver) if parameter.is_receiver => quote!(#receiver),
            _ => quote!(#name.value),
        });
    let call = quote!(#safety { #path #turbofish(#(#values),*) });
    match function.bounds.is_iterable(&function.output()) {
        true => quote!(#rule #checks #rt::tracked(#rt::constant(#call))),
        false => quote!(#rule #checks #rt::Dual::constant(#call)),
    }
}
