//! Expressions whose primal alone is wanted. They are as written, but for any varying writes inside.

use super::{Emitter, Want, then};
use crate::ir::{BinaryOp, Call, Callee, Construct, Expr, ExprKind, Form, UnaryOp};
use crate::optimise::kernel::premises::of_receiver;
use crate::syntax::names;
use crate::syntax::spelling::last_name;
use crate::syntax::tokens::{never_run, runtime_at};
use proc_macro2::{Delimiter, Group, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

impl Emitter<'_> {
    pub(super) fn plain(&mut self, expr: &Expr) -> TokenStream {
        let code = self.apart(expr, |this| this.primal(expr));
        match &expr.kind {
            ExprKind::Format { .. } if self.is_compiled() && expr.exits().is_empty() => {
                // The copy has tags of its own, as each closure in it has a type of its own.
                let (rt, copy) =
                    (names::private(), self.statement_scope(|this| this.erased(|this| this.primal(expr))));
                then(never_run(quote!(#rt::expect_no_exit(|| { loop {} #copy; loop {} });)), code)
            }
            _ => code,
        }
    }

    fn primal(&mut self, expr: &Expr) -> TokenStream {
        if let Some(dual) = self.evaluated.get(&expr.id) {
            return quote!(#dual.value);
        }
        if let Some(loan) = self.loans.get(&expr.id) {
            return loan.clone();
        }
        let is_derivative =
            self.facts.activity.writes[expr] && !(self.is_kernel && of_receiver(expr).is_some());
        match &expr.kind {
            ExprKind::Call(call) if is_derivative => {
                let (result, _) = self.call(expr, call);
                self.as_guessed(expr, quote!((#result).into_value()))
            }
            ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Construct(_)
                if is_derivative && self.varies(expr) =>
            {
                let (result, _) = self.natural(expr, false);
                quote!((#result).into_value())
            }
            ExprKind::Assign { op, place, value } if is_derivative => self.assign(expr, *op, place, value),
            ExprKind::Detach(_, value) if self.facts.lends_varying(value) => self.detach_loan(expr, value),
            ExprKind::Lent(_, value) => self.plain(value),
            ExprKind::Length(arrays) => self.length(arrays),
            // It may become a function pointer, and so must not capture the tag of a premise.
            ExprKind::Closure(closure) if closure.captures.is_empty() && !self.is_differentiated(closure) => {
                let premises = self.premises.take();
                let code = self.closure(expr, closure);
                self.premises = premises;
                code
            }
            ExprKind::Closure(closure) => self.closure(expr, closure),
            ExprKind::Opaque { tokens, mentions, namesakes, .. } if self.is_question(expr, mentions) => {
                self.question(expr, mentions, self.without_reaching(namesakes, tokens))
            }
            ExprKind::Opaque { tokens, mentions, namesakes, what } => {
                if let Some(&varying) = mentions.iter().find(|&&local| self.local_varies(local)) {
                    if crate::syntax::known::is_slicing_macro(tokens) {
                        let rt = runtime_at(expr.span);
                        return quote::quote_spanned!(expr.span=> #rt::slicing(#tokens));
                    }
                    let name = &self.body.local(varying).name;
                    let message = format!(
                        "a derivative cannot follow the varying `{name}` into {what}\nwrite the arithmetic out in \
                         plain code; or, if `{name}` is meant to be a constant there, first bind \
                         `without_derivative({name})` to a variable"
                    );
                    self.errors.at(expr.span, message);
                }
                self.without_reaching(namesakes, tokens)
            }
            ExprKind::Block(..)
            | ExprKind::If { .. }
            | ExprKind::Match(..)
            | ExprKind::Loop(..)
            | ExprKind::For(_)
            | ExprKind::Exit(_)
            | ExprKind::Try { .. }
            | ExprKind::Let(..) => self.flow(expr, &Want::Plain),
            _ => self.unaided(expr),
        }
    }

    /// An expression without control flow, over the given code for its children.
    pub(super) fn as_written(&self, expr: &Expr, parts: Vec<TokenStream>) -> TokenStream {
        let (rt, span, children) = (runtime_at(expr.span), expr.span, expr.children());
        let operand = |i: usize| {
            if is_atom(children[i]) { parts[i].clone() } else { parenthesised(parts[i].clone(), span) }
        };
        let sequence = |pieces: &[TokenStream]| pieces.iter().cloned().collect();
        match &expr.kind {
            ExprKind::Literal(literal) => literal.to_token_stream(),
            ExprKind::Item(path) | ExprKind::Function(path, _) => path.to_token_stream(),
            ExprKind::Local(local) => {
                let mut name = self.body.local(*local).name.clone();
                name.set_span(name.span().located_at(span));
                name.into_token_stream()
            }
            ExprKind::Field(_, member) => sequence(&[operand(0), quote_spanned!(span=> .#member)]),
            ExprKind::Index(..) => {
                let (base, index) = (operand(0), &parts[1]);
                quote_spanned!(span=> #base[#index])
            }
            ExprKind::Deref(_) => sequence(&[quote_spanned!(span=> *), operand(0)]),
            ExprKind::Borrow { is_mutable: false, .. } => sequence(&[quote_spanned!(span=> &), operand(0)]),
            ExprKind::Borrow { is_mutable: true, .. } => sequence(&[quote_spanned!(span=> &mut), operand(0)]),
            ExprKind::Unary(op, _) => sequence(&[unary_symbol(*op, span), operand(0)]),
            ExprKind::Binary(op, ..) => sequence(&[operand(0), symbol(*op, false, span), operand(1)]),
            ExprKind::Test(op, ..) => sequence(&[operand(0), op.to_token_stream(), operand(1)]),
            ExprKind::Assign { op, .. } => {
                let symbol = op.map_or(quote_spanned!(span=> =), |op| symbol(op, true, span));
                sequence(&[operand(0), symbol, parts[1].clone()])
            }
            ExprKind::Cast(_, ty) => sequence(&[operand(0), quote_spanned!(span=> as #ty)]),
            ExprKind::Range(start, limits, end) => {
                let (start, end) =
                    (start.as_ref().map(|_| operand(0)), end.as_ref().map(|_| operand(parts.len() - 1)));
                quote!(#start #limits #end)
            }
            ExprKind::Call(Call { callee, .. }) => match callee {
                Callee::Function(path) | Callee::Associated(path) => {
                    quote_spanned!(span=> #path(#(#parts),*))
                }
                Callee::Method { name, turbofish, .. } => {
                    let (receiver, arguments) = (operand(0), &parts[1..]);
                    quote_spanned!(span=> #receiver.#name #turbofish(#(#arguments),*))
                }
                Callee::Operator(nested) => self.operator_as_written(expr, nested, &parts),
                Callee::Value(_) => {
                    let (callee, arguments) = (parenthesised(parts[0].clone(), span), &parts[1..]);
                    quote_spanned!(span=> #callee(#(#arguments),*))
                }
            },
            ExprKind::Detach(path, _) if last_name(&path.path) != "without_derivative" => {
                quote_spanned!(span=> #path(#(#parts),*))
            }
            ExprKind::Detach(path, _) => {
                let runtime = names::runtime();
                quote_spanned!(span=> #rt::expect_our_without_derivative(#runtime::without_derivative, #path)(#(#parts),*))
            }
            ExprKind::Construct(construct) => constructor(construct, &parts, span),
            ExprKind::Repeat { is_vec: true, .. } => quote_spanned!(span=> #rt::std::vec![#(#parts);*]),
            ExprKind::Repeat { is_vec: false, .. } => quote_spanned!(span=> [#(#parts);*]),
            ExprKind::Format { path, arguments } => {
                let names = arguments.iter().map(|(name, _)| name.as_ref().map(|name| quote!(#name =)));
                quote_spanned!(span=> #path!(#(#names #parts),*))
            }
            _ => quote_spanned!(span=> ::core::compile_error!("control flow is not expected here")),
        }
    }
}

pub(super) fn constructor(construct: &Construct, parts: &[TokenStream], span: Span) -> TokenStream {
    let rt = runtime_at(span);
    let (fields, base) = parts.split_at(construct.fields.len());
    match &construct.form {
        Form::Tuple => quote_spanned!(span=> (#(#fields,)*)),
        Form::Array => quote_spanned!(span=> [#(#fields),*]),
        Form::Vec => quote_spanned!(span=> #rt::std::vec![#(#fields),*]),
        Form::Named { path, is_call: true } => quote_spanned!(span=> #path(#(#fields),*)),
        Form::Named { path, is_call: false } => {
            let members = construct.fields.iter().map(|(member, _)| member);
            quote_spanned!(span=> (#path { #(#members: #fields,)* #(..#base)* }))
        }
    }
}

/// Whether an expression binds as tightly as a name does, however it is emitted.
pub(super) fn is_atom(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(expr.kind, Item(_) | Function(..) | Local(_) | Field(..) | Index(..) | Call(_) | Construct(_))
}

pub(super) fn parenthesised(tokens: TokenStream, span: Span) -> TokenStream {
    let mut group = Group::new(Delimiter::Parenthesis, tokens);
    group.set_span(span);
    group.into_token_stream()
}

pub(super) fn unary_symbol(op: UnaryOp, span: Span) -> TokenStream {
    match op {
        UnaryOp::Neg => quote_spanned!(span=> -),
        UnaryOp::Not => quote_spanned!(span=> !),
    }
}

pub(super) fn symbol(op: BinaryOp, is_assigning: bool, span: Span) -> TokenStream {
    macro_rules! symbols {
        ($($op:ident $plain:tt $assigning:tt)*) => {
            match op {
                $(BinaryOp::$op if is_assigning => stringify!($assigning),)*
                $(BinaryOp::$op => stringify!($plain),)*
            }
        };
    }
    let text = symbols!(Add + += Sub - -= Mul * *= Div / /= Rem % %= BitAnd & &= BitOr | |= BitXor ^ ^= Shl << <<= Shr >> >>=);
    let mark = |(i, character)| {
        let spacing =
            if i + 1 < text.len() { proc_macro2::Spacing::Joint } else { proc_macro2::Spacing::Alone };
        let mut mark = proc_macro2::Punct::new(character, spacing);
        mark.set_span(span);
        proc_macro2::TokenTree::Punct(mark)
    };
    text.char_indices().map(mark).collect()
}
