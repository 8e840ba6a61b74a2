//! The direct derivative of a function, as an impl of the runtime's `Direct` for the key that calls look up.

mod passes;
pub mod shortcut;

use super::{overriding, std_traits};
use crate::optimise::direct::program_of;
use crate::syntax::function::Function;
use crate::syntax::lifetimes::with_lifetime;
use crate::syntax::spelling::{bare, last_name, mentions, named, referent};
use crate::syntax::tokens::quiet;
use crate::syntax::{Errors, names};
use crate::{analysis, lower};
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Type, parse_quote};

/// That of a free function, whose companion has this key.
pub fn of_function(function: &Function, block: &syn::Block, key: u64) -> Option<TokenStream> {
    let (rt, name) = (names::private(), function.name());
    let role = |is_wrt| if is_wrt { quote!(#rt::direct::InWrt) } else { quote!(#rt::direct::OutsideWrt) };
    let roles = list(function.parameters.iter().map(|parameter| role(parameter.is_wrt)));
    let is_item = quote! {
        #[inline]
        fn is_item<__F>() -> ::core::primitive::bool { #rt::direct::is_item::<__F, _>(&#name) }
    };
    let direct = implementation(function, block, &quote!(), &quote!(#rt::Key<#key>), &is_item)?;
    let quiet = quiet();
    Some(quote! {
        #quiet
        const _: () = {
            #direct
            impl #rt::direct::Signature for __Direct { type Roles = #roles; }
        };
    })
}

/// The start of the general derivative of a free function that has a direct one. `duals` are its arguments.
pub fn attempt(duals: &[syn::Ident], key: u64) -> TokenStream {
    let (rt, [entry, shadows, result]) =
        (names::private(), ["entry", "shadows", "result"].map(names::hygienic));
    quote!({
        use #rt::direct::{FindDirect as _, FindRefused as _};
        let #entry = #rt::direct::search(#rt::direct::key_of::<#key>()).__entry();
        let #shadows = #rt::direct::Shadows((#(&#duals.shadow,)*));
        if let ::core::option::Option::Some(#result) = #rt::direct::call(#entry, (#(&#duals.value,)*), #shadows) {
            return #result;
        }
    })
}

/// That of a method in an inherent impl, or of an arithmetic operator.
pub fn of_method(function: &Function, block: &syn::Block) -> Option<TokenStream> {
    let (rt, home, name) =
        (names::private(), function.home.as_ref()?, names::key(&function.name().to_string()));
    let (generics, key) = match &home.of_trait {
        // The operator of this name may be what a call reaches.
        None if std_traits::is_reached_by_name(function.name()) => return None,
        None if function.receiver().is_some() => {
            (quote!(const __BY_PATH: ::core::primitive::bool), quote!(Member<#name, Self, __BY_PATH>))
        }
        None => (quote!(), quote!(Member<#name, Self, true>)),
        Some(path) if ["Add", "Sub", "Mul", "Div", "Rem", "Neg"].iter().any(|it| last_name(path) == it) => {
            let is_reference = |position: usize| {
                function
                    .parameters
                    .get(position)
                    .is_some_and(|it| referent(&resolved(function, &it.ty)).is_some())
            };
            let (left, right) = (is_reference(0), is_reference(1));
            (quote!(), quote!(Operator<#name, #left, #right>))
        }
        Some(_) => return None,
    };
    let key = without_self(function, quote!(#rt::direct::#key));
    let (direct, quiet) = (implementation(function, block, &generics, &key, &quote!())?, quiet());
    Some(quote!(#quiet const _: () = { #direct };))
}

fn implementation(
    function: &Function,
    block: &syn::Block,
    generics: &TokenStream,
    key: &TokenStream,
    more: &TokenStream,
) -> Option<TokenStream> {
    let is_fit =
        !overriding::is_generic(function) && matches!(function.signature.safety, syn::Safety::Default);
    (is_fit && function.parameters.len() <= overriding::MOST_PARAMETERS).then_some(())?;
    let operand = |ty: &Type| match referent(ty) {
        Some((referent, false)) => inline(referent),
        _ => inline(ty),
    };
    let parameters = function.parameters.iter().map(|parameter| operand(&resolved(function, &parameter.ty)));
    let parameters: Vec<_> = parameters.collect::<Option<_>>()?;
    let output = inline(&resolved(function, &function.output()))?;

    let mut errors = Errors::default();
    let body = lower::function(function, block, &mut errors);
    let own = function.home.iter().map(|_| parse_quote!(Self));
    let types: Vec<_> = parameters.iter().chain([&output]).cloned().chain(own).collect();
    let program = program_of(&body, &analysis::analyse(&body, &function.bounds), function.name(), &types)
        .filter(|_| errors.count() == 0)?;

    let (rt, count) = (names::private(), parameters.len());
    let spelled = |ty: &Type| quote!(#rt::direct::Spelled<fn(&'static ()) -> #ty>);
    let (parameters, output): (Vec<_>, _) = (parameters.iter().map(spelled).collect(), spelled(&output));
    let operands = quote!((#(#rt::direct::Bits<#parameters>,)*));
    let (pattern, forward) = passes::function(&program, count, names::key(&function.name().to_string()));
    let forward = without_self(function, forward);
    // A name may stand for an unsized type. With `for`, the bound is then no error, and the impl never applies.
    Some(quote! {
        pub struct __Direct;
        impl<#generics> #rt::direct::Direct<__Direct, #operands, #output> for #key
        where
            #(for<'__any> #parameters: ::core::marker::Sized,)*
        {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn forward<__Depth: #rt::direct::Depth>(
                #pattern: #operands,
            ) -> (#rt::direct::Bits<#output>, impl #rt::direct::Linear<#operands, #output>) {
                #forward
            }
            #more
        }
    })
}

/// `(first, (second, ()))`.
fn list(items: impl DoubleEndedIterator<Item = TokenStream>) -> TokenStream {
    items.rev().fold(quote!(()), |rest, item| quote!((#item, #rest)))
}

/// `ty`, unless its spelling shows that it holds a pointer or nothing.
fn inline(ty: &Type) -> Option<Type> {
    let is_inline = match bare(ty) {
        Type::Array(array) => inline(&array.elem).is_some(),
        Type::Tuple(tuple) => {
            !tuple.elems.is_empty() && tuple.elems.iter().all(|field| inline(field).is_some())
        }
        other => named(other).is_some_and(|(name, arguments)| {
            !["Vec", "Box", "Rc", "Arc", "Option", "Result", "String", "str", "f32"].contains(&name.as_str())
                && arguments.into_iter().all(|argument| inline(argument).is_some())
        }),
    };
    (is_inline && !mentions(ty, |word| word == "Self")).then(|| ty.clone())
}

/// `ty`, as it must be written outside its impl.
fn resolved(function: &Function, ty: &Type) -> Type {
    let ty = syn::parse2(without_self(function, ty.to_token_stream())).unwrap_or_else(|_| parse_quote!(Self));
    with_lifetime(&ty, "'static")
}

/// Spells out `Self` and `Self::Output`.
fn without_self(function: &Function, tokens: TokenStream) -> TokenStream {
    let Some(home) = &function.home else { return tokens };
    let (tokens, mut replaced): (Vec<_>, _) = (tokens.into_iter().collect(), TokenStream::new());
    let (own, mut rest) = (with_lifetime(&home.ty, "'static"), tokens.as_slice());
    while let [token, after @ ..] = rest {
        rest = after;
        match (token, after, &home.output) {
            (TokenTree::Ident(word), [TokenTree::Punct(colon), _, member, beyond @ ..], output)
                if word == "Self" && colon.as_char() == ':' =>
            {
                match output.as_ref().filter(|_| member.to_string() == "Output") {
                    Some(output) => {
                        resolved(function, output).to_tokens(&mut replaced);
                        rest = beyond;
                    }
                    None => replaced.extend(quote!(<#own>)),
                }
            }
            (TokenTree::Ident(word), ..) if word == "Self" => own.to_tokens(&mut replaced),
            (TokenTree::Group(group), ..) => {
                let mut inner = Group::new(group.delimiter(), without_self(function, group.stream()));
                inner.set_span(group.span());
                inner.to_tokens(&mut replaced);
            }
            _ => token.to_tokens(&mut replaced),
        }
    }
    replaced
}
