//! Calls and operators in the reverse code. The type of each says where its operands and its result are held.

use super::Emitter;
use super::reverse::{Held, Register, adjoint_of, back, fresh};
use super::unit::list;
use crate::ir::Expr;
use crate::optimise::registers::may_be_flat;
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
    span: Span,
}

impl Site {
    pub(super) fn erased() -> Self {
        Self { tag: None, operands: Vec::new(), varying: 0, span: Span::call_site() }
    }

    /// Passes over an operand that is not a value of its own.
    pub(super) fn skip(&mut self, varies: bool) {
        self.varying |= u64::from(varies).unbounded_shl(self.operands.len() as u32);
        self.operands.push(None);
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

/// The runtime's `Count`.
fn count(number: usize) -> TokenStream {
    (0..number).fold(quote!(()), |fewer, _| quote!((#fewer,)))
}

impl Emitter<'_> {
    pub(super) fn site(&mut self, span: Span) -> Site {
        let tag = self.is_compiled().then(|| self.shared_tag("site"));
        Site { tag, span, ..Site::erased() }
    }

    /// Where the callee wants its next operand, which is this expression.
    pub(super) fn operand_of(&mut self, site: &mut Site, operand: &Expr) -> Held {
        match may_be_flat(self.type_of(operand)) {
            true => self.receiver_of(site, operand),
            false => {
                site.skip(self.varies(operand));
                None
            }
        }
    }

    /// The same for a receiver, which may be a pointer to what the callee takes.
    pub(super) fn receiver_of(&mut self, site: &mut Site, receiver: &Expr) -> Held {
        let (rt, before) = (runtime_at(site.span), count(site.operands.len()));
        let kind = site.tag.as_ref().map(|tag| quote!(#rt::operand::<#before, _>(#tag)));
        let is_wanted = self.varies(receiver) && may_be_flat(self.type_of(receiver).peeled());
        let held = kind.filter(|_| is_wanted).map(|kind| self.new_register(Some(kind)));
        site.skip(self.varies(receiver));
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
        let (rt, varying, way) = (runtime_at(site.span), site.varying, self.way());
        let dual = match tag {
            Some(tag) => quote_spanned!(at(site.span)=> #rt::invoke::<#varying, _, _>(#call, #tag, #way)),
            None => quote_spanned!(at(site.span)=> #rt::complete(#call)),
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
        let (result, operands) = (adjoint_of(&outcome), site.adjoints(quote!()));
        self.record(quote!(#operands = #back.invoke::<#varying, #count, _>(#tag, &#result);));
        outcome
    }
}
