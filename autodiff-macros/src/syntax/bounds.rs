//! The trait bounds that are in scope for a function.

use super::known::lists;
use super::outline::Outline;
use super::spelling::{bare, is_float, last_name, named, type_arguments};
use quote::ToTokens;
use syn::{Generics, TraitBound, Type, TypeParamBound, WherePredicate, parse_quote};

#[derive(Default, Clone)]
pub struct Bounds {
    pub type_parameters: Vec<syn::Ident>,
    /// Each bound, with its type and the `for<..>` in front of it.
    pub all: Vec<(Option<syn::BoundLifetimes>, Type, TraitBound)>,
}

/// What the bounds may let a body do to its abstract types, with no rule to show for it.
pub struct Implied {
    pub operators: bool,
    /// Of a float, by `into`.
    pub conversions: bool,
    pub types: Vec<syn::Ident>,
}

impl Bounds {
    pub fn with(mut self, generics: &Generics) -> Self {
        for parameter in generics.type_params() {
            let name = &parameter.ident;
            self.type_parameters.push(name.clone());
            self.all
                .extend(traits(&parameter.bounds).map(|bound| (None, parse_quote!(#name), bound.clone())));
        }
        for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
            if let WherePredicate::Type(on) = predicate {
                let entry = |bound: &TraitBound| (on.lifetimes.clone(), on.bounded_ty.clone(), bound.clone());
                self.all.extend(traits(&on.bounds).map(entry));
            }
        }
        self
    }

    /// The bounds of an `impl`, a `dyn` or a type parameter.
    pub fn of<'b>(&'b self, ty: &'b Type) -> Vec<&'b TraitBound> {
        let spelled = |ty: &Type| ty.to_token_stream().to_string();
        match bare(ty) {
            Type::ImplTrait(opaque) => traits(&opaque.bounds).collect(),
            Type::TraitObject(object) => traits(&object.bounds).collect(),
            ty => self.all.iter().filter(|it| spelled(&it.1) == spelled(ty)).map(|it| &it.2).collect(),
        }
    }

    /// Whether `ty` has one of these traits as a bound.
    pub fn has_any(&self, ty: &Type, names: &[&str]) -> bool {
        self.of(ty).iter().any(|bound| names.iter().any(|name| last_name(&bound.path) == name))
    }

    pub fn has_foreign_traits(&self) -> bool {
        self.all.iter().any(|(.., bound)| !is_known(last_name(&bound.path)))
    }

    /// Adds what a trait's supertraits and associated types give its provided methods, but for iteration and calls,
    /// which would change how its derivatives take their arguments.
    pub fn within(mut self, item: &syn::ItemTrait) -> Self {
        let associated = item.items.iter().filter_map(|member| match member {
            syn::TraitItem::Type(syn::TraitItemType { ident, bounds, .. }) => {
                Some((parse_quote!(Self::#ident), bounds))
            }
            _ => None,
        });
        for (ty, bounds) in associated.chain([(parse_quote!(Self), &item.supertraits)]) {
            let is_kept = |bound: &&TraitBound| {
                let name = last_name(&bound.path).to_string();
                !name.ends_with("Iterator") && !["Fn", "FnMut", "FnOnce"].contains(&name.as_str())
            };
            self.all
                .extend(traits(bounds).filter(is_kept).map(|bound| (None, Type::clone(&ty), bound.clone())));
        }
        self
    }

    pub fn implied(&self) -> Implied {
        let is_from_float = |bound: &TraitBound| {
            let last = bound.path.segments.last().filter(|last| last.ident == "From");
            last.is_some_and(|last| type_arguments(last).into_iter().any(is_float))
        };
        Implied {
            operators: self.has_foreign_traits(),
            conversions: self.all.iter().any(|(.., bound)| is_from_float(bound)),
            types: self.type_parameters.clone(),
        }
    }

    /// Whether `ty` is a closure, behind any number of pointers.
    pub fn is_callable(&self, ty: &Type) -> bool {
        match (bare(ty), named(ty)) {
            (Type::FnPtr(_), _) => true,
            (Type::Reference(reference), _) => self.is_callable(&reference.elem),
            (_, Some((name, arguments))) if ["Box", "Rc", "Arc"].contains(&name.as_str()) => {
                arguments.first().is_some_and(|inner| self.is_callable(inner))
            }
            _ => self.has_any(ty, &["Fn", "FnMut", "FnOnce"]),
        }
    }

    /// The `Item` that the bounds spell for an iterable type.
    pub fn item_of<'b>(&'b self, ty: &'b Type) -> Option<&'b Type> {
        let item = |bound: &'b TraitBound| match &bound.path.segments.last()?.arguments {
            syn::PathArguments::AngleBracketed(list) => {
                list.args.iter().find_map(|argument| match argument {
                    syn::GenericArgument::AssocType(it) if it.ident == "Item" => Some(&it.ty),
                    _ => None,
                })
            }
            _ => None,
        };
        self.of(ty).into_iter().find_map(item).filter(|_| self.is_iterable(ty))
    }

    /// Whether all that is known of `ty` is that it can be iterated.
    pub fn is_iterable(&self, ty: &Type) -> bool {
        const ITERATORS: [&str; 3] = ["Iterator", "DoubleEndedIterator", "ExactSizeIterator"];
        match bare(ty) {
            Type::Reference(reference) => {
                reference.mutability.is_some() && self.has_any(&reference.elem, &ITERATORS)
            }
            _ => self.has_any(ty, &ITERATORS) || self.has_any(ty, &["IntoIterator"]),
        }
    }
}

/// Whether a bound of this name is taken to imply nothing that it does not show.
pub fn is_known(name: &syn::Ident) -> bool {
    let known =
        "Copy Clone Sized Send Sync Debug Fn FnMut FnOnce Iterator IntoIterator Scalar Float Differentiable";
    let is_own = || name == "Scalar" && Outline::defines_trait(name);
    lists(known, &name.to_string()) && !is_own()
}

pub fn traits<'b>(
    bounds: impl IntoIterator<Item = &'b TypeParamBound>,
) -> impl Iterator<Item = &'b TraitBound> {
    bounds
        .into_iter()
        .filter_map(|bound| if let TypeParamBound::Trait(bound) = bound { Some(bound) } else { None })
}

/// The parameters and the result in a bound such as `Fn(A) -> R`.
pub fn call_signature(bound: &syn::TraitBound) -> Option<&syn::ParenthesizedGenericArguments> {
    match &bound.path.segments.last()?.arguments {
        syn::PathArguments::Parenthesized(signature) => Some(signature),
        _ => None,
    }
}
