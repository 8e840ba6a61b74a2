//! `#[rules]`: the derivatives of a foreign type's methods, as an extension trait.
//!
//! ```text
//! #[rules(Supertraits)]
//! impl<T> VecRules<T> for Vec<T> {
//!     fn push(this: Dual<&mut Self>, value: Dual<T>) -> Dual<()> { .. }
//!     fn reserve(&mut self, additional: usize);
//! }
//! ```
//!
//! This declares `pub trait VecRules<T>`, with each function under its path name, and under its method
//! name too if its first parameter is called `this`. A method that moves no float has its original
//! signature and no body: it runs as written, and its result is a constant. With `this: Lent<Self>`, the
//! method takes `&self`, and the body has a copy of its shadow.

use crate::syntax::names::{self, private};
use crate::syntax::spelling::mentions;
use crate::syntax::spelling::{bare, named};
use crate::syntax::tokens::{always_inline, unquoted};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{
    Error, FnArg, GenericArgument, GenericParam, ImplItem, ImplItemFn, ItemImpl, Pat, PathArguments,
    ReceiverKind, Result, ReturnType, Signature, TraitItemFn, Type, TypeReference, parse_quote,
};

pub fn expand(supertraits: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let block: ItemImpl = syn::parse2(item)?;
    let Some((path, _)) = &block.trait_ else {
        return Err(Error::new_spanned(&block.self_ty, "name the trait to declare: `impl Rules for Type`"));
    };
    let (mut declarations, mut definitions) = (Vec::new(), Vec::new());
    for item in &block.items {
        let rule = &match item {
            ImplItem::Fn(rule) => rule.clone(),
            _ => as_written(syn::parse2(item.to_token_stream())?),
        };
        for (signature, body) in forms(rule, path) {
            let (declared, attributes) =
                (unquoted(without_patterns(&signature).into_token_stream()), &rule.attrs);
            declarations.push(quote!(#[track_caller] #declared;));
            let is_inlined = attributes.iter().any(|it| {
                !it.path().is_ident("doc") && mentions(it, |word| word == "inline" || word == "flattened")
            });
            let inline = (!is_inlined).then(|| quote!(#[inline]));
            definitions.push(quote!(#inline #(#attributes)* #signature #body));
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

/// The rule that calls `original` on its arguments' values.
fn as_written(original: TraitItemFn) -> ImplItemFn {
    let (rt, attributes, mut signature) = (private(), original.attrs, original.sig);
    let mut values = Vec::new();
    for (i, input) in signature.inputs.iter_mut().enumerate() {
        let (name, primal) = match &*input {
            FnArg::Receiver(receiver) => match &receiver.kind {
                ReceiverKind::Reference(_, lifetime, mutable) => {
                    (format_ident!("this"), quote!(& #lifetime #mutable Self))
                }
                _ => (format_ident!("this"), quote!(Self)),
            },
            FnArg::Typed(parameter) => (format_ident!("argument_{i}"), parameter.ty.to_token_stream()),
        };
        *input = parse_quote!(#name: #rt::Dual<#primal>);
        values.push(name);
    }
    signature.output = match &signature.output {
        ReturnType::Default => parse_quote!(-> #rt::Dual<()>),
        ReturnType::Type(_, result) => parse_quote!(-> #rt::Dual<#result>),
    };
    let name = &signature.ident;
    parse_quote!(#(#attributes)* #signature { #rt::Dual::constant(Self::#name(#(#values.value),*)) })
}

fn forms(rule: &ImplItemFn, rules: &syn::Path) -> Vec<(Signature, TokenStream)> {
    let path_name = names::path_derivative(&rule.sig.ident);
    let path_form =
        (Signature { ident: path_name.clone(), ..rule.sig.clone() }, rule.block.to_token_stream());
    if let Some(forms) = lent_forms(rule, rules) {
        return forms;
    }
    let Some((primal, shadow)) = receiver_types(&rule.sig) else { return vec![path_form] };

    let rt = private();
    let mut method = without_patterns(&rule.sig);
    method.ident = names::method_derivative(&rule.sig.ident);
    let others: Vec<_> = method.inputs.iter().skip(1).cloned().collect();
    let (receiver, usual_shadow) = match primal {
        Type::Reference(TypeReference { lifetime, mutability: None, .. }) => {
            (quote!(& #lifetime self), quote!(#rt::Place<Self>))
        }
        Type::Reference(TypeReference { lifetime, .. }) => {
            (quote!(& #lifetime mut self), quote!(#rt::PlaceMut<Self>))
        }
        _ => (quote!(self), quote!(#rt::Shadow<Self>)),
    };
    let this = match (primal, shadow) {
        (Type::Reference(TypeReference { mutability: None, .. }), None) => quote!(shadow.lend(self)),
        (Type::Reference(_), None) => quote!(shadow.0.lend(self)),
        _ => quote!(#rt::Dual { value: self, shadow }),
    };
    let shadow = shadow.map_or(usual_shadow, ToTokens::to_token_stream);
    method.inputs = parse_quote!(#receiver, shadow: #shadow, #(#others),*);
    let arguments = (1..=others.len()).map(|i| format_ident!("argument_{i}"));
    let generics = type_arguments(&rule.sig);
    let forward = quote!({ <Self as #rules>::#path_name::<#(#generics),*>(#this, #(#arguments),*) });
    vec![path_form, (method, forward)]
}

/// The forms of a rule whose `this` is `Lent`. A caller by path has given that slots.
fn lent_forms(rule: &ImplItemFn, rules: &syn::Path) -> Option<Vec<(Signature, TokenStream)>> {
    let FnArg::Typed(first) = rule.sig.inputs.first()? else { return None };
    named(&first.ty).filter(|(name, _)| name == "Lent")?;
    let (rt, block, generics) = (private(), &rule.block, type_arguments(&rule.sig));
    let (mut method, mut path) = (rule.sig.clone(), without_patterns(&rule.sig));
    let others = rule.sig.inputs.iter().skip(1);
    (method.ident, path.ident) =
        (names::method_derivative(&rule.sig.ident), names::path_derivative(&rule.sig.ident));
    method.inputs = parse_quote!(&self, shadow: #rt::Place<Self>, #(#others),*);
    path.inputs[0] = parse_quote!(this: #rt::Dual<&Self>);
    let (name, arguments) = (&method.ident, (1..path.inputs.len()).map(|i| format_ident!("argument_{i}")));
    let by_path = quote!({ #rt::complete(<Self as #rules>::#name::<#(#generics),*>(this.value, this.place(), #(#arguments),*)) });
    let (this, statements) = (&first.pat, &block.stmts);
    let body = quote!({ let #this = #rt::Dual { value: self, shadow: shadow.load() }; #(#statements)* });
    Some(vec![(path, by_path), (method, body)])
}

fn type_arguments(signature: &Signature) -> Vec<&syn::Ident> {
    let name = |parameter| match parameter {
        &GenericParam::Lifetime(_) => None,
        GenericParam::Type(parameter) => Some(&parameter.ident),
        GenericParam::Const(parameter) => Some(&parameter.ident),
    };
    signature.generics.params.iter().filter_map(name).collect()
}

/// The `T` and `S` of a first parameter `this: Dual<T, S>`.
fn receiver_types(signature: &Signature) -> Option<(&Type, Option<&Type>)> {
    let FnArg::Typed(first) = signature.inputs.first()? else { return None };
    let (Pat::Ident(name), Type::Path(dual)) = (&*first.pat, &*first.ty) else { return None };
    let PathArguments::AngleBracketed(arguments) = &dual.path.segments.last()?.arguments else { return None };
    let mut types = arguments.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(argument) => Some(bare(argument)),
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

pub fn flattened(mut function: syn::ItemFn) -> TokenStream {
    struct Closures;
    impl VisitMut for Closures {
        fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
            let always = always_inline();
            closure.attrs.push(syn::parse_quote!(#always));
            syn::visit_mut::visit_expr_closure_mut(self, closure);
        }
    }
    Closures.visit_item_fn_mut(&mut function);
    let always = always_inline();
    quote!(#always #function)
}
