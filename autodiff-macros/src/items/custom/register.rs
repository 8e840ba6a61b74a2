//! The impls that lead calls to a rule, and its submission to the table.

use super::adapter;
use super::rule::{Header, Rule};
use super::target::{Target, qualifier};
use crate::items::overriding::marked_key;
use crate::items::witness::{Reach, spelling};
use crate::resolve::companion;
use crate::syntax::known;
use crate::syntax::lifetimes::{for_each_lifetime, with_lifetime};
use crate::syntax::names::{key, private};
use crate::syntax::spelling::{is_associated, last_name, referent};
use crate::syntax::tokens::{always_inline, quiet};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Type, parse_quote};

/// A type that a rule is implemented for, but for the key of the name.
enum Home {
    Function,
    Method(Box<Type>),
    Operator,
}

impl Home {
    fn under(&self, name: TokenStream) -> Type {
        let rt = private();
        match self {
            Self::Function => parse_quote!(#rt::Function<{ #name }>),
            Self::Operator => parse_quote!(#rt::Operator<{ #name }>),
            Self::Method(owner) => parse_quote!(#rt::Method<{ #name }, #owner>),
        }
    }
}

pub fn registration(rule: &Rule) -> TokenStream {
    let (rt, quiet, header) = (private(), quiet(), rule.header());
    let name = key(&last_name(&rule.original.path).to_string());
    let (own, other) = (pair_key(rule, rule.is_jvp), pair_key(rule, !rule.is_jvp));
    // An impl that calls must not find is kept under the rule's own key.
    let key_if = |is_called: TokenStream, name: TokenStream| match rule.is_jvp {
        true => quote!(if #is_called && !__IS_PAIRED { #name } else { #own }),
        false => quote!(if #is_called { #name } else { #own }),
    };
    let (mut probe, mut check) = (quote!(), quote!());
    let homes = match Target::of(rule, &header) {
        Target::Function => vec![(Home::Function, key_if(quote!(true), quote!(#name)))],
        Target::Method { owner } => {
            let marked = marked_key(&qualifier(&rule.original), last_name(&rule.original.path));
            let name = quote!(if #rt::IsDeclared::<#marked, _>::ANSWER { #marked } else { #name });
            vec![(Home::Method(owner), key_if(quote!(true), name))]
        }
        Target::Operator(operator) => {
            vec![(Home::Operator, key_if(is_unmarked(rule, &header, &operator), quote!(#name)))]
        }
        Target::OperatorOrMethod { owner, operator } => {
            (probe, check) = operator_probe(rule, &header, &operator);
            let is_unmarked = is_unmarked(rule, &header, &operator);
            vec![
                (Home::Operator, key_if(quote!(__IS_OPERATOR && #is_unmarked), quote!(#name))),
                (Home::Method(owner), key_if(quote!(!__IS_OPERATOR), quote!(#name))),
            ]
        }
    };
    let impls = homes.iter().map(|(home, name)| implementation(rule, &header, home, name, other));
    let (home, name) = &homes[0];
    let submission = match rule.is_generic() {
        true => generic_submission(rule),
        false => witness(rule, &header, &home.under(name.clone()), &check),
    };
    let declaration = (!rule.is_jvp || rule.is_generic())
        .then(|| quote!(impl #rt::Declares<__Marker> for #rt::Declared<#own> {}));
    let is_paired = (rule.is_jvp || rule.is_generic())
        .then(|| quote!(const __IS_PAIRED: bool = #rt::IsDeclared::<#other, _>::ANSWER;));
    quote! {
        #quiet
        const _: () = {
            use #rt::Undeclared as _;
            pub struct __Marker;
            #declaration
            #is_paired
            #probe
            #(#impls)*
            #submission
        };
    }
}

/// The key by which the VJP and the JVP of one function, in one crate, find each other.
fn pair_key(rule: &Rule, is_jvp: bool) -> u64 {
    let mut path = rule.original.clone();
    if path.qself.is_none() {
        let is_anchor = |segment: &syn::PathSegment| segment.ident == "crate" || segment.ident == "super";
        path.path.segments = path.path.segments.into_iter().skip_while(is_anchor).collect();
    }
    let types = rule.function.parameters.iter().map(|parameter| &parameter.ty);
    let package =
        ["CARGO_CRATE_NAME", "CARGO_PKG_VERSION", "CARGO_BIN_NAME"].map(|name| std::env::var(name).ok());
    key(&format!("{package:?} {is_jvp} {}", quote!(#path #(#types)*)).replace(char::is_whitespace, ""))
}

fn implementation(rule: &Rule, header: &Header, home: &Home, name: &TokenStream, other: u64) -> TokenStream {
    let (rt, Header { parameters, result, .. }) = (private(), header);
    let (generics, _, bounds) = header.generics.split_for_impl();
    let signature = quote!((#(#parameters,)*), #result);
    let (this, target) = (quote!(#rt::Custom<__Marker, #signature>), home.under(name.clone()));
    let mode = if rule.is_jvp { quote!(Forward) } else { quote!(Reverse) };
    let (original, apply) = (adapter::original(rule, header), adapter::apply(rule, header, &this));
    let forms =
        rule.function.parameters.iter().zip(parameters).enumerate().map(|(position, (parameter, ty))| {
            let form = match parameter.is_wrt {
                true => quote!(#rt::Shadow<#ty>),
                false if parameter.is_scratch() => quote!(#rt::Scratch<#ty>),
                false => quote!(#rt::Fixed<#ty>),
            };
            match referent(ty).filter(|_| position == 0 && matches!(home, Home::Method(_))) {
                Some(_) => quote!(#rt::Dual<#ty, #rt::Behind<<#ty as ::core::ops::Deref>::Target, #form>>),
                None => quote!(#rt::Dual<#ty, #form>),
            }
        });
    let counterpart = (rule.is_generic() && !rule.is_jvp).then(|| {
        let jvp = home.under(other.to_token_stream());
        let always = always_inline();
        quote! {
            #always
            fn counterpart() -> ::core::option::Option<#rt::Entry<#signature>> {
                <#rt::Paired<__IS_PAIRED, #jvp> as #rt::Counterpart<_, #signature>>::ENTRY
            }
        }
    });
    quote! {
        impl #generics #this for #target #bounds {
            const MODE: #rt::Mode = #rt::Mode::#mode;
            type Forms = (#(#forms,)*);
            #original
            #apply
            #counterpart
        }
    }
}

/// A constant: whether the operator lacks a generated derivative. It cannot be asked of a generic one.
fn is_unmarked(rule: &Rule, header: &Header, operator: &Ident) -> TokenStream {
    let (rt, name, Header { parameters, result, .. }) = (private(), operator.to_string(), header);
    let (op, assigns) = (format_ident!("{}", name.trim_end_matches("Assign")), name.ends_with("Assign"));
    let [operands, result] =
        [&parse_quote!((#(#parameters,)*)), result].map(|ty| with_lifetime(ty, "'static"));
    if rule.is_generic() {
        quote!(true)
    } else {
        quote!(!#rt::IsMarked::<#rt::op::#op, #assigns, #operands, #result>::ANSWER)
    }
}

/// Declares `__IS_OPERATOR`, and returns with that the path of a function that checks the original against it.
fn operator_probe(rule: &Rule, header: &Header, operator: &Ident) -> (TokenStream, TokenStream) {
    let (rt, method) = (private(), last_name(&rule.original.path));
    let left = referent(&header.parameters[0]).map_or(&header.parameters[0], |(target, _)| target);
    let (left, right) = (
        with_lifetime(left, "'static"),
        header.parameters.get(1).map(|right| with_lifetime(right, "'static")),
    );
    let bound =
        if right.is_some() { quote!(::core::ops::#operator<B>) } else { quote!(::core::ops::#operator) };
    let probe = quote!(__Operands::<#left, (#right)>);
    let items = quote! {
        struct __Operands<A, B>(A, B);
        impl<A: #bound, B> __Operands<A, B> {
            const HAVE_OPERATOR: bool = true;
            fn check(original: #rt::Callee) {
                #rt::probes::expect_operator(original, <A as #bound>::#method);
            }
        }
        trait __Otherwise {
            const HAVE_OPERATOR: bool = false;
            fn check(_: #rt::Callee) {}
        }
        impl<A, B> __Otherwise for __Operands<A, B> {}
        const __IS_OPERATOR: bool = #probe::HAVE_OPERATOR;
    };
    (items, quote!(#probe::check))
}

fn witness(rule: &Rule, header: &Header, target: &Type, check: &TokenStream) -> TokenStream {
    let (rt, Header { parameters, result, .. }) = (private(), header);
    let mut wants_static = false;
    for parameter in &rule.function.parameters {
        for_each_lifetime(&mut parameter.ty.clone(), |lifetime| wants_static |= lifetime.ident == "static");
    }
    let reach = if wants_static { Reach::Nobody } else { Reach::of(&rule.function) };
    let spelling = spelling(&rule.function, &rule.result, reach);
    let [target, arguments, result] =
        [target, &parse_quote!((#(#parameters,)*)), result].map(|ty| with_lifetime(ty, "'static"));
    let check = (!check.is_empty())
        .then(|| quote!(#check(<#target as #rt::Custom<__Marker, #arguments, #result>>::original().0);));
    let describe = quote!(rule_witness::<#target, __Marker, #arguments, #result>(#spelling));
    quote!(#rt::submit!(#rt::Submission::Witness(|| { #check #rt::#describe }));)
}

fn generic_submission(rule: &Rule) -> TokenStream {
    let (rt, function) = (private(), last_name(&rule.original.path).unraw().to_string());
    let owner = qualifier(&rule.original);
    let place = quote!(::core::concat!(::core::file!(), ":", ::core::line!()));
    let import = companion::import(&rule.original.path);
    let marked_in = match is_associated(&rule.original) || known::is_reserved(&function) {
        true => quote!(::core::option::Option::None),
        false => quote!({
            use #rt::no_companion as __companion;
            {
                use #import as __companion;
                let output = #rt::Tag::<::core::option::Option<&str>>;
                let unmarked = output.expect(#rt::Dual::constant(::core::option::Option::None));
                (__companion!({ output [#rt::module_of_companion] [#rt::returning] } { unmarked })).value
            }
        }),
    };
    quote! {
        #rt::submit!(#rt::Submission::GenericRule(#rt::GenericRule {
            function: #function,
            owner: #owner,
            module: ::core::module_path!(),
            rule: #place,
            marked_in: || #marked_in,
        }));
    }
}
