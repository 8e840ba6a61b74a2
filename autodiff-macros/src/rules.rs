//! `#[rules]`: the derivatives of a foreign type's methods, as an extension trait.
//!
//! ```text
//! #[rules(Supertraits)]
//! impl<T> VecRules<T> for Vec<T> {
//!     fn push(this: Dual<&mut Self>, value: Dual<T>) -> Dual<()> { .. }
//! }
//! ```
//!
//! This declares `pub trait VecRules<T>`, with each function under its path name, and under its method
//! name too if its first parameter is called `this`.

use crate::names::{self, private};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{
    Error, FnArg, GenericArgument, GenericParam, ImplItem, ImplItemFn, ItemImpl, Pat, PathArguments, Result,
    Signature, Type, parse_quote,
};

pub fn expand(supertraits: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let block: ItemImpl = syn::parse2(item)?;
    let Some((path, _)) = &block.trait_ else {
        return Err(Error::new_spanned(&block.self_ty, "name the trait to declare: `impl Rules for Type`"));
    };
    let (mut declarations, mut definitions) = (Vec::new(), Vec::new());
    for item in &block.items {
        let ImplItem::Fn(rule) = item else { return Err(Error::new_spanned(item, "expected a rule")) };
        for (signature, body) in forms(rule, path) {
            let (declared, attributes) = (without_patterns(&signature), &rule.attrs);
            declarations.push(quote!(#[track_caller] #declared;));
            definitions.push(quote!(#[inline] #(#attributes)* #signature #body));
        }
    }

    let segment = path.segments.last().expect("a path has a segment");
    let (name, arguments) = (&segment.ident, segment.arguments.to_token_stream());
    let is_argument = |parameter: &&GenericParam| {
        let name = match parameter {
            GenericParam::Lifetime(parameter) => &parameter.lifetime.ident,
            GenericParam::Type(parameter) => &parameter.ident,
            GenericParam::Const(parameter) => &parameter.ident,
        };
        arguments.clone().into_iter().any(|token| *name == token.to_string())
    };
    let parameters = block.generics.params.iter().filter(is_argument);
    let (generics, _, bounds) = block.generics.split_for_impl();
    let (attributes, target) = (&block.attrs, &block.self_ty);
    Ok(quote! {
        #(#attributes)*
        pub trait #name<#(#parameters),*>: #supertraits { #(#declarations)* }
        impl #generics #path for #target #bounds { #(#definitions)* }
    })
}

fn forms(rule: &ImplItemFn, rules: &syn::Path) -> Vec<(Signature, TokenStream)> {
    let path_name = names::path_derivative(&rule.sig.ident);
    let path_form =
        (Signature { ident: path_name.clone(), ..rule.sig.clone() }, rule.block.to_token_stream());
    let Some((primal, shadow)) = receiver_types(&rule.sig) else { return vec![path_form] };

    let rt = private();
    let mut method = without_patterns(&rule.sig);
    method.ident = names::method_derivative(&rule.sig.ident);
    let others: Vec<_> = method.inputs.iter().skip(1).cloned().collect();
    let this = if let Type::Reference(reference) = primal {
        let (lifetime, mutability) = (&reference.lifetime, &reference.mutability);
        method.inputs = parse_quote!(& #lifetime #mutability self, shadow: #rt::Place<Self>, #(#others),*);
        quote!(shadow.lend(self))
    } else {
        let shadow = shadow.map_or(quote!(#rt::Shadow<Self>), ToTokens::to_token_stream);
        method.inputs = parse_quote!(self, shadow: #shadow, #(#others),*);
        quote!(#rt::Dual { value: self, shadow })
    };
    let arguments = (1..=others.len()).map(|i| format_ident!("argument_{i}"));
    let generics = rule.sig.generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Lifetime(_) => None,
        GenericParam::Type(parameter) => Some(&parameter.ident),
        GenericParam::Const(parameter) => Some(&parameter.ident),
    });
    let forward = quote!({ <Self as #rules>::#path_name::<#(#generics),*>(#this, #(#arguments),*) });
    vec![path_form, (method, forward)]
}

/// The `T` and `S` of a first parameter `this: Dual<T, S>`.
fn receiver_types(signature: &Signature) -> Option<(&Type, Option<&Type>)> {
    let FnArg::Typed(first) = signature.inputs.first()? else { return None };
    let (Pat::Ident(name), Type::Path(dual)) = (&*first.pat, &*first.ty) else { return None };
    let PathArguments::AngleBracketed(arguments) = &dual.path.segments.last()?.arguments else { return None };
    let mut types = arguments.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(argument) => Some(argument),
        _ => None,
    });
    (name.ident == "this" || name.ident == "_this").then_some((types.next()?, types.next()))
}

fn without_patterns(signature: &Signature) -> Signature {
    let mut signature = signature.clone();
    for (i, input) in signature.inputs.iter_mut().enumerate() {
        if let FnArg::Typed(input) = input {
            let name = format_ident!("argument_{i}");
            *input.pat = parse_quote!(#name);
        }
    }
    signature
}
