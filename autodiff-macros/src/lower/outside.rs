//! The macros of marked modules that a body may call.

use super::local_macro::LocalMacro;
use crate::syntax::spelling::mentions;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::Visit;

#[derive(Default)]
pub struct Outside(pub(super) Vec<LocalMacro>);

impl Outside {
    /// `None` if it calls none. One that it imports is not in scope where its identity would be checked.
    pub fn of(block: &syn::Block) -> Option<Self> {
        let mut found = Vec::new();
        LocalMacro::gather(block.to_token_stream(), &mut found);
        found.retain(|it| !imports(block.to_token_stream(), &it.name));
        (!found.is_empty()).then_some(Self(found))
    }

    /// Whether one may do more than its arguments show: declare a variable, or call a macro of the body's.
    pub fn reaches_into(&self, block: &syn::Block) -> bool {
        let mut search = Search { outside: &self.0, is_found: false };
        search.visit_block(block);
        search.is_found
    }
}

struct Search<'o> {
    outside: &'o [LocalMacro],
    is_found: bool,
}

impl Search<'_> {
    fn spells(&self, wanted: &str) -> bool {
        self.outside.iter().any(|it| mentions(&it.tokens, |word| word == wanted))
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_stmt_macro(&mut self, call: &syn::StmtMacro) {
        let may_declare = self.spells("let") || mentions(&call.mac.tokens, |word| word == "let");
        let is_outside = |word: &Ident| self.outside.iter().any(|it| it.name == *word);
        self.is_found |= may_declare && mentions(call, is_outside);
    }

    // A macro of the body's may call one of them as a statement.
    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        let is_outside = |word: &Ident| self.outside.iter().any(|it| it.name == *word);
        self.is_found |= mentions(item, is_outside)
            || item.ident.as_ref().is_some_and(|name| self.spells(&name.to_string()));
    }
}

/// Whether a `use` in this code has the name, even among the tokens of a macro.
fn imports(code: TokenStream, name: &Ident) -> bool {
    let mut is_in_import = false;
    code.into_iter().any(|token| {
        match &token {
            TokenTree::Ident(word) if word == "use" => is_in_import = true,
            TokenTree::Punct(mark) if mark.as_char() == ';' => is_in_import = false,
            TokenTree::Group(group) if !is_in_import => return imports(group.stream(), name),
            _ => {}
        }
        is_in_import && mentions(token, |word| word == name)
    })
}
