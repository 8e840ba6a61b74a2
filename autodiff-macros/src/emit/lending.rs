//! The checks that code which runs as written cannot write to what varies. The runtime's module of this name answers them.

use super::Emitter;
use crate::analysis::aliases::{Doubt, exposed_receiver};
use crate::analysis::types::Type;
use crate::ir::{Call, Closure, Expr, ExprKind, LocalId, Pattern};
use crate::syntax::names;
use crate::syntax::tokens::{at, never_run, runtime_at};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

impl Emitter<'_> {
    /// What `user` hands to code that runs as written, which must not be able to write through it.
    pub(super) fn operand(&mut self, operand: &Expr, user: &Expr) -> TokenStream {
        let (value, loans) = (self.plain(operand), &self.facts.aliases[operand]);
        // What a closure writes is in plain sight, though its borrows make a type look guilty.
        let may_change = |&it: &LocalId| self.body.local(it).is_mutable || self.facts.aliases[it].may_lend();
        let may_write =
            |part: &Expr| matches!(&part.kind, ExprKind::Closure(it) if it.captures.iter().any(may_change));
        let is_unchecked = operand.is_place()
            || self.facts.may_hold_sink(operand)
            || !(operand.any(&may_write) || *self.type_of(operand) == Type::Callable);
        let is_given = self.facts.dependent[operand] || self.has_dependent(&user.operands());
        if !(loans.may_lend() && is_unchecked && is_given) {
            return value;
        }
        let (rt, tag) = (runtime_at(operand.span), self.hoisted_tag("operand"));
        let checked = quote_spanned!(operand.span=> .expect_none());
        quote_spanned!(at(operand.span)=> #rt::first(#tag.given(#value), (&&&&&#tag).lending() #checked))
    }

    /// A receiver that nothing else reads may still be a view, whose loan was lost in the call that made it.
    pub(super) fn expect_inert_receiver(&self, call: &Call) -> TokenStream {
        let root = exposed_receiver(call, &self.facts.types).map(Expr::root);
        let is_doubted = |root: &&Expr| {
            root.as_local().is_some()
                && self.facts.aliases[*root].doubt == Doubt::Derived
                && (self.facts.dependent[*root] || self.facts.may_hold_sink(root))
        };
        root.filter(is_doubted)
            .map(|it| self.expect_no_loan(&self.named_again(it), it.span))
            .unwrap_or_default()
    }

    /// A statement that panics if the variable can be written through.
    fn expect_no_loan(&self, variable: &TokenStream, span: Span) -> TokenStream {
        let (rt, checked) = (runtime_at(span), quote_spanned!(span=> .expect_none()));
        quote_spanned!(at(span)=> (&&&&&#rt::tag_of(&#variable)).lending() #checked;)
    }

    /// An assigning operator of a view writes to what it views, though nothing reads the variable again.
    pub(super) fn expect_no_view(&self, place: &Expr) -> TokenStream {
        let is_doubted = self.facts.aliases[place].doubt == Doubt::Derived && self.facts.dependent[place];
        match place.as_local().filter(|_| is_doubted) {
            Some(_) => self.expect_no_loan(&self.named_again(place), place.span),
            None => quote!(),
        }
    }

    /// A variable that nothing reads may still be a guard, through which the value goes elsewhere.
    pub(super) fn expect_own(&self, place: &Expr) -> TokenStream {
        let root = place.root();
        let is_own = place.base().is_none() || self.type_of(root).cannot_lend();
        match root.as_local().filter(|_| !is_own && *self.type_of(place) != Type::Discrete) {
            Some(_) => self.expect_no_loan(&self.named_again(root), place.span),
            None => quote!(),
        }
    }

    /// A statement that panics if what is about to be written unseen has derivatives. `step` leads there from the place.
    pub(super) fn expect_no_floats(&mut self, place: &Expr, step: TokenStream) -> TokenStream {
        self.check_type(place, step, quote_spanned!(place.span=> .expect_no_floats()))
    }

    /// Statements that call `check` on the tag of a place, after `step`. They do not evaluate the place.
    fn check_type(&mut self, place: &Expr, step: TokenStream, check: TokenStream) -> TokenStream {
        if !place.root().is_place() {
            return quote!();
        }
        let (rt, tag, primal) =
            (runtime_at(place.span), names::hygienic("written"), self.erased(|this| this.plain(place)));
        let noted = never_run(quote!(#tag.note(&(#primal));));
        quote_spanned!(at(place.span)=> let #tag = #rt::Tag; #noted (&&&#tag #step) #check;)
    }

    /// `detached`, which panics if a part of it is a `&mut`. That `value` has no shadow to tell where that leads.
    pub(super) fn without_inner_loan(&self, value: &Expr, detached: TokenStream) -> TokenStream {
        let (rt, [kept, lending]) = (runtime_at(value.span), ["kept", "lending"].map(names::hygienic));
        let holds =
            quote!(!#lending.is_none() && !#lending.is_guard() && (&&#rt::tag_of(&#kept)).holds_loan(&#kept));
        quote_spanned!(at(value.span)=> (match #detached { #kept => {
            let #lending = (&&&&&#rt::tag_of(&#kept)).lending();
            #rt::lend_constant(#holds, #rt::Dual::constant(#kept))
        } }))
    }

    /// An assigning operator is a call for its effect, unless its left side is plain numbers.
    pub(super) fn expect_kept(&mut self, place: &Expr) -> TokenStream {
        if self.type_of(place).is_plain_data() {
            return quote!();
        }
        self.check_type(place, quote!(), quote_spanned!(place.span=> .expect_numbers()))
    }

    /// The parameters of a predicate that were taken to lend nothing, and so have no shadows.
    pub(super) fn expect_items_only_read(&self, closure: &Closure) -> TokenStream {
        let is_given = closure.captures.iter().chain([&closure.this]).any(|&it| self.facts.dependent[it]);
        let parameters = closure.parameters.iter().flat_map(|(pattern, _)| pattern.locals());
        let unchecked = parameters.filter(|&local| {
            let loans = &self.facts.aliases[local];
            let is_doubted = loans.doubt == Doubt::Derived && loans.possible.is_empty();
            is_given && is_doubted && self.body.local(local).is_mentioned && !self.local_varies(local)
        });
        let names = unchecked.map(|local| &self.body.local(local).name);
        let is_whole = |(pattern, _): &(Pattern, _)| pattern.as_variable().is_some();
        let check = |name: &Ident| match closure.is_lent_items && closure.parameters.iter().all(is_whole) {
            true => quote!(let #name = &*#name;),
            false => self.expect_no_loan(&quote!(#name), name.span()),
        };
        names.map(check).collect()
    }

    /// `code`, while these places are borrowed, so that it does not compile if it writes to one.
    pub(super) fn only_reading<'e>(
        &self,
        places: impl IntoIterator<Item = &'e Expr>,
        code: TokenStream,
        span: Span,
    ) -> TokenStream {
        let is_indexed = |place: &&Expr| place.bases().any(|it| matches!(it.kind, ExprKind::Index(..)));
        let places = places.into_iter().filter(|place| place.root().as_local().is_some());
        let places: Vec<_> = places.filter_map(|place| place.bases().find(|it| !is_indexed(it))).collect();
        let (rt, borrowed) = (runtime_at(span), places.iter().map(|place| self.named_again(place)));
        match places.is_empty() {
            true => code,
            false => quote_spanned!(at(span)=> #rt::second((#(&#borrowed,)*), #code)),
        }
    }

    /// A place without indices.
    fn named_again(&self, place: &Expr) -> TokenStream {
        self.as_written(place, place.base().map(|base| self.named_again(base)).into_iter().collect())
    }
}
