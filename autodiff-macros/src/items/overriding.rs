//! The start of a generated derivative, where it gives way to a user's rule for the same function.

use super::signature::{Form, Signature, turbofish};
use crate::syntax::function::Function;
use crate::syntax::names::{self, private};
use crate::syntax::spelling::{last_name, mentions, named};
use crate::syntax::tokens::never_run;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use std::collections::BTreeSet;
use syn::ext::IdentExt;
use syn::{Generics, Type, parse_quote};

/// The runtime's traits are implemented for tuples of up to this length.
pub const MOST_PARAMETERS: usize = 12;

/// Whether the function has more than one instance.
pub fn is_generic(function: &Function) -> bool {
    let has_types = |generics: &Generics| generics.lifetimes().count() < generics.params.len();
    has_types(&function.signature.generics)
        || function.parameters.iter().any(|parameter| mentions(&parameter.ty, |word| word == "impl"))
        || function
            .home
            .as_ref()
            .is_some_and(|home| has_types(&home.generics) || mentions(&home.ty, |word| word == "Self"))
}

/// The path of the function. It is parsed as a type, so that its lifetimes can be visited.
pub fn original(function: &Function, owner: Option<&Type>) -> Type {
    let name = function.name();
    match (owner, function.home.as_ref().and_then(|home| home.of_trait.as_ref())) {
        (Some(owner), Some(of_trait)) => parse_quote!(<#owner as #of_trait>::#name),
        (Some(owner), None) => parse_quote!(<#owner>::#name),
        (None, _) => parse_quote!(#name),
    }
}

/// The path of the function, as its derivative spells it.
pub fn own_path(function: &Function) -> Type {
    original(function, function.is_associated.then(|| parse_quote!(Self)).as_ref())
}

/// The key of a marked trait's method. A rule for one registers under this and not under the method's name, where
/// calls would find it beside the trait's own derivative.
pub fn marked_key(of_trait: &str, method: &Ident) -> u64 {
    names::key(&format!("{of_trait}::{}", method.unraw()))
}

/// Lets rules tell that this trait is marked, and calls that its methods may hide others.
pub fn declarations(of_trait: &Ident, functions: &[Function]) -> TokenStream {
    let rt = private();
    let keys: BTreeSet<_> =
        functions.iter().map(|function| marked_key(&of_trait.to_string(), function.name())).collect();
    let methods = functions.iter().map(|function| names::key(&function.name().to_string()));
    quote! {
        pub struct __Trait;
        #(impl #rt::Declares<__Trait> for #rt::Declared<#keys> {})*
        #rt::submit!(#rt::Submission::Trait(&[#(#methods),*]));
    }
}

/// Costs one load, unless some function of this name has a rule or an unresolved call.
pub fn prologue(function: &Function, signature: &Signature) -> TokenStream {
    let count = signature.names.len();
    if !(1..=MOST_PARAMETERS).contains(&count)
        || signature.forms.contains(&Form::Items)
        || mentions(function.output(), |word| word == "impl")
    {
        return quote!();
    }
    let (rt, name) = (private(), function.name().unraw().to_string());
    let path = own_path(function);
    let (key, turbofish, safety) =
        (names::key(&name), turbofish(&function.signature.generics), &function.signature.safety);
    let [original, callee, output, rule] = ["original", "callee", "output", "rule"].map(names::hygienic);
    let (mut values, mut duals) = (Vec::new(), Vec::new());
    for (parameter, input) in function.parameters.iter().zip(&signature.names) {
        let this = parameter.name().filter(|_| parameter.is_receiver);
        values.push(this.map_or(quote!(#input.value), ToTokens::to_token_stream));
        duals.push(this.map_or(quote!(#input), |this| quote!(#rt::Dual { value: #this, shadow: #input })));
    }

    let is_of_trait = function.home.as_ref().is_some_and(|home| home.of_trait.is_some());
    let home = function.home.iter();
    let types = home.clone().filter_map(|home| named(&home.ty)).map(|(name, _)| name);
    let traits = home.filter_map(|home| home.of_trait.as_ref()).map(|path| last_name(path).to_string());
    let owners: Vec<_> = types.chain(traits).filter(|_| is_generic(function) || is_of_trait).collect();
    let inferred = values.iter().map(|_| quote!(_));
    // A generic rule is in no table, and only a generic function or a trait's method can have one.
    let (typed, generic) = if is_generic(function) || is_of_trait {
        let of_trait = function.home.as_ref().and_then(|home| home.of_trait.as_ref());
        let key = match of_trait.map(|path| marked_key(&last_name(path).to_string(), function.name())) {
            Some(key) => quote!(#rt::Method<#key, Self>),
            None if function.is_associated => quote!(#rt::Method<#key, Self>),
            None => quote!(#rt::Function<#key>),
        };
        let typed = never_run(quote!(#output.note(&#safety { #original(#(#values),*) });));
        let types = quote!(#rt::tags((#(#rt::tag_of(&#values),)*)));
        (
            quote!(use #rt::{ProbeNoRule as _, ProbeRule as _}; let #output = #rt::Tag; #typed),
            quote!((&&#rt::Candidates(#rt::Tag::<#key>, #types, #output)).generic_rule(#callee)),
        )
    } else {
        (quote!(), quote!(::core::option::Option::None))
    };
    quote! {
        if #rt::is_flagged(#key) {
            let #original = #path #turbofish;
            #typed
            let #callee = #rt::Callee::of(&#original);
            let #rule = #rt::replacement::<(#(#inferred,)*), _>(#callee, #generic, #name, &[#(#owners),*]);
            if let ::core::option::Option::Some(#rule) = #rule {
                return #rule((#(#duals,)*));
            }
        }
    }
}
