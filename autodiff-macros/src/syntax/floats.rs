//! The types that a trait of a marked module only ever has as floats.
//!
//! A derivative needs `Scalar` where its function has `Float`. A trait that extends `Float` hides that bound, and an
//! impl cannot add one to its trait's methods. So the trait's derivatives, and all who call them, ask for it.

use super::bounds::{Bounds, traits};
use super::spelling::{bare, is_float, last_arguments, last_name};
use std::collections::{BTreeMap, HashMap};
use syn::{GenericArgument, ImplItem, Item, PathArguments, Type, parse_quote};

#[derive(Default)]
pub struct Floats {
    /// The marked traits, with their supertraits.
    supertraits: HashMap<String, Vec<String>>,
    /// What the impls of each trait give its parts.
    choices: HashMap<String, BTreeMap<Part, Vec<Choice>>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Parameter(usize),
    Associated(String),
}

enum Choice {
    Float,
    /// Any other type, with its bounds.
    Bounded(Vec<String>),
}

impl Floats {
    pub fn add(&mut self, item: &Item, is_marked: bool) {
        match item {
            Item::Trait(declared) if is_marked => {
                let names = traits(&declared.supertraits).map(|bound| last_name(&bound.path).to_string());
                self.supertraits.insert(declared.ident.to_string(), names.collect());
            }
            Item::Impl(block @ syn::ItemImpl { trait_: Some((path, _)), .. }) => {
                let bounds = Bounds::default().with(&block.generics);
                let parameters =
                    last_arguments(path).into_iter().enumerate().map(|(i, ty)| (Part::Parameter(i), ty));
                let associated = block.items.iter().filter_map(|member| match member {
                    ImplItem::Type(it) if it.generics.params.is_empty() => {
                        Some((Part::Associated(it.ident.to_string()), &it.ty))
                    }
                    _ => None,
                });
                let choices = self.choices.entry(last_name(path).to_string()).or_default();
                for (part, ty) in parameters.chain(associated) {
                    let names = bounds.of(bare(ty)).into_iter().map(|it| last_name(&it.path).to_string());
                    let choice = if is_float(ty) { Choice::Float } else { Choice::Bounded(names.collect()) };
                    choices.entry(part).or_default().push(choice);
                }
            }
            _ => {}
        }
    }

    /// Two traits of one name may seem to extend each other, so the search has a limit.
    fn extends_float(&self, name: &str, depth: usize) -> bool {
        let mut supertraits = self.supertraits.get(name).into_iter().flatten();
        match self.supertraits.contains_key(name) {
            true => depth > 0 && supertraits.any(|it| self.extends_float(it, depth - 1)),
            false => name == "Float" || name == "FloatCore",
        }
    }

    /// The types that are taken for floats where `ty` has this bound.
    pub fn implied_by(&self, ty: &Type, bound: &syn::Path) -> Vec<Type> {
        let name = last_name(bound).to_string();
        if !self.supertraits.contains_key(&name) {
            return Vec::new();
        }
        let is_float = |name: &String| self.extends_float(name, self.supertraits.len());
        let is_generic_float = |it: &Choice| matches!(it, Choice::Bounded(by) if by.iter().any(is_float));
        let is_always_float = |choices: &Vec<Choice>| {
            choices.iter().any(is_generic_float)
                && choices.iter().all(|it| matches!(it, Choice::Float) || is_generic_float(it))
        };
        let parts = self.choices.get(&name).into_iter().flatten().filter(|it| is_always_float(it.1));
        let parts = parts.filter_map(|(part, _)| match part {
            Part::Parameter(position) => last_arguments(bound).get(*position).copied().cloned(),
            Part::Associated(name) => {
                let (of_trait, name) = (without_bindings(bound), quote::format_ident!("{name}"));
                Some(parse_quote!(<#ty as #of_trait>::#name))
            }
        });
        parts.chain(is_float(&name).then(|| ty.clone())).collect()
    }
}

/// `Trait<A>`, of `Trait<A, Name = B>`.
fn without_bindings(bound: &syn::Path) -> syn::Path {
    let mut path = bound.clone();
    if let Some(PathArguments::AngleBracketed(list)) = path.segments.last_mut().map(|it| &mut it.arguments) {
        let is_kept = |it: &_| !matches!(it, GenericArgument::AssocType(_) | GenericArgument::Constraint(_));
        list.args = std::mem::take(&mut list.args).into_iter().filter(is_kept).collect();
    }
    path
}
