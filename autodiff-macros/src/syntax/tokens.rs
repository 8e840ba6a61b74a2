//! Spans and fragments that all generated code uses.

use super::lints::allowing;
use super::names::Private;
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::quote;
use std::sync::LazyLock;

/// Where generated code stands for the source at `span`: errors point there, but it is not the user's code
/// for hygiene, lints or editions.
pub fn at(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

/// The runtime's hidden module, named at `span`.
pub fn runtime_at(span: Span) -> Private {
    Private(at(span))
}

/// The crate's edition, as Cargo tells it to rustc.
pub static EDITION: LazyLock<u16> = LazyLock::new(|| {
    let year = |argument: std::ffi::OsString| argument.to_str()?.strip_prefix("--edition=")?.parse().ok();
    std::env::args_os().find_map(year).unwrap_or(2024)
});

/// Code that starts and ends at `span`, so that an error or a `#[track_caller]` panic in it points there, and
/// not at the attribute. Only tokens without hygiene become the user's: punctuation, parentheses, global paths.
pub fn standing_for(code: TokenStream, span: Span) -> TokenStream {
    let mut tokens: Vec<_> = code.into_iter().collect();
    let is_colon = |token: &TokenTree| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ':');
    let (mut is_in_path, count) = (tokens.first().is_some_and(is_colon), tokens.len());
    // In 2015 the user's `::` leads to the crate's own root, and not to other crates.
    for (position, token) in tokens.iter_mut().enumerate().filter(|it| !(is_colon(it.1) && *EDITION == 2015))
    {
        is_in_path &= is_colon(token) || matches!(token, TokenTree::Ident(_));
        let is_end = position == 0 || position + 1 == count;
        let is_round = matches!(token, TokenTree::Group(it) if it.delimiter() == Delimiter::Parenthesis);
        if is_in_path || matches!(token, TokenTree::Punct(_)) || (is_end && is_round) {
            token.set_span(span);
        } else if is_end {
            token.set_span(token.span().located_at(span));
        }
    }
    tokens.into_iter().collect()
}

/// The same code, for which an error shows only the line of the attribute.
pub fn unquoted(code: TokenStream) -> TokenStream {
    respanned(code, &|span| span.located_at(Span::call_site()))
}

/// The same code, with what `change` makes of each token's span.
pub fn respanned(code: TokenStream, change: &impl Fn(Span) -> Span) -> TokenStream {
    let moved = |mut token: TokenTree| {
        let span = change(token.span());
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), respanned(group.stream(), change)).into();
        }
        token.set_span(span);
        token
    };
    code.into_iter().map(moved).collect()
}

/// These tokens in the delimiters of the `original`, and at its span.
pub fn regrouped(original: &Group, tokens: TokenStream) -> TokenStream {
    let mut group = Group::new(original.delimiter(), tokens);
    group.set_span(original.span());
    TokenTree::from(group).into()
}

/// Statements that are type-checked, for what they tell inference, but never run or borrow-checked.
pub fn never_run(statements: TokenStream) -> TokenStream {
    quote!(if false { loop {} #statements })
}

/// The attribute that forces inlining. A debug build is spared, since it would only get larger frames.
pub fn always_inline() -> TokenStream {
    quote!(#[cfg_attr(not(debug_assertions), inline(always))])
}

/// Users' lints are for users' code. What they would say about a body, they say about the original.
pub fn quiet() -> TokenStream {
    allowing(
        "warnings unused unreachable_code unreachable_pub unnameable_types unused_qualifications unused_results \
         missing_docs missing_debug_implementations missing_copy_implementations nonstandard_style refining_impl_trait \
         rust_2018_idioms clippy::all clippy::pedantic clippy::nursery clippy::restriction",
    )
}
