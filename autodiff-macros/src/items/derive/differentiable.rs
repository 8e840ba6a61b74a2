//! The `Differentiable` impl, which works field by field.

use super::fields::place_of;
use super::model::{Field, Model, Options, Variant};
use super::spelling::{asked, checked, checked_as_own_tangent};
use super::tangent_type::{Storage, TangentType};
use crate::syntax::names::{hygienic, private, runtime};
use crate::syntax::tokens::always_inline;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::Member;

pub fn emit(model: &Model, tangent: &TangentType) -> TokenStream {
    let (runtime, private) = (runtime(), private());
    let [other, place, visitor, from, to] = ["other", "place", "visitor", "from", "to"].map(hygienic);
    let (zero, moves) = if model.options.is_tangent {
        (quote!(#private::zeroed(self)), quote!(#runtime::Tangent::__add_scaled(self, 1.0, #other)))
    } else {
        let moves = |variant: &Variant| variant.varying().map(|field| move_along(model, field)).collect();
        (
            model.match_self(|it| zero(model, tangent, it)),
            model.match_both(&tangent.name, moves, |_| quote!()),
        )
    };
    let visits = model.match_self(|variant| {
        let visits = variant.varying().map(|field| {
            let (visit, this) = (method(model, field, "__visit"), field.binding("this"));
            let place = place_of(variant, field, &place);
            quote!(#visit(#this, #place, #visitor))
        });
        quote!(let #place = #place.materialise(self); #(#visits;)*)
    });
    let clones = |variant: &Variant| {
        let clones = variant.varying().map(|field| {
            let (follow, this, copy) =
                (method(model, field, "__follow_clone"), field.binding("this"), field.binding("other"));
            let (from, to) = (place_of(variant, field, &from), place_of(variant, field, &to));
            quote!(#follow(#this, #from, #copy, #to))
        });
        quote!(true #(&& #clones)*)
    };
    let clones = model.match_both(quote!(Self), clones, |_| quote!(false));

    let layout = layout(model);

    let (name, (_, arguments, _)) = (&model.input.ident, model.input.generics.split_for_impl());
    let (applied, (generics, _, bounds)) = (&tangent.applied, tangent.primal_generics.split_for_impl());
    let quiet = super::quiet();
    let always = always_inline();
    quote! {
        #[automatically_derived]
        #quiet
        impl #generics #runtime::Differentiable for #name #arguments #bounds {
            type Tangent = #applied;
            #layout
            #[inline]
            fn zero_tangent(&self) -> #applied { #zero }
            #[inline]
            fn move_along(&mut self, #other: &#applied) { #moves }
            #always
            fn __visit(&self, #place: #private::Place<Self>, #visitor: &mut impl #private::Visitor) { #visits }
            #[inline]
            fn __follow_clone(
                &self,
                #from: #private::Place<Self>,
                #other: &Self,
                #to: #private::Place<Self>,
            ) -> ::core::primitive::bool {
                #clones
            }
        }
    }
}

/// Where a struct's floats are. Those of an enum have no fixed place.
fn layout(model: &Model) -> Option<TokenStream> {
    let (private, variant) = (private(), model.variants.first().filter(|_| !model.is_enum())?);
    let fields = variant.varying().map(|field| {
        let (member, layout) = (&field.member, method(model, field, "__LAYOUT"));
        quote!(.and(::core::mem::offset_of!(Self, #member), #layout))
    });
    let whole = quote!(#private::Layout::EMPTY #(#fields)*.unless(<Self as #private::Derived>::IS_NEWTYPE));
    Some(quote!(const __LAYOUT: #private::Layout = #whole;))
}

fn zero(model: &Model, tangent: &TangentType, variant: &Variant) -> TokenStream {
    let rt = private();
    let zeros = variant.varying().map(|field| {
        let (zero, this) = (method(model, field, "zero_tangent"), field.binding("this"));
        match Storage::of(field, model.input) {
            Storage::Inline => quote!(#zero(#this)),
            Storage::Boxed => quote!(#rt::std::boxed::Box::new(#zero(#this))),
            Storage::BoxedInOption => quote!(#zero(#this).map(#rt::std::boxed::Box::new)),
        }
    });
    let (path, members) = (variant.path(&tangent.name), variant.varying().map(|field| &field.member));
    let kept: Vec<_> =
        variant.fields.iter().filter(|field| !field.has_tangent).map(|field| &field.member).collect();
    if model.options.is_own_tangent && !kept.is_empty() {
        // The type is `Clone`, which its fields need not be known to be.
        let (zero, pattern) = (hygienic("zero"), variant.pattern(quote!(Self), "other"));
        let targets = variant.varying().map(|field| field.binding("other"));
        let otherwise = (model.variants.len() > 1).then(|| quote!(_ => {}));
        return quote! {
            let mut #zero = ::core::clone::Clone::clone(self);
            match &mut #zero { #pattern => { #(*#targets = #zeros;)* } #otherwise }
            #zero
        };
    }
    let (runtime, placeholders) =
        (runtime(), kept.iter().filter(|member| matches!(member, Member::Unnamed(_))));
    quote!(#path { #(#members: #zeros,)* #(#placeholders: #runtime::NoTangent,)* })
}

fn move_along(model: &Model, field: &Field) -> TokenStream {
    let (this, step) = (field.binding("this"), field.binding("other"));
    if let Storage::BoxedInOption = Storage::of(field, model.input) {
        let (runtime, some) = (runtime(), quote!(::core::option::Option::Some));
        return quote! {
            if let (#some(#this), #some(#step)) = (#this, #step) {
                #runtime::Differentiable::move_along(#this, #step);
            }
        };
    }
    let move_along = method(model, field, "move_along");
    quote!(#move_along(#this, #step);)
}

fn method(model: &Model, field: &Field, name: &str) -> TokenStream {
    let (runtime, name) = (runtime(), format_ident!("{name}"));
    if field.is_doubtful {
        let content = asked(&field.ty, model.input);
        return quote!(#content::#name);
    }
    let ty = match model.options {
        Options { is_tangent: true, .. } => field.ty.to_token_stream(),
        Options { is_own_tangent: true, .. } => checked_as_own_tangent(&field.ty, model.input),
        _ => checked(&field.ty, model.input),
    };
    quote!(<#ty as #runtime::Differentiable>::#name)
}
