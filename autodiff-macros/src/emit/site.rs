//! Calls and operators in the reverse code. The type of each says where its operands and its result are held.

use super::Emitter;
use super::reverse::{Held, Register, adjoint_of, back, fresh};
use super::unit::list;
use crate::ir::{Call, Closure, Expr, ExprKind};
use crate::optimise::registers::{is_worth_compiling, may_be_flat};
use crate::syntax::hints;
use crate::syntax::tokens::{at, runtime_at, standing_for};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

/// A call whose operands are being emitted.
pub(super) struct Site {
    /// The tag of its `Invocation`, if it is compiled.
    pub tag: Option<Ident>,
    operands: Vec<Held>,
    /// A bit for each operand that may vary.
    pub varying: u64,
    /// The callee may run compiled code that this code's reverse cannot name, and so is lent the stack.
    pub lends: bool,
    /// Its part in a formula.
    pub role: Option<TokenStream>,
    span: Span,
}

impl Site {
    pub(super) fn erased() -> Self {
        Self {
            tag: None,
            operands: Vec::new(),
            varying: 0,
            lends: false,
            role: None,
            span: Span::call_site(),
        }
    }

    /// Passes over an operand that is not a value of its own.
    pub(super) fn skip(&mut self, varies: bool) {
        self.varying |= u64::from(varies).unbounded_shl(self.operands.len() as u32);
        self.operands.push(None);
    }

    /// The runtime's name for both halves of the call.
    fn step(&self) -> Ident {
        Ident::new(if self.lends { "invoke_lent" } else { "invoke" }, at(self.span))
    }

    /// How many operands there are up to the last that has a register.
    fn held(&self) -> usize {
        self.operands.iter().rposition(Option::is_some).map_or(0, |last| last + 1)
    }

    /// A pattern for their adjoints, with `mode` before each name.
    fn adjoints(&self, mode: TokenStream) -> TokenStream {
        let name =
            |held: &Held| held.as_ref().map_or(quote!(_), |Register { adjoint, .. }| quote!(#mode #adjoint));
        list(self.operands[..self.held()].iter().map(name), quote!(()))
    }
}

fn is_of_std(name: &str) -> bool {
    hints::is_of_library(name) || hints::makes_iterator(name) || name == "new"
}

/// The runtime's `Count`.
fn count(number: usize) -> TokenStream {
    (0..number).fold(quote!(()), |fewer, _| quote!((#fewer,)))
}

impl Emitter<'_> {
    pub(super) fn site(&mut self, span: Span) -> Site {
        let tag = self.is_compiled().then(|| self.shared_tag("site"));
        Site { tag, span, ..Site::erased() }
    }

    /// The site of a call of a method or an associated function, which may be a trait's or be given a closure.
    pub(super) fn site_of(&mut self, call: &Call, name: &Ident, span: Span) -> Site {
        let closures = Vec::from_iter(call.operands().flat_map(|operand| self.pending_closures(operand)));
        let lends = match closures.is_empty() {
            true => !is_of_std(&name.to_string()) && call.operands().next().is_some(),
            false => closures.iter().any(|closure| is_worth_compiling(&closure.body, self.facts)),
        };
        Site { lends: lends && self.is_compiled(), ..self.site(span) }
    }

    /// The differentiated closures that this value seems to be, or to run as an iterator.
    fn pending_closures<'e>(&self, value: &'e Expr) -> Vec<&'e Closure> {
        let is_adaptor = |name: &str| hints::makes_iterator(name) && !hints::only_reads(name);
        match &value.kind {
            ExprKind::Closure(it) if self.is_differentiated(it) && !it.is_predicate => vec![it],
            ExprKind::Call(call) if call.as_method().is_some_and(|(_, name)| is_adaptor(&name)) => {
                call.operands().flat_map(|operand| self.pending_closures(operand)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// A call's operands, of which the last starts any loan. `tag` is that of the call, if the body has one at hand.
    pub(super) fn lending(
        &self,
        site: &Site,
        mut operands: Vec<TokenStream>,
        tag: Option<&Ident>,
    ) -> Vec<TokenStream> {
        if let Some((own, last)) = site.tag.as_ref().filter(|_| site.lends).zip(operands.last_mut()) {
            let (rt, way, tag) =
                (runtime_at(site.span), self.way(), tag.map_or(fresh(own), |tag| quote!(#tag)));
            *last = quote_spanned!(at(site.span)=> #rt::last_operand(#last, #tag, #way));
        }
        operands
    }

    /// The `items` of a loop that takes them all, and whether they are lent the stack, as they are if their `source` may have a closure.
    pub(super) fn lent(&self, source: &Expr, items: TokenStream) -> (TokenStream, bool) {
        let is_own = |call: &Call| call.as_method().is_none_or(|(_, name)| !is_of_std(&name));
        let has_closure = !self.pending_closures(source).is_empty()
            || (self.varies(source) && source.as_call().is_some_and(is_own));
        let (rt, way, lends) = (runtime_at(source.span), self.way(), self.is_compiled() && has_closure);
        (if lends { quote!(#rt::Borrower(#items, #way)) } else { items }, lends)
    }

    /// Where the callee wants its next operand, which is this expression or what it points to.
    pub(super) fn operand_of(&mut self, site: &mut Site, operand: &Expr) -> Held {
        let (rt, before) = (runtime_at(site.span), count(site.operands.len()));
        let kind = site.tag.as_ref().map(|tag| quote!(#rt::operand::<#before, _>(#tag)));
        let is_wanted = self.varies(operand) && may_be_flat(self.type_of(operand).peeled());
        let held = kind.filter(|_| is_wanted).map(|kind| self.new_register(Some(kind)));
        site.skip(self.varies(operand));
        site.operands.last_mut().into_iter().for_each(|last| last.clone_from(&held));
        held
    }

    /// Runs `call`, which is an `Invocation`.
    pub(super) fn invoked(&mut self, site: Site, call: TokenStream) -> (TokenStream, Held) {
        let tag = site.tag.as_ref().map(fresh);
        let dual = self.invocation(&site, call, tag.as_ref());
        (dual, self.close(site))
    }

    /// The `Dual` of `call`, whose tag in the body is this. [`Self::close`] must follow.
    pub(super) fn invocation(
        &mut self,
        site: &Site,
        call: TokenStream,
        tag: Option<&TokenStream>,
    ) -> TokenStream {
        let (rt, varying, way, step) = (runtime_at(site.span), site.varying, self.way(), site.step());
        let dual = match (tag, &site.role) {
            (Some(tag), Some(role)) => {
                quote_spanned!(at(site.span)=> #rt::invoke_in::<#varying, _, _>(#call, #tag, #way, #role))
            }
            (Some(tag), None) => {
                quote_spanned!(at(site.span)=> #rt::#step::<#varying, _, _>(#call, #tag, #way))
            }
            (None, _) => quote_spanned!(at(site.span)=> #rt::complete(#call)),
        };
        standing_for(dual, site.span)
    }

    /// Declares the adjoints of a call's operands, and gives that of its result.
    pub(super) fn declare_adjoints(&mut self, site: &Site) -> Held {
        let (rt, tag) = (runtime_at(site.span), site.tag.as_ref()?);
        let outcome = self.new_register(Some(quote!(#rt::outcome(#tag))));
        let (result, operands, count) = (&outcome.adjoint, site.adjoints(quote!(mut)), count(site.held()));
        self.declare(quote!(let (mut #result, #operands) = #rt::adjoints::<#count, _>(#tag);));
        Some(outcome)
    }

    /// Records the reverse of a call, and says where its result is held.
    pub(super) fn close(&mut self, site: Site) -> Held {
        let (outcome, tag) = (self.declare_adjoints(&site), site.tag.as_ref()?);
        let (back, varying, count) = (back(), site.varying, count(site.held()));
        let (result, operands, step) = (adjoint_of(&outcome), site.adjoints(quote!()), site.step());
        self.record(quote!(#operands = #back.#step::<#varying, #count, _>(#tag, &#result);));
        outcome
    }
}
