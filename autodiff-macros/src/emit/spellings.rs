//! Names that the passes took at their word. Each block in which they could mean something else has rustc check them.

use super::Emitter;
use crate::analysis::declared::Specimen;
use crate::analysis::types::Type;
use crate::ir::{Block, Callee, Expr, ExprKind, LocalId, Statement};
use crate::syntax::bounds::Bounds;
use crate::syntax::tokens::{at, never_run, runtime_at};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use std::collections::{BTreeMap, BTreeSet};
use syn::spanned::Spanned;
use syn::{Item, parse_quote};

/// The checks on the names of types, by their spelling.
#[derive(Default)]
struct TypeNames(BTreeMap<String, TokenStream>);

impl TypeNames {
    fn ty(&mut self, ty: &syn::Type) {
        match crate::syntax::spelling::bare(ty) {
            syn::Type::Reference(syn::TypeReference { elem, .. })
            | syn::Type::Slice(syn::TypeSlice { elem, .. })
            | syn::Type::Array(syn::TypeArray { elem, .. }) => self.ty(elem),
            syn::Type::Tuple(tuple) => tuple.elems.iter().for_each(|field| self.ty(field)),
            syn::Type::Path(named) => self.named(&named.path, &Type::spelled(ty, &Bounds::default())),
            _ => {}
        }
    }

    fn named(&mut self, path: &syn::Path, taken_for: &Type) {
        let rt = crate::syntax::names::private();
        let kind = match taken_for {
            Type::Float => quote!(::core::primitive::f64),
            Type::Discrete => quote!(::core::primitive::u8),
            Type::Sequence(..) => quote!(#rt::std::vec::Vec<()>),
            _ => return,
        };
        let mut name = path.clone();
        if let Some(last) = name.segments.last_mut() {
            let arguments = crate::syntax::spelling::type_arguments(last);
            arguments.iter().for_each(|argument| self.ty(argument));
            if !arguments.is_empty() {
                last.arguments = syn::PathArguments::AngleBracketed(parse_quote!(<()>));
            }
        }
        let (rt, span) = (runtime_at(path.span()), at(path.span()));
        let spelled = format!("{kind} {}", name.to_token_stream());
        self.0.entry(spelled).or_insert_with(|| quote_spanned!(span=> #rt::expect_named::<#name, #kind>();));
    }

    fn block(&mut self, block: &Block) {
        for statement in &block.statements {
            if let Statement::Let(binding) = statement {
                binding.ty.iter().for_each(|ty| self.ty(ty));
            }
        }
        block.children().into_iter().for_each(|child| self.expr(child));
    }

    /// It stops at a block that has checks of its own.
    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Cast(_, ty) => self.ty(ty),
            ExprKind::Closure(it) => it.parameters.iter().flat_map(|(_, ty)| ty).for_each(|ty| self.ty(ty)),
            ExprKind::Call(call) => {
                if let Callee::Associated(syn::ExprPath { qself: None, path, .. }) = &call.callee
                    && let [owner, _] = path.segments.iter().collect::<Vec<_>>()[..]
                    && owner.ident == "Vec"
                {
                    let owner = &owner.ident;
                    self.named(
                        &parse_quote!(#owner<()>),
                        &Type::spelled(&parse_quote!(Vec<f64>), &Bounds::default()),
                    );
                }
            }
            _ => {}
        }
        let inner = expr.block().map(Block::children).unwrap_or_default();
        let outer = expr.children().into_iter().filter(|child| inner.iter().all(|it| it.id != child.id));
        outer.for_each(|child| self.expr(child));
        expr.block().filter(|block| !block.declares()).into_iter().for_each(|block| self.block(block));
    }

    fn checks(self) -> TokenStream {
        if self.0.is_empty() { quote!() } else { never_run(self.0.into_values().collect()) }
    }
}

impl Emitter<'_> {
    /// The checks for the parameters, and for all of the body that shares their scope.
    pub(super) fn expect_names_of_function(&self) -> TokenStream {
        let mut names = TypeNames::default();
        self.body.parameters.iter().flat_map(|parameter| &parameter.ty).for_each(|ty| names.ty(ty));
        names.expr(&self.body.value);
        let guessed = self.facts.specimens.iter().map(|Specimen { code, taken_for, span }| {
            let (rt, kind) = (
                runtime_at(*span),
                match taken_for {
                    Type::Float => quote!(::core::primitive::f64),
                    Type::Discrete => quote!(::core::primitive::u8),
                    _ => quote!(&::core::primitive::f64),
                },
            );
            quote_spanned!(at(*span)=> #rt::expect_declared::<_, #kind>(&#code);)
        });
        let (spelled, guessed) = (names.checks(), (guessed.len() > 0).then(|| never_run(guessed.collect())));
        quote!(#spelled #guessed)
    }

    pub(super) fn expect_names_of_block(&self, block: &Block) -> TokenStream {
        if !block.declares() {
            return quote!();
        }
        let mut names = TypeNames::default();
        names.block(block);
        let (types, statics) = (names.checks(), block.statements.iter().filter_map(expect_stateless));
        let variables = self.taken_from_outside(block).into_iter().map(|local| {
            let (slot, name) = (self.slot(local), &self.body.local(local).name);
            // An import may hide it. A function has another type, and no pattern can bind a constant's name.
            never_run(quote!(#slot.tag().note(&#name); let #name @ _ = ();))
        });
        quote!(#types #(#statics)* #(#variables)*)
    }

    /// The varying variables that a block names, but does not declare.
    fn taken_from_outside(&self, block: &Block) -> BTreeSet<LocalId> {
        let (mut named, mut declared) = (BTreeSet::new(), BTreeSet::new());
        let mut declare = |block: &Block| declared.extend(block.variables());
        declare(block);
        let mut bound = BTreeSet::new();
        for child in block.children() {
            child.walk(&mut |expr| {
                named.extend(expr.as_local());
                expr.block().into_iter().for_each(&mut declare);
                bound.extend(expr.matchings().iter().flat_map(|it| it.pattern.locals()));
                if let ExprKind::Closure(closure) = &expr.kind {
                    bound.extend(closure.parameters.iter().flat_map(|(pattern, _)| pattern.locals()));
                }
            });
        }
        named.retain(|local| !declared.contains(local) && !bound.contains(local));
        named.retain(|&local| self.local_varies(local) && self.body.local(local).name != "self");
        named
    }
}

/// The derivative has a copy of a `static` in the body, which is only the same if it has no state.
fn expect_stateless(statement: &Statement) -> Option<TokenStream> {
    let Statement::Item(item) = statement else { return None };
    let Item::Static(syn::ItemStatic { ident, .. }) = &**item else { return None };
    let rt = runtime_at(ident.span());
    Some(never_run(quote_spanned!(at(ident.span())=> #rt::expect_stateless(&#ident);)))
}
