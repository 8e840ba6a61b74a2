//! The loops that stand for iterator chains and for the calls that fill an array. The runtime's module of this name has their parts.

use super::Emitter;
use super::regions::position;
use super::reverse::{Held, Root, adjoint_of, back, fresh, typed};
use super::route::Target;
use crate::ir::{Call, Closure, Expr, Pattern};
use crate::optimise::chains::{Chain, Consumer, Filling, chain_of, filling_of};
use crate::optimise::registers::{Residence, likely_bytes};
use crate::optimise::replay::is_worthwhile;
use crate::syntax::names;
use crate::syntax::tokens::{at, never_run, runtime_at};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use std::collections::BTreeSet;

/// The tags of a chain's types. They are those of the calls as written, whether or not the loop can stand for them.
struct Types {
    closures: Vec<Ident>,
    /// The source's items, and then what each closure returns.
    items: Vec<Ident>,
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
        self.is_compiled().then_some(())?;
        if let Some((filling, closure)) = filling_of(call).filter(|it| self.is_differentiated(it.1)) {
            return Some(self.filling(expr, filling, closure));
        }
        let chain = chain_of(call)?.for_loop(|closure| self.is_differentiated(closure))?;
        Some(self.chain(expr, &chain, general))
    }

    fn chain(
        &mut self,
        expr: &Expr,
        chain: &Chain,
        general: impl FnOnce(&mut Self) -> TokenStream,
    ) -> (TokenStream, Held) {
        let (rt, span, count) = (runtime_at(expr.span), at(expr.span), chain.stages.len());
        let (dual, [source, gate]) =
            (self.dual(chain.source), ["source", "gate"].map(|it| self.temporary(it)));
        let mut tags = |role, count| (0..count).map(|_| self.hoisted_tag(role)).collect::<Vec<_>>();
        let types = Types {
            closures: tags("closure", count),
            items: tags("item", count + 1),
            output: self.hoisted_tag("output"),
        };
        let (held, ty) = self.register_for(self.type_of(expr), Residence::IfFlat);
        let (first, last, output) = (&types.items[0], &types.items[count], &types.output);

        self.evaluated.insert(chain.source.id, source.clone());
        self.closure_types
            .extend(chain.stages.iter().map(|(_, argument)| argument.id).zip(types.closures.clone()));
        let general = self.branch(0, |this| {
            let (spills, dual) = (this.spills_for(chain), this.as_fallback(|this| this.erased(general)));
            let dual = this.converted(quote_spanned!(span=> #output.expect(#dual)), &None, &held);
            quote!(#spills #dual)
        });
        self.evaluated.remove(&chain.source.id);
        let items = match count {
            0 => quote!(#gate.terms(#source, #first, #output)),
            _ => quote!(#gate.items(#source, #first)),
        };
        let looped = self.branch(1, |this| this.consumed(chain, &items, &types, &held));
        let fits = match chain.consumer {
            Consumer::Sum | Consumer::Product if count == 0 => quote!(&& #gate.has_terms(&#source, #output)),
            Consumer::Sum | Consumer::Product => quote!(&& #rt::Accumulator::fits(#last, #output)),
            Consumer::Collect => quote!(&& #rt::Collection::fits(#last, #output)),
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
        let mut locals =
            BTreeSet::from_iter(chain.stages.iter().flat_map(|(closure, _)| closure.captures.clone()));
        if let Consumer::Fold(initial) = chain.consumer {
            initial.walk(&mut |part| locals.extend(part.as_local()));
        }
        locals.into_iter().map(|local| self.spill(local)).collect()
    }

    /// The statements that run a chain's closures on these items, and give its result.
    fn consumed(&mut self, chain: &Chain, items: &TokenStream, types: &Types, held: &Held) -> TokenStream {
        let (rt, way, count) = (names::private(), self.way(), chain.stages.len());
        let [sink, iterator, next, place] =
            ["sink", "iterator", "next", "place"].map(|it| self.temporary(it));
        let (last, output) = (&types.items[count], &types.output);
        let ties = chain.stages.iter().enumerate().map(|(i, (closure, _))| {
            let (tag, item, result) = (&types.closures[i], &types.items[i], &types.items[i + 1]);
            let carried = (closure.parameters.len() == 2).then(|| quote!(#result,));
            quote!(#rt::signature_of(#tag, #rt::tags((#carried #item,)), #result);)
        });
        let ties = never_run(ties.collect());
        let (total, start) = match chain.consumer {
            Consumer::Sum => (self.register(None), quote!(#rt::Accumulator::sum(#last))),
            Consumer::Product => (self.register(None), quote!(#rt::Accumulator::product(#last))),
            Consumer::Collect => (None, quote!(#rt::Collection::new(#last, &#iterator))),
            Consumer::ForEach => (None, quote!(())),
            Consumer::Fold(initial) => {
                let first = held.as_ref().and_then(|it| self.register_like(it));
                let dual = self.coerced_into(initial, &first);
                self.carry(held, &first);
                (held.clone(), quote!(#last.expect(#dual)))
            }
        };
        let (items, is_lent) = self.lent(chain.source, items.clone());
        let iteration = |this: &mut Self| {
            let (mut stages, mut item) = (TokenStream::new(), None);
            for ((closure, _), result) in chain.stages.iter().zip(&types.items[1..]) {
                let given = [(quote!(#sink), total.clone()), (quote!(#next), item)];
                let dual;
                (dual, item) = this.inlined_closure(closure, &given[2 - closure.parameters.len()..], result);
                stages.extend(quote!(let #next = #dual;));
            }
            let step = match chain.consumer {
                Consumer::Sum | Consumer::Product | Consumer::Fold(_) => {
                    let own = total.as_ref().and_then(|it| this.register_like(it));
                    let (dual, [adjoint, sum]) =
                        (this.converted(quote!(#next), &item, &own), [&own, &total].map(adjoint_of));
                    match chain.consumer {
                        Consumer::Sum => {
                            this.record(quote!(#adjoint = #sum.copy();));
                            quote!(#sink.combine::<#rt::op::Add>(#dual, #way);)
                        }
                        Consumer::Product => {
                            let (back, after) = (back(), names::hygienic("after"));
                            this.record(quote!(let #after = #sum.take(); #back.chain(&mut #adjoint, &#after); #back.chain(&mut #sum, &#after);));
                            quote!(#sink.combine::<#rt::op::Mul>(#dual, #way);)
                        }
                        _ => {
                            this.carry(&total, &own);
                            quote!(#sink = #dual;)
                        }
                    }
                }
                Consumer::Collect => {
                    let (dual, item) = match chain.stages.last() {
                        Some((closure, _)) => this.for_memory(&closure.body, (quote!(#next), item)),
                        None => (quote!(#next), item),
                    };
                    let put = this.storing(&Target::in_memory(), &item, chain.source.span);
                    quote!(let (#next, #place) = #sink.push(#dual, &#iterator); #put(#place, #next);)
                }
                Consumer::ForEach => quote!(),
            };
            quote!(#stages #step)
        };
        let some = quote!(::core::option::Option::Some);
        let assemble =
            |body| quote!(while let #some(#next) = ::core::iter::Iterator::next(&mut #iterator) #body);
        let bodies = Vec::from_iter(chain.stages.iter().map(|(closure, _)| &*closure.body));
        let first = chain.stages.first().filter(|_| total.is_some() && !self.varies(chain.source));
        let fusible = first.and_then(|(closure, _)| self.fusible(&bodies, closure.this, &total));
        let counter = chain.stages.first().and_then(|(closure, _)| closure.parameters.last()).map(|it| &it.0);
        let is_replayed = self.replay.has_range(chain.source, self.replayed())
            && (fusible.is_none()
                || counter.is_some_and(|it| is_worthwhile(chain.source, it, &bodies, self.facts)));
        let looped = match chain.stages.first().filter(|_| is_replayed) {
            Some((closure, _)) => {
                let range = self.again(chain.source);
                let bytes = bodies.iter().map(|body| likely_bytes(body, self.facts)).sum();
                self.replay((closure.result, counter, range), bytes, iteration, assemble)
            }
            None => self.repeat(None, fusible, is_lent, iteration, assemble),
        };
        let result = match chain.consumer {
            Consumer::Sum | Consumer::Product | Consumer::Collect => {
                self.converted(quote!(#sink.finish(#output)), &total, held)
            }
            Consumer::ForEach => quote!(#rt::Dual::constant(())),
            Consumer::Fold(_) => quote!(#sink),
        };
        quote!(#ties let mut #iterator = #items; let mut #sink = #start; #looped; #result)
    }

    /// A block that evaluates a closure's body for these arguments, to a `Dual` of the type that has this tag.
    fn inlined_closure(
        &mut self,
        closure: &Closure,
        arguments: &[(TokenStream, Held)],
        result: &Ident,
    ) -> (TokenStream, Held) {
        let bind = |((pattern, _), (dual, held)): (&(Pattern, _), &(TokenStream, _))| {
            self.parameter(pattern, dual.clone(), held)
        };
        let (bound, mut made): (TokenStream, _) =
            (closure.parameters.iter().zip(arguments).map(bind).collect(), None);
        let value = self.statement_scope(|this| {
            let dual;
            (dual, made) = this.natural(&closure.body, true);
            quote!(#result.expect(#dual))
        });
        // The block has this crate's edition, and so drops its tail's temporaries before its variables.
        (quote_spanned!(Span::mixed_site()=> { #bound #value }), made)
    }

    /// `array::from_fn(closure)` or `array.map(closure)`.
    fn filling(&mut self, expr: &Expr, filling: Filling, closure: &Closure) -> (TokenStream, Held) {
        let (rt, span) = (runtime_at(expr.span), at(expr.span));
        let [array, slot, index, shadow, own, given, values, item] =
            ["array", "slot", "index", "shadow", "whole", "given", "values", "item"]
                .map(|it| self.temporary(it));
        let (held, ty) = self.register_for(self.type_of(expr), Residence::IfFlat);
        let (pattern, annotation) = &closure.parameters[0];
        let (root, position) = (Root::of(&held, &slot, ty.clone()), position(closure.result));
        let element = |root| Target::of(root).part(|array| quote!(#rt::from_start(#array, #position)));
        let (scrutinee, start, source) = match filling {
            Filling::Indices(path) => (
                None,
                never_run(quote_spanned!(span=> #rt::expect_from_fn(#path, ::core::array::from_fn, #own);)),
                None,
            ),
            Filling::Elements(source) => {
                let (dual, held) = self.natural(source, false);
                let root = Root::of(&held, &given, held.as_ref().map(|_| self.shared_tag("type")));
                let declared = Self::declared(root.clone());
                let start =
                    quote_spanned!(span=> #declared let mut #values = #rt::elements_for(#values, #own););
                (Some(dual), start, Some((element(root), self.type_of(source).element())))
            }
        };
        let (term, output) = (self.hoisted_tag("term"), closure.output.iter());
        let iteration = |this: &mut Self| {
            let (argument, given) = match &source {
                None => (quote!(#rt::Dual::constant(#index)), None),
                Some((target, ty)) => {
                    let (held, ty) = this.register_for(ty, Residence::IfFlat);
                    let load =
                        this.fetching(target, &held).map_or(quote!(#rt::load), |route| quote!(#route.load));
                    let dual =
                        quote!(#load(#values.next().unwrap(), #rt::from_start(#given.place(), #index)));
                    (typed(dual, ty.as_ref()), held)
                }
            };
            let (dual, held) = this.inlined_closure(closure, &[(quote!(#item), given)], &term);
            let (annotation, put) =
                (annotation.iter(), this.storing(&element(root), &held, closure.body.span));
            quote! {
                let #item #(: #rt::Dual<#annotation>)* = #argument;
                let #shadow = #array.push(#dual);
                #put(#rt::from_start(#slot.place_mut(), #index), #shadow);
            }
        };
        let whole = ty.unwrap_or_else(|| self.shared_tag("type"));
        let (range, bytes) = (quote!(#rt::indices(#whole)), likely_bytes(&closure.body, self.facts));
        let assemble = |body| quote!(for #index in #rt::indices(#own) #body);
        let counter = Some(pattern).filter(|_| source.is_none());
        let (looped, whole) =
            (self.replay((closure.result, counter, range), bytes, iteration, assemble), fresh(&whole));
        let dual = quote_spanned!(span=> ({
            let #own = #whole;
            #start
            #(let _: #rt::Tag<#output> = #term;)*
            let (mut #array, #slot) = #rt::Filling::room(#own, #term);
            let mut #array = #rt::Filling::new(&mut #array);
            #looped;
            #slot.with(#array.finish())
        }));
        // The temporaries of a scrutinee last as long as those of the receiver would have.
        let matched = scrutinee
            .map(|it| quote_spanned!(span=> (match #rt::Dual::split(#it) { (#values, #given) => #dual })));
        (matched.unwrap_or(dual), held)
    }
}
