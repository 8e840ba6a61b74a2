//! Calls through the name of one of std's traits, as in `Mul::mul(a, b)`. Such a trait has no derivatives in it, so
//! the call goes to its rules by their own name.

use super::Emitter;
use crate::ir::Call;
use crate::resolve::companion;
use crate::resolve::hiding;
use crate::syntax::names;
use crate::syntax::outline::Outline;
use crate::syntax::tokens::{at, never_run, runtime_at};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

impl Emitter<'_> {
    pub(super) fn call_through_std(&mut self, path: &syn::ExprPath, call: &Call) -> Option<TokenStream> {
        let [.., owner, function] = path.path.segments.iter().collect::<Vec<_>>()[..] else { return None };
        (!call.arguments.is_empty()).then_some(())?;
        let (name, turbofish, owner_name) = (&function.ident, &function.arguments, owner.ident.to_string());
        let (rt, span, derivative) = (runtime_at(name.span()), at(name.span()), names::path_derivative(name));
        let of_trait = syn::Path {
            segments: path.path.segments.iter().take(path.path.segments.len() - 1).cloned().collect(),
            ..path.path.clone()
        };
        let by = |rules: Ident| quote_spanned!(span=> #rt::methods::#rules::#derivative #turbofish);
        let operator = owner_name.strip_suffix("Assign").unwrap_or(&owner_name);
        let is_operator = ["Add", "Sub", "Mul", "Div", "Rem", "Neg"].contains(&operator)
            && name.to_string().replace('_', "") == owner_name.to_lowercase();
        let callee = match owner_name.as_str() {
            "Iterator" => return Some(self.call_of_iterator(name, quote!(#turbofish), call)),
            "Clone" if name == "clone" => {
                let arguments = self.arguments_with_slots(call);
                return Some(
                    quote_spanned!(span=> #rt::methods::CloneRules::__begin_clone(#(#arguments),*).__finish_clone()),
                );
            }
            "Clone" | "IntoIterator" => by(format_ident!("{owner_name}Rules")),
            "AsMut" | "AsRef" | "From" | "Into"
                if owner.arguments.is_none()
                    && (owner_name == "Into" || !Outline::defines_trait(&owner.ident)) =>
            {
                let own = Ident::new(&owner_name, span);
                let check =
                    expect_std(span, quote!(#of_trait<U>), quote_spanned!(span=> ::core::convert::#own<U>));
                let rule = match owner_name.starts_with("As") {
                    true => by(format_ident!("{owner_name}Rules")),
                    false => quote_spanned!(span=> #rt::IntoRule::into_dual),
                };
                quote!({ #check #rule })
            }
            "Float" => {
                let (check, rule) = (hiding::expect_float_trait(&of_trait), by(format_ident!("FloatRules")));
                companion::ask_trait(
                    &of_trait,
                    quote!(marked #of_trait::#derivative #turbofish),
                    quote!({ #check #rule }),
                )
            }
            _ if is_operator => {
                let (own, rule) = (Ident::new(&owner_name, span), by(format_ident!("{owner_name}Rules")));
                let check = owner
                    .arguments
                    .is_none()
                    .then(|| expect_std(span, quote!(#of_trait), quote_spanned!(span=> ::core::ops::#own)));
                quote!({ #check #rule })
            }
            _ => return None,
        };
        let arguments = self.arguments_with_slots(call);
        Some(quote_spanned!(span=> (#callee)(#(#arguments),*)))
    }

    /// The iterator is first wrapped, so that it has no methods but the trait's.
    fn call_of_iterator(&mut self, name: &Ident, turbofish: TokenStream, call: &Call) -> TokenStream {
        let (rt, derivative) = (runtime_at(name.span()), names::method_derivative(name));
        let (mut arguments, slot) = (self.arguments_with_slots(call), self.hoisted_slot());
        let iterator = arguments.remove(0);
        quote_spanned! {at(name.span())=>
            #slot.hold(#rt::tracked(#iterator)).#derivative #turbofish(#rt::receiver(#slot.place_mut()), #(#arguments),*)
        }
    }
}

/// Has rustc check that a bound which is named like one of std's implies it. Either may have a parameter `U`.
fn expect_std(span: Span, named: TokenStream, of_std: TokenStream) -> TokenStream {
    never_run(quote_spanned! {span=>
        fn rename_a_trait_that_is_not_stds<T: #of_std, U>() {}
        fn this_trait<T: #named, U>() { rename_a_trait_that_is_not_stds::<T, U>() }
    })
}
