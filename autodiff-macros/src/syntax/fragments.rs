//! The `$expr` fragments of a `macro_rules!`.
//!
//! Each comes in an invisible group, which rustc ignores in what a procedural macro gives back. So `x * $k` would lose
//! its precedence, even where it is passed on untouched.

use super::tokens::{at, regrouped};
use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use syn::Expr;

const OPERATORS: &str = "+-*/%&|^<>=!.";

/// The same code, with parentheses around each fragment that needs them.
pub fn parenthesised(code: impl Into<TokenStream>) -> TokenStream {
    let code = code.into();
    changed(code.clone()).unwrap_or(code)
}

/// `None` if there is no such fragment. A group that is made anew loses the spans of its delimiters.
fn changed(code: TokenStream) -> Option<TokenStream> {
    let (tokens, mut is_changed) = (Vec::from_iter(code), false);
    let each = tokens.iter().enumerate().map(|(position, token)| {
        let TokenTree::Group(group) = token else { return token.clone().into() };
        let inner = changed(group.stream());
        let is_loose = group.delimiter() == Delimiter::None
            && is_loose(group, position.checked_sub(1).map(|it| &tokens[it]), tokens.get(position + 1));
        is_changed |= is_loose || inner.is_some();
        match inner {
            _ if is_loose => {
                let mut group_in_sight = Group::new(Delimiter::Parenthesis, inner.unwrap_or(group.stream()));
                group_in_sight.set_span(at(group.span()));
                TokenTree::from(group_in_sight).into()
            }
            Some(inner) => regrouped(group, inner),
            None => token.clone().into(),
        }
    });
    let code: TokenStream = each.collect::<Vec<TokenStream>>().into_iter().collect();
    is_changed.then_some(code)
}

/// Whether a neighbour could take a part of this fragment. One that is a type or a pattern allows parentheses too.
fn is_loose(fragment: &Group, before: Option<&TokenTree>, after: Option<&TokenTree>) -> bool {
    let is_among = |token: Option<&TokenTree>, marks: &str| matches!(token, Some(TokenTree::Punct(mark)) if marks.contains(mark.as_char()));
    let is_cast = matches!(after, Some(TokenTree::Ident(word)) if word == "as");
    let has_suffix = match after {
        Some(TokenTree::Group(group)) => {
            matches!(group.delimiter(), Delimiter::Parenthesis | Delimiter::Bracket)
        }
        Some(TokenTree::Punct(mark)) => {
            mark.as_char() == '?' || (mark.as_char() == '.' && mark.spacing() == Spacing::Alone)
        }
        _ => false,
    };
    let is_operand = has_suffix
        || is_cast
        || matches!(before, Some(TokenTree::Ident(word)) if word == "mut")
        || [before, after].into_iter().any(|token| is_among(token, OPERATORS));
    match is_operand.then(|| syn::parse2(fragment.stream())) {
        Some(Ok(Expr::Unary(_) | Expr::Reference(_))) => has_suffix,
        Some(Ok(Expr::Lit(_))) => has_suffix && fragment.to_string().starts_with('-'),
        Some(Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Closure(_) | Expr::Assign(_))) => {
            true
        }
        Some(Ok(Expr::If(_) | Expr::Match(_))) => has_suffix || is_cast || is_among(after, OPERATORS),
        Some(Ok(Expr::Group(_))) => {
            matches!(fragment.stream().into_iter().next(), Some(TokenTree::Group(inner)) if is_loose(&inner, before, after))
        }
        _ => false,
    }
}
