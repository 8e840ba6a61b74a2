//! Control flow, which stays the source's own. [`super::regions`] records the way taken.

use super::pattern::Matched;
use super::regions::followed_by;
use super::{Emitter, Want, after};
use crate::ir::{Arm, Block, Exit, ExitKind, Expr, ExprKind, For, LocalId, Pattern, Statement, Target};
use crate::optimise::registers::likely_bytes_of_iteration;
use crate::optimise::replay;
use crate::syntax::names;
use crate::syntax::tokens::{at, runtime_at, standing_for};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

impl Emitter<'_> {
    pub(super) fn flow(&mut self, expr: &Expr, want: &Want) -> TokenStream {
        let span = expr.span;
        let code = match &expr.kind {
            ExprKind::Block(None, block) => return self.block(block, want, quote!()),
            ExprKind::Block(Some(target), block) => {
                let label = self.open(target, want);
                let (block, reversed) =
                    self.alone(Some(target.result), None, |this| this.block(block, want, quote!()));
                self.record(reversed);
                // The edition of these braces decides when the tail's temporaries are dropped.
                quote_spanned!(span=> #label { #block })
            }
            ExprKind::If { condition, then, otherwise } => {
                self.conditional(expr, condition, then, otherwise.as_deref(), want)
            }
            ExprKind::Match(scrutinee, arms) => self.choice(expr, scrutinee, arms, want),
            ExprKind::Loop(target, body) => {
                let label = self.open(target, want);
                self.repeat(
                    Some(target.result),
                    self.fusible(&body.children(), target.result, &None),
                    false,
                    |this| this.loop_body(body, quote!()),
                    |body| quote_spanned!(span=> #label loop #body),
                )
            }
            ExprKind::For(each) => self.with_kernel(expr, &None, |this| this.for_loop(expr, each)),
            ExprKind::Exit(exit) => self.exit(expr, exit),
            ExprKind::Try { result, operand } => self.try_operator(expr, *result, operand, want),
            _ => quote_spanned!(span=> ::core::compile_error!("`let` is only expected in a condition")),
        };
        self.pass_exits();
        code
    }

    fn open(&mut self, target: &Target, want: &Want) -> TokenStream {
        self.results.insert(target.result, want.clone());
        target.label.iter().map(|label| quote!(#label:)).collect()
    }

    /// A block that starts with the statements `first`.
    pub(super) fn block(&mut self, block: &Block, want: &Want, first: TokenStream) -> TokenStream {
        let statements: TokenStream =
            block.statements.iter().map(|statement| self.statement(statement)).collect();
        let tail = block.tail.as_ref().map(|tail| self.tail(tail, want));
        let names = self.expect_names_of_block(block);
        let code = quote_spanned!(block.span=> { #first #names #statements #tail });
        let code = if block.is_unsafe { quote_spanned!(block.span=> { unsafe #code }) } else { code };
        match (tail, want) {
            (None, Want::Dual(_)) => {
                let rt = names::private();
                quote!({ #rt::Dual::constant(#code) })
            }
            _ => code,
        }
    }

    fn statement(&mut self, statement: &Statement) -> TokenStream {
        match statement {
            Statement::Item(item) => self.barred(item).unwrap_or_else(|| item.to_token_stream()),
            Statement::Let(binding) => {
                let bound = self.statement_scope(|this| this.let_statement(binding));
                let owner = self.owned(binding.pattern.as_variable());
                quote!(#bound #owner)
            }
            // A macro may declare items or variables, which must stay in this scope.
            Statement::Expr(expr @ Expr { kind: ExprKind::Opaque { .. }, .. }) => {
                let code = self.plain(expr);
                quote!(#code;)
            }
            Statement::Expr(expr) => {
                let code = self.statement_scope(|this| this.plain(expr));
                quote!({ #code; };)
            }
        }
    }

    /// Each iteration has temporaries of its own.
    fn loop_body(&mut self, body: &Block, first: TokenStream) -> TokenStream {
        self.statement_scope(|this| this.block(body, &Want::Plain, first))
    }

    /// The statements that give the variables of a `let` in a condition their shadows.
    fn bound_in_condition(&mut self, pattern: &Pattern, place: Option<&Matched>) -> TokenStream {
        self.bindings_with(pattern, place, |this, slot, shadow| {
            let rt = names::private();
            this.hoisted.extend(quote!(let mut #slot = #rt::Slot::zero();));
            quote!(#slot.set(#shadow);)
        })
    }

    fn conditional(
        &mut self,
        expr: &Expr,
        condition: &Expr,
        then: &Block,
        otherwise: Option<&Expr>,
        want: &Want,
    ) -> TokenStream {
        let mut links = Vec::new();
        conjuncts(condition, &mut links);
        let (mut prelude, mut tests, mut pending) = (quote!(), Vec::new(), None);
        let bind = |this: &mut Self, pending: Option<(&Pattern, Option<Matched>)>| {
            pending
                .map(|(pattern, place)| this.bound_in_condition(pattern, place.as_ref()))
                .unwrap_or_default()
        };
        self.apart(condition, |this| {
            for link in links {
                let bindings = bind(this, pending.take());
                let (before, test) = match &link.kind {
                    ExprKind::Let(pattern, scrutinee) => {
                        let (before, primal, place) = this.scrutinee(scrutinee, [pattern].into_iter(), false);
                        let written = &pattern.written;
                        pending = Some((pattern, place));
                        (before, quote_spanned!(link.span=> let #written = (#primal)))
                    }
                    _ => {
                        let test = this.condition(link);
                        (quote!(), quote!((#test)))
                    }
                };
                if tests.is_empty() {
                    prelude = before;
                } else if !bindings.is_empty() || !before.is_empty() {
                    tests.push(quote!(({ #bindings #before true })));
                }
                tests.push(test);
            }
        });
        let then = self.branch(0, |this| {
            let bindings = bind(this, pending);
            this.block(then, want, bindings)
        });
        let other = self.branch(1, |this| otherwise.map(|it| this.emit(it, want)).unwrap_or_default());
        // The edition of its first and last tokens decides whether the temporaries of an `if let` outlive `else`.
        let orelse = |code| quote_spanned!(expr.span=> else { #code });
        let [then, other] = match <[_; 2]>::try_from(self.choose(&[&then, &other])) {
            Ok([first @ Some(_), second]) => {
                let (then, other) = (followed_by(then.0, first), other.0);
                let other = followed_by(quote!({ #other }), second);
                [quote!({ #then }), orelse(other)]
            }
            _ => [then.0, otherwise.map(|_| other.0).map(orelse).unwrap_or_default()],
        };
        after(prelude, quote_spanned!(expr.span=> if #(#tests)&&* #then #other))
    }

    fn choice(&mut self, expr: &Expr, scrutinee: &Expr, arms: &[Arm], want: &Want) -> TokenStream {
        let (prelude, primal, place) = self.scrutinee(scrutinee, arms.iter().map(|arm| &arm.pattern), false);
        let (mut heads, mut branches) = (Vec::new(), Vec::new());
        for (number, Arm { pattern, guard, body }) in arms.iter().enumerate() {
            branches.push(self.branch(number, |this| {
                let (written, bindings) = (&pattern.written, this.bindings(pattern, place.as_ref()));
                // A guard that runs as a derivative needs the shadows before the arm is chosen.
                let guard = guard.as_ref().map(|guard| {
                    let (test, shadows) = (
                        this.condition(guard),
                        guard.any(&|part| this.facts.touches_shadows(part)).then_some(&bindings),
                    );
                    quote!(if { #shadows #test })
                });
                heads.push(quote!(#written #guard));
                let body = this.tail(body, want);
                quote!(#bindings #body)
            }));
        }
        let blocks = self.blocks(branches);
        after(prelude, quote_spanned!(expr.span=> match (#primal) { #(#heads => #blocks)* }))
    }

    fn for_loop(&mut self, expr: &Expr, each: &For) -> TokenStream {
        let (rt, label) = (runtime_at(each.source.span), self.open(&each.target, &Want::Plain));
        let has_shadows = self.varies(&each.source)
            && (self.needs_shadow(&each.pattern) || self.facts.activity.writes[expr]);
        let (item, written) = (self.temporary("item"), &each.pattern.written);
        let (source, pattern) = if has_shadows {
            let source = self.dual(&each.source);
            (quote_spanned!(at(each.source.span)=> #rt::items(#rt::argument(#source))), quote!(#item))
        } else {
            let source = self.operand(&each.source, expr);
            (quote!((#source)), quote!(#written))
        };
        let (source, is_lent) = if has_shadows && each.takes_every_item() {
            self.lent(&each.source, source)
        } else {
            (source, false)
        };
        let iteration = |this: &mut Self| {
            let first = match has_shadows {
                true => this.parameter(&each.pattern, quote!(#item), &None),
                false => this.bindings(&each.pattern, None),
            };
            this.loop_body(&each.body, first)
        };
        let assemble = |body| quote_spanned!(expr.span=> #label for #pattern in #source #body);
        // An iterator that varies may carry a derivative of its own.
        let fusible = self
            .fusible(&each.body.children(), each.target.result, &None)
            .filter(|_| !self.varies(&each.source));
        let is_replayed = self.is_compiled() && self.replay.has_loop(each, self.replayed());
        if !is_replayed
            || (fusible.is_some()
                && !replay::is_worthwhile(&each.source, &each.pattern, &each.body.children(), self.facts))
        {
            return self.repeat(Some(each.target.result), fusible, is_lent, iteration, assemble);
        }
        let bytes = likely_bytes_of_iteration(each, self.facts);
        self.replay(
            (each.target.result, Some(&each.pattern), self.again(&each.source)),
            bytes,
            iteration,
            assemble,
        )
    }

    fn wanted_by(&self, result: LocalId) -> Want {
        self.results.get(&result).cloned().unwrap_or(Want::Plain)
    }

    fn exit(&mut self, expr: &Expr, exit: &Exit) -> TokenStream {
        let (rt, label, want) = (runtime_at(expr.span), &exit.label, self.wanted_by(exit.result));
        let value = match (&exit.value, &want) {
            (Some(value), _) => {
                let value = self.emit(value, &want);
                quote!((#value))
            }
            (None, Want::Dual(_)) => quote!(#rt::Dual::constant(())),
            (None, _) => quote!(),
        };
        let (value, effect) = (self.leaving(exit.result, value), self.leave(exit.result));
        let (before, value) = if value.is_empty() {
            (effect.unwrap_or_default(), value)
        } else {
            (quote!(), followed_by(value, effect))
        };
        let exit = match exit.kind {
            ExitKind::Break => quote_spanned!(expr.span=> break #label #value),
            ExitKind::Continue => quote_spanned!(expr.span=> continue #label),
            ExitKind::Return => quote_spanned!(expr.span=> return #value),
        };
        after(before, exit)
    }

    fn try_operator(&mut self, expr: &Expr, result: LocalId, operand: &Expr, want: &Want) -> TokenStream {
        let (rt, span) = (runtime_at(expr.span), at(expr.span));
        let error = proc_macro2::Ident::new("__failure", span);
        let failure = standing_for(quote!(#rt::from_failure(#error)), expr.span);
        let failure = match (self.wanted_by(result), want) {
            (Want::Plain, Want::Plain) => {
                let operand = self.plain(operand);
                return quote_spanned!(expr.span=> (#operand)?);
            }
            (Want::Plain, _) => quote!(#failure.value),
            (Want::Dual(_), _) => self.leaving(result, failure),
            (Want::Visit(visit), _) => quote!(#visit.leave(#failure)),
        };
        let primal = matches!(want, Want::Plain).then(|| quote!(.value));
        let operand = self.dual(operand);
        let failure = followed_by(failure, self.leave(result));
        quote_spanned!(span=> match #rt::branch(#operand) {
            #rt::std::ops::ControlFlow::Continue(__output) => __output #primal,
            #rt::std::ops::ControlFlow::Break(__failure) => return #failure,
        })
    }
}

/// The links of a `let` chain. A condition without a `let` is one link.
fn conjuncts<'e>(condition: &'e Expr, links: &mut Vec<&'e Expr>) {
    fn has_let(expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Test(syn::BinOp::And(_), left, right) => has_let(left) || has_let(right),
            kind => matches!(kind, ExprKind::Let(..)),
        }
    }
    match &condition.kind {
        ExprKind::Test(syn::BinOp::And(_), left, right) if has_let(condition) => {
            conjuncts(left, links);
            conjuncts(right, links);
        }
        _ => links.push(condition),
    }
}
