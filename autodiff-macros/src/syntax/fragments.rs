//! The fragments of a `macro_rules!`, such as `$k:expr`.
//!
//! Each comes in an invisible group, which rustc ignores in what a procedural macro gives back. So `x * $k` would lose
//! its precedence, even where it is passed on untouched. A name that is raw for no reason is made plain here too, so
//! that no pass meets two spellings of one name.

use super::tokens::{at, regrouped};
use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Expr, Type};

/// The same code, with parentheses around each fragment that needs them. An attribute, a `let` or a
/// block that ends a statement loses its group.
pub fn spelled_out(code: impl Into<TokenStream>) -> TokenStream {
    let code = code.into();
    changed(code.clone(), Delimiter::None).unwrap_or(code)
}

/// `None` if there is no such fragment. A group that is made anew loses the spans of its delimiters.
fn changed(code: TokenStream, within: Delimiter) -> Option<TokenStream> {
    let tokens = Vec::from_iter(code);
    let replaced = |(position, token): (usize, &TokenTree)| {
        let site = Site { before: &tokens[..position], after: &tokens[position + 1..], within };
        match token {
            TokenTree::Group(group) => site.replacement(group),
            TokenTree::Ident(name) => plain(name).map(ToTokens::into_token_stream),
            _ => None,
        }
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
        let called = match self.before {
            [.., TokenTree::Ident(name), TokenTree::Punct(mark)] if mark.as_char() == '!' => Some(name),
            _ => None,
        };
        let called = called.filter(|_| group.delimiter() != Delimiter::None);
        if called.is_some_and(|name| name == "stringify") {
            return None;
        }
        // A macro's braces hold no statements of their own.
        let inner = changed(group.stream(), called.map_or(group.delimiter(), |_| Delimiter::None));
        let content = || inner.clone().unwrap_or_else(|| group.stream());
        let is_attribute =
            group.delimiter() == Delimiter::Bracket && ["#", "#!"].contains(&&*self.symbol_before());
        if let Some(attribute) = is_attribute.then(|| unwrapped(content())).flatten() {
            return Some(regrouped(group, attribute));
        } else if group.delimiter() == Delimiter::None {
            let fragment = unwrapped(content()).unwrap_or_else(content);
            let first = fragment.clone().into_iter().next();
            if self.within == Delimiter::Brace && is_word(first.as_ref(), "let") {
                return Some(if self.symbol_after().starts_with(';') {
                    fragment
                } else {
                    quote!(#fragment;)
                });
            } else if self.ends_statement(&fragment) {
                return Some(fragment);
            } else if self.takes_apart(&fragment, first.as_ref()) {
                let mut parenthesised = Group::new(Delimiter::Parenthesis, fragment);
                parenthesised.set_span(at(group.span()));
                return Some(TokenTree::from(parenthesised).into());
            }
        }
        inner.map(|inner| regrouped(group, inner))
    }

    /// Whether this fragment is a statement or an arm by itself, as `syn` sees only of one that is written out.
    fn ends_statement(&self, fragment: &TokenStream) -> bool {
        self.within == Delimiter::Brace
            && !self.after.is_empty()
            && starts_statement(self.before)
            && syn::parse2(fragment.clone()).is_ok_and(|it| is_like_block(&it))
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
        let has = |wanted: fn(&TokenTree) -> bool| fragment.clone().into_iter().any(|token| wanted(&token));
        let has_braces =
            has(|token| matches!(token, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace));
        let is_cut = starts_as_block || (has_braces && next_group == Some(Delimiter::Brace));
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
                Ok(Expr::Field(_)) => is_called || is_cut,
                Ok(Expr::Index(_) | Expr::MethodCall(_) | Expr::Try(_)) => is_cut,
                Ok(Expr::Struct(_)) => is_operand || is_cut,
                Ok(Expr::Range(syn::ExprRange { start: None, end: None, .. })) => false,
                Ok(Expr::If(_) | Expr::Match(_)) => is_left,
                Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Assign(_)) => {
                    is_operand || is_cut
                }
                Ok(Expr::Closure(_) | Expr::Return(_) | Expr::Break(_)) => is_left,
                Ok(_) => false,
                Err(_) => {
                    let has_cases = has(|token| as_mark(token).is_some_and(|mark| mark.as_char() == '|'));
                    (is_borrowed || before == "@") && (has_cases || is_word(first, "mut"))
                }
            }
    }
}

/// Whether a statement or an arm's body may start after these tokens of a block.
pub fn starts_statement(before: &[TokenTree]) -> bool {
    match before {
        [] => true,
        [earlier @ .., TokenTree::Punct(mark), TokenTree::Group(_)] if mark.as_char() == '#' => {
            starts_statement(earlier)
        }
        [.., TokenTree::Group(last)] => matches!(last.delimiter(), Delimiter::Brace | Delimiter::None),
        [.., TokenTree::Punct(first), TokenTree::Punct(second)]
            if (first.as_char(), second.as_char()) == ('=', '>') =>
        {
            true
        }
        [.., last] => as_mark(last).is_some_and(|mark| mark.as_char() == ';'),
    }
}

/// Whether it needs no semicolon to be a statement.
pub fn is_like_block(expr: &Expr) -> bool {
    match expr {
        Expr::Group(inner) => is_like_block(&inner.expr),
        Expr::Block(_) | Expr::Unsafe(_) | Expr::Const(_) | Expr::If(_) | Expr::Match(_) => true,
        _ => matches!(expr, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_)),
    }
}

/// A raw name without its `r#`, unless it is a keyword in some edition.
fn plain(name: &Ident) -> Option<Ident> {
    let plain = name.unraw();
    (plain != *name && plain != "gen" && syn::parse2::<Ident>(plain.to_token_stream()).is_ok())
        .then_some(plain)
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
