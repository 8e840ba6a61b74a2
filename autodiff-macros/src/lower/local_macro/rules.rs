//! Matching and transcription. rustc expands the original too, so what it rejects need not be noticed here.

use super::hygiene::Marks;
use super::tokens::{Token, split, unseal_one};
use crate::syntax::tokens::{EDITION, regrouped};
use proc_macro2::{Delimiter, Group, TokenStream};
use quote::{ToTokens, quote};
use std::collections::HashMap;
use std::ops::RangeInclusive;
use syn::parse::{ParseStream, Parser};

/// A part of a matcher or a transcriber.
pub enum Piece {
    Token(Token),
    Group(Group, Vec<Piece>),
    /// `$name`, with its `:fragment` in a matcher.
    Variable(String, String),
    /// `$( .. ) separator *`, with the least and most repetitions.
    Repetition(Vec<Piece>, Vec<Piece>, RangeInclusive<usize>),
}

#[derive(Clone)]
pub enum Capture {
    One(Token),
    Many(Vec<Capture>),
}

pub type Captures = HashMap<String, Capture>;

pub fn pieces(tokens: TokenStream, is_matcher: bool) -> Vec<Piece> {
    let (mut tokens, mut parsed) = (split(tokens).into_iter().peekable(), Vec::new());
    while let Some(token) = tokens.next() {
        let operand = tokens.next_if(|_| token.is("$"));
        parsed.push(match (&operand, operand.as_ref().unwrap_or(&token).group()) {
            (Some(word), None) if word.is("crate") => Piece::Token(word.clone()),
            (Some(name), None) => {
                let kind = tokens.next_if(|colon| is_matcher && colon.is(":")).and_then(|_| tokens.next());
                Piece::Variable(name.to_token_stream().to_string(), kind.to_token_stream().to_string())
            }
            (Some(_), Some(group)) => {
                let separator = tokens.next_if(|it| !(it.is("*") || it.is("+") || it.is("?")));
                let operator = tokens.next();
                let is = |mark| operator.as_ref().is_some_and(|operator| operator.is(mark));
                let counts = usize::from(is("+"))..=if is("?") { 1 } else { usize::MAX };
                let separator = separator.into_iter().map(Piece::Token).collect();
                Piece::Repetition(pieces(group.stream(), is_matcher), separator, counts)
            }
            (None, Some(group)) => Piece::Group(group.clone(), pieces(group.stream(), is_matcher)),
            (None, None) => Piece::Token(token),
        });
    }
    parsed
}

pub struct Matcher<'a> {
    pub marks: &'a Marks,
    /// Whether a later rule would be tried. If not, rustc has shown that this one matches.
    pub has_rival: bool,
}

impl Matcher<'_> {
    pub fn whole(&self, matcher: &[Piece], input: TokenStream) -> Result<Option<Captures>, String> {
        let input = split(input);
        let mut ways = self.prefixes(matcher, &input, 0)?.into_iter();
        Ok(ways.find(|(end, _)| *end == input.len()).map(|(_, captures)| captures))
    }

    /// Each way to match from `start`, and where it ends. As in rustc, a repetition is not greedy.
    fn prefixes(
        &self,
        matcher: &[Piece],
        input: &[Token],
        start: usize,
    ) -> Result<Vec<(usize, Captures)>, String> {
        let mut ways = vec![(start, Captures::new())];
        for piece in matcher {
            for (at, before) in std::mem::take(&mut ways) {
                for (end, mut captures) in self.piece(piece, input, at)? {
                    captures.extend(before.clone());
                    ways.push((end, captures));
                }
            }
        }
        Ok(ways)
    }

    fn piece(&self, piece: &Piece, input: &[Token], at: usize) -> Result<Vec<(usize, Captures)>, String> {
        let way = match (piece, input.get(at)) {
            (Piece::Repetition(inner, separator, counts), _) => {
                let (mut open, mut ways) = (vec![(at, Vec::<Captures>::new())], Vec::new());
                while let Some((at, rounds)) = open.pop() {
                    if counts.contains(&rounds.len()) {
                        let each = |name| rounds.iter().filter_map(|it| it.get(name).cloned()).collect();
                        let all =
                            variables(inner).into_iter().map(|it| (it.to_owned(), Capture::Many(each(it))));
                        ways.push((at, all.collect()));
                    }
                    let separator = if rounds.is_empty() { &[][..] } else { separator };
                    if rounds.len() < *counts.end()
                        && let Some((next, _)) = self.prefixes(separator, input, at)?.pop()
                    {
                        let longer = self.prefixes(inner, input, next)?.into_iter().filter(|it| it.0 > at);
                        open.extend(longer.map(|(end, round)| (end, [&rounds[..], &[round]].concat())));
                    }
                }
                return Ok(ways);
            }
            (Piece::Variable(name, kind), _) => self
                .fragment(kind, &input[at..])?
                .map(|(length, token)| (length, [(name.clone(), Capture::One(token))].into())),
            (_, None) => None,
            (Piece::Token(expected), Some(token)) => {
                let text = |token: &Token| self.marks.erase(token.to_token_stream()).to_string();
                (token.group().is_none() && text(token) == text(expected)).then(|| (1, Captures::new()))
            }
            (Piece::Group(expected, inner), Some(token)) => match token.group() {
                Some(group)
                    if expected.delimiter() == Delimiter::None && group.delimiter() == Delimiter::None =>
                {
                    return Err("a rule matches on a fragment of another macro; write the code out".into());
                }
                Some(group) if group.delimiter() == expected.delimiter() => {
                    self.whole(inner, group.stream())?.map(|captures| (1, captures))
                }
                _ => None,
            },
        };
        Ok(way.map(|(length, captures)| (at + length, captures)).into_iter().collect())
    }

    /// The fragment that starts `input`, and how many tokens it takes.
    fn fragment(&self, written: &str, input: &[Token]) -> Result<Option<(usize, Token)>, String> {
        // With the kinds of forwarded fragment that it can start with.
        let (kind, starts): (_, &[&str]) = match written {
            "tt" | "ident" | "lifetime" => (written, &[]),
            "expr" | "expr_2021" => ("expr", &["expr", "literal", "path", "block"]),
            "pat" | "pat_param" => ("pat", &["pat", "expr", "literal", "path"]),
            "ty" | "path" => (written, &["ty", "path"]),
            "literal" => (written, &["literal", "expr"]),
            "block" => (written, &["block"]),
            _ => return Err(format!("`{written}` fragments are not supported; use `tt`, `expr` or `block`")),
        };
        let Some(first) = input.first() else { return Ok(None) };
        let forwarded = first.fragment().map(|(kind, _)| kind);
        let is_foreign =
            forwarded.is_none() && first.group().is_some_and(|it| it.delimiter() == Delimiter::None);
        let is_new_expression = first.is("_") || first.is("const");
        if self.has_rival && ((is_foreign && kind != "tt") || (written == "expr" && is_new_expression)) {
            return Err("which rule matches depends on the edition or on another macro; give each rule a macro of its own".into());
        }
        let length = match kind {
            "tt" => Some(1),
            "ident" => ((first.ident().is_some() && !first.is("_")) || is_foreign).then_some(1),
            "lifetime" => (first.is_lifetime() || is_foreign).then_some(1),
            _ if forwarded.as_ref().is_some_and(|it| !starts.contains(&&**it)) => None,
            "expr" if first.is("let") || (written == "expr_2021" && is_new_expression) => None,
            "literal" if is_foreign => Some(1),
            "literal" => (1..=input.len().min(2)).find(|&length| is_literal(&input[..length])),
            "pat" if *EDITION < 2021 => parsed_length("pat_param", input),
            _ => parsed_length(written, input),
        };
        Ok(length.map(|length| match &input[..length] {
            [only] if starts.is_empty() || forwarded.as_deref() == Some(kind) => (1, only.clone()),
            tokens => (length, Token::sealed(kind, tokens)),
        }))
    }
}

fn is_literal(tokens: &[Token]) -> bool {
    match tokens {
        [minus, rest] => minus.is("-") && is_literal(std::slice::from_ref(rest)),
        [only] => match only.fragment() {
            Some((kind, inner)) => (kind == "literal" || kind == "expr") && is_literal(&inner),
            None => syn::parse2::<syn::Lit>(only.to_token_stream()).is_ok(),
        },
        _ => false,
    }
}

/// How many tokens the parser of this kind of fragment takes.
fn parsed_length(kind: &str, input: &[Token]) -> Option<usize> {
    let code: Vec<_> = (0..input.len()).map(|i| unseal_one(input, i)).collect();
    let parse = |input: ParseStream| {
        match kind {
            "ty" => drop(input.parse::<syn::Type>()?),
            "path" => drop(input.parse::<syn::TypePath>()?),
            "block" => drop(input.parse::<syn::Block>()?),
            "pat" => drop(syn::Pat::parse_multi_with_leading_vert(input)?),
            "pat_param" => drop(syn::Pat::parse_single(input)?),
            _ => drop(input.parse::<syn::Expr>()?),
        }
        input.parse::<TokenStream>()
    };
    let mut left = parse.parse2(quote!(#(#code)*)).ok()?.into_iter().count();
    let mut length = input.len();
    while left > 0 {
        length = length.checked_sub(1)?;
        left = left.checked_sub(code[length].clone().into_iter().count())?;
    }
    Some(length)
}

fn variables(pieces: &[Piece]) -> Vec<&str> {
    let each = pieces.iter().flat_map(|piece| match piece {
        Piece::Variable(name, _) => vec![name.as_str()],
        Piece::Group(_, inner) | Piece::Repetition(inner, ..) => variables(inner),
        Piece::Token(_) => Vec::new(),
    });
    each.collect()
}

/// `mark` is shown each token that the transcriber itself writes, attributes apart.
pub fn transcribe(
    pieces: &[Piece],
    captures: &Captures,
    mark: &mut dyn FnMut(&Token) -> Token,
) -> Result<TokenStream, String> {
    let (mut output, mut is_attribute) = (TokenStream::new(), false);
    for piece in pieces {
        match piece {
            Piece::Token(token) => mark(token).to_tokens(&mut output),
            Piece::Group(original, inner) if is_attribute => {
                output.extend(regrouped(original, transcribe(inner, captures, &mut Token::clone)?));
            }
            Piece::Group(original, inner) => {
                output.extend(regrouped(original, transcribe(inner, captures, mark)?))
            }
            Piece::Variable(name, _) => match captures.get(name) {
                Some(Capture::One(token)) => token.to_tokens(&mut output),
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
                    output.extend(transcribe(if i > 0 { separator } else { &[] }, &round, mark)?);
                    output.extend(transcribe(inner, &round, mark)?);
                }
            }
        }
        is_attribute = matches!(piece, Piece::Token(token) if token.is("#"));
    }
    Ok(output)
}
