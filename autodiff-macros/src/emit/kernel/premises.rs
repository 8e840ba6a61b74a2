//! The conditions under which a kernel runs, beyond those on its own operands.

use crate::emit::Emitter;
use crate::ir::{Expr, ExprKind};
use crate::optimise::kernel::premises::{Premise, relied_on};
use crate::syntax::tokens::never_run;
use crate::syntax::{names, spelling};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

/// What the loop that is being emitted takes for granted.
#[derive(Default)]
pub struct Premises {
    /// The tag of a type, and the runtime's test that it must pass.
    types: Vec<(Ident, Ident)>,
    conditions: Vec<TokenStream>,
}

impl Premises {
    /// The tags to declare ahead of `nest`, and the conditions. An operand may be emitted twice and kept once.
    pub fn of(mut self, nest: &TokenStream) -> (Vec<Ident>, Vec<TokenStream>) {
        let (rt, mentioned) = (names::private(), spelling::identifiers(nest.clone()));
        self.types.retain(|(tag, _)| mentioned.contains(tag));
        self.conditions.extend(self.types.iter().map(|(tag, test)| quote!(#rt::kernel::#test(#tag))));
        (self.types.into_iter().map(|(tag, _)| tag).collect(), self.conditions)
    }
}

impl Emitter<'_> {
    /// A statement by which the kernel only runs if the type of `value` passes the runtime's `test`.
    pub(super) fn assume(&mut self, test: &str, value: &TokenStream) -> TokenStream {
        self.assume_noted(test, &quote!(note(&#value)))
    }

    /// As [`Self::assume`], for an expression that may be a field, which is neither borrowed nor moved.
    pub(super) fn assume_of(&mut self, test: &str, expr: &Expr) -> TokenStream {
        let code = self.plain(expr);
        if matches!(expr.kind, ExprKind::Field(..)) && expr.root().as_local().is_some() {
            self.assume_noted(test, &quote!(note_field(&raw const (#code))))
        } else {
            self.assume(test, &quote!((#code)))
        }
    }

    fn assume_noted(&mut self, test: &str, note: &TokenStream) -> TokenStream {
        let tag = self.temporary("type");
        let Some(premises) = &mut self.premises else { return quote!() };
        premises.types.push((tag.clone(), format_ident!("{test}")));
        never_run(quote!(#tag.#note;))
    }

    /// The kernel only runs if no marked trait has a method by this call's name.
    pub(super) fn assume_uncontested(&mut self, call: &Expr) {
        if let Some((premises, (_, name))) =
            self.premises.as_mut().zip(call.as_call().and_then(|it| it.as_method()))
        {
            let (rt, key) = (names::private(), names::key(&name));
            premises.conditions.push(quote!(!#rt::is_contested(#key)));
        }
    }

    /// An expression as written over these parts. In a kernel that takes it for std's, that becomes a condition.
    pub(in crate::emit) fn speculating(&mut self, expr: &Expr, mut parts: Vec<TokenStream>) -> TokenStream {
        let (rt, mut checks) = (names::private(), quote!());
        let relied =
            if self.premises.is_some() { relied_on(expr, self.body, self.facts) } else { Vec::new() };
        for (position, premise) in relied {
            // A value is made once, as each copy of a closure in it would have a type of its own.
            let (operand, value) = (expr.children()[position], names::hygienic("operand"));
            let is_place =
                operand.is_place() || matches!(operand.kind, ExprKind::Item(_) | ExprKind::Opaque { .. });
            let part = if is_place { parts[position].clone() } else { quote!(#value) };
            let check = match premise {
                Premise::Number => self.assume("is_number", &quote!((#part))),
                Premise::Float => self.assume("is_shared_real", &quote!((#part))),
                Premise::Sequence => self.assume("is_known", &quote!((&&#rt::kernel::Base(&(#part))).kind())),
            };
            if is_place {
                checks.extend(check);
            } else {
                let made = &parts[position];
                parts[position] = quote!((match #made { #value => { #check #value } }));
            }
            self.assume_uncontested(expr);
        }
        match &expr.kind {
            _ if checks.is_empty() => self.as_written(expr, parts),
            // A place must stay one.
            ExprKind::Index(..) => {
                let index = parts.remove(1);
                self.as_written(expr, vec![parts.remove(0), quote!(({ #checks }, #index).1)])
            }
            _ => {
                let code = self.as_written(expr, parts);
                quote!(({ #checks }, #code).1)
            }
        }
    }
}
