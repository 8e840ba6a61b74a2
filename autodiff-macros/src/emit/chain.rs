//! The loops that stand for iterator chains and for `array::from_fn`. The runtime's module of this name has their parts.

use super::regions::position;
use super::reverse::{Held, Root, adjoint_of, fresh, typed};
use super::route::Target;
use super::{Emitter, Want};
use crate::ir::{Call, Closure, Expr};
use crate::optimise::chains::{Chain, Consumer, chain_of, filling_of};
use crate::optimise::registers::{Residence, likely_bytes};
use crate::syntax::names;
use crate::syntax::tokens::{at, never_run, runtime_at};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

/// The tags of a chain's types. They are those of the calls as written, whether or not the loop can stand for them.
struct Types {
    closure: Ident,
    item: Ident,
    /// What the closure returns.
    term: Ident,
    output: Ident,
}

impl Emitter<'_> {
    /// The loop for this call, if it has one. `general` emits the call as any other.
    pub(super) fn looped(
        &mut self,
        expr: &Expr,
        call: &Call,
        general: impl FnOnce(&mut Self) -> TokenStream,
    ) -> Option<(TokenStream, Held)> {
        let is_wanted = |this: &Self, closure| this.is_compiled() && this.is_differentiated(closure);
        if let Some((path, closure)) = filling_of(call).filter(|it| is_wanted(self, it.1)) {
            return Some(self.filling(expr, path, closure));
        }
        let chain = chain_of(call).filter(|it| it.is_likely() && is_wanted(self, it.closure))?;
        Some(self.chain(expr, &chain, general))
    }

    fn chain(
        &mut self,
        expr: &Expr,
        chain: &Chain,
        general: impl FnOnce(&mut Self) -> TokenStream,
    ) -> (TokenStream, Held) {
        let (rt, span) = (runtime_at(expr.span), at(expr.span));
        let (dual, [source, gate]) =
            (self.dual(chain.source), ["source", "gate"].map(|it| self.temporary(it)));
        let [closure, item, term, output] =
            ["closure", "item", "term", "output"].map(|it| self.hoisted_tag(it));
        let types = Types { closure, item, term, output };
        let (held, ty) = self.register_for(self.type_of(expr), Residence::IfFlat);

        self.evaluated.insert(chain.source.id, source.clone());
        self.closure_types.insert(chain.argument.id, types.closure.clone());
        let general = self.branch(0, |this| {
            let spills = this.spills_for(chain);
            let (dual, output) = (this.as_fallback(|this| this.erased(general)), &types.output);
            let dual = this.converted(quote_spanned!(span=> #output.expect(#dual)), &None, &held);
            quote!(#spills #dual)
        });
        self.evaluated.remove(&chain.source.id);
        let Types { item, term, output, .. } = &types;
        let items = quote!(#gate.items(#source, #item));
        let looped = self.branch(1, |this| this.consumed(chain, &items, &types, &held));
        let fits = match chain.consumer {
            Consumer::Sum => quote!(&& #rt::Sum::fits(#term, #output)),
            Consumer::Collect => quote!(&& #rt::Collection::fits(#term, #output)),
            Consumer::ForEach | Consumer::Fold(_) => quote!(),
        };
        let blocks = self.blocks(vec![general, looped]);
        let (general, looped) = (&blocks[0], &blocks[1]);
        let dual = quote_spanned!(span=> (match #dual {
            #source => {
                let #gate = (&&#rt::tag_of(&#source.value)).__chain_gate();
                if !(#gate.is_open() #fits) #general else #looped
            }
        }));
        (typed(dual, ty.as_ref()), held)
    }

    /// The statements that give slots to all that a chain's calls may read.
    fn spills_for(&mut self, chain: &Chain) -> TokenStream {
        let mut locals = std::collections::BTreeSet::from_iter(chain.closure.captures.iter().copied());
        if let Consumer::Fold(initial) = chain.consumer {
            initial.walk(&mut |part| locals.extend(part.as_local()));
        }
        locals.into_iter().map(|local| self.spill(local)).collect()
    }

    /// The statements that run a chain's closure on these items, and give its result.
    fn consumed(&mut self, chain: &Chain, items: &TokenStream, types: &Types, held: &Held) -> TokenStream {
        let (rt, way, Types { closure, item, term, output }) = (names::private(), self.way(), types);
        let ([sink, iterator, next], body) =
            (["sink", "iterator", "next"].map(|it| self.temporary(it)), &chain.closure.body);
        let carried = matches!(chain.consumer, Consumer::Fold(_)).then_some(term).into_iter();
        let tied = never_run(quote!(#rt::signature_of(#closure, #rt::tags((#(#carried,)* #item,)), #term);));
        let patterns: Vec<_> = chain.closure.parameters.iter().map(|(pattern, _)| pattern).collect();
        let (total, start) = match chain.consumer {
            Consumer::Sum => (self.register(None), quote!(#rt::Sum::new(#term))),
            Consumer::Collect => (None, quote!(#rt::Collection::new(#term, &#iterator))),
            Consumer::ForEach => (None, quote!(())),
            Consumer::Fold(initial) => {
                let first = held.as_ref().and_then(|it| self.register_like(it));
                let dual = self.coerced_into(initial, &first);
                self.carry(held, &first);
                (held.clone(), quote!(#term.expect(#dual)))
            }
        };
        let iteration = |this: &mut Self| {
            let accumulator =
                patterns[..patterns.len() - 1].first().map(|it| this.parameter(it, quote!(#sink), held));
            let bound = this.parameter(patterns[patterns.len() - 1], quote!(#next), &None);
            let step = this.statement_scope(|this| match chain.consumer {
                Consumer::Sum => {
                    let held = this.register(None);
                    let (dual, [adjoint, total]) = (this.coerced_into(body, &held), [&held, &total].map(adjoint_of));
                    this.record(quote!(#adjoint = #total.copy();));
                    quote!(#sink.add(#term.expect(#dual), #way);)
                }
                Consumer::Collect => {
                    let (dual, held) = this.natural(body, true);
                    let put = this.storing(&Target::in_memory(), &held, body.span);
                    quote!(let (#next, __place) = #sink.push(#term.expect(#dual), &#iterator); #put(__place, #next);)
                }
                Consumer::ForEach => {
                    let effect = this.emit(body, &Want::Plain);
                    quote!(#term.given(#effect);)
                }
                Consumer::Fold(_) => {
                    let next = held.as_ref().and_then(|it| this.register_like(it));
                    let dual = this.coerced_into(body, &next);
                    this.carry(held, &next);
                    quote!(#sink = #term.expect(#dual);)
                }
            });
            quote!(#accumulator #bound #step)
        };
        let assemble = |body| quote!(while let ::core::option::Option::Some(#next) = ::core::iter::Iterator::next(&mut #iterator) #body);
        let looped = self.repeat(chain.closure.result, iteration, assemble);
        let result = match chain.consumer {
            Consumer::Sum | Consumer::Collect => self.converted(quote!(#sink.finish(#output)), &total, held),
            Consumer::ForEach => quote!(#rt::Dual::constant(())),
            Consumer::Fold(_) => quote!(#sink),
        };
        quote!(#tied let mut #iterator = #items; let mut #sink = #start; #looped; #result)
    }

    /// `array::from_fn(closure)`.
    fn filling(&mut self, expr: &Expr, path: &syn::ExprPath, closure: &Closure) -> (TokenStream, Held) {
        let (rt, span) = (runtime_at(expr.span), at(expr.span));
        let [array, slot, index, shadow] = ["array", "slot", "index", "shadow"].map(|it| self.temporary(it));
        let (held, ty) = self.register_for(self.type_of(expr), Residence::IfFlat);
        let (pattern, annotation) = &closure.parameters[0];
        let (root, position) = (Root::of(&held, &slot, ty.clone()), position(closure.result));
        let target = Target::of(root).part(|array| quote!(#rt::from_start(#array, #position)));
        let (term, output) = (self.hoisted_tag("term"), closure.output.iter());
        let iteration = |this: &mut Self| {
            let annotation = annotation.iter();
            let bound = this.parameter(pattern, quote!(#rt::Dual::constant(#index)), &None);
            let step = this.statement_scope(|this| {
                let (dual, held) = this.natural(&closure.body, true);
                let put = this.storing(&target, &held, closure.body.span);
                quote! {
                    let #shadow = #array.push(#term.expect(#dual));
                    #put(#rt::from_start(#slot.place_mut(), #index), #shadow);
                }
            });
            quote!(#(let _: #annotation = #index;)* #bound #step)
        };
        let (whole, own) = (ty.unwrap_or_else(|| self.shared_tag("type")), self.temporary("whole"));
        let (range, bytes) = (quote!(#rt::indices(#whole)), likely_bytes(&closure.body, self.facts));
        let assemble = |body| quote!(for #index in #rt::indices(#own) #body);
        let (looped, whole) =
            (self.replay((closure.result, pattern, range), bytes, iteration, assemble), fresh(&whole));
        let checked =
            never_run(quote_spanned!(span=> #rt::expect_from_fn(#path, ::core::array::from_fn, #own);));
        let dual = quote_spanned!(span=> ({
                   let #own = #whole;
                   #checked
                   #(let _: #rt::Tag<#output> = #term;)*
                   let (mut #array, #slot) = #rt::Filling::room(#own, #term);
        let mut #array = #rt::Filling::new(&mut #array);
                   #looped;
                   #slot.with(#array.finish())
               }));
        (dual, held)
    }
}
