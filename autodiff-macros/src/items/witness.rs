//! What a function submits to the link-time table.

use super::overriding::{MOST_PARAMETERS, is_generic, original};
use super::signature::Signature;
use super::std_traits::{BINARY, is_known};
use super::survey;
use super::validity::Validity;
use crate::analysis::Facts;
use crate::ir::Body;
use crate::syntax::function::{Function, Home, Parameter};
use crate::syntax::known;
use crate::syntax::lifetimes::with_lifetime;
use crate::syntax::names::{self, private};
use crate::syntax::spelling::{bare, is_unsized, last_name, mentions};
use crate::syntax::tokens::never_run;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Type, parse_quote};

/// The runtime's type of this name.
#[derive(Clone, Copy)]
pub enum Reach {
    Anyone,
    CallSites,
    Nobody,
}

impl Reach {
    pub fn of(function: &Function) -> Self {
        if matches!(function.signature.safety, syn::Safety::Unsafe(_)) {
            Self::CallSites
        } else {
            Self::Anyone
        }
    }
}

pub fn parameter_name(parameter: &Parameter) -> String {
    parameter
        .name()
        .map_or_else(|| parameter.pattern.to_token_stream().to_string(), |name| name.unraw().to_string())
}

/// The runtime's `Spelling` of a function that returns `result`.
pub fn spelling(function: &Function, result: &Type, reach: Reach) -> TokenStream {
    let rt = private();
    let parameters = function.parameters.iter().map(|parameter| {
        let (name, is_wrt) = (parameter_name(parameter), parameter.is_wrt);
        let is_borrowed = matches!(
            bare(&parameter.ty),
            Type::Reference(syn::TypeReference { lifetime: None, mutability: None, .. })
        );
        quote!(#rt::Parameter { name: #name, is_wrt: #is_wrt, is_borrowed: #is_borrowed })
    });
    let result = with_lifetime(result, "'_");
    let reach = match reach {
        Reach::Anyone => quote!(Anyone),
        Reach::CallSites => quote!(CallSites),
        Reach::Nobody => quote!(Nobody),
    };
    quote! {
        #rt::Spelling {
            module: ::core::module_path!(),
            parameters: &[#(#parameters),*],
            result: ::core::any::TypeId::of::<fn(&()) -> #result>(),
            reach: #rt::Reach::#reach,
        }
    }
}

/// The witness and the survey of a marked function, or only its name if it is generic. They are items of its derivative's body.
pub fn submissions(
    function: &Function,
    signature: &Signature,
    block: &Block,
    body: &Body,
    facts: &Facts,
    validity: Option<&Validity>,
) -> TokenStream {
    let is_stray_method = function.home.is_none() && function.is_associated;
    let (rt, name) = (private(), function.name().unraw().to_string());
    let name = quote!(#rt::submit!(#rt::Submission::Unwitnessed { function: #name, module: ::core::module_path!() }););
    if is_generic(function) || is_stray_method || mentions(function.output(), |word| word == "impl") {
        return name;
    }
    let original = with_lifetime(&original(function, function.home.as_ref().map(|home| &home.ty)), "'_")
        .into_token_stream();
    let (witness, survey) = (
        witness(function, signature, &original).unwrap_or(name),
        survey::submission(function, &original, block, body, facts, validity),
    );
    quote!(const _: () = { #witness #survey };)
}

fn witness(function: &Function, signature: &Signature, original: &TokenStream) -> Option<TokenStream> {
    let (rt, names, safety) = (private(), &signature.names, &function.signature.safety);
    if names.len() > MOST_PARAMETERS || !function.parameters.iter().any(|parameter| parameter.is_wrt) {
        return None;
    }
    let derivative = derivative_call(function, signature, original)?;
    let output = names::hygienic("output");
    // The types are inferred from the original, since `Self` means nothing here.
    let typed = never_run(quote!(#output.note(&#safety { #original(#(#names.value),*) });));
    let inferred: Vec<_> = names.iter().map(|_| quote!(_)).collect();
    let spelling = spelling(function, &result_without_self(function), Reach::of(function));
    let describe = quote_spanned! {function.name().span()=>
        witness::<(#(#inferred,)*), _>(
            #rt::Callee::of(&#original),
            #rt::Origin::Generated,
            #rt::std::option::Option::None,
            #spelling,
            |(#(#names,)*)| {
                let #output = #rt::Tag;
                #typed
                #output.expect(#rt::interpret(#safety { #derivative }))
            },
        )
    };
    Some(quote!(#rt::submit!(#rt::Submission::Witness(|| #rt::#describe));))
}

/// A call of the generated derivative from outside it, if it can be called so.
fn derivative_call(
    function: &Function,
    signature: &Signature,
    original: &TokenStream,
) -> Option<TokenStream> {
    let (rt, names) = (private(), &signature.names);
    let (callee, arguments) = (quote!(#rt::Callee::of(&#original)), quote!(#(#rt::argument(#names),)*));
    let Some(home) = &function.home else {
        let key = names::key(&function.name().to_string());
        return Some(match known::is_reserved(&function.name().to_string()) {
            true => {
                quote!(<#rt::Function<#key> as #rt::Rule<__Marker, _, _>>::derivative(#callee.into(), (#arguments)))
            }
            false => quote!(AutodiffHandle.derivative(#callee, (#arguments))),
        });
    };
    if let Some(name) =
        home.of_trait.as_ref().filter(|path| is_known(path)).map(|path| last_name(path).to_string())
    {
        let op = format_ident!("{}", name.trim_end_matches("Assign"));
        let rule = match name.as_str() {
            "Neg" | "Not" => quote!(Unary::<#rt::op::#op, _>::unary),
            "From" => quote!(FromRule::from_dual),
            _ if name.ends_with("Assign") => quote!(Assigning::<#rt::op::#op, _>::assigning),
            _ if BINARY.contains(&name.as_str()) => quote!(Binary::<#rt::op::#op, _, _>::binary),
            _ => return None,
        };
        return Some(quote!(#rt::#rule(#(#names),*)));
    }
    // A trait's derivatives are called by path only on sized types.
    let mut path: syn::TypePath = parse_quote!(#original);
    path.path.segments.last_mut()?.ident = names::path_derivative(function.name());
    (!is_unsized(&home.ty)).then(|| quote!(#path(#arguments)))
}

/// The result as it can be spelled outside the impl. An associated type may hide a borrow, so it counts as one.
fn result_without_self(function: &Function) -> Type {
    struct Replace<'h>(&'h Home);
    impl VisitMut for Replace<'_> {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match (ty.to_token_stream().to_string().replace(' ', "").as_str(), &self.0.output) {
                ("Self", _) => *ty = self.0.ty.clone(),
                ("Self::Output", Some(output)) => *ty = output.clone(),
                _ => visit_mut::visit_type_mut(self, ty),
            }
        }
    }
    let mut result = function.output();
    function.home.iter().for_each(|home| Replace(home).visit_type_mut(&mut result));
    if mentions(&result, |word| word == "Self") { parse_quote!(&()) } else { result }
}
