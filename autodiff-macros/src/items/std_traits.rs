//! Marked impls of std's traits. Those cannot take hidden methods, so each implements a trait of the runtime.

use super::derivative::{self, Calling};
use super::methods::Method;
use super::signature::{Bounding, Signature, derived_bounds};
use super::{grid, newtype};
use crate::optimise::grids;
use crate::syntax::outline::Outline;
use crate::syntax::spelling::{bare, last_arguments, last_name, mentions};
use crate::syntax::tokens::{always_inline, quiet, regrouped};
use crate::syntax::{Errors, names};
use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Block, ImplItem, ItemImpl, Type};

pub const BINARY: [&str; 10] = ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];
const OTHERS: [&str; 17] = [
    "AsRef",
    "AsMut",
    "Iterator",
    "IntoIterator",
    "FromIterator",
    "Neg",
    "Not",
    "Index",
    "IndexMut",
    "From",
    "Into",
    "TryFrom",
    "Sum",
    "Product",
    "Deref",
    "DerefMut",
    "Extend",
];
/// Nothing varying goes into these and comes out again, or they follow another rule.
const WITHOUT_DERIVATIVE: [&str; 11] = [
    "Default",
    "Display",
    "Debug",
    "PartialEq",
    "PartialOrd",
    "Eq",
    "Ord",
    "Hash",
    "Drop",
    "FromStr",
    "Clone",
];

pub fn is_known(path: &syn::Path) -> bool {
    let name = last_name(path).to_string();
    let operator = name.strip_suffix("Assign").unwrap_or(&name);
    // Crates have traits of their own by these names.
    if (name == "TryFrom" || name == "Extend") && Outline::defines_trait(last_name(path)) {
        return false;
    }
    BINARY.contains(&operator)
        || OTHERS.contains(&name.as_str())
        || WITHOUT_DERIVATIVE.contains(&name.as_str())
}

/// Whether a marked module gives a derivative to this impl of one of std's traits. One that may not compile must be
/// asked for: that of an `into_iter` which is not plainly a slice's, or of an `extend` that names its iterator's type.
pub fn has_derivative(item: &ItemImpl, of_trait: &syn::Path) -> bool {
    let mut methods =
        item.items.iter().filter_map(|it| if let ImplItem::Fn(it) = it { Some(it) } else { None });
    match last_name(of_trait).to_string().as_str() {
        "IntoIterator" => {
            let is_of_slice =
                |it: &ImplItem| matches!(it, ImplItem::Type(it) if mentions(&it.ty, |word| word == "slice"));
            let borrows = |it: &syn::Stmt| matches!(it, syn::Stmt::Expr(syn::Expr::MethodCall(it), None) if it.method == "iter" || it.method == "iter_mut");
            item.items.iter().any(is_of_slice) && methods.all(|it| it.block.stmts.iter().all(borrows))
        }
        "Extend" => !methods.any(|it| {
            it.sig.generics.type_params().any(|own| mentions(&it.block, |word| *word == own.ident))
        }),
        name => !WITHOUT_DERIVATIVE.contains(&name),
    }
}

/// Whether a call of a method with this name, of one of these traits, would find the trait's derivative.
pub fn is_reached_by_name(method: &Ident) -> bool {
    let name = method.to_string();
    [
        "add",
        "sub",
        "mul",
        "div",
        "rem",
        "neg",
        "from",
        "into",
        "try_from",
        "next",
        "into_iter",
        "as_ref",
        "as_mut",
    ]
    .contains(&name.trim_end_matches("_assign"))
}

pub fn implement(item: &ItemImpl, method: &Method, block: &Block, errors: &mut Errors) -> TokenStream {
    let Some((path, _)) = &item.trait_ else { return quote!() };
    let (rt, name, function) = (names::private(), last_name(path).to_string(), &method.function);
    // An iterator's other methods only restate what `next` does.
    if name == "Iterator" && function.name() != "next" {
        return quote!();
    }
    match name.as_str() {
        "Deref" if !method.is_constant => return newtype::deref(item, function.name(), block),
        "DerefMut" if !method.is_constant => return newtype::deref_mut(item, block),
        _ => {}
    }
    let signature = Signature::new(function, Bounding::Free);
    let Some(first) = signature
        .names
        .first()
        .filter(|_| !method.is_constant && !WITHOUT_DERIVATIVE.contains(&name.as_str()))
    else {
        return quote!();
    };
    let calling = match name.strip_suffix("Assign").unwrap_or(&name) {
        operator if BINARY.contains(&operator) || operator == "Neg" || operator == "Not" => Calling::Deferred,
        "Index" | "IndexMut" => Calling::Indexing,
        _ => Calling::Completed,
    };
    let statements = derivative::statements(function, &signature, block, calling, errors);
    // The receiver becomes an ordinary variable.
    let receiver = function.receiver().map(|receiver| &receiver.pattern).into_iter();
    let body = quote!(#(let #rt::Dual { value: #receiver, shadow: #first } = #first;)* #statements);

    let own = &item.self_ty;
    let output = item
        .items
        .iter()
        .find_map(|member| if let ImplItem::Type(it) = member { Some(&it.ty) } else { None });
    let spelled = function.home.as_ref().and_then(|home| home.of_trait.as_ref());
    let mut argument = spelled.and_then(|it| last_arguments(it).first().copied()).unwrap_or(own).clone();
    if BINARY.contains(&name.as_str()) {
        let conditions = item.generics.type_params().map(|it| &it.bounds);
        let clause = &item.generics.where_clause;
        part_lifetimes(own, &mut argument, quote!(#output #(#conditions)* #clause #block));
    }
    let argument = argument.into_token_stream();
    let output =
        output.map_or(quote!(<Self as ::core::ops::Index<#argument>>::Output), ToTokens::to_token_stream);
    let body = replace_self(body, Some(&function.self_as("this")), &output);
    let (op, dual, second) = (
        format_ident!("{}", name.strip_suffix("Assign").unwrap_or(&name)),
        quote!(#rt::Dual),
        signature.names.get(1),
    );
    let (always, opaque) =
        (always_inline(), quote_spanned!(proc_macro2::Span::mixed_site()=> impl #rt::Invocation));
    let (rule, members) = match name.as_str() {
        "Neg" | "Not" => (
            quote!(Unary<#rt::op::#op, #output>),
            quote!(#always fn unary(#first: #dual<Self>) -> #opaque<Out = #output> { #body }),
        ),
        "From" => (
            quote!(FromRule<#argument>),
            quote!(#[inline] fn from_dual(#first: #dual<#argument>) -> #dual<Self> { #body }),
        ),
        "Into" => (
            quote!(IntoRule<#argument>),
            quote!(#[inline] fn into_dual(#first: #dual<Self>) -> #dual<#argument> { #body }),
        ),
        "TryFrom" => (
            quote!(TryFromRule<#argument>),
            quote!(#[inline] fn try_from_dual(#first: #dual<#argument>) -> #dual<#rt::std::result::Result<Self, <Self as #path>::Error>> { #body }),
        ),
        "AsRef" => (
            quote!(View<#argument>),
            quote!(#[inline] fn view(#first: #dual<&Self>) -> #dual<&#argument> { #body }),
        ),
        "AsMut" => (
            quote!(ViewMut<#argument>),
            quote!(#[inline] fn view(#first: #dual<&mut Self>) -> #dual<&mut #argument> { #body }),
        ),
        "Sum" | "Product" => {
            let op = if name == "Sum" { quote!(Add) } else { quote!(Mul) };
            let members = quote! {
                #[inline]
                fn total(#first: impl Iterator<Item = #dual<#argument>>) -> #dual<Self> {
                    let #first = #rt::argument(#rt::track(#first));
                    #body
                }
            };
            (quote!(Total<#rt::op::#op, #argument>), members)
        }
        "FromIterator" => {
            let members = quote! {
                #[inline]
                fn from_items(#first: impl Iterator<Item = #dual<#argument>>) -> #dual<Self> {
                    let #first = #rt::argument(#rt::track(#first));
                    #body
                }
            };
            (quote!(FromItems<#argument>), members)
        }
        "IntoIterator" => {
            let members = quote! {
                type Cursor = <Self::IntoIter as #rt::IntoSource>::Cursor;
                fn cursor(&self, _: #rt::Shadow<Self>) -> Self::Cursor {
                    ::core::unreachable!("`start` makes the cursor")
                }
                #[inline]
                fn start(self, shadow: #rt::Shadow<Self>) -> (Self::Cursor, Self::IntoIter) {
                    let made = #rt::apply(#dual { value: self, shadow }, |#first| -> #dual<Self::IntoIter> { #body });
                    (#rt::IntoSource::cursor(&made.value, made.shadow), made.value)
                }
            };
            (quote!(IntoSource), members)
        }
        "Iterator" => (
            quote!(Generator),
            quote!(#[inline] fn generate(#first: #dual<&mut Self>) -> #dual<Option<#output>> { #body }),
        ),
        "Index" => {
            let members = quote! {
                type Output = #output;
                #always
                fn subscript(place: #rt::Place<Self>, primal: &Self, index: &#argument) -> #rt::Place<#output> {
                    let (#first, #second) = (place.lend(primal), #dual::constant(::core::clone::Clone::clone(index)));
                    #rt::apply((), #always |()| -> #dual<&#output> { #body }).place()
                }
                #always
                fn subscript_mut(place: #rt::Place<Self>, primal: &mut Self, index: &#argument) -> #rt::Place<#output> {
                    use #rt::methods::*;
                    (&&#rt::Tag::<(*const Self, #argument)>).index_place(place, primal, ::core::clone::Clone::clone(index))
                }
            };
            (quote!(Subscript<Self, #argument>), members)
        }
        "IndexMut" => (
            quote!(IndexMutRule<#argument>),
            quote!(#always fn index_mut(#first: #dual<&mut Self>, #second: #dual<#argument>) -> #dual<&mut #output> { #body }),
        ),
        "Extend" => {
            let members = quote! {
                #[inline]
                fn extend_items(#first: #dual<&mut Self>, #second: impl Iterator<Item = #dual<#argument>>) {
                    let #second = #rt::argument(#rt::track(#second));
                    #rt::apply((#first,), |(#first,)| -> #dual<()> { #body });
                }
            };
            (quote!(ExtendItems<#argument>), members)
        }
        assigning if assigning.ends_with("Assign") => (
            quote!(Assigning<#rt::op::#op, #argument>),
            quote!(#always fn assigning(#first: #dual<&mut Self>, #second: #dual<#argument>) -> #opaque<Out = ()> { #body }),
        ),
        _ => (
            quote!(Binary<#rt::op::#op, #argument, #output>),
            quote!(#always fn binary(#first: #dual<Self>, #second: #dual<#argument>) -> #opaque<Out = #output> { #body }),
        ),
    };

    let mut generics = item.generics.clone();
    let is_of_impl = |bound: &_| {
        !mentions(bound, |word| function.signature.generics.type_params().any(|it| it.ident == *word))
    };
    generics
        .make_where_clause()
        .predicates
        .extend(derived_bounds(function, Bounding::Free).0.into_iter().filter(is_of_impl));
    let ((generics, _, bounds), quiet) = (generics.split_for_impl(), quiet());
    let header = quote!(#quiet impl #generics);
    let sources = (name == "Iterator").then(|| {
        quote! {
            #header #rt::IntoSource for #own #bounds {
                type Cursor = #rt::OwnedState<Self>;
                #[inline]
                fn cursor(&self, shadow: #rt::Shadow<Self>) -> #rt::OwnedState<Self> { shadow.into() }
            }
            #header #rt::Borrowed for #own #bounds {
                type Cursor = #rt::BorrowedState<Self>;
                #[inline]
                fn cursor(borrow: #rt::Shadow<&mut Self>) -> #rt::BorrowedState<Self> { borrow.into() }
            }
        }
    });
    let rows = (calling == Calling::Indexing).then(|| grids::rows(function, block)).flatten().map(|rows| {
        let (rule, members) = grid::implement(rows, &argument, name == "IndexMut");
        quote!(#header #rt::#rule for #own #bounds { #members })
    });
    quote!(#header #rt::#rule for #own #bounds { #members } #sources #rows)
}

/// Gives the right operand a lifetime of its own, if it shares one with the left that nothing `elsewhere` needs. Rust
/// shortens two references to a common lifetime, but a `Dual` is invariant.
fn part_lifetimes(left: &Type, right: &mut Type, elsewhere: TokenStream) {
    let (Type::Reference(left), Type::Reference(right)) = (bare(left), right) else { return };
    let Some(shared) = right.lifetime.as_ref().filter(|it| left.lifetime.as_ref() == Some(it)) else {
        return;
    };
    let (referents, name) = ([&left.elem, &right.elem], format!("{shared}"));
    let text = quote!(#elsewhere #(#referents)*).to_string();
    if !text.split(|it: char| it != '\'' && it != '_' && !it.is_alphanumeric()).any(|word| word == name) {
        right.lifetime = None;
    }
}

/// Renames the receiver to `this`, if that is given, and spells out `Self::Output`, which the runtime's trait does not have.
pub fn replace_self(tokens: TokenStream, this: Option<&Ident>, output: &TokenStream) -> TokenStream {
    let continues_path = |rest: &[TokenTree]| matches!(rest, [TokenTree::Punct(a), TokenTree::Punct(b), ..] if a.as_char() == ':' && b.as_char() == ':');
    let tokens: Vec<_> = tokens.into_iter().collect();
    let (mut replaced, mut rest) = (TokenStream::new(), tokens.as_slice());
    while let [token, after @ ..] = rest {
        rest = after;
        if let Some(last) = this.and_then(|_| without_receiver(token, after)) {
            replaced.extend([token].into_iter().chain(&after[..=last]).cloned());
            rest = &after[last + 1..];
            continue;
        }
        match token {
            TokenTree::Ident(word) if word == "self" && !continues_path(after) => {
                let mut name = this.unwrap_or(word).clone();
                name.set_span(name.span().located_at(word.span()));
                name.to_tokens(&mut replaced);
            }
            TokenTree::Ident(word)
                if word == "Self"
                    && continues_path(after)
                    && after.get(2).is_some_and(|it| it.to_string() == "Output") =>
            {
                rest = &after[3..];
                replaced.extend(if continues_path(rest) { quote!(<#output>) } else { output.clone() });
            }
            TokenTree::Group(group) => {
                replaced.extend(regrouped(group, replace_self(group.stream(), this, output)));
            }
            _ => token.to_tokens(&mut replaced),
        }
    }
    replaced
}

/// Where the code that starts with this token ends, if a `self` in it is not the receiver.
fn without_receiver(token: &TokenTree, after: &[TokenTree]) -> Option<usize> {
    let TokenTree::Ident(word) = token else { return None };
    let is_group =
        |it: &TokenTree, delimiter| matches!(it, TokenTree::Group(it) if it.delimiter() == delimiter);
    let is_mark = |it: &TokenTree, mark| matches!(it, TokenTree::Punct(it) if it.as_char() == mark);
    match (word.to_string().as_str(), after) {
        ("trait" | "impl", _) => after.iter().position(|it| is_group(it, Delimiter::Brace)),
        ("use", [first, ..]) if !is_mark(first, '<') => after.iter().position(|it| is_mark(it, ';')),
        ("pub", [scope, ..]) if is_group(scope, Delimiter::Parenthesis) => Some(0),
        ("stringify", [mark, _, ..]) if is_mark(mark, '!') => Some(1),
        _ => None,
    }
}
