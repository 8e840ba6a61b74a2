//! `#[derivative(.., differentiable)]`: the rule is marked, and its higher derivatives are those of its closure.

use super::adapter::{call, numbered};
use super::rule::{Header, Rule};
use crate::emit::operator;
use crate::syntax::Errors;
use crate::syntax::function::Function;
use crate::syntax::lifetimes::{for_each_lifetime, with_lifetime};
use crate::syntax::names::{hygienic, private, runtime};
use crate::syntax::spelling::referent;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ItemFn, Type, parse_quote};

pub fn mark(item: &mut ItemFn, function: &Function, errors: &mut Errors) {
    for parameter in &function.parameters {
        let (copied, mut is_lent) = referent(&parameter.ty).unwrap_or((&parameter.ty, false));
        for_each_lifetime(&mut copied.clone(), |lifetime| is_lent |= lifetime.ident != "static");
        if is_lent || function.bounds.is_callable(&parameter.ty) {
            let message = "a `differentiable` rule runs again on copies of its arguments, so it takes no `&mut`, no \
                           closure and no reference inside another type; return a closure for its second derivative instead";
            errors.on(&parameter.ty, message);
        }
    }
    let wrt =
        function.parameters.iter().filter(|parameter| parameter.is_wrt).map(|parameter| parameter.name());
    let (runtime, wrt) = (runtime(), wrt.collect::<Option<Vec<_>>>().map(|names| quote!((wrt(#(#names),*)))));
    if errors.count() == 0 {
        item.attrs.push(parse_quote!(#[#runtime::differentiable #wrt]));
    }
}

/// The rule's second derivative. It copies the `arguments`, which are duals, if the running operator will need them.
pub fn second(rule: &Rule, header: &Header, arguments: &[Ident]) -> TokenStream {
    let (rt, runtime, closure) = (private(), runtime(), hygienic("closure"));
    let (kept, values) = (numbered("kept", arguments.len()), numbered("value", arguments.len()));
    let (mut copies, mut lent, mut inputs) = (Vec::new(), Vec::new(), Vec::new());
    for (position, (parameter, ty)) in rule.function.parameters.iter().zip(&header.parameters).enumerate() {
        let (argument, kept, span) = (&arguments[position], &kept[position], parameter.ty.span());
        let (copy, lend) = match referent(ty) {
            Some((referent, _)) => (
                quote_spanned!(span=> <#referent as #rt::std::borrow::ToOwned>::to_owned(#argument.value)),
                quote!(::core::borrow::Borrow::<#referent>::borrow(&#kept)),
            ),
            None => (
                quote_spanned!(span=> <#ty as ::core::clone::Clone>::clone(&#argument.value)),
                quote!(::core::clone::Clone::clone(&#kept)),
            ),
        };
        copies.push(copy);
        lent.push(lend);
        inputs.extend(parameter.is_wrt.then(|| (values[position].clone(), ty.clone())));
    }
    let tangent = |ty: &Type| -> Type { parse_quote!(<#ty as #runtime::Differentiable>::Tangent) };
    let vector_types = match rule.is_jvp {
        true => inputs.iter().map(|(_, ty)| tangent(ty)).collect(),
        false => vec![tangent(&header.result)],
    };
    let vector = numbered("vector", vector_types.len());
    let (names, types): (Vec<_>, Vec<_>) =
        inputs.into_iter().map(|(name, ty)| (name, with_lifetime(&ty, "'_"))).unzip();
    let call = call(rule, values.iter().map(|value| quote!(#value)));
    let subject = parse_quote!(|#(#names: #types,)* #(#vector: #vector_types),*| {
        let (_, #closure) = #call;
        #closure(#(#vector),*)
    });
    let traced = operator::traced(subject, names.iter().chain(&vector), &mut Errors::default()).into_block();
    let (is_jvp, name) = (rule.is_jvp, rule.function.name().to_string());
    quote! {
        #rt::DerivedSecond::<#is_jvp, _>::if_wanted(#name, || {
            let (#(#kept,)*) = (#(#copies,)*);
            move |(#(#vector,)*): (#(#vector_types,)*)| {
                let (#(#values,)*) = (#(#lent,)*);
                #traced
            }
        })
    }
}
