//! Names that hide the one whose derivative is known.
//!
//! A call finds its derivative by name. If the original resolved to an unmarked namesake instead, the derivative
//! would be that of another function. Method syntax never shows its callee, so these checks look for the namesake.

use crate::syntax::bounds::Bounds;
use crate::syntax::function::Function;
use crate::syntax::known::lists;
use crate::syntax::lifetimes::with_lifetime;
use crate::syntax::names;
use crate::syntax::spelling::{bare, is_plainly_discrete, last_name, mentions, referent};
use crate::syntax::tokens::{at, never_run, quiet, standing_for};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{GenericArgument, ItemImpl, PathArguments, Type, Visibility, parse_quote};

const OF_STD: &str = "Vec VecDeque HashMap BTreeMap Box Rc Arc Option Result String str f32 f64";

fn mark_name(method: &Ident) -> Ident {
    format_ident!("__is_marked_{}", method.unraw())
}

/// The constant by which an inherent method says that it has a derivative of its own.
pub fn mark(function: &Function, visibility: &Visibility) -> TokenStream {
    let (quiet, name) = (quiet(), mark_name(function.name()));
    quote!(#[doc(hidden)] #quiet #visibility const #name: bool = true;)
}

/// One instance of an impl's type, unless that is std's, or its bounds may not allow `f64` and 1 as parameters.
pub fn instance(item: &ItemImpl) -> Option<TokenStream> {
    const OF_FLOATS: &str =
        "Copy Clone Debug Default PartialEq PartialOrd Send Sync Sized Scalar Float Differentiable";
    let is_among = |names: &str, word: &Ident| names.split(' ').any(|name| word == name);
    let (bounds, Type::Path(mut ty)) = (Bounds::default().with(&item.generics), bare(&item.self_ty).clone())
    else {
        return None;
    };
    if is_among(OF_STD, last_name(&ty.path))
        || bounds.all.iter().any(|it| !is_among(OF_FLOATS, last_name(&it.2.path)))
    {
        return None;
    }
    let is_length = |word: &Ident| {
        item.generics.const_params().any(|it| it.ident == *word && mentions(&it.ty, |ty| ty == "usize"))
    };
    if let PathArguments::AngleBracketed(list) = &mut ty.path.segments.last_mut()?.arguments {
        for argument in &mut list.args {
            let GenericArgument::Type(Type::Path(parameter)) = argument else { continue };
            match parameter.path.get_ident() {
                Some(word) if bounds.type_parameters.contains(word) => *argument = parse_quote!(f64),
                Some(word) if is_length(word) => *argument = parse_quote!(1),
                _ => {}
            }
        }
    }
    let is_parameter = |word: &Ident| {
        bounds.type_parameters.contains(word) || item.generics.const_params().any(|it| it.ident == *word)
    };
    (!mentions(&ty, is_parameter)).then(|| with_lifetime(&Type::Path(ty), "'static").into_token_stream())
}

/// The functions through which a derivative can pass.
fn carriers<'f>(functions: impl IntoIterator<Item = &'f Function>) -> Vec<&'f Function> {
    let carries = |function: &&Function| {
        let mut varying = function.parameters.iter().filter(|parameter| parameter.is_wrt);
        match is_plainly_discrete(&function.output()) {
            true => varying.any(|parameter| matches!(referent(&parameter.ty), Some((_, true)))),
            false => varying.next().is_some(),
        }
    };
    functions.into_iter().filter(carries).collect()
}

/// A module that can tell whether `owner` has an unmarked inherent function of each of these names, and holds what
/// `use_it` makes of each answer. With `unless`, a constant of that module, the answer is no.
///
/// In a module of its own no trait is in scope but a decoy, whose namesakes are constants with a size.
fn probe(
    rt: &TokenStream,
    owner: &TokenStream,
    names: &[(Ident, TokenStream)],
    use_it: impl Fn(&Ident, TokenStream) -> TokenStream,
) -> TokenStream {
    let (quiet, marks): (_, Vec<_>) = (quiet(), names.iter().map(|(name, _)| mark_name(name)).collect());
    let answers = names.iter().zip(&marks).map(|((name, unless), mark)| {
        let reached = quote!(<#rt::Unless<{ Probed::#mark || #unless }, Probed>>::#name);
        use_it(name, quote!((::core::mem::size_of_val(&#reached) == 0)))
    });
    let names = names.iter().map(|(name, _)| name);
    quote! {
        impl probe::Names for probe::Owner {
            type Type = #owner;
        }
        #quiet
        #[no_implicit_prelude]
        mod probe {
            use #rt::OfAnyOrigin as _;
            pub(super) struct Owner;
            pub(super) trait Names {
                type Type: ?::core::marker::Sized;
            }
            type Probed = <Owner as Names>::Type;
            type Origins = #rt::Origins<Probed>;
            trait Decoy {
                #(const #names: u8 = 0; const #marks: bool = false;)*
            }
            impl<T: ?::core::marker::Sized> Decoy for T {}
            #(#answers)*
        }
    }
}

/// Items that fail to compile if `owner` has an unmarked inherent function named like one of a trait's.
pub fn expect_unhidden<'f>(
    rt: &TokenStream,
    owner: &TokenStream,
    functions: impl IntoIterator<Item = &'f Function>,
) -> TokenStream {
    // A library's method cannot be marked. It may well be generic too, and then cannot be named.
    let is_foreign = quote!((Origins::IS_DIFFERENTIABLE && !Origins::IS_DERIVED));
    let names: Vec<_> =
        carriers(functions).iter().map(|it| (it.name().clone(), is_foreign.clone())).collect();
    let refuse = |name: &Ident, is_hidden: TokenStream| {
        let message = format!(
            "` has an inherent `{name}` with no derivative, which hides this one. Mark its impl `#[differentiable]`, \
             or rename it"
        );
        let message = quote!(::core::concat!("`", ::core::stringify!(#owner), #message));
        let assert = standing_for(quote!(::core::assert), name.span());
        quote_spanned!(name.span()=> const _: () = #assert!(!#is_hidden, #message);)
    };
    if names.is_empty() { quote!() } else { probe(rt, owner, &names, refuse) }
}

/// The same for a type that has no [`instance`], as the statements of a function of an impl for it.
pub fn expect_unhidden_in_general(
    rt: &TokenStream,
    of_trait: &TokenStream,
    functions: &[Function],
) -> TokenStream {
    let is_nameable = |it: &&Function| {
        let generics = &it.signature.generics;
        let is_condition = |word: &Ident| word != "where" && word != "Self" && word != "Sized";
        generics.params.len() == generics.lifetimes().count()
            && !mentions(&generics.where_clause, is_condition)
            && !mentions(&it.signature.inputs, |word| word == "impl")
    };
    let checks = carriers(functions).into_iter().filter(is_nameable).map(|function| {
        let (name, mark) = (function.name(), mark_name(function.name()));
        quote_spanned!(name.span()=> {
            trait Decoy { const #mark: () = (); }
            impl<T: ?#rt::std::marker::Sized> Decoy for T {}
            let marked = #rt::tags((#rt::Tag::<*const Self>, #rt::tag_of(&Self::#mark)));
            (&&marked).expect_of_trait(<Self as #of_trait>::#name, Self::#name);
        })
    });
    quote!(use #rt::methods::*; #(#checks)*)
}

/// Whether the type of an impl may be one of the user's, with bounds that [`instance`] cannot meet.
pub fn is_bounded_and_own(item: &ItemImpl) -> bool {
    const OF_LIBRARIES: &str = "RealField ComplexField Dim Storage Data Dimension NdFloat LinalgScalar Num";
    let bounds = Bounds::default().with(&item.generics);
    let is_own = |name: &Ident| !lists(OF_STD, &name.to_string()) && !bounds.type_parameters.contains(name);
    matches!(bare(&item.self_ty), Type::Path(ty) if ty.qself.is_none() && is_own(last_name(&ty.path)))
        && !bounds.all.iter().any(|it| lists(OF_LIBRARIES, &last_name(&it.2.path).to_string()))
}

/// When a type's own method comes before the rule for that of one of std's traits.
#[derive(Clone, Copy, PartialEq)]
pub enum Hiding {
    IfInherent,
    /// The trait is `Ord`, which the type may not implement.
    IfInherentAndOrdered,
    /// The impl overrides it.
    Always,
}

/// Tells calls on the impl's type which of these methods are hidden.
pub fn record_hidden(item: &ItemImpl, methods: &[(&str, Hiding)]) -> Option<TokenStream> {
    let (rt, owner, ty) = (names::private(), instance(item)?, &item.self_ty);
    let unless = |hiding| {
        if hiding == Hiding::IfInherentAndOrdered { quote!(!Origins::IS_ORDERED) } else { quote!(false) }
    };
    let is_certain =
        |name: &Ident| methods.iter().any(|(it, hiding)| name == it && *hiding == Hiding::Always);
    let methods =
        Vec::from_iter(methods.iter().map(|(name, hiding)| (format_ident!("{name}"), unless(*hiding))));
    let answer = |name: &Ident| format_ident!("is_hidden_{name}");
    let probe = probe(&quote!(#rt), &owner, &methods, |name, is_inherent| {
        let (answer, is_certain) = (answer(name), is_certain(name));
        quote!(pub(super) const #answer: bool = #is_certain || #is_inherent;)
    });
    let records = methods.iter().map(|(name, _)| {
        let (key, answer, mut generics) =
            (names::key(&name.to_string()), answer(name), item.generics.clone());
        generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(for<'__any> #rt::Found<{ probe::#answer }>: #rt::IsSo));
        let (generics, _, bounds) = generics.split_for_impl();
        quote!(impl #generics #rt::Hidden<__Marker, #ty> for #rt::Named<#key> #bounds {})
    });
    let quiet = quiet();
    Some(quote!(#quiet const _: () = { pub struct __Marker; #probe #(#records)* };))
}

/// A statement that fails to compile if one of these macros is not std's: a name from a glob import must not
/// differ from one further out.
pub fn expect_std_macros(macros: &[Ident]) -> Option<TokenStream> {
    let rt = names::private();
    let uses = macros.iter().map(|name| match name.to_string().as_str() {
        "vec" => quote!(#name![0.0]),
        "matches" => quote!(#name!((), ())),
        _ => quote!(#name!()),
    });
    let statements = quote!({ use #rt::the_macros_that_a_derivative_follows::*; #((#uses);)* });
    (!macros.is_empty()).then(|| never_run(statements))
}

/// A block that fails to compile unless a trait named `Float` is that of num-traits, whose methods are std's.
pub fn expect_float_trait(path: &syn::Path) -> TokenStream {
    quote_spanned!(at(last_name(path).span())=> {
        fn the_float_of_num_traits<T: #path>(x: T) { <T as #path>::integer_decode(x); }
    })
}
