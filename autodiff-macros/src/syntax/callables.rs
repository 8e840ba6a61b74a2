//! What makes closures in a crate, what holds them and what takes function pointers, by name.
//!
//! A guess here decides which closures are differentiated. One that is missed is refused when it gets a varying value.

use super::bounds::Bounds;
use super::spelling::{bare, has_word, mentions, named};
use std::collections::{HashMap, HashSet};
use syn::{Ident, Item, ItemStruct, ReturnType, Signature, Type};

#[derive(Clone, PartialEq)]
enum Spelled {
    Pointer,
    Closure,
    Parameter,
    /// It may be an alias.
    Named(String),
    Other,
}

impl Spelled {
    fn of(ty: &Type) -> Self {
        match named(ty) {
            _ if matches!(bare(ty), Type::FnPtr(_)) => Self::Pointer,
            _ if Bounds::default().is_callable(ty) => Self::Closure,
            name => name.map_or(Self::Other, |(name, _)| Self::Named(name)),
        }
    }
}

#[derive(Default)]
pub struct Callables {
    aliases: HashMap<String, Spelled>,
    /// The result of each function of a name, if it is marked.
    results: HashMap<String, Vec<Option<Spelled>>>,
    /// The parameters of each function, and the fields of each struct.
    operands: HashMap<String, Vec<Spelled>>,
    /// The fields that may vary of each struct that is `Differentiable`.
    parts: HashMap<String, Vec<Spelled>>,
    /// The types that have a parameter which is bounded as a closure, by themselves or by an impl.
    over_closures: HashSet<String>,
}

impl Callables {
    pub fn add_function(&mut self, function: &Signature, is_marked: bool) {
        let result = match &function.output {
            ReturnType::Type(_, ty) => Spelled::of(ty),
            ReturnType::Default => Spelled::Other,
        };
        self.results.entry(function.ident.to_string()).or_default().push(is_marked.then_some(result));
        let typed = function
            .inputs
            .iter()
            .filter_map(|it| if let syn::FnArg::Typed(it) = it { Some(&*it.ty) } else { None });
        self.add_operands(&function.ident, typed);
    }

    pub fn add_type(&mut self, item: &Item, is_in_marked: bool) {
        match item {
            Item::Type(alias) => drop(self.aliases.insert(alias.ident.to_string(), Spelled::of(&alias.ty))),
            Item::Struct(record) => {
                self.add_operands(&record.ident, record.fields.iter().map(|it| &it.ty));
                if is_in_marked || has_word(&record.attrs, "Differentiable") {
                    self.add_parts(record);
                }
                self.over_closures.extend(bounds_closure(&record.generics).then(|| record.ident.to_string()));
            }
            Item::Impl(block) if bounds_closure(&block.generics) => {
                self.over_closures.extend(named(&block.self_ty).map(|it| it.0));
            }
            _ => {}
        }
    }

    fn add_parts(&mut self, record: &ItemStruct) {
        let spelled = |field: &syn::Field| match Spelled::of(&field.ty) {
            Spelled::Named(name) if record.generics.type_params().any(|it| it.ident == name) => {
                Spelled::Parameter
            }
            other => other,
        };
        let parts =
            record.fields.iter().filter(|field| !has_word(&field.attrs, "no_derivative")).map(spelled);
        self.parts.entry(record.ident.to_string()).or_default().extend(parts);
    }

    fn add_operands<'t>(&mut self, owner: &Ident, types: impl Iterator<Item = &'t Type>) {
        self.operands.entry(owner.to_string()).or_default().extend(types.map(Spelled::of));
    }

    fn resolved<'s>(&'s self, ty: &'s Spelled) -> &'s Spelled {
        if let Spelled::Named(name) = ty { self.aliases.get(name).unwrap_or(ty) } else { ty }
    }

    /// Whether every function of this name is marked, and returns something to call.
    pub fn is_maker(&self, name: &Ident) -> bool {
        let makes = |result: &Option<Spelled>| result.as_ref().is_some_and(|ty| self.is_callable(ty));
        self.results.get(&name.to_string()).is_some_and(|results| results.iter().all(makes))
    }

    /// Whether a struct of this name may hold a closure along with its derivative.
    pub fn is_holder(&self, name: &Ident) -> bool {
        let name = name.to_string();
        let holds =
            |ty| self.is_callable(ty) || (*ty == Spelled::Parameter && self.over_closures.contains(&name));
        self.parts.get(&name).is_some_and(|parts| parts.iter().any(holds))
    }

    pub fn is_marked(&self, function: &Ident) -> bool {
        self.results.get(&function.to_string()).is_some_and(|results| results.iter().all(Option::is_some))
    }

    fn is_callable(&self, ty: &Spelled) -> bool {
        matches!(self.resolved(ty), Spelled::Pointer | Spelled::Closure)
    }

    /// Whether a function or struct of this name takes a function pointer.
    pub fn takes_pointer(&self, name: &Ident) -> bool {
        self.operands
            .get(&name.to_string())
            .into_iter()
            .flatten()
            .any(|ty| *self.resolved(ty) == Spelled::Pointer)
    }
}

fn bounds_closure(generics: &syn::Generics) -> bool {
    let is_call = |word: &Ident| word == "Fn" || word == "FnMut" || word == "FnOnce";
    mentions(generics, is_call) || mentions(&generics.where_clause, is_call)
}
