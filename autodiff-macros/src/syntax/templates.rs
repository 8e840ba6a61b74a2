//! The items that a `macro_rules!` makes, as far as its unexpanded rules show them.

use super::known::lists;
use super::tokens::regrouped;
use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

/// The rules, with what `change` makes of each one's template.
pub fn map(rules: TokenStream, change: impl Fn(TokenStream) -> TokenStream) -> TokenStream {
    let mut is_after_arrow = false;
    let changed = |token: TokenTree| {
        let is_template = std::mem::replace(&mut is_after_arrow, is_mark(&token, '>'));
        match token {
            TokenTree::Group(template) if is_template => regrouped(&template, change(template.stream())),
            other => other.into(),
        }
    };
    rules.into_iter().map(changed).collect()
}

/// Whether one of these keywords stands at the top of a template, or of a repetition there.
pub fn declares(template: TokenStream, keywords: &str) -> bool {
    let tokens = Vec::from_iter(template);
    tokens.iter().enumerate().any(|(position, token)| match (&tokens[..position], token) {
        ([.., dollar], TokenTree::Group(repeated)) if is_mark(dollar, '$') => {
            declares(repeated.stream(), keywords)
        }
        ([.., TokenTree::Punct(mark)], _) if mark.as_char() != ';' && mark.as_char() != '*' => false,
        (_, TokenTree::Ident(word)) => lists(keywords, &word.to_string()),
        _ => false,
    })
}

/// Each function in these rules, with its name if calls must spell that.
pub fn functions(rules: TokenStream) -> Vec<(Option<Ident>, TokenStream)> {
    const UNSPOKEN: &str = "add sub mul div rem neg from index index_mut sum product next from_iter";
    let (tokens, mut found) = (Vec::from_iter(rules), Vec::new());
    for (position, token) in tokens.iter().enumerate() {
        match (token, &tokens[position + 1..]) {
            (TokenTree::Group(group), _) => found.extend(functions(group.stream())),
            (TokenTree::Ident(word), rest @ [name, ..]) if word == "fn" => {
                let is_body =
                    |it: &_| matches!(it, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace);
                let code = rest.split_inclusive(is_body).next().unwrap_or_default().iter().cloned().collect();
                let is_spoken = |name: &Ident| !lists(UNSPOKEN, name.to_string().trim_end_matches("_assign"));
                let name = if let TokenTree::Ident(name) = name { Some(name.clone()) } else { None };
                found.push((name.filter(is_spoken), code));
            }
            _ => {}
        }
    }
    found
}

fn is_mark(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(mark) if mark.as_char() == wanted)
}
