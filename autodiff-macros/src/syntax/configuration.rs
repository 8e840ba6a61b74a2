//! `#[cfg]`, which an attribute sees before rustc has applied it.
//!
//! Only rustc knows whether a condition holds. So the macro first answers with its own input twice, once under the
//! condition and once under its opposite, each with the answer written in. It then drops what is configured out.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};

const ALWAYS: &str = "all()";
const NEVER: &str = "any()";

/// Two calls of the macro, which `again` makes, if a condition in `tokens` is still open.
pub fn split(tokens: &TokenStream, again: impl Fn(TokenStream) -> TokenStream) -> Option<TokenStream> {
    let mut open = None;
    rewrite(tokens.clone(), &mut |condition| {
        // A `$` is in a macro's definition, and has no meaning yet.
        let text = spelled(&condition);
        if open.is_none() && text != ALWAYS && text != NEVER && !text.contains('$') {
            open = Some(condition.clone());
        }
        condition
    });
    let open = open?;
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
    let mut is_attribute = false;
    let rewritten = tokens.into_iter().map(|token| {
        let was_attribute = std::mem::replace(
            &mut is_attribute,
            matches!(&token, TokenTree::Punct(it) if it.as_char() == '#'),
        );
        let TokenTree::Group(group) = &token else { return token };
        let inner: Vec<_> = group.stream().into_iter().collect();
        let stream = match &inner[..] {
            [TokenTree::Ident(word), TokenTree::Group(condition)] if was_attribute && word == "cfg" => {
                let condition = Group::new(Delimiter::Parenthesis, replace(condition.stream()));
                quote!(#word #condition)
            }
            [TokenTree::Ident(word), TokenTree::Group(list)] if was_attribute && word == "cfg_attr" => {
                conditional(list.stream(), replace).unwrap_or_else(|| group.stream())
            }
            _ => rewrite(group.stream(), replace),
        };
        let mut rewritten = Group::new(group.delimiter(), stream);
        rewritten.set_span(group.span());
        rewritten.into()
    });
    rewritten.collect()
}

/// The same for the arguments of a `#[cfg_attr]` that holds one of this macro's own attributes.
fn conditional(
    list: TokenStream,
    replace: &mut dyn FnMut(TokenStream) -> TokenStream,
) -> Option<TokenStream> {
    let list = Punctuated::<syn::Meta, syn::Token![,]>::parse_terminated.parse2(list).ok()?;
    let [condition, attribute] = Vec::from_iter(list).try_into().ok()?;
    let name = super::spelling::last_name(attribute.path());
    let condition =
        (name == "no_derivative" || name == "differentiable").then(|| replace(quote!(#condition)))?;
    Some(if spelled(&condition) == ALWAYS {
        quote!(#attribute)
    } else {
        quote!(cfg_attr(#condition, #attribute))
    })
}

/// Syntax whose conditions have all been answered.
pub trait Configured: ToTokens + Sized {
    fn strip(&mut self);

    /// Without the parts that are configured out.
    fn configured(mut self) -> Self {
        if super::spelling::mentions(&self, |word| word == "cfg") {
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
        let attributes = input.call(syn::Attribute::parse_outer)?;
        input.parse::<TokenStream>().map(|_| attributes)
    };
    let is_never = |attribute: &syn::Attribute| {
        attribute.meta.require_list().is_ok_and(|it| it.path.is_ident("cfg") && spelled(&it.tokens) == NEVER)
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
