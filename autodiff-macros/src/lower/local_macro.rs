//! An expander for a `macro_rules!` that is defined inside a differentiable body.

use crate::ir::{Local, LocalId};
use crate::syntax::spelling::{is_capitalised, mentions};
use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use std::collections::HashMap;
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::visit::Visit;

pub struct LocalMacro {
    pub name: Ident,
    rules: Vec<(Vec<Piece>, Vec<Piece>)>,
    /// The variables that were in scope at the definition, which its own names mean.
    scope: Vec<LocalId>,
    tokens: TokenStream,
}

/// A part of a matcher or a transcriber.
enum Piece {
    Token(TokenTree),
    Group(Group, Vec<Piece>),
    /// `$name`, with its `:fragment` in a matcher.
    Variable(String, Option<String>),
    /// `$( .. ) separator *`, with the least and most repetitions.
    Repetition(Vec<Piece>, Vec<Piece>, std::ops::RangeInclusive<usize>),
}

#[derive(Clone)]
enum Capture {
    One(TokenStream),
    Many(Vec<Capture>),
}

type Captures = HashMap<String, Capture>;

impl LocalMacro {
    pub fn parse(name: &Ident, tokens: TokenStream, scope: Vec<LocalId>) -> Self {
        let groups = tokens
            .clone()
            .into_iter()
            .filter_map(|token| if let TokenTree::Group(it) = token { Some(it) } else { None });
        let groups: Vec<_> = groups.collect();
        let rule = |pair: &[Group]| (pieces(pair[0].stream(), true), pieces(pair[1].stream(), false));
        Self { name: name.clone(), rules: groups.chunks_exact(2).map(rule).collect(), scope, tokens }
    }

    /// The variables around the definition that an expansion may name.
    pub fn variables(&self, locals: &[Local]) -> Vec<LocalId> {
        let is_named = |local: &LocalId| mentions(&self.tokens, |word| *word == locals[local.0].name);
        self.scope.iter().copied().filter(is_named).collect()
    }

    /// The expansion of a call with these arguments, made where the variables `scope` are visible.
    pub fn expand(
        &self,
        arguments: TokenStream,
        suffix: &Ident,
        scope: &[LocalId],
        locals: &[Local],
    ) -> Result<TokenStream, String> {
        let attempt = |matcher: &[Piece]| {
            let mut captures = Captures::new();
            let matched =
                (|input: ParseStream| match_all(matcher, input, &mut captures)).parse2(arguments.clone());
            matched.ok().map(|()| captures)
        };
        let mut rules = self.rules.iter();
        let (captures, transcriber) =
            rules.find_map(|rule| Some((attempt(&rule.0)?, &rule.1))).ok_or("no rule matches")?;

        // Hygiene: a variable that the macro itself binds gets a name of its own. To find those, every
        // name is first marked, and the expansion parsed.
        let marked = transcribe(transcriber, &captures, &|name| {
            if syn::parse2::<Ident>(name.to_token_stream()).is_ok() {
                format_ident!("{}{suffix}", name.unraw())
            } else {
                name.clone()
            }
        })?;
        let bound = bound_names(marked);
        let is_bound = |name: &Ident| bound.contains(&format!("{}{suffix}", name.unraw()));

        let meaning = |scope: &[LocalId], name: &Ident| {
            scope.iter().rev().find(|it| locals[it.0].name == *name).copied()
        };
        let shadowed = std::cell::RefCell::new(None);
        let expansion = transcribe(transcriber, &captures, &|name| {
            if is_bound(name) && !is_capitalised(name) {
                if meaning(&self.scope, name).is_some() {
                    shadowed.replace(Some(name.clone()));
                }
                return format_ident!("{}{suffix}", name.unraw(), span = name.span());
            }
            if meaning(&self.scope, name) != meaning(scope, name) {
                shadowed.replace(Some(name.clone()));
            }
            name.clone()
        })?;
        match shadowed.into_inner() {
            Some(name) => Err(format!("`{name}` names two variables in and around it; rename one")),
            None => Ok(expansion),
        }
    }
}

/// The variables that some statements bind.
fn bound_names(statements: TokenStream) -> Vec<String> {
    struct Bound(Vec<String>);
    impl Visit<'_> for Bound {
        fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
            self.0.push(binding.ident.to_string());
            syn::visit::visit_pat_ident(self, binding);
        }
    }
    let mut bound = Bound(Vec::new());
    syn::Block::parse_within
        .parse2(statements)
        .iter()
        .flatten()
        .for_each(|statement| bound.visit_stmt(statement));
    bound.0
}

fn pieces(tokens: TokenStream, is_matcher: bool) -> Vec<Piece> {
    let is_mark = |token: &TokenTree, marks: &str| matches!(token, TokenTree::Punct(it) if marks.contains(it.as_char()));
    let (mut tokens, mut parsed) = (tokens.into_iter().peekable(), Vec::new());
    while let Some(token) = tokens.next() {
        let operand = if is_mark(&token, "$") { tokens.next() } else { None };
        parsed.push(match (token, operand) {
            (_, Some(TokenTree::Ident(name))) if name == "crate" => Piece::Token(name.into()),
            (_, Some(TokenTree::Ident(name))) => {
                let fragment =
                    tokens.next_if(|colon| is_matcher && is_mark(colon, ":")).and_then(|_| tokens.next());
                Piece::Variable(name.to_string(), fragment.map(|fragment| fragment.to_string()))
            }
            (_, Some(TokenTree::Group(group))) => {
                let mut marks: Vec<_> =
                    std::iter::from_fn(|| tokens.next_if(|it| !is_mark(it, "*+?"))).collect();
                let mut operator = tokens.next();
                // In `$(..)+*`, the `+` is the separator.
                if let Some(second) = tokens.next_if(|it| marks.is_empty() && is_mark(it, "*+")) {
                    marks.extend(operator.replace(second));
                }
                let is = |mark| operator.as_ref().is_some_and(|operator| is_mark(operator, mark));
                let counts = usize::from(is("+"))..=if is("?") { 1 } else { usize::MAX };
                Piece::Repetition(pieces(group.stream(), is_matcher), separator(marks), counts)
            }
            (TokenTree::Group(group), _) => Piece::Group(group.clone(), pieces(group.stream(), is_matcher)),
            (token, _) => Piece::Token(token),
        });
    }
    parsed
}

/// A separator's last mark touched the `*` after it, and must not join what follows in the expansion.
fn separator(mut marks: Vec<TokenTree>) -> Vec<Piece> {
    if let Some(TokenTree::Punct(last)) = marks.last_mut() {
        *last = proc_macro2::Punct::new(last.as_char(), proc_macro2::Spacing::Alone);
    }
    marks.into_iter().map(Piece::Token).collect()
}

fn match_all(matcher: &[Piece], input: ParseStream, captures: &mut Captures) -> syn::Result<()> {
    for piece in matcher {
        match piece {
            Piece::Token(token) if input.parse::<TokenTree>()?.to_string() == token.to_string() => {}
            Piece::Token(_) => return Err(input.error("another token")),
            Piece::Group(expected, inner) => {
                let group: Group = input.parse()?;
                if group.delimiter() != expected.delimiter() {
                    return Err(input.error("another delimiter"));
                }
                (|input: ParseStream| match_all(inner, input, captures)).parse2(group.stream())?;
            }
            Piece::Variable(name, kind) => {
                captures
                    .insert(name.clone(), Capture::One(fragment(kind.as_deref().unwrap_or("tt"), input)?));
            }
            Piece::Repetition(inner, separator, counts) => {
                let mut rounds: Vec<Captures> = Vec::new();
                while !input.is_empty() && rounds.len() < *counts.end() {
                    let (ahead, mut round) = (input.fork(), Captures::new());
                    let separated = rounds.is_empty() || match_all(separator, &ahead, &mut round).is_ok();
                    if !separated
                        || match_all(inner, &ahead, &mut round).is_err()
                        || ahead.cursor() == input.cursor()
                    {
                        break;
                    }
                    input.advance_to(&ahead);
                    rounds.push(round);
                }
                if !counts.contains(&rounds.len()) {
                    return Err(input.error("too few repetitions"));
                }
                for name in variables(inner) {
                    let each = rounds.iter_mut().filter_map(|round| round.remove(name)).collect();
                    captures.insert(name.to_owned(), Capture::Many(each));
                }
            }
        }
    }
    Ok(())
}

fn fragment(kind: &str, input: ParseStream) -> syn::Result<TokenStream> {
    Ok(match kind {
        // An expression keeps its precedence wherever it is put.
        "expr" | "expr_2021" => {
            Group::new(Delimiter::Parenthesis, input.parse::<syn::Expr>()?.into_token_stream())
                .into_token_stream()
        }
        "ident" => Ident::parse_any(input)?.into_token_stream(),
        "literal" => input.parse::<syn::Lit>()?.into_token_stream(),
        "ty" => input.parse::<syn::Type>()?.into_token_stream(),
        "path" => input.parse::<syn::Path>()?.into_token_stream(),
        "block" => input.parse::<syn::Block>()?.into_token_stream(),
        "lifetime" => input.parse::<syn::Lifetime>()?.into_token_stream(),
        "pat" => syn::Pat::parse_multi_with_leading_vert(input)?.into_token_stream(),
        "pat_param" => syn::Pat::parse_single(input)?.into_token_stream(),
        "tt" if input.peek(syn::Lifetime) => input.parse::<syn::Lifetime>()?.into_token_stream(),
        "tt" => match input.fork().parse::<syn::BinOp>() {
            Ok(_) => input.parse::<syn::BinOp>()?.into_token_stream(),
            Err(_) => input.parse::<TokenTree>()?.into_token_stream(),
        },
        other => return Err(input.error(format!("`{other}` fragments are not supported"))),
    })
}

fn variables(pieces: &[Piece]) -> Vec<&str> {
    let each = pieces.iter().flat_map(|piece| match piece {
        Piece::Variable(name, _) => vec![name.as_str()],
        Piece::Group(_, inner) | Piece::Repetition(inner, ..) => variables(inner),
        Piece::Token(_) => Vec::new(),
    });
    each.collect()
}

/// `rename` is shown each name that the transcriber itself writes, members apart.
fn transcribe(
    pieces: &[Piece],
    captures: &Captures,
    rename: &dyn Fn(&Ident) -> Ident,
) -> Result<TokenStream, String> {
    let (mut output, mut is_member) = (TokenStream::new(), false);
    for piece in pieces {
        match piece {
            Piece::Token(TokenTree::Ident(name)) if !is_member => rename(name).to_tokens(&mut output),
            Piece::Token(token) => token.to_tokens(&mut output),
            Piece::Group(original, inner) => {
                let mut group = Group::new(original.delimiter(), transcribe(inner, captures, rename)?);
                group.set_span(original.span());
                group.to_tokens(&mut output);
            }
            Piece::Variable(name, _) => match captures.get(name) {
                Some(Capture::One(tokens)) => tokens.to_tokens(&mut output),
                _ => return Err(format!("`${name}` is not bound here")),
            },
            Piece::Repetition(inner, separator, _) => {
                let repeated = |name| {
                    if let Some(Capture::Many(each)) = captures.get(name) { Some((name, each)) } else { None }
                };
                let repeated: Vec<(&str, _)> = variables(inner).into_iter().filter_map(repeated).collect();
                for i in 0..repeated.iter().map(|(_, each)| each.len()).min().unwrap_or(0) {
                    let mut round = captures.clone();
                    round.extend(repeated.iter().map(|(name, each)| ((*name).to_owned(), each[i].clone())));
                    output.extend(transcribe(if i > 0 { separator } else { &[] }, &round, rename)?);
                    output.extend(transcribe(inner, &round, rename)?);
                }
            }
        }
        is_member =
            !is_member && matches!(piece, Piece::Token(TokenTree::Punct(mark)) if mark.as_char() == '.');
    }
    Ok(output)
}
