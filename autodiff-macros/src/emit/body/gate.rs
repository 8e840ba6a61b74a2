//! Method calls that may turn out to need no derivative. The runtime's module of this name says how.

use super::place::{Access, Located};
use super::{Emitter, at, never_run, runtime_at};
use crate::analysis::types::Type;
use crate::ir::{Call, Callee, Expr, ExprKind};
use crate::{hints, names};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

impl Emitter<'_> {
    /// The call behind a gate, if only its receiver varies and the way that is borrowed shows.
    pub(super) fn gated_call(&mut self, call: &Call) -> Option<TokenStream> {
        let Callee::Method { receiver, name, turbofish: None } = &call.callee else { return None };
        let is_simple = |argument: &Expr| {
            !argument.any(&|it| {
                self.varies(it) && self.facts.useful[it] || matches!(it.kind, ExprKind::Closure(_))
            })
        };
        let is_open_to_doubt = self.varies(receiver) && *self.type_of(receiver).peeled() == Type::Unknown;
        if !is_open_to_doubt || hints::is_of_std(&name.to_string()) || !call.arguments.iter().all(is_simple) {
            return None;
        }
        let is_shared =
            receiver.is_place() && receiver.bases().any(|base| self.type_of(base).is_shared_reference());
        let is_lent = receiver.as_local().is_some_and(|local| !self.facts.activity.is_assigned[local]);
        if !is_shared && !is_lent {
            return None;
        }

        let (rt, span, derivative) =
            (runtime_at(name.span()), at(name.span()), names::method_derivative(name));
        let Located { prelude, primal, shadow } =
            self.locate(receiver, if is_shared { Access::Read } else { Access::MayWrite });
        let [gate, output] = ["gate", "output"].map(|role| self.temporary(role));
        let arguments: Vec<_> = call.arguments.iter().map(|argument| self.plain(argument)).collect();
        let (original, text) = (quote_spanned!(span=> (#primal).#name(#(#arguments),*)), name.to_string());
        let (question, borrowed, check) = if is_shared {
            let witness = never_run(quote!(#output.note(&#original);));
            (
                quote!({ let #output = #rt::tag(); #witness #rt::Reading(#shadow, #output) }),
                quote!(&(#primal)),
                quote!(),
            )
        } else {
            let borrowed = quote!((#primal).__exclusive());
            (
                quote!(#rt::Lent(#shadow)),
                borrowed.clone(),
                quote!(#rt::expect_unchanged(#borrowed, #shadow, #text);),
            )
        };
        let types: Vec<_> = (0..arguments.len()).map(|i| format_ident!("__Argument{i}")).collect();
        Some(quote_spanned!(span=> {
            trait __Missing {
                fn #derivative<__Output, #(#types),*>(&self, _: #rt::Missing, #(_: #rt::Dual<#types>),*) -> #rt::Dual<__Output> {
                    ::core::unreachable!("the gate is shut")
                }
            }
            impl __Missing for #rt::Missing {}
            #prelude
            let #gate = (&&&#question).gate();
            if #gate.is_open() {
                (*#gate.pass(#borrowed)).#derivative(#rt::receiver(#shadow), #(#rt::constant(#arguments)),*)
            } else {
                #check
                #gate.constant(#original)
            }
        }))
    }
}
