//! The lengths of arrays, which both halves of a loop get from their types.

use super::Emitter;
use crate::ir::Measured;
use crate::syntax::names;
use crate::syntax::tokens::{at, runtime_at};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

impl Emitter<'_> {
    pub(super) fn length(&mut self, arrays: &[Measured]) -> TokenStream {
        least(arrays.iter().map(|Measured { array, method }| {
            let rt = runtime_at(array.span);
            let tag = self.is_compiled().then(|| self.shared_tag("length"));
            self.lengths.extend(tag.clone().map(|tag| (array.id, tag)));
            let (tag, place) = (tag.map_or(quote!(#rt::Tag), |tag| quote!(#tag)), self.plain(array));
            let length = quote_spanned!(at(array.span)=> #rt::length(&(#place), #tag));
            let Some(method) = method else { return length };
            let found = self.erased(|this| this.before_slices(array, &method.to_string(), 0));
            let found = quote!(if false { loop {} #rt::tag_of(&#found) } else { #rt::Tag });
            quote_spanned!(at(method.span())=> #rt::second(#rt::expect_of_slices(#found), #length))
        }))
    }

    /// The same in the reverse code, once the body has it.
    pub(super) fn length_again(&self, arrays: &[Measured]) -> TokenStream {
        let rt = names::private();
        least(arrays.iter().map(|it| &self.lengths[&it.array.id]).map(|tag| quote!(#rt::indices(#tag).end)))
    }
}

fn least(lengths: impl Iterator<Item = TokenStream>) -> TokenStream {
    lengths.reduce(|first, second| quote!(::core::cmp::min(#first, #second))).unwrap_or_default()
}
