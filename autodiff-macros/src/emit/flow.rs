//! Control flow, which stays the source's own. Nothing is saved about the way taken: the tape has only
//! what ran.

use super::{Emitter, Want, after};
use crate::ir::{Arm, Block, Exit, ExitKind, Expr, ExprKind, For, LocalId, Statement, Target};
use crate::syntax::names;
use crate::syntax::tokens::{at, runtime_at};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

impl Emitter<'_> {
    pub(super) fn flow(&mut self, expr: &Expr, want: &Want) -> TokenStream {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Block(target, block) => {
                let label = target.as_ref().map(|target| self.open(target, want));
                let block = self.block(block, want, quote!());
                quote!(#label #block)
            }
            ExprKind::If { condition, then, otherwise } => {
                self.branch(expr, condition, then, otherwise.as_deref(), want)
            }
            ExprKind::Match(scrutinee, arms) => self.choice(expr, scrutinee, arms, want),
            ExprKind::Loop(target, body) => {
                let (label, body) = (self.open(target, want), self.loop_body(body, quote!()));
                quote_spanned!(span=> #label loop #body)
            }
            ExprKind::For(each) => self.with_kernel(expr, |this| this.for_loop(expr, each)),
            ExprKind::Exit(exit) => self.exit(expr, exit),
            ExprKind::Try { result, operand } => self.try_operator(expr, *result, operand, want),
            _ => quote_spanned!(span=> ::core::compile_error!("`let` is only expected in a condition")),
        }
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
            (None, Want::Dual) => {
                let rt = names::private();
                quote!({ #rt::Dual::constant(#code) })
            }
            _ => code,
        }
    }

    fn statement(&mut self, statement: &Statement) -> TokenStream {
        match statement {
            Statement::Item(item) => item.to_token_stream(),
            Statement::Let(binding) => self.statement_scope(|this| this.let_statement(binding)),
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
        let code = self.statement_scope(|this| this.block(body, &Want::Plain, first));
        quote!({ #code })
    }

    fn branch(
        &mut self,
        expr: &Expr,
        condition: &Expr,
        then: &Block,
        otherwise: Option<&Expr>,
        want: &Want,
    ) -> TokenStream {
        let mut links = Vec::new();
        conjuncts(condition, &mut links);
        let (mut prelude, mut tests, mut pending) = (quote!(), Vec::new(), quote!());
        for link in links {
            let (before, test, bindings) = match &link.kind {
                ExprKind::Let(pattern, scrutinee) => {
                    let (before, primal, place) = self.scrutinee(scrutinee, [pattern].into_iter());
                    let bindings = self.bindings_with(pattern, place.as_ref(), |this, slot, shadow| {
                        let rt = names::private();
                        this.hoisted.extend(quote!(let mut #slot = #rt::Slot::zero();));
                        quote!(#slot.set(#shadow);)
                    });
                    let written = &pattern.written;
                    (before, quote_spanned!(link.span=> let #written = (#primal)), bindings)
                }
                _ => {
                    let test = self.condition(link);
                    (quote!(), quote!((#test)), quote!())
                }
            };
            if tests.is_empty() {
                prelude = before;
            } else if !pending.is_empty() || !before.is_empty() {
                tests.push(quote!(({ #pending #before true })));
            }
            tests.push(test);
            pending = bindings;
        }
        let then = self.block(then, want, pending);
        let otherwise = otherwise.map(|otherwise| self.emit(otherwise, want)).into_iter();
        after(prelude, quote_spanned!(expr.span=> if #(#tests)&&* #then #(else { #otherwise })*))
    }

    fn choice(&mut self, expr: &Expr, scrutinee: &Expr, arms: &[Arm], want: &Want) -> TokenStream {
        let (prelude, primal, place) = self.scrutinee(scrutinee, arms.iter().map(|arm| &arm.pattern));
        let mut code = TokenStream::new();
        for Arm { pattern, guard, body } in arms {
            let (written, bindings) = (&pattern.written, self.bindings(pattern, place.as_ref()));
            // A guard that runs as a derivative needs the shadows before the arm is chosen.
            let guard = guard.as_ref().map(|guard| {
                let (test, shadows) = (
                    self.condition(guard),
                    guard.any(&|part| self.facts.touches_shadows(part)).then_some(&bindings),
                );
                quote!(if { #shadows #test })
            });
            let body = self.tail(body, want);
            code.extend(quote!(#written #guard => { #bindings #body }));
        }
        after(prelude, quote_spanned!(expr.span=> match (#primal) { #code }))
    }

    fn for_loop(&mut self, expr: &Expr, each: &For) -> TokenStream {
        let (rt, label) = (runtime_at(each.source.span), self.open(&each.target, &Want::Plain));
        if !self.varies(&each.source)
            || !(self.needs_shadow(&each.pattern) || self.facts.activity.writes[expr])
        {
            let (source, written) = (self.operand(&each.source, expr), &each.pattern.written);
            let bindings = self.bindings(&each.pattern, None);
            let body = self.loop_body(&each.body, bindings);
            return quote_spanned!(expr.span=> #label for #written in (#source) #body);
        }
        let (source, item) = (self.dual(&each.source), self.temporary("item"));
        let bindings = self.bind_dual(&each.pattern, quote!(#item), true);
        let body = self.loop_body(&each.body, bindings);
        let items = quote_spanned!(at(each.source.span)=> #rt::items(#rt::argument(#source)));
        quote_spanned!(expr.span=> #label for #item in #items #body)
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
            (None, Want::Dual) => quote!(#rt::Dual::constant(())),
            (None, _) => quote!(),
        };
        match exit.kind {
            ExitKind::Break => quote_spanned!(expr.span=> break #label #value),
            ExitKind::Continue => quote_spanned!(expr.span=> continue #label),
            ExitKind::Return => quote_spanned!(expr.span=> return #value),
        }
    }

    fn try_operator(&mut self, expr: &Expr, result: LocalId, operand: &Expr, want: &Want) -> TokenStream {
        let (rt, span) = (runtime_at(expr.span), at(expr.span));
        let failure = quote_spanned!(span=> #rt::from_failure(__failure));
        let failure = match (self.wanted_by(result), want) {
            (Want::Plain, Want::Plain) => {
                let operand = self.plain(operand);
                return quote_spanned!(expr.span=> (#operand)?);
            }
            (Want::Plain, _) => quote!(#failure.value),
            (Want::Dual, _) => failure,
            (Want::Visit(visit), _) => quote!(#visit.leave(#failure)),
        };
        let primal = matches!(want, Want::Plain).then(|| quote!(.value));
        let operand = self.dual(operand);
        quote_spanned!(span=> match #rt::branch(#operand) {
            ::core::ops::ControlFlow::Continue(__output) => __output #primal,
            ::core::ops::ControlFlow::Break(__failure) => return #failure,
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
