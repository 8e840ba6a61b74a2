//! Tokens as `macro_rules!` sees them: `..=` or `'a` is one, and so is a fragment that has been matched.

use crate::syntax::fragments::{is_like_block, starts_statement};
use crate::syntax::tokens::regrouped;
use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

const OPERATORS: &str = "== != <= >= && || += -= *= /= %= ^= &= |= << >> <<= >>= .. ... ..= :: -> <- =>";
const SEAL: &str = "__fragment_";

#[derive(Clone)]
pub struct Token(pub Vec<TokenTree>);

impl Token {
    pub fn is(&self, text: &str) -> bool {
        self.group().is_none() && self.0.iter().map(ToString::to_string).collect::<String>() == text
    }

    pub fn ident(&self) -> Option<&Ident> {
        if let [TokenTree::Ident(name)] = &*self.0 { Some(name) } else { None }
    }

    pub fn group(&self) -> Option<&Group> {
        if let [TokenTree::Group(group)] = &*self.0 { Some(group) } else { None }
    }

    pub fn is_lifetime(&self) -> bool {
        matches!(&*self.0, [TokenTree::Punct(_), TokenTree::Ident(_)])
    }

    /// A fragment as one token, which remembers its kind.
    pub fn sealed(kind: &str, tokens: &[Token]) -> Self {
        let seal = format_ident!("{SEAL}{kind}");
        Self(vec![Group::new(Delimiter::None, quote!(#seal #(#tokens)*)).into()])
    }

    /// The kind and tokens of a sealed fragment.
    pub fn fragment(&self) -> Option<(String, Vec<Token>)> {
        let mut tokens = split(self.group().filter(|it| it.delimiter() == Delimiter::None)?.stream());
        let kind = tokens.first()?.ident()?.to_string().strip_prefix(SEAL)?.to_owned();
        Some((kind, tokens.split_off(1)))
    }
}

impl ToTokens for Token {
    fn to_tokens(&self, output: &mut TokenStream) {
        let mut trees = self.0.clone();
        // It must not join whatever follows it in an expansion.
        if let Some(TokenTree::Punct(last)) = trees.last_mut() {
            let span = last.span();
            *last = Punct::new(last.as_char(), Spacing::Alone);
            last.set_span(span);
        }
        output.extend(trees);
    }
}

pub fn split(stream: TokenStream) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    for tree in stream {
        let continues = |last: &&mut Token| match (last.0.last(), &tree) {
            (Some(TokenTree::Punct(mark)), TokenTree::Ident(_)) => mark.as_char() == '\'',
            (Some(TokenTree::Punct(mark)), TokenTree::Punct(_)) if mark.spacing() == Spacing::Joint => {
                let text: String = last.0.iter().chain([&tree]).map(ToString::to_string).collect();
                OPERATORS.split(' ').any(|operator| operator == text)
            }
            _ => false,
        };
        match tokens.last_mut().filter(continues) {
            Some(last) => last.0.push(tree),
            None => tokens.push(Token(vec![tree])),
        }
    }
    tokens
}

pub fn is_keyword(word: &Ident) -> bool {
    syn::parse2::<Ident>(word.to_token_stream()).is_err()
}

/// Code that parses as these tokens do. The arguments of macros stay sealed, for their own matchers.
pub fn unseal(tokens: &[Token]) -> TokenStream {
    (0..tokens.len()).map(|i| unseal_one(tokens, i)).collect()
}

pub fn unseal_one(tokens: &[Token], i: usize) -> TokenStream {
    let (before, token, next) = (&tokens[..i], &tokens[i], tokens.get(i + 1));
    let Some((kind, inner)) = token.fragment() else {
        let is_arguments = matches!(before, [.., name, bang] if bang.is("!") && name.ident().is_some_and(|it| !is_keyword(it)));
        return match token.group() {
            Some(group) if !is_arguments => regrouped(group, unseal(&split(group.stream()))),
            _ => token.to_token_stream(),
        };
    };
    let needs_parentheses = match &*kind {
        // It ends a statement, as it would if it were written out.
        "expr" if is_statement(before, &inner) && next.is_some() => false,
        "expr" => !matches!(&*inner, [only] if only.group().is_none()),
        "literal" => inner.len() > 1 && next.is_some_and(|it| it.is(".") || it.is("?")),
        "pat" => {
            inner.iter().any(|it| it.is("|")) || before.last().is_some_and(|it| it.is("&") || it.is("&&"))
        }
        _ => false,
    };
    let code = unseal(&inner);
    if needs_parentheses { quote!((#code)) } else { code }
}

fn is_statement(before: &[Token], fragment: &[Token]) -> bool {
    starts_statement(&Vec::from_iter(before.iter().flat_map(|token| token.0.clone())))
        && syn::parse2(unseal(fragment)).is_ok_and(|it| is_like_block(&it))
}

pub fn is_seal(word: &Ident) -> bool {
    word.to_string().starts_with(SEAL)
}
