//! Items that a body declares. The derivative gets a copy of each.

use super::{LocalMacro, Lowerer};
use crate::syntax::hints;
use crate::syntax::options::{Options, has_mark};
use crate::syntax::spelling::mentions;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Fields, ForeignItem, Item, Stmt};

impl Lowerer<'_> {
    /// An item hides a variable of its name throughout its block.
    pub(super) fn hide_behind_items(&mut self, statements: &[Stmt]) {
        for statement in statements {
            if let Stmt::Item(item) = statement {
                let names = values_of(item);
                self.scope.retain(|local| !names.contains(&&self.locals[local.0].name));
            }
        }
    }

    pub(super) fn item(&mut self, item: &Item) {
        match item {
            Item::Macro(syn::ItemMacro { ident: Some(name), mac, .. }) => {
                let definition = LocalMacro::parse(name, mac.tokens.clone(), self.scope.clone());
                self.own_macros.push((name.clone(), definition.variables(&self.locals)));
                self.macros.push(definition);
            }
            Item::Mod(module)
                if !self.macros.is_empty()
                    && module.attrs.iter().any(|it| it.path().is_ident("macro_use")) =>
            {
                self.errors.on(&module.ident, "a `#[macro_use]` module could hide this function's macros from its derivative; move it outside");
            }
            Item::Use(import)
                if !mentions(&import.tree, |word| word == "std" || word == "core" || word == "alloc") =>
            {
                self.imports.push(import.tree.clone());
            }
            Item::Static(global)
                if self.is_lenient && mentions(&global.ty, |word| hints::has_state(&word.to_string())) =>
            {
                self.refuse_hidden_statics(item.to_token_stream());
            }
            // rustc checks that its type has no state.
            Item::Static(global) if matches!(global.mutability, syn::StaticMutability::None) => {}
            _ => self.refuse_hidden_statics(item.to_token_stream()),
        }
    }

    /// A copy of a `static` has a state of its own, and here no check on its type can be put beside it.
    pub(super) fn refuse_hidden_statics(&mut self, tokens: TokenStream) {
        let mut is_lifetime = false;
        for token in tokens {
            match &token {
                TokenTree::Ident(word) if word == "static" && !is_lifetime => {
                    self.errors.on(
                        word,
                        "the derivative would get a second copy of this `static`; declare it outside",
                    );
                }
                TokenTree::Group(group) => self.refuse_hidden_statics(group.stream()),
                _ => {}
            }
            is_lifetime = matches!(token, TokenTree::Punct(mark) if mark.as_char() == '\'');
        }
    }
}

/// The derivative's copy of an item. That of a function is marked.
pub(super) fn marked(mut item: Item) -> Item {
    if let Item::Fn(function) = &mut item
        && function.sig.asyncness.is_none()
        && !has_mark(&function.attrs)
    {
        function.attrs.push(Options::default().passed_on());
    }
    item
}

/// The names that an item certainly gives to values. Whether an import does is left for rustc to check.
fn values_of(item: &Item) -> Vec<&Ident> {
    match item {
        Item::Fn(function) => vec![&function.sig.ident],
        Item::Const(syn::ItemConst { ident, .. }) | Item::Static(syn::ItemStatic { ident, .. }) => {
            vec![ident]
        }
        Item::Struct(record) if !matches!(record.fields, Fields::Named(_)) => vec![&record.ident],
        Item::ForeignMod(block) => block.items.iter().filter_map(foreign_name).collect(),
        _ => Vec::new(),
    }
}

fn foreign_name(item: &ForeignItem) -> Option<&Ident> {
    match item {
        ForeignItem::Fn(function) => Some(&function.sig.ident),
        ForeignItem::Static(global) => Some(&global.ident),
        _ => None,
    }
}
