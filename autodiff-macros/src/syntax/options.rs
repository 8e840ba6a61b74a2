//! The arguments of `#[differentiable(..)]`.

use proc_macro2::Ident;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Error, Result, Token, parenthesized};

#[derive(Default, Clone)]
pub struct Options {
    /// The word `wrt`, and the names after it.
    pub wrt: Option<(Ident, Vec<Ident>)>,
    /// Callees whose rules are found at link time.
    pub linked: Vec<syn::Path>,
    /// Bounds on the derivative only.
    pub bounds: Vec<syn::WherePredicate>,
    /// On a trait: it is `dyn`-compatible, although its supertraits do not show that.
    pub is_dyn: bool,
    /// Its loops are compiled for `hvp!` too.
    pub is_twice: bool,
    /// It is marked along with others, and may be out of every derivative's reach. Its refusals wait until it runs.
    pub is_lenient: bool,
    /// It is a method that no derivative seems to reach.
    pub is_unreached: bool,
}

impl Options {
    /// The attribute for an item that is marked along with the one that has these options.
    pub fn passed_on(&self) -> syn::Attribute {
        let (runtime, linked, twice) =
            (super::names::runtime(), &self.linked, self.is_twice.then(|| quote!(twice)));
        syn::parse_quote!(#[#runtime::differentiable(__lenient, linked(#(#linked),*), #twice)])
    }
}

impl Parse for Options {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut options = Self::default();
        while !input.is_empty() {
            if input.peek(Token![where]) {
                options.bounds.extend(input.parse::<syn::WhereClause>()?.predicates);
                if !input.is_empty() {
                    return Err(input.error("`where` comes last"));
                }
                break;
            }
            let word = Ident::parse_any(input)?;
            let list;
            if (word == "wrt" || word == "linked") && !input.peek(syn::token::Paren) {
                return Err(Error::new(
                    word.span(),
                    format!("list the names in parentheses: `{word}(a, b)`"),
                ));
            } else if word == "wrt" && options.wrt.is_none() {
                parenthesized!(list in input);
                let names = Punctuated::<_, Token![,]>::parse_terminated_with(&list, Ident::parse_any)?;
                options.wrt = Some((word, names.into_iter().collect()));
            } else if word == "linked" {
                parenthesized!(list in input);
                options.linked.extend(Punctuated::<syn::Path, Token![,]>::parse_terminated(&list)?);
            } else if word == "dyn" {
                options.is_dyn = true;
            } else if word == "twice" {
                options.is_twice = true;
            } else if word == "__lenient" {
                options.is_lenient = true;
            } else if word == "__unreached" {
                (options.is_lenient, options.is_unreached) = (true, true);
            } else if word == "wrt" {
                return Err(Error::new(
                    word.span(),
                    "`wrt` is given twice; list the parameters in one `wrt(..)`",
                ));
            } else {
                return Err(Error::new(
                    word.span(),
                    "expected `wrt(..)`, `linked(..)`, `twice` or `where ..`",
                ));
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(options)
    }
}

/// Removes every attribute whose last segment is `name`, and returns the first.
pub fn take_attribute(attributes: &mut Vec<syn::Attribute>, name: &str) -> Option<syn::Attribute> {
    let is_it = |attribute: &mut syn::Attribute| {
        attribute.path().segments.last().is_some_and(|last| last.ident == name)
    };
    attributes.extract_if(.., is_it).reduce(|first, _| first)
}

/// Whether an item has one of this crate's attributes already, perhaps under a condition.
pub fn has_mark(attributes: &[syn::Attribute]) -> bool {
    let is_derive = |word: &Ident| word == "Differentiable";
    attributes
        .iter()
        .any(|attribute| super::spelling::mentions(attribute, |word| is_mark(word) || is_derive(word)))
}

pub fn is_mark(word: &Ident) -> bool {
    word == "differentiable" || word == "derivative"
}
