//! `#[cfg]`, which an attribute sees before rustc has applied it.
//!
//! Only rustc knows whether a condition holds. So the macro first answers with its own input twice, once under the
//! condition and once under its opposite, each with the answer written in. It then drops what is configured out.

use super::spelling::{last_name, mentions};
use super::tokens::regrouped;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};

const ALWAYS: &str = "all()";
const NEVER: &str = "any()";

/// The first condition in `tokens` that has no answer.
pub fn open_condition(tokens: &TokenStream) -> Option<TokenStream> {
    let mut open = None;
    rewrite(tokens.clone(), &mut |condition| {
        // A `$` is in a macro's definition, and has no meaning yet.
        let text = spelled(&condition);
        if open.is_none() && text != ALWAYS && text != NEVER && !text.contains('$') {
            open = Some(condition.clone());
        }
        condition
    });
    open
}

/// Two calls of the macro, which `again` makes, if a condition in `tokens` is still open.
pub fn split(tokens: &TokenStream, again: impl Fn(TokenStream) -> TokenStream) -> Option<TokenStream> {
    let open = open_condition(tokens)?;
    let [holds, fails] = [quote!(all()), quote!(any())].map(|answer| {
        let mut decide = |it: TokenStream| if spelled(&it) == spelled(&open) { answer.clone() } else { it };
        again(rewrite(tokens.clone(), &mut decide))
    });
    Some(quote!(#[cfg(#open)] #holds #[cfg(not(#open))] #fails))
}

fn spelled(tokens: &TokenStream) -> String {
    tokens.to_string().replace(' ', "")
}

/// Replaces the condition of each `#[cfg]`.
fn rewrite(tokens: TokenStream, replace: &mut dyn FnMut(TokenStream) -> TokenStream) -> TokenStream {
    // The `#` or `#!` that came last.
    let mut opening = TokenStream::new();
    let rewritten = tokens.into_iter().map(|token| {
        let before = std::mem::take(&mut opening);
        let group = match &token {
            TokenTree::Group(group) => group,
            TokenTree::Punct(mark)
                if mark.as_char() == '#' || (mark.as_char() == '!' && !before.is_empty()) =>
            {
                opening = quote!(#before #mark);
                return token.into();
            }
            _ => return token.into(),
        };
        let attributes = (!before.is_empty()).then(|| attribute(group.stream(), replace)).flatten();
        let streams = attributes.unwrap_or_else(|| vec![rewrite(group.stream(), replace)]);
        let mut groups = streams.into_iter().map(|stream| regrouped(group, stream));
        let first = groups.next();
        quote!(#first #(#before #groups)*)
    });
    rewritten.collect()
}

/// The same for one attribute, if it has a condition that matters. A `#[cfg_attr]` that holds becomes its attributes.
fn attribute(
    meta: TokenStream,
    replace: &mut dyn FnMut(TokenStream) -> TokenStream,
) -> Option<Vec<TokenStream>> {
    let [TokenTree::Ident(word), TokenTree::Group(list)] = &*Vec::from_iter(meta) else { return None };
    if word == "cfg" {
        let condition = replace(list.stream());
        return Some(vec![quote!(#word(#condition))]);
    }
    let list = Some(list.stream()).filter(|_| word == "cfg_attr")?;
    let parse = |input: ParseStream| {
        // `true` and `false` are conditions, and no attributes.
        let literal = input.parse::<Option<syn::LitBool>>()?.map(|it| Ok(quote!(#it)));
        let condition = literal.unwrap_or_else(|| input.parse::<syn::Meta>().map(|it| quote!(#it)))?;
        input.parse::<syn::Token![,]>()?;
        Ok((condition, Vec::from_iter(input.parse_terminated(syn::Meta::parse, syn::Token![,])?)))
    };
    let (condition, attributes) = parse.parse2(list).ok()?;
    let matters = |word: &syn::Ident| word == "cfg" || word == "no_derivative" || word == "differentiable";
    let is_wanted = |it: &syn::Meta| {
        matters(last_name(it.path())) || (it.path().is_ident("cfg_attr") && mentions(it, matters))
    };
    let condition = attributes.iter().any(is_wanted).then(|| replace(condition))?;
    if spelled(&condition) != ALWAYS {
        return Some(vec![quote!(#word(#condition, #(#attributes),*))]);
    }
    let each =
        attributes.iter().map(|it| attribute(quote!(#it), replace).unwrap_or_else(|| vec![quote!(#it)]));
    Some(each.flatten().collect())
}

/// Syntax whose conditions have all been answered.
pub trait Configured: ToTokens + Sized {
    fn strip(&mut self);

    /// Without the parts that are configured out.
    fn configured(mut self) -> Self {
        if mentions(&self, |word| word == "cfg") {
            self.strip();
        }
        self
    }
}

macro_rules! configured {
    ($($syntax:ident $visit:ident),*) => {$(
        impl Configured for syn::$syntax {
            fn strip(&mut self) {
                Strip.$visit(self);
            }
        }
    )*};
}
configured!(Item visit_item_mut, Expr visit_expr_mut, Block visit_block_mut);

/// `syn` keeps the attributes in another field for each kind of node, so they are parsed again.
fn is_kept(node: &impl ToTokens) -> bool {
    let parse = |input: ParseStream| {
        let mut attributes = input.call(syn::Attribute::parse_outer)?;
        let mut rest = Vec::from_iter(input.parse::<TokenStream>()?);
        rest.pop_if(|last| matches!(last, TokenTree::Punct(_)));
        // One at the start of a body is about all that has the body.
        if let Some(TokenTree::Group(body)) = rest.last()
            && body.delimiter() == Delimiter::Brace
        {
            let inner = |input: ParseStream| {
                Ok((input.call(syn::Attribute::parse_inner)?, input.parse::<TokenStream>()?).0)
            };
            attributes.extend(inner.parse2(body.stream())?);
        }
        Ok(attributes)
    };
    let is_never = |it: &syn::Attribute| {
        let applied = attribute(it.meta.to_token_stream(), &mut |condition| condition).unwrap_or_default();
        applied.iter().any(|it| spelled(it) == format!("cfg({NEVER})"))
    };
    !parse.parse2(node.to_token_stream()).unwrap_or_default().iter().any(is_never)
}

trait List {
    fn keep_configured(&mut self);
}

impl<T: ToTokens> List for Vec<T> {
    fn keep_configured(&mut self) {
        self.retain(is_kept);
    }
}

impl<T: ToTokens, P> List for Punctuated<T, P> {
    fn keep_configured(&mut self) {
        *self = std::mem::take(self).into_pairs().filter(|pair| is_kept(pair.value())).collect();
    }
}

struct Strip;

macro_rules! lists {
    ($($visit:ident $syntax:ident.$list:ident,)*) => {$(
        fn $visit(&mut self, node: &mut syn::$syntax) {
            node.$list.keep_configured();
            visit_mut::$visit(self, node);
        }
    )*};
}

impl VisitMut for Strip {
    lists! {
        visit_block_mut Block.stmts,
        visit_expr_array_mut ExprArray.elems,
        visit_expr_call_mut ExprCall.args,
        visit_expr_closure_mut ExprClosure.inputs,
        visit_expr_match_mut ExprMatch.arms,
        visit_expr_method_call_mut ExprMethodCall.args,
        visit_expr_struct_mut ExprStruct.fields,
        visit_expr_tuple_mut ExprTuple.elems,
        visit_generics_mut Generics.params,
        visit_item_impl_mut ItemImpl.items,
        visit_item_trait_mut ItemTrait.items,
        visit_pat_struct_mut PatStruct.fields,
        visit_signature_mut Signature.inputs,
    }
}
