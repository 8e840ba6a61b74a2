//! An expander for a `macro_rules!` that is defined inside a differentiable body, or in a marked module.

mod hygiene;
mod rules;
mod tokens;

pub(super) use hygiene::Expander;

use crate::ir::{Local, LocalId};
use crate::syntax::configuration::{Configured, open_condition};
use crate::syntax::known::{is_format_macro, is_log_macro, lists};
use crate::syntax::outline::Outline;
use crate::syntax::spelling::mentions;
use hygiene::Marks;
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;
use rules::{Captures, Matcher, Piece, pieces};
use std::cell::Cell;
use syn::{Expr, Stmt, parse_quote_spanned};

pub struct LocalMacro {
    pub name: Ident,
    rules: Vec<(Vec<Piece>, Vec<Piece>)>,
    /// The variables that were in scope at the definition, which its own names mean.
    scope: Vec<LocalId>,
    pub tokens: TokenStream,
    /// It is a marked module's, and is left to rustc if it cannot be expanded here.
    pub is_outside: bool,
    pub is_expanded: Cell<bool>,
}

/// Where a call stands, which decides how its expansion is parsed.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Statement,
    /// Or the end of a block, where statements may stand too.
    Expression,
}

impl LocalMacro {
    pub fn parse(name: &Ident, tokens: TokenStream, scope: Vec<LocalId>) -> Self {
        let groups = tokens
            .clone()
            .into_iter()
            .filter_map(|token| if let TokenTree::Group(it) = token { Some(it) } else { None });
        let groups: Vec<_> = groups.collect();
        let rule = |pair: &[Group]| (pieces(pair[0].stream(), true), pieces(pair[1].stream(), false));
        let rules = groups.chunks_exact(2).map(rule).collect();
        Self { name: name.clone(), rules, scope, tokens, is_outside: false, is_expanded: Cell::new(false) }
    }

    /// Adds the macros of marked modules that `code` calls, and those that they call. The names that std has
    /// need no reading of the crate.
    pub fn gather(code: TokenStream, found: &mut Vec<Self>) {
        let tokens = Vec::from_iter(code);
        for (position, token) in tokens.iter().enumerate() {
            match (token, &tokens[position + 1..]) {
                (TokenTree::Group(group), _) => Self::gather(group.stream(), found),
                (TokenTree::Ident(name), [TokenTree::Punct(mark), TokenTree::Group(_), ..])
                    if mark.as_char() == '!' && !found.iter().any(|it| it.name == *name) =>
                {
                    let text = name.to_string();
                    let is_known =
                        is_format_macro(&text) || is_log_macro(&text) || lists("vec matches", &text);
                    let outline = Some(name).filter(|_| !is_known).and_then(Outline::around);
                    let Some(rules) = outline.and_then(|outline| outline.macros.rules(name)) else {
                        continue;
                    };
                    found.push(Self { is_outside: true, ..Self::parse(name, rules.clone(), Vec::new()) });
                    Self::gather(rules, found);
                }
                _ => {}
            }
        }
    }

    /// The variables around the definition that an expansion may name.
    pub fn variables(&self, locals: &[Local]) -> Vec<LocalId> {
        let is_named = |local: &LocalId| mentions(&self.tokens, |word| *word == locals[local.0].name);
        self.scope.iter().copied().filter(is_named).collect()
    }

    /// The transcriber of the first rule that matches, and what it captures.
    fn choose(&self, arguments: &TokenStream, marks: &Marks) -> Result<(&[Piece], Captures), String> {
        for (i, (matcher, transcriber)) in self.rules.iter().enumerate() {
            let has_rival = i + 1 < self.rules.len();
            if let Some(captures) = (Matcher { marks, has_rival }).whole(matcher, arguments.clone())? {
                return Ok((transcriber, captures));
            }
        }
        Err("no rule matches".into())
    }
}

fn parse(code: TokenStream, position: Position) -> Result<Vec<Stmt>, String> {
    if open_condition(&code).is_some() {
        return Err("it makes a `#[cfg]`; put that on the macro's definition or on its call".into());
    }
    let block = syn::parse2::<syn::Block>(quote!({ #code }));
    // `{ a } - b` reads both ways, but what has no value cannot be an operand.
    let starts_without_value = block.as_ref().is_ok_and(|block| {
        matches!(
            block.stmts.first(),
            Some(Stmt::Expr(
                Expr::ForLoop(_) | Expr::While(_) | Expr::If(syn::ExprIf { else_branch: None, .. }),
                _
            ))
        )
    });
    match syn::parse2::<Expr>(code) {
        Ok(value) if position == Position::Expression && !starts_without_value => {
            Ok(vec![Stmt::Expr(value.configured(), None)])
        }
        _ => block.map(|block| block.configured().stmts).map_err(|error| error.to_string()),
    }
}

/// A lone expression gets no block, which would copy a place and drop temporaries.
pub fn as_expression(statements: Vec<Stmt>, span: Span) -> Expr {
    match &*statements {
        [Stmt::Expr(value, None)] => value.clone(),
        _ => parse_quote_spanned!(span=> { #(#statements)* }),
    }
}
