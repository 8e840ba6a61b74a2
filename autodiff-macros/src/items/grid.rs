//! The impls by which a kernel goes through a type whose marked `Index` or `IndexMut` is that of a grid.

use super::std_traits::replace_self;
use crate::ir::member_name;
use crate::optimise::grids::Rows;
use crate::syntax::names;
use crate::syntax::tokens::always_inline;
use proc_macro2::TokenStream;
use quote::quote;

/// The runtime's trait, and its members.
pub fn implement(
    Rows { elements, stride, axis }: Rows,
    index: &TokenStream,
    is_mutable: bool,
) -> (TokenStream, TokenStream) {
    let (rt, [this, place, may_vary, is_written, spacing]) =
        (names::private(), ["this", "place", "may_vary", "is_written", "spacing"].map(names::hygienic));
    let always = always_inline();
    let (start, base) =
        (quote!(use #rt::methods::*; let #this = self;), quote!((&&#rt::kernel::Base(&#this.#elements))));
    let stride = replace_self(quote!(#stride), Some(&this), &quote!(Self::Output));
    let found = quote!(#rt::kernel::spacing(#base.elements(), #axis, #stride));
    if is_mutable {
        let members = quote!(#always fn spacing(&self) -> ::core::option::Option<#rt::kernel::Spacing> { #start #found });
        return (quote!(kernel::RowsMut<#index>), members);
    }
    let (variant, name) = (names::key(""), names::key(&member_name(elements)));
    let members = quote! {
        #always
        fn elements(&self) -> &[impl ::core::marker::Sized + '_] {
            #start
            #base.elements()
        }
        #always
        fn array(&self, #place: #rt::Place<Self>, #may_vary: ::core::primitive::bool, #is_written: ::core::primitive::bool) -> ::core::option::Option<#rt::kernel::Found> {
            #start
            let #spacing = #found?;
            (!#is_written || (&&#rt::kernel::Grid(#this, #rt::Tag::<#index>)).writes_at(#spacing)).then_some(())?;
            let #place = (&&&#rt::Member::<_, #variant, #name>(#place)).access(::core::module_path!());
            ::core::option::Option::Some(#base.array(#place, #may_vary, #is_written)?.spaced(#spacing))
        }
    };
    (quote!(kernel::Rows<#index>), members)
}
