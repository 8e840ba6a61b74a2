//! What the spelling of a type or path says about it.

use proc_macro2::{Ident, Punct, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{GenericArgument, PathArguments, Type};

/// The type without its parentheses, or the invisible ones of a `macro_rules!` fragment.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Paren(inner) => bare(&inner.elem),
        Type::Group(inner) => bare(&inner.elem),
        _ => ty,
    }
}

/// The last name of a path type, and its type arguments.
pub fn named(ty: &Type) -> Option<(String, Vec<&Type>)> {
    let Type::Path(path) = bare(ty) else { return None };
    let last = path.path.segments.last().filter(|_| path.qself.is_none())?;
    Some((last.ident.to_string(), type_arguments(last)))
}

pub fn type_arguments(segment: &syn::PathSegment) -> Vec<&Type> {
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return Vec::new() };
    let types = arguments.args.iter();
    types
        .filter_map(|argument| if let GenericArgument::Type(ty) = argument { Some(ty) } else { None })
        .collect()
}

/// Those of its last name.
pub fn last_arguments(path: &syn::Path) -> Vec<&Type> {
    path.segments.last().map(type_arguments).unwrap_or_default()
}

pub fn is_float(ty: &Type) -> bool {
    named(ty).is_some_and(|(name, _)| name == "f32" || name == "f64")
}

/// Integers, `bool`, `char`, strings, and references, tuples, options and collections of only those.
pub fn is_plainly_discrete(ty: &Type) -> bool {
    match bare(ty) {
        Type::Reference(reference) => is_plainly_discrete(&reference.elem),
        Type::Slice(slice) => is_plainly_discrete(&slice.elem),
        Type::Array(array) => is_plainly_discrete(&array.elem),
        Type::Tuple(tuple) => tuple.elems.iter().all(is_plainly_discrete),
        Type::Never(_) => true,
        _ => named(ty).is_some_and(|(name, arguments)| match name.as_str() {
            "u8" | "u16" | "u32" | "u64" | "u128" | "usize" | "i8" | "i16" | "i32" | "i64" | "i128"
            | "isize" | "bool" | "char" | "str" | "String" => true,
            "Option" | "Vec" | "VecDeque" | "Box" | "Rc" | "Arc" | "HashMap" | "BTreeMap" | "HashSet"
            | "BTreeSet" | "Range" | "RangeInclusive" => {
                !arguments.is_empty() && arguments.into_iter().all(is_plainly_discrete)
            }
            _ => false,
        }),
    }
}

/// What a `&T` or `&mut T` points to, and whether it is mutable.
pub fn referent(ty: &Type) -> Option<(&Type, bool)> {
    let Type::Reference(reference) = bare(ty) else { return None };
    Some((&reference.elem, reference.mutability.is_some()))
}

/// Whether a value of this type may let its holder write to something else.
pub fn may_lend_mutably(ty: &Type) -> bool {
    match referent(ty) {
        Some((_, is_mutable)) => is_mutable,
        None => any_token(ty.to_token_stream(), &|token| match token {
            TokenTree::Ident(word) => word == "mut" || word.to_string().contains("Mut") || word == "FnOnce",
            TokenTree::Punct(mark) => mark.as_char() == '\'',
            _ => false,
        }),
    }
}

pub fn mentions(tokens: impl ToTokens, test: impl Fn(&Ident) -> bool) -> bool {
    any_token(tokens.to_token_stream(), &|token| matches!(token, TokenTree::Ident(word) if test(word)))
}

pub fn has_word(attributes: &[syn::Attribute], word: &str) -> bool {
    attributes.iter().any(|attribute| mentions(attribute, |it| it == word))
}

/// Whether the expression, or one inside it, passes the test.
pub fn any(expr: &syn::Expr, test: impl Fn(&syn::Expr) -> bool) -> bool {
    struct Search<F>(F, bool);
    impl<F: Fn(&syn::Expr) -> bool> syn::visit::Visit<'_> for Search<F> {
        fn visit_expr(&mut self, expr: &syn::Expr) {
            self.1 |= self.0(expr);
            syn::visit::visit_expr(self, expr);
        }
    }
    let mut search = Search(test, false);
    syn::visit::Visit::visit_expr(&mut search, expr);
    search.1
}

fn any_token(tokens: TokenStream, test: &dyn Fn(&TokenTree) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => any_token(group.stream(), test),
        token => test(&token),
    })
}

/// In the output of a `macro_rules!`, one spelling may be several variables.
pub fn is_same_variable(a: &Ident, b: &Ident) -> bool {
    a.unraw() == b.unraw() && context(a) == context(b)
}

/// The hygiene context of a name. Stable Rust shows it only as the `#N` that starts a span's debug form.
pub fn context(name: &Ident) -> String {
    format!("{:?}", name.span()).split(' ').next().unwrap_or_default().to_owned()
}

pub fn is_capitalised(name: &Ident) -> bool {
    name.to_string().trim_start_matches('_').starts_with(char::is_uppercase)
}

/// Whether the function is in a type or trait, and not in a module. Types are told by their case.
pub fn is_associated(path: &syn::ExprPath) -> bool {
    let is_type = |name: &Ident| {
        let text = name.to_string();
        let lanes =
            text.strip_prefix(['f', 'i', 'u']).filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        is_capitalised(name)
            || ["usize", "isize", "bool", "char"].contains(&text.as_str())
            || lanes.is_some_and(|rest| rest.chars().all(|c| c.is_ascii_digit() || c == 'x'))
            || super::surroundings::is_alias(name)
    };
    path.qself.is_some() || path.path.segments.iter().rev().nth(1).is_some_and(|owner| is_type(&owner.ident))
}

/// Whether a path ends in `Owner::name`, for one of these owners.
pub fn is_item_of(path: &syn::Path, owners: &[&str], name: &str) -> bool {
    let mut names = path.segments.iter().rev().map(|segment| &segment.ident);
    names.next().is_some_and(|last| last == name)
        && names.next().is_some_and(|owner| owners.iter().any(|it| owner == it))
}

pub fn last_name(path: &syn::Path) -> &Ident {
    &path.segments.last().expect("a path has a segment").ident
}

/// Every identifier in these tokens, at any depth.
pub fn identifiers(tokens: TokenStream) -> std::collections::HashSet<proc_macro2::Ident> {
    let of_token = |token| match token {
        TokenTree::Group(group) => identifiers(group.stream()),
        TokenTree::Ident(name) => [name].into(),
        _ => [].into(),
    };
    tokens.into_iter().flat_map(of_token).collect()
}

pub fn is_packed(attributes: &[syn::Attribute]) -> bool {
    attributes.iter().any(|it| it.path().is_ident("repr") && mentions(it, |word| word == "packed"))
}

pub fn is_unsized(ty: &Type) -> bool {
    matches!(bare(ty), Type::Slice(_) | Type::TraitObject(_))
        || named(ty).is_some_and(|(name, _)| name == "str")
}

/// Without the parentheses and invisible groups around it.
pub fn ungrouped(expr: &syn::Expr) -> &syn::Expr {
    match expr {
        syn::Expr::Paren(syn::ExprParen { expr, .. }) | syn::Expr::Group(syn::ExprGroup { expr, .. }) => {
            ungrouped(expr)
        }
        _ => expr,
    }
}

/// What follows each `Self` in these tokens: the next name of its path, if it starts one.
fn after_self(tokens: TokenStream) -> Vec<Option<Ident>> {
    let tokens = Vec::from_iter(tokens);
    let at = |position: usize| match &tokens[position..] {
        [TokenTree::Group(group), ..] => after_self(group.stream()),
        [TokenTree::Ident(word), rest @ ..] if word == "Self" => match rest {
            [TokenTree::Punct(a), TokenTree::Punct(b), TokenTree::Ident(next), ..]
                if [a, b].map(Punct::as_char) == [':'; 2] =>
            {
                vec![Some(next.clone())]
            }
            _ => vec![None],
        },
        _ => Vec::new(),
    };
    (0..tokens.len()).flat_map(at).collect()
}

/// Whether it has `Self` as a whole type.
pub fn names_self(tokens: impl ToTokens) -> bool {
    after_self(tokens.to_token_stream()).contains(&None)
}

/// Whether it has an associated type or constant, or a variant, of `Self`.
pub fn names_member_of_self(tokens: impl ToTokens) -> bool {
    after_self(tokens.to_token_stream()).iter().flatten().any(is_capitalised)
}

/// Whether a format string may name `self`, which then cannot be renamed.
pub fn formats_self(tokens: impl ToTokens) -> bool {
    any_token(
        tokens.to_token_stream(),
        &|token| matches!(token, TokenTree::Literal(it) if it.to_string().contains("{self")),
    )
}
