//! The fragments of a `macro_rules!`, such as `$k:expr`.
//!
//! Each comes in an invisible group, which rustc ignores in what a procedural macro gives back. So `x * $k` would lose
//! its precedence, even where it is passed on untouched.

use super::tokens::{at, regrouped};
use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use quote::quote;
use syn::{Expr, Type};

/// The same code, with parentheses around each fragment that needs them. An attribute or a `let` loses its group.
pub fn spelled_out(code: impl Into<TokenStream>) -> TokenStream {
    let code = code.into();
    changed(code.clone(), Delimiter::None).unwrap_or(code)
}

/// `None` if there is no such fragment. A group that is made anew loses the spans of its delimiters.
fn changed(code: TokenStream, within: Delimiter) -> Option<TokenStream> {
    let tokens = Vec::from_iter(code);
    let replaced = |(position, token): (usize, &TokenTree)| {
        let TokenTree::Group(group) = token else { return None };
        Site { before: &tokens[..position], after: &tokens[position + 1..], within }.replacement(group)
    };
    let replacements = Vec::from_iter(tokens.iter().enumerate().map(replaced));
    let each =
        replacements.iter().zip(&tokens).map(|(new, old)| new.clone().unwrap_or_else(|| old.clone().into()));
    replacements.iter().any(Option::is_some).then(|| each.collect())
}

/// The tokens around a group.
struct Site<'t> {
    before: &'t [TokenTree],
    after: &'t [TokenTree],
    within: Delimiter,
}

impl Site<'_> {
    fn replacement(&self, group: &Group) -> Option<TokenStream> {
        if matches!(self.before, [.., name, _] if is_word(Some(name), "stringify")) {
            return None;
        }
        let inner = changed(group.stream(), group.delimiter());
        let content = || inner.clone().unwrap_or_else(|| group.stream());
        let is_attribute =
            group.delimiter() == Delimiter::Bracket && ["#", "#!"].contains(&&*self.symbol_before());
        if let Some(attribute) = is_attribute.then(|| unwrapped(content())).flatten() {
            return Some(regrouped(group, attribute));
        } else if group.delimiter() == Delimiter::None {
            let fragment = unwrapped(content()).unwrap_or_else(content);
            let first = fragment.clone().into_iter().next();
            if self.within == Delimiter::Brace && is_word(first.as_ref(), "let") {
                return Some(quote!(#fragment;));
            } else if self.takes_apart(&fragment, first.as_ref()) {
                let mut parenthesised = Group::new(Delimiter::Parenthesis, fragment);
                parenthesised.set_span(at(group.span()));
                return Some(TokenTree::from(parenthesised).into());
            }
        }
        inner.map(|inner| regrouped(group, inner))
    }

    /// The operator or other punctuation on this side, or nothing.
    fn symbol_before(&self) -> String {
        let marks = self.before.iter().rev().map_while(as_mark).enumerate();
        let marks = marks.take_while(|(back, mark)| {
            *back == 0 || mark.spacing() == Spacing::Joint || mark.as_char() == '#'
        });
        Vec::from_iter(marks.map(|(_, mark)| mark.as_char())).into_iter().rev().collect()
    }

    fn symbol_after(&self) -> String {
        let marks = Vec::from_iter(self.after.iter().map_while(as_mark));
        let joined = marks.iter().take_while(|mark| mark.spacing() == Spacing::Joint).count();
        marks.iter().take(joined + 1).map(|mark| mark.as_char()).collect()
    }

    /// Whether a neighbour could take a part of this fragment. One that is a type or a pattern allows parentheses too.
    fn takes_apart(&self, fragment: &TokenStream, first: Option<&TokenTree>) -> bool {
        let (before, after) = (self.symbol_before(), self.symbol_after());
        let next_group =
            if let Some(TokenTree::Group(it)) = self.after.first() { Some(it.delimiter()) } else { None };
        let is_called = next_group == Some(Delimiter::Parenthesis);
        let has_suffix =
            is_called || next_group == Some(Delimiter::Bracket) || after == "." || after.starts_with('?');
        let is_left = has_suffix || is_operator(&after) || is_word(self.after.first(), "as");
        let is_borrowed = before.ends_with('&') || is_word(self.before.last(), "mut");
        let is_scrutinee = before == "=" && next_group == Some(Delimiter::Brace);
        let is_operand = is_left || is_borrowed || is_scrutinee || is_operator(&before);
        // At the start of a statement, this would be one by itself.
        let starts_as_block = ["if", "match", "unsafe", "loop"].iter().any(|word| is_word(first, word))
            || matches!(first, Some(TokenTree::Group(it)) if it.delimiter() == Delimiter::Brace);
        let is_type = match syn::parse2(fragment.clone()) {
            Ok(
                Type::TraitObject(syn::TypeTraitObject { dyn_token: Some(_), bounds, .. })
                | Type::ImplTrait(syn::TypeImplTrait { bounds, .. }),
            ) => bounds.len() > 1 && is_borrowed,
            _ => is_word(self.before.last(), "as") && after.starts_with('<'),
        };
        is_type
            || match syn::parse2(fragment.clone()) {
                Ok(Expr::Unary(_) | Expr::Reference(_)) => has_suffix,
                Ok(Expr::Lit(_)) => has_suffix && fragment.to_string().starts_with('-'),
                Ok(Expr::Field(_)) => is_called,
                Ok(Expr::Struct(_)) => is_operand || next_group == Some(Delimiter::Brace),
                Ok(Expr::If(_) | Expr::Match(_)) => is_left,
                Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Assign(_)) => {
                    is_operand || starts_as_block
                }
                Ok(Expr::Closure(_) | Expr::Return(_) | Expr::Break(_)) => is_left,
                Ok(_) => false,
                Err(_) => is_borrowed && is_word(first, "mut"),
            }
    }
}

/// The content of a fragment that is all of this code, however many macros have passed it on.
fn unwrapped(code: TokenStream) -> Option<TokenStream> {
    match &*Vec::from_iter(code) {
        [TokenTree::Group(only)] if only.delimiter() == Delimiter::None => {
            Some(unwrapped(only.stream()).unwrap_or_else(|| only.stream()))
        }
        _ => None,
    }
}

/// Whether it binds more tightly than an assignment.
fn is_operator(symbol: &str) -> bool {
    let is_assignment = symbol.ends_with('=') && !["==", "!=", "<=", ">=", "..="].contains(&symbol);
    symbol.contains(|mark| "+-*/%&|^<>=!.@".contains(mark)) && !is_assignment && symbol != "=>"
}

fn as_mark(token: &TokenTree) -> Option<&proc_macro2::Punct> {
    if let TokenTree::Punct(mark) = token { Some(mark) } else { None }
}

fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(it)) if it == word)
}
