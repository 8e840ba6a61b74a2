//! What can be told about a field's type from the way it is written. A wrong guess cannot compile.

use crate::syntax::names::{private, runtime};
use crate::syntax::spelling::{bare, is_float};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::visit::{self, Visit};
use syn::visit_mut::VisitMut;
use syn::{DeriveInput, GenericArgument, Generics, Lifetime, PathArguments, Type};

/// Whether the tangent of `ty` might hold that of `owner` with no heap allocation between them.
pub fn contains_inline(ty: &Type, owner: &DeriveInput) -> bool {
    match Form::of(ty, owner) {
        Form::Owner => true,
        Form::Sequence(..) | Form::Map(..) => false,
        Form::Other => Mentions::of(ty, owner).owner,
        form => form.parts().iter().any(|part| contains_inline(part, owner)),
    }
}

/// What the spelling of a type says about its tangent.
pub enum Form<'a> {
    /// The type that derives.
    Owner,
    Parameter(&'a Ident),
    Marker,
    Pointer(&'a Type),
    /// The path of the container, and the element.
    Sequence(TokenStream, &'a Type),
    /// The name of the container, the key and the value.
    Map(&'a Ident, &'a Type, &'a Type),
    Array(&'a Type, &'a syn::Expr),
    Tuple(Vec<&'a Type>),
    Option(&'a Type),
    Result(&'a Type, &'a Type),
    Other,
}

impl<'a> Form<'a> {
    pub fn of(ty: &'a Type, owner: &DeriveInput) -> Self {
        let rt = private();
        match ty {
            Type::Group(group) => Self::of(&group.elem, owner),
            Type::Paren(parenthesised) => Self::of(&parenthesised.elem, owner),
            Type::Reference(reference) => Self::pointer(&reference.elem),
            Type::Slice(slice) => Self::Sequence(quote!(#rt::std::vec::Vec), &slice.elem),
            Type::Array(array) => Self::Array(&array.elem, &array.len),
            Type::Tuple(tuple) if !tuple.elems.is_empty() => Self::Tuple(tuple.elems.iter().collect()),
            Type::Path(path) if path.qself.is_none() => Self::named(&path.path, owner),
            _ => Self::Other,
        }
    }

    fn named(path: &'a syn::Path, owner: &DeriveInput) -> Self {
        let Some(last) = path.segments.last() else { return Self::Other };
        let (rt, name) = (private(), &last.ident);
        if path.segments.len() == 1 && *name == owner.ident {
            return Self::Owner;
        }
        if path.segments.len() == 1 && owner.generics.type_params().any(|parameter| parameter.ident == *name)
        {
            return Self::Parameter(name);
        }
        let PathArguments::AngleBracketed(arguments) = &last.arguments else { return Self::Other };
        let types = arguments.args.iter().map(|argument| match argument {
            GenericArgument::Type(ty) => Some(ty),
            _ => None,
        });
        match (name.to_string().as_str(), types.collect::<Option<Vec<_>>>().as_deref()) {
            ("PhantomData", Some([_])) => Self::Marker,
            ("Box" | "Rc" | "Arc", Some([referent])) => Self::pointer(referent),
            ("Vec", Some([element])) => Self::Sequence(quote!(#rt::std::vec::Vec), element),
            ("VecDeque", Some([element])) => Self::Sequence(quote!(#rt::std::collections::VecDeque), element),
            ("HashMap" | "BTreeMap", Some([key, value])) if !Mentions::of(key, owner).parameter => {
                Self::Map(name, key, value)
            }
            ("Option", Some([payload])) => Self::Option(payload),
            ("Result", Some([value, error])) => Self::Result(value, error),
            _ => Self::Other,
        }
    }

    /// A trait object takes its lifetime from the pointer, so the two stay together.
    fn pointer(referent: &'a Type) -> Self {
        match referent {
            Type::TraitObject(_) | Type::Paren(_) => Self::Other,
            _ => Self::Pointer(referent),
        }
    }

    pub fn parts(&self) -> Vec<&'a Type> {
        match *self {
            Self::Owner | Self::Parameter(_) | Self::Marker | Self::Other => Vec::new(),
            Self::Pointer(part)
            | Self::Sequence(_, part)
            | Self::Map(_, _, part)
            | Self::Array(part, _)
            | Self::Option(part) => {
                vec![part]
            }
            Self::Result(value, error) => vec![value, error],
            Self::Tuple(ref parts) => parts.clone(),
        }
    }
}

/// Whether a type mentions the type that derives, one of its type parameters, or a const parameter.
pub struct Mentions<'a> {
    input: &'a DeriveInput,
    pub owner: bool,
    pub parameter: bool,
    constant: bool,
}

impl<'a> Mentions<'a> {
    pub fn of(ty: &Type, input: &'a DeriveInput) -> Self {
        let mut mentions = Self { input, owner: false, parameter: false, constant: false };
        mentions.visit_type(ty);
        mentions
    }
}

impl Visit<'_> for Mentions<'_> {
    fn visit_path(&mut self, path: &syn::Path) {
        if let Some(first) = path.segments.first().filter(|_| path.leading_colon.is_none()) {
            self.owner |= path.segments.len() == 1 && first.ident == self.input.ident;
            self.parameter |=
                self.input.generics.type_params().any(|parameter| parameter.ident == first.ident);
            self.constant |=
                self.input.generics.const_params().any(|parameter| parameter.ident == first.ident);
        }
        visit::visit_path(self, path);
    }
}

/// No tangent depends on a lifetime, so `'static` can stand for each.
pub fn without_lifetimes(ty: &Type, owner: &DeriveInput) -> Type {
    struct Static<'a>(&'a Generics);
    impl VisitMut for Static<'_> {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            if self.0.lifetimes().any(|parameter| parameter.lifetime.ident == lifetime.ident) {
                *lifetime = Lifetime::new("'static", lifetime.span());
            }
        }
    }
    let mut ty = ty.clone();
    Static(&owner.generics).visit_type_mut(&mut ty);
    ty
}

/// Whether a constant can tell that `ty` is `Differentiable`, and its spelling does not.
pub fn can_be_asked(ty: &Type, owner: &DeriveInput) -> bool {
    fn is_evident(ty: &Type, owner: &DeriveInput) -> bool {
        match Form::of(ty, owner) {
            Form::Other => is_float(ty),
            Form::Map(..) => false,
            form => form.parts().iter().all(|part| is_evident(part, owner)),
        }
    }
    let mentions = Mentions::of(ty, owner);
    !mentions.parameter && !mentions.constant && !is_evident(ty, owner)
}

/// What stands for the `Differentiable` impl of such a type, which may have none.
pub fn asked(ty: &Type, owner: &DeriveInput) -> TokenStream {
    let (private, concrete) = (private(), without_lifetimes(ty, owner));
    if matches!(bare(ty), Type::FnPtr(_)) {
        return quote!(<#private::FunctionPointer as #private::Content<#ty>>);
    }
    let answer =
        quote!({ use #private::OfAnyOrigin as _; #private::Origins::<#concrete>::IS_DIFFERENTIABLE });
    quote!(<#private::HasTangent<#answer> as #private::Content<#ty>>)
}

/// `ty`, with a constant that fails to compile unless it is `Differentiable`.
///
/// After that error rustc says no more about the field. Otherwise it complains once for each trait of the tangent.
pub fn checked(ty: &Type, owner: &DeriveInput) -> TokenStream {
    let runtime = runtime();
    checked_by(ty, owner, |concrete| quote!(<#concrete as #runtime::Differentiable>::__follow_clone))
}

/// As [`checked`], for a field of a `#[tangent(Self)]` type.
pub fn checked_as_own_tangent(ty: &Type, owner: &DeriveInput) -> TokenStream {
    let private = private();
    checked_by(ty, owner, |concrete| quote!(<#concrete as #private::OwnTangent>::IS_SO))
}

fn checked_by(ty: &Type, owner: &DeriveInput, check: impl Fn(Type) -> TokenStream) -> TokenStream {
    let (private, mentions) = (private(), Mentions::of(ty, owner));
    if is_float(ty) || mentions.parameter || mentions.constant || mentions.owner {
        return quote!(#ty);
    }
    let check = check(without_lifetimes(ty, owner));
    quote!(#private::Checked<#ty, { let _ = #check; true }>)
}
