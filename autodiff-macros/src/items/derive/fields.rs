//! Where the shadow of each field is. These impls have no bounds but the type's own, so that differentiated
//! code can reach the fields of a generic type whatever its arguments.

use super::model::{Field, Model, Variant};
use crate::syntax::lints::allowing;
use crate::syntax::names::{hygienic, key, private};
use crate::syntax::outline::Outline;
use crate::syntax::spelling::{is_plainly_discrete, mentions, named};
use crate::syntax::tokens::always_inline;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse_quote;

pub fn emit(model: &Model) -> TokenStream {
    let (private, name) = (private(), &model.input.ident);
    let (generics, arguments, bounds) = model.input.generics.split_for_impl();
    let discrete = discrete(model);
    let is_concrete = model.input.generics.params.iter().all(|it| matches!(it, syn::GenericParam::Const(_)));
    let concrete =
        is_concrete.then(|| quote!(impl #generics #private::Concrete for #name #arguments #bounds {}));
    let fields = (model.variants.iter())
        .flat_map(|variant| variant.fields.iter().map(move |field| field_impl(model, variant, field)));
    let (undropped, is_constructor) = (expect_no_hidden_loan(model), is_constructor(model));
    let quiet = super::quiet();
    quote! {
        #quiet
        const _: () = {
            impl #generics #private::Structured for #name #arguments #bounds { #is_constructor }
            impl #generics #private::Derived for #name #arguments #bounds {
                const IS_NEWTYPE: ::core::primitive::bool = { use #private::OfAnyOrigin as _; #private::Origins::<Self>::IS_POINTER };
            }
            #discrete
            #concrete
            #undropped
            #(#fields)*
        };
    }
}

/// A type is discrete if its fields are. One that has any may be the handle of a value that was stored out of sight, and
/// so does not pass for the answer to a question.
fn discrete(model: &Model) -> Option<TokenStream> {
    let (private, name, mut generics) = (private(), &model.input.ident, model.input.generics.clone());
    let types = Vec::from_iter(model.variants.iter().flat_map(|it| &it.fields).map(|field| &field.ty));
    // An alias could lead back to this type, and its bound would then have no end.
    let is_nominal = |ty: &str| Outline::around(name).is_some_and(|outline| outline.records.is_nominal(ty));
    let may_be_discrete = |ty: &&syn::Type| {
        is_plainly_discrete(ty) || named(ty).is_some_and(|it| it.1.is_empty() && is_nominal(&it.0))
    };
    let (kind, is_bare) = match model.is_enum() && types.is_empty() {
        true => (quote!(#private::Informative), true),
        false => (quote!(()), !types.is_empty() && generics.params.is_empty()),
    };
    let bounds =
        types.iter().map(|ty| -> syn::WherePredicate { parse_quote!(for<'__any> #ty: #private::Discrete) });
    generics.make_where_clause().predicates.extend(bounds);
    let (generics, arguments, bounds) = generics.split_for_impl();
    (is_bare && types.iter().all(may_be_discrete)).then(
        || quote!(impl #generics #private::Discrete for #name #arguments #bounds { type Kind = #kind; }),
    )
}

fn is_constructor(model: &Model) -> Option<TokenStream> {
    let (private, function) = (private(), hygienic("function"));
    let callable = model.variants.iter().filter(|variant| matches!(variant.syntax, syn::Fields::Unnamed(_)));
    let paths: Vec<_> = callable.map(|variant| variant.name.map(|name| quote!(::#name))).collect();
    (!paths.is_empty()).then(|| {
        quote! {
            #[inline]
            fn is_constructor(#function: #private::Callee) -> ::core::primitive::bool {
                #(#function.id == #private::Callee::of(&Self #paths).id)||*
            }
        }
    })
}

/// No shadow follows what `drop` writes, so a type that has one must hold no mutable borrow of varying data.
/// Nor must one that is `UnwindSafe`, which is taken for proof of that.
fn expect_no_hidden_loan(model: &Model) -> Option<TokenStream> {
    let (private, name, generics) = (private(), &model.input.ident, &model.input.generics);
    // Without a parameter a field cannot borrow a variable.
    let may_borrow = |field: &&Field| {
        let is_parameter = |word: &Ident| {
            generics.type_params().any(|it| it.ident == *word)
                || generics.lifetimes().any(|it| it.lifetime.ident == *word)
        };
        mentions(&field.ty, is_parameter) && !is_plainly_discrete(&field.ty)
    };
    let fields: Vec<_> = model.variants.iter().flat_map(Variant::varying).filter(may_borrow).collect();
    let (declared, arguments, bounds) = generics.split_for_impl();
    let checks = fields.iter().map(|field| {
        let ty = &field.ty;
        let lending = quote_spanned!(field.span()=> (&&&&&#private::Tag::<#ty>).lending());
        quote_spanned! {field.span()=>
            (&&#private::tag_of(this)).dropping().through(#lending);
            (&&#private::tag_of(this)).vouching().through(#lending);
        }
    });
    (!fields.is_empty()).then(|| {
        let unused = allowing("dead_code");
        quote! {
            #unused
            trait Undropped { fn check(this: &Self); }
            impl #declared Undropped for #name #arguments #bounds {
                fn check(this: &Self) {
                    use #private::methods::*;
                    #(#checks)*
                }
            }
        }
    })
}

/// The modules that can name a field. From any other, its name may be that of a field behind `Deref`.
fn scope(field: &Field) -> TokenStream {
    let (private, module) = (private(), quote!(::core::module_path!()));
    let levels = match &field.syntax.vis {
        syn::Visibility::Public(_) => return quote!(#private::Scope::ALL),
        syn::Visibility::Restricted(it) if it.path.is_ident("crate") => usize::MAX,
        syn::Visibility::Restricted(it) => it.path.segments.iter().filter(|it| it.ident == "super").count(),
        syn::Visibility::Inherited => 0,
    };
    quote!({
        use #private::OfAnyOrigin as _;
        if #private::Origins::<Self>::DEREFERENCES { #private::Scope::around(#module, #levels) } else { #private::Scope::ALL }
    })
}

fn field_impl(model: &Model, variant: &Variant, field: &Field) -> TokenStream {
    let (private, place, name) = (private(), hygienic("place"), &model.input.ident);
    let mut generics = model.input.generics.clone();
    let variant_key = if let Some(variant) = variant.name {
        let key = key(&variant.to_string());
        quote!(#key)
    } else {
        let any = format_ident!("__VARIANT");
        generics.params.push(parse_quote!(const #any: ::core::primitive::u64));
        quote!(#any)
    };
    let (field_key, ty) = (key(&field.name()), &field.ty);
    let (ty, body) = match field.is_constant {
        true => (quote!(#private::Unknown), quote!(#private::Place::discard())),
        false => (quote!(#ty), place_of(variant, field, &place)),
    };
    let member = &field.member;
    let offset = (variant.name.is_none() && !field.is_constant).then(|| {
        let option = quote!(::core::option::Option);
        quote!(const OFFSET: #option<::core::primitive::usize> = #option::Some(::core::mem::offset_of!(Self, #member));)
    });
    let scope = variant.name.is_none().then(|| scope(field)).into_iter();
    let ((generics, _, bounds), (_, arguments, _)) =
        (generics.split_for_impl(), model.input.generics.split_for_impl());
    let always = always_inline();
    quote! {
        impl #generics #private::Field<#variant_key, #field_key, #ty> for #name #arguments #bounds {
            #offset
            #(const SCOPE: #private::Scope = #scope;)*
            #always
            fn field(#place: #private::Place<Self>) -> #private::Place<#ty> { #body }
        }
    }
}

/// A struct's shadow has the struct's layout. An enum's is not known, so each variant packs its own.
pub fn place_of(variant: &Variant, field: &Field, whole: &Ident) -> TokenStream {
    let (private, member) = (private(), &field.member);
    if variant.name.is_none() {
        return quote!(#whole.field(::core::mem::offset_of!(Self, #member)));
    }
    let before =
        variant.fields.iter().take_while(|other| !std::ptr::eq(*other, field)).map(|other| &other.ty);
    quote!(#whole.field(0 #(+ #private::packed_size::<#before>())*))
}
