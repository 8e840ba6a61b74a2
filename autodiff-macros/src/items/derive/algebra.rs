//! The `Tangent` impl, which works field by field.

use super::model::{Field, Model, Variant};
use super::spelling::checked_as_own_tangent;
use super::tangent_type::TangentType;
use crate::syntax::names::{Runtime, hygienic, private, runtime};
use crate::syntax::tokens::always_inline;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;

pub fn emit(model: &Model, tangent: &TangentType) -> TokenStream {
    let (runtime, private) = (runtime(), private());
    let [factor, other, flat] = ["factor", "other", "flat"].map(hygienic);
    let each = |method, arguments: TokenStream| {
        model.match_self(|variant| {
            let calls = variant.varying().map(|field| call(model, field, method, &arguments));
            quote!(#(#calls;)*)
        })
    };
    let (scale, write, read) =
        (each("scale_by", quote!(#factor)), each("__write", quote!(#flat)), each("__read", quote!(#flat)));
    let dimension = model.match_self(|variant| {
        let terms = variant.varying().map(|field| call(model, field, "__dimension", &quote!()));
        quote!(0 #(+ #terms)*)
    });
    let add = |variant: &Variant| {
        let calls =
            variant.varying().map(|field| call_with_other(model, field, "__add_scaled", quote!(#factor,)));
        quote!(#(#calls;)*)
    };
    let add = model.match_both(quote!(Self), add, |_| quote!());
    let product = |variant: &Variant| {
        let terms = variant.varying().map(|field| call_with_other(model, field, "__inner_product", quote!()));
        quote!(0.0 #(+ #terms)*)
    };
    let product = model.match_both(quote!(Self), product, |_| quote!(0.0));
    let (compare, update) = (compare(model), update(model));

    let (name, (generics, arguments, bounds)) = (&tangent.name, tangent.generics.split_for_impl());
    let quiet = super::quiet();
    let always = always_inline();
    quote! {
        #[automatically_derived]
        #quiet
        impl #generics #runtime::Tangent for #name #arguments #bounds {
            #[inline]
            fn scale_by(&mut self, #factor: ::core::primitive::f64) { #scale }
            #[inline]
            fn __compare(&self, #other: &Self) -> #private::Comparison { #compare }
            #[inline]
            fn __add_scaled(&mut self, #factor: ::core::primitive::f64, #other: &Self) { #add }
            #[inline]
            fn __inner_product(&self, #other: &Self) -> ::core::primitive::f64 { #product }
            #update
            #[inline]
            fn __dimension(&self) -> ::core::primitive::usize { #dimension }
            #always
            fn __write(&self, #flat: &mut &mut [::core::primitive::f64]) { #write }
            #always
            fn __read(&mut self, #flat: &mut &[::core::primitive::f64]) { #read }
        }
    }
}

fn update(model: &Model) -> TokenStream {
    let ([other, function], float) = (["other", "function"].map(hygienic), quote!(::core::primitive::f64));
    let otherwise = (model.variants.len() > 1).then(|| quote!(_ => ::core::unreachable!()));
    let body = model.match_self(|variant| {
        let path = variant.path(quote!(Self));
        let calls = variant.varying().map(|field| {
            let (member, binding) = (&field.member, field.binding("other"));
            let part =
                quote!(|#other| match #other { #path { #member: #binding, .. } => #binding, #otherwise });
            call(model, field, "__update", &quote!(#other.map(#part), #function))
        });
        quote!(#(#calls;)*)
    });
    quote! {
        #[inline]
        fn __update<const __K: ::core::primitive::usize>(
            &mut self,
            #other: [&Self; __K],
            #function: &mut impl ::core::ops::FnMut(#float, [#float; __K]) -> #float,
        ) { #body }
    }
}

fn compare(model: &Model) -> TokenStream {
    let (private, other) = (private(), hygienic("other"));
    let label = |variant: &Variant| variant.name.map(|name| format!("`{}`", name.unraw()));
    let fields = |variant: &Variant| {
        let steps = variant.varying().map(|field| format!(".{}", field.name()));
        let comparisons = variant.varying().map(|field| call_with_other(model, field, "__compare", quote!()));
        quote!(#(#private::within(#steps, #comparisons)?;)* ::core::result::Result::Ok(()))
    };
    let (paths, labels): (Vec<_>, Vec<_>) =
        model.variants.iter().map(|variant| (variant.path(quote!(Self)), label(variant))).unzip();
    let variant_name = hygienic("variant_name");
    let comparison = model.match_both(
        quote!(Self),
        fields,
        |_| quote!(#private::mismatch(#variant_name(self), #variant_name(#other))),
    );
    let names = (model.variants.len() > 1)
        .then(|| quote!(let #variant_name = |#other: &Self| match #other { #(#paths { .. } => #labels,)* };));
    quote!(#names #comparison)
}

fn call(model: &Model, field: &Field, method: &str, arguments: &TokenStream) -> TokenStream {
    let (runtime, this) = (Runtime(field.span()), field.binding("this"));
    let method = format_ident!("{method}", span = field.span());
    let ty =
        if model.options.is_own_tangent { checked_as_own_tangent(&field.ty, model.input) } else { quote!(_) };
    quote_spanned!(field.span()=> <#ty as #runtime::Tangent>::#method(#this, #arguments))
}

fn call_with_other(model: &Model, field: &Field, method: &str, before: TokenStream) -> TokenStream {
    let other = field.binding("other");
    call(model, field, method, &quote!(#before #other))
}
