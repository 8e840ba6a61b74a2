//! The types that a crate declares for its constants, fields and results, by their names.
//!
//! A name that could mean two things has none. What is left is still a guess, since a macro may declare anything.

use super::spelling::{bare, identifiers, is_float, is_packed, is_plainly_discrete, last_name, mentions};
use quote::ToTokens;
use std::collections::{HashMap, HashSet};
use syn::{Generics, Ident, ImplItem, Item, ItemImpl, Signature, TraitItem, UseTree};

/// A type that outlasts the expansion in which it was read.
#[derive(Clone, PartialEq)]
pub enum Declared {
    Float,
    Discrete,
    Named(Vec<String>),
    /// A type with arguments, of which only the fields that are arrays are looked up.
    Applied(Vec<String>),
    Array(Box<Declared>),
    Reference {
        is_mutable: bool,
        referent: Box<Declared>,
    },
    /// An `Option` or a `Result`, by the first word of its path, with what `?` gives.
    Fallible(String, Box<Declared>),
    Tuple(Vec<Declared>),
    Other,
}

impl Declared {
    /// `owner` is what `Self` means.
    pub fn of(ty: &syn::Type, owner: &Self) -> Self {
        match bare(ty) {
            _ if is_float(ty) => Self::Float,
            syn::Type::Reference(to) => Self::of(&to.elem, owner).borrowed(to.mutability.is_some()),
            syn::Type::Array(of) => Self::Array(Box::new(Self::of(&of.elem, owner))),
            syn::Type::Tuple(of) => Self::Tuple(of.elems.iter().map(|it| Self::of(it, owner)).collect()),
            syn::Type::Path(syn::TypePath { qself: None, path, .. }) => match words(path) {
                _ if path.is_ident("Self") => owner.clone(),
                Some(_) if is_plainly_discrete(ty) => Self::Discrete,
                Some(words) => Self::Named(words),
                None => Self::fallible(path, owner).unwrap_or_else(|| Self::applied(path)),
            },
            _ => Self::Other,
        }
    }

    pub fn borrowed(self, is_mutable: bool) -> Self {
        Self::Reference { is_mutable, referent: Box::new(self) }
    }

    fn applied(path: &syn::Path) -> Self {
        let words = path.segments.iter().map(|it| it.ident.to_string()).collect();
        // These need no import, and so a namesake in another module leaves no doubt.
        let is_of_prelude = ["Box", "Vec"].iter().any(|name| last_name(path) == name);
        if path.leading_colon.is_none() && !is_of_prelude { Self::Applied(words) } else { Self::Other }
    }

    fn fallible(path: &syn::Path, owner: &Self) -> Option<Self> {
        let (first, last) = (&path.segments.first()?.ident, path.segments.last()?);
        let syn::PathArguments::AngleBracketed(of) = &last.arguments else { return None };
        let syn::GenericArgument::Type(output) = of.args.first()? else { return None };
        let is_of_std = path.segments.len() == 1 || first == "std" || first == "core";
        (is_of_std && (last.ident == "Option" || last.ident == "Result"))
            .then(|| Self::Fallible(first.to_string(), Box::new(Self::of(output, owner))))
    }

    fn result(function: &Signature, owner: &Self) -> Self {
        let is_plain = !is_generic(&function.generics)
            && !mentions(function, |word| word == "impl" || word == "unsafe" || word == "async");
        match &function.output {
            syn::ReturnType::Type(_, ty) if is_plain => Self::of(ty, owner),
            _ => Self::Other,
        }
    }
}

/// The segments of a path that starts in scope and has no arguments.
pub fn words(path: &syn::Path) -> Option<Vec<String>> {
    let words = path.segments.iter().map(|it| it.arguments.is_none().then(|| it.ident.to_string()));
    words.collect::<Option<_>>().filter(|_| path.leading_colon.is_none())
}

fn of_variant(variant: &str, field: &str) -> String {
    format!("{variant}.{field}")
}

fn is_generic(generics: &Generics) -> bool {
    generics.params.len() > generics.lifetimes().count()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// An alias has its target, and a struct or an enum itself.
    Type,
    Constant,
    /// It has the type of its result.
    Function,
    Field,
}

#[derive(Default)]
pub struct Declarations {
    /// By the type that has it, if one does, and by name.
    types: HashMap<(Role, Option<String>, String), Declared>,
    modules: HashSet<String>,
    /// The first and the last name of each import. A glob has no last.
    imports: Vec<(String, Option<String>)>,
    /// The names that generics, renaming imports and macros may give other meanings.
    doubted: HashSet<String>,
    /// The members of traits, which may come before a type's own.
    of_traits: HashSet<String>,
    /// Any name may have another meaning.
    is_open: bool,
}

impl Declarations {
    pub fn doubt(&mut self, name: &Ident) {
        self.doubted.insert(name.to_string());
    }

    pub fn doubt_all(&mut self) {
        self.is_open = true;
    }

    /// Adds an item, but not those inside it.
    pub fn add(&mut self, item: &Item) {
        let unowned = &Declared::Other;
        match item {
            // Its fields cannot be borrowed, as their check would.
            Item::Struct(record) if is_packed(&record.attrs) => self.doubt(&record.ident),
            Item::Struct(record) => {
                let owner = self.add_type(&record.ident, &record.generics);
                for (member, field) in record.fields.members().zip(&record.fields) {
                    self.declare(
                        Role::Field,
                        Some(&record.ident),
                        &member.to_token_stream(),
                        Declared::of(&field.ty, &owner),
                    );
                }
            }
            Item::Enum(choice) => {
                let owner = self.add_type(&choice.ident, &choice.generics);
                for syn::Variant { ident, fields, .. } in &choice.variants {
                    self.add_other_value(ident);
                    for (member, field) in fields.members().zip(fields) {
                        let name = of_variant(&ident.to_string(), &member.to_token_stream().to_string());
                        self.declare(
                            Role::Field,
                            Some(&choice.ident),
                            &name,
                            Declared::of(&field.ty, &owner),
                        );
                    }
                }
            }
            Item::Type(alias) => {
                self.declare(Role::Type, None, &alias.ident, Declared::of(&alias.ty, unowned))
            }
            Item::Const(syn::ItemConst { ident, ty, .. }) => {
                self.declare(Role::Constant, None, ident, Declared::of(ty, unowned));
            }
            Item::Fn(it) => {
                self.declare(Role::Function, None, &it.sig.ident, Declared::result(&it.sig, unowned))
            }
            Item::Impl(block) if block.trait_.is_none() => self.add_members(block),
            Item::Mod(module) => drop(self.modules.insert(module.ident.to_string())),
            Item::Use(import) => self.add_import(None, &import.tree),
            Item::Trait(declared) => {
                self.doubt(&declared.ident);
                self.of_traits.extend(declared.items.iter().filter_map(|member| match member {
                    TraitItem::Const(it) => Some(it.ident.to_string()),
                    TraitItem::Fn(it) => Some(it.sig.ident.to_string()),
                    _ => None,
                }));
            }
            Item::Static(syn::ItemStatic { ident, .. }) | Item::Union(syn::ItemUnion { ident, .. }) => {
                self.doubt(ident)
            }
            // The outline reads a macro that is given whole items.
            Item::Macro(call) if syn::parse2::<syn::File>(call.mac.tokens.clone()).is_ok() => {}
            Item::Macro(_) | Item::ForeignMod(_) => {
                identifiers(item.to_token_stream()).iter().for_each(|name| self.add_other_value(name));
            }
            _ => {}
        }
    }

    fn add_other_value(&mut self, name: &Ident) {
        [Role::Constant, Role::Function]
            .into_iter()
            .for_each(|role| self.declare(role, None, name, Declared::Other));
    }

    fn add_type(&mut self, name: &Ident, generics: &Generics) -> Declared {
        let own =
            if is_generic(generics) { Declared::Applied } else { Declared::Named }(vec![name.to_string()]);
        if self.types.insert((Role::Type, None, name.to_string()), own.clone()).is_some() {
            self.doubt(name);
        }
        own
    }

    fn add_members(&mut self, block: &ItemImpl) {
        let syn::Type::Path(syn::TypePath { path, .. }) = &*block.self_ty else { return };
        let (name, owner) =
            (words(path).map(|_| last_name(path)), Declared::of(&block.self_ty, &Declared::Other));
        for member in block.items.iter().filter(|_| name.is_some()) {
            match member {
                ImplItem::Const(it) => {
                    self.declare(Role::Constant, name, &it.ident, Declared::of(&it.ty, &owner))
                }
                ImplItem::Fn(it) => {
                    self.declare(Role::Function, name, &it.sig.ident, Declared::result(&it.sig, &owner))
                }
                _ => {}
            }
        }
    }

    fn add_import(&mut self, first: Option<&Ident>, tree: &UseTree) {
        match tree {
            UseTree::Path(path) => {
                self.imports.push((first.unwrap_or(&path.ident).to_string(), Some(path.ident.to_string())));
                self.add_import(first.or(Some(&path.ident)), &path.tree);
            }
            UseTree::Name(last) => {
                self.imports.push((first.unwrap_or(&last.ident).to_string(), Some(last.ident.to_string())));
            }
            UseTree::Rename(renamed) => self.doubt(&renamed.rename),
            UseTree::Glob(_) => self.imports.extend(first.map(|first| (first.to_string(), None))),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add_import(first, tree)),
        }
    }

    fn declare(&mut self, role: Role, owner: Option<&Ident>, name: &impl ToString, ty: Declared) {
        let key = (role, owner.map(Ident::to_string), name.to_string());
        let known = self.types.entry(key).or_insert_with(|| ty.clone());
        if *known != ty {
            *known = Declared::Other;
        }
    }

    /// Doubts what comes from other crates, once all of this one has been added. A glob may bring any name.
    pub fn close(&mut self) {
        for (first, last) in std::mem::take(&mut self.imports) {
            let is_own =
                self.is_module(&first) || self.types.contains_key(&(Role::Type, None, first.clone()));
            match last {
                _ if is_own => {}
                Some(last) => drop(self.doubted.insert(last)),
                None if first == "autodiff_runtime" => {}
                None => self.doubt_all(),
            }
        }
        if self.is_open {
            self.types.clear();
        }
    }

    fn is_module(&self, name: &str) -> bool {
        ["crate", "self", "super"].contains(&name)
            || (self.modules.contains(name) && !self.doubted.contains(name))
    }

    /// The type of what a path names.
    pub fn find(&self, role: Role, path: &[String]) -> Option<Declared> {
        let (name, before) = path.split_last()?;
        if !before.iter().all(|it| self.is_module(it)) {
            return self.member(role, &Declared::Named(before.to_vec()), name);
        }
        self.types.get(&(role, None, name.clone())).filter(|_| !self.doubted.contains(name)).cloned()
    }

    /// That of a type's own constant, function or field.
    pub fn member(&self, role: Role, owner: &Declared, name: &str) -> Option<Declared> {
        let declared = |mut path: Vec<_>| self.types.get(&(role, path.pop(), name.to_owned())).cloned();
        match self.resolved(owner)? {
            Declared::Named(path) => {
                declared(path).filter(|_| role == Role::Field || !self.of_traits.contains(name))
            }
            Declared::Applied(path) if role == Role::Field => {
                declared(path).filter(|it| matches!(self.resolved(it), Some(Declared::Array(_))))
            }
            _ => None,
        }
    }

    /// That of a field of a struct, a tuple or the variant of this name.
    pub fn field(&self, owner: &Declared, variant: &str, name: &str) -> Option<Declared> {
        match self.resolved(owner)? {
            _ if self.doubted.contains(variant) => None,
            Declared::Tuple(fields) => fields.get(name.parse::<usize>().ok()?).cloned(),
            owner @ Declared::Fallible(..) => {
                self.output(&owner).filter(|_| matches!(variant, "Some" | "Ok"))
            }
            owner => (self.member(Role::Field, &owner, name))
                .or_else(|| self.member(Role::Field, &owner, &of_variant(variant, name))),
        }
    }

    /// What `?` makes of this type.
    pub fn output(&self, fallible: &Declared) -> Option<Declared> {
        let Declared::Fallible(first, output) = self.resolved(fallible)? else { return None };
        (matches!(&*first, "std" | "core") || self.is_unused(Role::Type, &first)).then_some(*output)
    }

    /// Whether the crate certainly gives this name no meaning.
    pub fn is_unused(&self, role: Role, name: &str) -> bool {
        !self.is_open
            && !self.doubted.contains(name)
            && !self.types.contains_key(&(role, None, name.to_owned()))
    }

    /// The type behind any aliases. rustc reports a cycle of them.
    pub fn resolved(&self, ty: &Declared) -> Option<Declared> {
        const MOST_ALIASES: usize = 8;
        let mut ty = ty.clone();
        for _ in 0..MOST_ALIASES {
            let (Declared::Named(path) | Declared::Applied(path)) = &ty else { return Some(ty) };
            match self.find(Role::Type, path)? {
                target if target == ty => return Some(ty),
                target => ty = target,
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn type_of_constant(source: &str) -> Option<Declared> {
        let mut declarations = Declarations::default();
        syn::parse_file(source).unwrap().items.iter().for_each(|item| declarations.add(item));
        declarations.close();
        declarations.resolved(&declarations.find(Role::Constant, &["E".to_owned()])?)
    }

    #[test]
    fn a_name_has_a_type_only_if_nothing_else_may_have_that_name() {
        let declared = "type Real = f32; const E: Real = 1.0;";
        for (beside, is_known) in [
            ("use crate::inner::*; use autodiff_runtime::prelude::*;", true),
            ("const E: usize = 1;", false),
            ("enum Note { E }", false),
            ("use other::E;", false),
            ("use other::Real;", false),
            ("use self::F as E;", false),
            ("use other::*;", false),
            ("sizes!(E = 3);", false),
            ("lazy_static! { static ref E: Table = make(); }", false),
        ] {
            assert_eq!(
                type_of_constant(&format!("{declared} {beside}")) == Some(Declared::Float),
                is_known,
                "{beside}"
            );
        }
    }
}
