//! The structs, enums and aliases of a crate, by their names. rustc checks whatever is made of these guesses.

use super::spelling::{has_word, named};
use std::collections::{BTreeSet, HashMap, HashSet};
use syn::{Item, ItemStruct};

#[derive(Default)]
pub struct Records {
    /// Those of every struct of a name. An enum has none.
    fields: HashMap<String, BTreeSet<String>>,
    /// Each struct and position of a type parameter, if that is the whole type of a field that may vary.
    held: HashSet<(String, usize)>,
    aliases: HashSet<String>,
}

impl Records {
    pub fn add(&mut self, item: &Item) {
        match item {
            Item::Struct(record) => self.add_struct(record),
            Item::Enum(choice) => drop(self.fields.entry(choice.ident.to_string()).or_default()),
            Item::Type(alias) => drop(self.aliases.insert(alias.ident.to_string())),
            _ => {}
        }
    }

    fn add_struct(&mut self, ItemStruct { ident, generics, fields, .. }: &ItemStruct) {
        let names = fields.members().map(|member| quote::quote!(#member).to_string());
        self.fields.entry(ident.to_string()).or_default().extend(names);
        let varying = fields.iter().filter(|it| !has_word(&it.attrs, "no_derivative"));
        for (ty, _) in varying.filter_map(|field| named(&field.ty)) {
            let position = generics.type_params().position(|parameter| parameter.ident == ty);
            self.held.extend(position.map(|position| (ident.to_string(), position)));
        }
    }

    pub fn is_alias(&self, name: &str) -> bool {
        self.aliases.contains(name)
    }

    /// Whether this is a struct or an enum.
    pub fn is_nominal(&self, name: &str) -> bool {
        self.fields.contains_key(name) && !self.is_alias(name)
    }

    pub fn holds(&self, record: &str, parameter: usize) -> bool {
        self.held.contains(&(record.to_owned(), parameter))
    }

    /// The fields of `inner` whose names `outer` does not have.
    pub fn fields_behind(&self, outer: &str, inner: &str) -> Vec<&String> {
        let both = self.fields.get(inner).zip(self.fields.get(outer).filter(|_| self.is_nominal(outer)));
        both.into_iter().flat_map(|(inner, outer)| inner.difference(outer)).collect()
    }
}
