//! Blocks, control flow and closures.

use super::{Frame, Lowerer, OpenTarget};
use crate::ir::{
    Arm, Block, Closure, Exit, ExitKind, Expr, ExprKind, For, Let, LocalId, LocalKind, Statement, Target,
};
use crate::syntax::spelling::{self, is_same_variable};
use proc_macro2::Span;
use quote::ToTokens;
use syn::{Pat, Stmt};

impl Lowerer<'_> {
    pub(super) fn flow(&mut self, expr: &syn::Expr) -> Expr {
        use syn::Expr as Syntax;
        if let Some(choice) = self.as_match(expr) {
            return self.expr(&choice);
        }
        let (span, kind) = match expr {
            Syntax::Block(block) => {
                let kind = match &block.label {
                    None => ExprKind::Block(None, self.block(&block.block)),
                    label => {
                        let (target, block) = self.targeted(label, false, |this| this.block(&block.block));
                        ExprKind::Block(Some(target), block)
                    }
                };
                (block.block.brace_token.span.join(), kind)
            }
            Syntax::Unsafe(block) => (
                block.unsafe_token.span,
                ExprKind::Block(None, Block { is_unsafe: true, ..self.block(&block.block) }),
            ),
            Syntax::If(branch) => {
                let (condition, then) =
                    self.scoped(|this| (this.boxed(&branch.cond), this.block(&branch.then_branch)));
                let otherwise = branch.else_branch.as_ref().map(|(_, otherwise)| self.boxed(otherwise));
                (branch.if_token.span, ExprKind::If { condition, then, otherwise })
            }
            Syntax::Let(test) => {
                if let Some(unambiguous) = self.as_link_of_match(test) {
                    return self.expr(&unambiguous);
                }
                let scrutinee = self.boxed(&test.expr);
                (test.let_token.span, ExprKind::Let(self.pattern(&test.pat, true), scrutinee))
            }
            Syntax::Match(choice) => {
                let scrutinee = self.boxed(&choice.expr);
                let arms = choice.arms.iter().flat_map(|arm| self.arms(arm)).collect();
                (choice.match_token.span, ExprKind::Match(scrutinee, arms))
            }
            Syntax::Loop(repeat) => {
                let (target, body) = self.targeted(&repeat.label, true, |this| this.block(&repeat.body));
                (repeat.loop_token.span, ExprKind::Loop(target, body))
            }
            Syntax::While(repeat) => (repeat.while_token.span, self.while_loop(repeat)),
            Syntax::ForLoop(each) => (each.for_token.span, self.for_loop(each)),
            Syntax::Break(exit) => {
                (exit.break_token.span, self.exit(ExitKind::Break, &exit.label, &exit.expr))
            }
            Syntax::Continue(exit) => {
                (exit.continue_token.span, self.exit(ExitKind::Continue, &exit.label, &None))
            }
            Syntax::Return(exit) => (exit.return_token.span, self.exit(ExitKind::Return, &None, &exit.expr)),
            Syntax::Try(exit) => (
                exit.question_token.span,
                ExprKind::Try { result: self.result(), operand: self.boxed(&exit.expr) },
            ),
            Syntax::Closure(closure) if closure.asyncness.is_none() => {
                (closure.inputs_begin.span, self.closure(closure))
            }
            Syntax::Closure(_) | Syntax::Async(_) | Syntax::Await(_) => {
                return self.opaque(expr, "`async` code".into());
            }
            Syntax::RawAddr(_) => return self.opaque(expr, "a raw pointer".into()),
            _ => return self.opaque(expr, "this kind of expression".into()),
        };
        self.make(span, kind)
    }

    pub(super) fn block(&mut self, block: &syn::Block) -> Block {
        self.scoped(|this| {
            let span = block.brace_token.span.join();
            let mut lowered = Block { statements: Vec::new(), tail: None, is_unsafe: false, span };
            this.hide_behind_items(&block.stmts);
            this.statements(&block.stmts, true, &mut lowered);
            lowered
        })
    }

    fn statements(&mut self, statements: &[Stmt], may_end: bool, block: &mut Block) {
        for (i, statement) in statements.iter().enumerate() {
            let is_last = may_end && i + 1 == statements.len();
            let (expr, is_tail) = match statement {
                Stmt::Local(local) => {
                    let lets = super::tuples::split(local);
                    for local in lets.as_deref().unwrap_or(std::slice::from_ref(local)) {
                        block.statements.push(Statement::Let(Box::new(self.let_statement(local))));
                    }
                    continue;
                }
                Stmt::Item(item) => {
                    self.item(item);
                    block.statements.push(Statement::Item(Box::new(super::items::marked(item.clone()))));
                    continue;
                }
                Stmt::Macro(call) => {
                    let is_tail = is_last && call.semi_token.is_none();
                    if let Some(expanded) = self.expand_statements(&call.mac) {
                        self.depth += 1;
                        self.statements(&expanded, is_tail, block);
                        self.depth -= 1;
                        continue;
                    }
                    (
                        if is_tail {
                            self.last_macro_call(&call.mac)
                        } else {
                            self.macro_call(&call.mac, true)
                        },
                        is_tail,
                    )
                }
                Stmt::Expr(expr, semicolon) => (self.expr(expr), is_last && semicolon.is_none()),
            };
            match is_tail {
                true => block.tail = Some(Box::new(expr)),
                false => block.statements.push(Statement::Expr(expr)),
            }
        }
    }

    fn let_statement(&mut self, local: &syn::Local) -> Let {
        if let Some(unambiguous) = self.as_let_of_match(local) {
            return self.let_statement(&unambiguous);
        }
        let value = local.init.as_ref().map(|init| self.expr(&init.expr));
        let otherwise =
            local.init.as_ref().and_then(|init| init.diverge.as_ref()).map(|(word, otherwise)| {
                let tail = Some(self.boxed(otherwise));
                Block { statements: Vec::new(), tail, is_unsafe: false, span: word.span }
            });
        let (pattern, ty) = self.typed(&local.pat, otherwise.is_some());
        self.note_exclusive(&pattern, None, value.as_ref().filter(|_| ty.is_none()));
        Let { pattern, ty, value, otherwise }
    }

    /// An arm, or one for each alternative if they bind a name in different places.
    fn arms(&mut self, arm: &syn::Arm) -> Vec<Arm> {
        let (written, guard) = match &arm.pat {
            Pat::Guard(guarded) => (&*guarded.pat, Some(&guarded.guard)),
            written => (written, None),
        };
        let alternatives = self.alternatives(written);
        let lower = |written| {
            self.scoped(|this| {
                let pattern = this.pattern(written, true);
                Arm { pattern, guard: guard.map(|guard| this.expr(guard)), body: this.expr(&arm.body) }
            })
        };
        alternatives.iter().map(lower).collect()
    }

    fn targeted<R>(
        &mut self,
        label: &Option<syn::Label>,
        is_loop: bool,
        lower: impl FnOnce(&mut Self) -> R,
    ) -> (Target, R) {
        let (label, result) =
            (label.as_ref().map(|label| label.name.clone()), self.stand_in(LocalKind::Result));
        self.targets.push(OpenTarget { label: label.clone(), result, is_loop });
        let lowered = self.scoped(lower);
        self.targets.pop();
        (Target { label, result }, lowered)
    }

    fn while_loop(&mut self, repeat: &syn::ExprWhile) -> ExprKind {
        let span = repeat.while_token.span;
        let (target, step) = self.targeted(&repeat.label, true, |this| {
            let (condition, then) = (this.boxed(&repeat.cond), this.block(&repeat.body));
            let leave = this.exit(ExitKind::Break, &None, &None);
            let otherwise = Some(Box::new(this.make(span, leave)));
            this.make(span, ExprKind::If { condition, then, otherwise })
        });
        let statements = vec![Statement::Expr(step)];
        ExprKind::Loop(target, Block { statements, tail: None, is_unsafe: false, span })
    }

    fn for_loop(&mut self, each: &syn::ExprForLoop) -> ExprKind {
        let source = self.boxed(&each.expr);
        let lower = |this: &mut Self| {
            let pattern = this.irrefutable(&each.pat);
            this.note_exclusive_item(&pattern, &source);
            (pattern, this.block(&each.body))
        };
        let (target, (pattern, body)) = self.targeted(&each.label, true, lower);
        ExprKind::For(For { target, pattern, source, body })
    }

    fn exit(
        &mut self,
        kind: ExitKind,
        label: &Option<syn::Lifetime>,
        value: &Option<Box<syn::Expr>>,
    ) -> ExprKind {
        let is_it = |open: &&OpenTarget| match label {
            // Labels have the hygiene of variables.
            Some(label) => open.label.as_ref().is_some_and(|it| is_same_variable(&it.ident, &label.ident)),
            None => open.is_loop,
        };
        let result = match (kind, self.targets.iter().rev().find(is_it)) {
            (ExitKind::Return, _) => self.result(),
            (_, Some(open)) => open.result,
            // rustc reports this, on the original.
            (_, None) => self.stand_in(LocalKind::Result),
        };
        ExprKind::Exit(Exit {
            kind,
            label: label.clone(),
            result,
            value: value.as_ref().map(|value| self.boxed(value)),
        })
    }

    fn closure(&mut self, closure: &syn::ExprClosure) -> ExprKind {
        let (this, result) = (self.stand_in(LocalKind::Callable), self.stand_in(LocalKind::Result));
        self.frames.push(Frame { result, captures: Vec::new() });
        let outer_targets = std::mem::take(&mut self.targets);
        let (parameters, body) = self.scoped(|this| {
            (closure.inputs.iter().map(|input| this.typed(input, false)).collect(), this.boxed(&closure.body))
        });
        self.targets = outer_targets;
        let captures = self.frames.pop().map(|frame| frame.captures).unwrap_or_default();
        let output =
            if let syn::ReturnType::Type(_, ty) = &closure.output { Some((**ty).clone()) } else { None };
        let is_move = closure.capture.is_some();
        ExprKind::Closure(Closure {
            span: closure.inputs_begin.span,
            this,
            result,
            is_move,
            parameters,
            output,
            captures,
            is_predicate: false,
            maps_array: false,
            is_lent_items: false,
            is_joined: false,
            residual: None,
            body,
        })
    }

    pub(super) fn opaque(&mut self, code: &impl ToTokens, what: String) -> Expr {
        let tokens = code.to_token_stream();
        let span = tokens.clone().into_iter().next().map_or(Span::call_site(), |first| first.span());
        self.refuse_hidden_statics(tokens.clone());
        let mentions = self.mentioned(tokens.clone());
        let is_spelled = |it: &LocalId| {
            spelling::mentions(&tokens, |word| is_same_variable(word, &self.locals[it.0].name))
                && !mentions.contains(it)
        };
        let namesakes = self.scope.iter().copied().filter(is_spelled).collect();
        self.make(span, ExprKind::Opaque { tokens, mentions, namesakes, what })
    }
}
