//! Code that runs as written on values which depend on `wrt`, with the checks that no derivative is lost by that.

use super::{Emitter, then};
use crate::analysis::aliases::Doubt;
use crate::analysis::types::Type;
use crate::analysis::usefulness::doubted_receiver;
use crate::ir::{Construct, Expr, ExprKind, Form, LocalId};
use crate::syntax::spelling::{bare, last_name, mentions};
use crate::syntax::tokens::{at, never_run, runtime_at};
use crate::syntax::{known, names};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

impl Emitter<'_> {
    pub(super) fn has_dependent(&self, parts: &[&Expr]) -> bool {
        parts.iter().any(|&part| self.facts.dependent[part])
    }

    /// An expression without control flow.
    pub(super) fn unaided(&mut self, expr: &Expr) -> TokenStream {
        let children = expr.children();
        let receiver = expr.as_call().and_then(|call| call.receiver()).filter(|it| it.is_place());
        let is_handing_over = !expr.operands().is_empty();
        let part = |child: &&Expr| match &expr.kind {
            ExprKind::Test(syn::BinOp::And(_) | syn::BinOp::Or(_), ..) => self.condition(child),
            ExprKind::Index(_, key) if key.id == child.id => self.key(key),
            // A borrow may be coerced, and so only hints at its operand's type. A check around a call would insist on it.
            ExprKind::Borrow { .. } if child.as_call().is_some() && self.has_dependent(&child.children()) => {
                let value = self.plain(child);
                quote_spanned!(at(child.span)=> (#value,).0)
            }
            ExprKind::Assign { op: Some(_), value, .. }
                if value.id == child.id && !self.facts.aliases[*child].possible.is_empty() =>
            {
                self.operand(child, expr)
            }
            _ if is_handing_over && receiver.is_none_or(|it| it.id != child.id) => self.operand(child, expr),
            _ => self.plain(child),
        };
        let parts = children.iter().map(part).collect();
        let code = self.speculating(expr, parts);
        if !self.has_dependent(&children) {
            return code;
        }
        let (rt, facts) = (runtime_at(expr.span), self.facts);
        let is_of_address = |it: &Expr| {
            made_pointer(it).is_some_and(|it| {
                facts.types[it] == Type::Discrete && !matches!(it.kind, ExprKind::Borrow { .. })
            })
        };
        match &expr.kind {
            ExprKind::Call(call) if !facts.activity.writes[expr] => {
                let doubted = doubted_receiver(call, &facts.types, &facts.aliases, &facts.usefulness.useful);
                // What its own closure writes is in plain sight, and none of it varies.
                let borrowed = doubted
                    .filter(|it| !self.is_own_closure(it))
                    .or(receiver.filter(|it| self.may_be_slice(it)));
                let answer = self.as_guessed(expr, self.only_reading(borrowed, code, expr.span));
                let inert = doubted.is_none().then(|| self.expect_inert_receiver(call));
                quote_spanned!(at(expr.span)=> #rt::answered({ #inert }, #answer))
            }
            ExprKind::Test(..) => self.comparing(expr, code),
            ExprKind::Range(..) if *self.type_of(expr) == Type::Discrete => {
                quote_spanned!(at(expr.span)=> #rt::as_discrete(#code))
            }
            ExprKind::Assign { op, place, value } => {
                let mut checks = op.map(|_| self.expect_no_view(place)).unwrap_or_default();
                if facts.dependent[&**value] {
                    checks.extend([self.expect_own(place), self.expect_discrete(place)]);
                    checks.extend(op.map(|_| self.expect_kept(place)));
                }
                then(checks, code)
            }
            // An address is discrete, unless it is made a pointer again.
            _ if made_pointer(expr).is_some() && self.body.value.any(&is_of_address) => {
                self.refuse_raw_pointer(expr)
            }
            ExprKind::Construct(Construct { form: Form::Named { path, .. }, .. })
                if !known::is_variant(&last_name(&path.path).to_string()) =>
            {
                self.expect_no_drop(expr, code)
            }
            ExprKind::Format { path, .. } => {
                let written = known::written_arguments(&last_name(path).to_string());
                let sinks = children.iter().take(written).filter(|it| facts.activity.varies[it.root()]);
                let checks: Vec<_> =
                    sinks.map(|sink| self.expect_no_floats(sink, quote!(.peeled()))).collect();
                then(quote!(#(#checks)*), self.formatted(expr, path, code))
            }
            ExprKind::Detach(_, value) if facts.aliases[&**value].doubt == Doubt::Direct => {
                let check = self.expect_no_floats(value, quote!(.lent()));
                let code = self.without_inner_loan(value, code);
                quote_spanned!(at(expr.span)=> #rt::second({ #check }, #code))
            }
            _ => code,
        }
    }

    /// Whether this was taken for an element, though an overloaded operator may make its index a range. A kernel tests that.
    fn may_be_slice(&self, element: &Expr) -> bool {
        !self.is_kernel
            && *self.type_of(element) == Type::Float
            && matches!(&element.kind, ExprKind::Index(_, index) if *self.type_of(index) == Type::Unknown)
    }

    /// Whether this is a closure that the body has made.
    fn is_own_closure(&self, value: &Expr) -> bool {
        let loans = &self.facts.aliases[value];
        *self.type_of(value) == Type::Callable && loans.doubt < Doubt::Direct && !loans.callables.is_empty()
    }

    /// The result of a call, which must be discrete if it was taken to be.
    pub(super) fn as_guessed(&self, call: &Expr, result: TokenStream) -> TokenStream {
        let rt = runtime_at(call.span);
        match *self.type_of(call) == Type::Discrete {
            true => quote_spanned!(at(call.span)=> #rt::as_discrete(#result)),
            false => result,
        }
    }

    /// An index has no shadow, so it must not borrow a float that `Index` could hand back.
    pub(super) fn key(&mut self, index: &Expr) -> TokenStream {
        let (mut value, key) = (self.plain(index), names::hygienic("key"));
        if index.root().as_local().is_some_and(|local| self.array_keys.contains(&local)) {
            value = quote_spanned!(at(index.span)=> ::core::clone::Clone::clone(&#value));
        }
        if !self.facts.dependent[index] || *self.type_of(index) == Type::Discrete {
            return value;
        }
        let (rt, checked) =
            (runtime_at(index.span), quote_spanned!(index.span=> .key_must_not_borrow_a_float()));
        quote_spanned!(at(index.span)=> match #value { #key => { (&&#rt::tag_of(&#key)) #checked; #key } })
    }

    /// A place that was taken to be discrete takes no derivative. Its type may be a guess about a constant.
    fn expect_discrete(&mut self, place: &Expr) -> TokenStream {
        if *self.type_of(place) != Type::Discrete || !place.root().is_place() {
            return quote!();
        }
        let (rt, primal) = (runtime_at(place.span), self.erased(|this| this.plain(place)));
        never_run(quote_spanned!(at(place.span)=> #rt::expect_discrete_place(&(#primal));))
    }

    pub(super) fn refuse_raw_pointer(&mut self, cast: &Expr) -> TokenStream {
        let message = "a derivative cannot follow a varying value into a raw pointer; use a reference, or wrap the value \
                       in `without_derivative(..)`";
        self.errors.at(cast.span, message);
        quote!()
    }

    /// A call of a macro that is named like one for printing, which must neither write nor give a float.
    fn formatted(&self, expr: &Expr, path: &syn::Path, call: TokenStream) -> TokenStream {
        let (rt, name, arguments) = (runtime_at(expr.span), last_name(path).to_string(), expr.children());
        let is_writable = |argument: &&Expr| {
            let may_change =
                |local| self.body.local(local).is_mutable || self.facts.aliases[local].may_lend();
            argument.root().as_local().is_some_and(may_change) && *self.type_of(argument) != Type::Discrete
        };
        // Such a macro writes to its first argument, which another may name again.
        let is_reading =
            known::written_arguments(&name) == 0 && !arguments.iter().any(|it| it.any(&Expr::may_act));
        let call = self.only_reading(
            arguments.into_iter().filter(|it| is_reading && is_writable(it)),
            call,
            expr.span,
        );
        match self.facts.usefulness.useful[expr] {
            true if known::diverges(&name) => quote_spanned!(at(expr.span)=> (match #call {})),
            true => quote_spanned!(at(expr.span)=> #rt::as_discrete(#call)),
            false => call,
        }
    }

    /// Whether this opaque code is given a value that depends on `wrt`, and only says something about it.
    pub(super) fn is_question(&self, opaque: &Expr, variables: &[LocalId]) -> bool {
        let is_given = variables.iter().any(|&it| self.facts.dependent[it]);
        is_given && self.facts.only_tested[opaque] && !self.facts.discarded[opaque]
    }

    /// Such code, which does not compile if it writes to one of its `variables`, or exits.
    pub(super) fn question(&self, opaque: &Expr, variables: &[LocalId], code: TokenStream) -> TokenStream {
        let (rt, names) = (runtime_at(opaque.span), variables.iter().map(|&it| &self.body.local(it).name));
        let stays = never_run(quote!(#rt::expect_no_exit(|| { loop {} #code; loop {} });));
        quote_spanned!(at(opaque.span)=> #rt::answered({ #stays }, #rt::second((#(&#names,)*), #code)))
    }

    /// Opaque code, which does not compile if it uses one of these variables that depends on `wrt`.
    pub(super) fn without_reaching(&self, variables: &[LocalId], code: &TokenStream) -> TokenStream {
        let dependent = variables.iter().filter(|&&it| self.facts.dependent[it]);
        let (rt, hidden): (_, Vec<_>) =
            (names::private(), dependent.map(|&it| &self.body.local(it).name).collect());
        if hidden.is_empty() {
            return code.clone();
        }
        let trial = never_run(quote!(#(let #hidden = #rt::VaryingValueNeedsWithoutDerivative;)* #code;));
        then(trial, code.clone())
    }

    /// An error in place of a macro that names what depends on `wrt`. The calls in sight have been expanded, and one by
    /// a macro from outside would lose the derivative.
    pub(super) fn barred(&self, item: &syn::Item) -> Option<TokenStream> {
        let (syn::Item::Macro(syn::ItemMacro { ident: Some(name), .. }), own) = (item, &self.body.own_macros)
        else {
            return None;
        };
        let is_own = |word: &Ident| own.iter().any(|(it, _)| it == word);
        let calls_one =
            |part: &Expr| matches!(&part.kind, ExprKind::Opaque { tokens, .. } if mentions(tokens, is_own));
        let mut variables = own.iter().filter(|(it, _)| it == name).flat_map(|(_, variables)| variables);
        let message = format!(
            "a derivative cannot follow `{name}!` where another macro calls it; define that one in this body too"
        );
        (variables.any(|&it| self.facts.dependent[it]) && !self.body.value.any(&calls_one))
            .then(|| quote!(macro_rules! #name { ($($any:tt)*) => { ::core::compile_error!(#message) }; }))
    }

    /// A literal that is built without a shadow. A `Drop` would get its varying field for an effect.
    fn expect_no_drop(&mut self, literal: &Expr, code: TokenStream) -> TokenStream {
        let (rt, span, tag) = (runtime_at(literal.span), at(literal.span), self.hoisted_tag("literal"));
        let checked = quote_spanned!(literal.span=> .expect_quiet());
        let check = quote_spanned!(span=> (&&#tag).dropping() #checked);
        let borrows_temporary =
            |part: &Expr| matches!(&part.kind, ExprKind::Borrow { place, .. } if !place.root().is_place());
        if !literal.any(&borrows_temporary) {
            return quote_spanned!(span=> #rt::first(#tag.given(#code), #check));
        }
        // Only as the tail of a block does it keep that temporary alive for a `let`.
        let noted = never_run(quote!(#tag.note(&#code);));
        quote_spanned!(span=> ({ #noted #check; #code }))
    }
}

/// The operand of a cast to a raw pointer.
fn made_pointer(cast: &Expr) -> Option<&Expr> {
    let ExprKind::Cast(operand, ty) = &cast.kind else { return None };
    matches!(bare(ty), syn::Type::Ptr(_)).then_some(operand)
}
