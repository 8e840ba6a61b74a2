//! `#[differentiable]` on a module, and `differentiable_items!`.
//!
//! Each item only gets an attribute of its own here. rustc then applies its `#[cfg]` first, and expands it alone.

use super::methods::{expect_no_wrt, spare_if_unreached};
use super::{std_traits, traits};
use crate::analysis::demand::{is_defined, is_function_reached, is_impl_reached};
use crate::resolve::companion;
use crate::syntax::lints::allowing;
use crate::syntax::options::{Options, has_mark};
use crate::syntax::outline::{Header, Outline};
use crate::syntax::spelling::{identifiers, is_packed, is_unsized, last_name, mentions, named};
use crate::syntax::tokens::quiet;
use crate::syntax::{Errors, macros, names, templates};
use proc_macro2::{Group, Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::collections::{HashMap, HashSet};
use syn::parse::ParseStream;
use syn::{Attribute, Field, ImplItem, Item, ItemImpl, ItemMod, TraitItem, UseTree, parse_quote};

pub fn expand(options: &Options, mut module: ItemMod, errors: &mut Errors) -> TokenStream {
    expect_no_wrt(options, errors);
    if let Some(bound) = options.bounds.first() {
        errors.on(bound, "`where` belongs on a function or an impl");
    }
    module.content.iter_mut().for_each(|(_, items)| mark_all(items, options));
    module.into_token_stream()
}

pub fn mark_all(items: &mut [Item], options: &Options) {
    let (scope, mut mark) = (Scope::of(items), options.passed_on());
    // rustc gives an expression the span of any parentheses that enclose it, as that of `differentiable_items!` would.
    if let Some(first) = items.iter().flat_map(ToTokens::to_token_stream).next() {
        let span = Span::call_site().located_at(first.span());
        (mark.pound_token, mark.bracket_token) = (syn::Token![#](span), syn::token::Bracket(span));
    }
    for item in items {
        if !attributes_of(item).is_some_and(is_wanted) {
            continue;
        }
        match item {
            Item::Fn(syn::ItemFn { attrs, sig, .. })
                if sig.asyncness.is_none() && is_function_reached(&sig.ident, None) =>
            {
                attrs.push(mark.clone());
            }
            Item::Trait(declared) => {
                declared.attrs.push(mark.clone());
                for member in &mut declared.items {
                    if let TraitItem::Fn(method) = member {
                        spare_if_unreached(&mut method.attrs, &method.sig, &Header::default());
                    }
                }
            }
            Item::Impl(block) => *item = scope.marked(block.clone(), &mark),
            Item::Struct(record) => scope.derive(&record.ident, &mut record.attrs, record.fields.iter_mut()),
            Item::Enum(choice) => {
                let fields = choice.variants.iter_mut().flat_map(|variant| &mut variant.fields);
                scope.derive(&choice.ident, &mut choice.attrs, fields);
            }
            Item::Mod(ItemMod { content: Some((_, items)), .. }) => mark_all(items, options),
            Item::Macro(syn::ItemMacro { ident: Some(name), mac, attrs, .. }) => {
                let first = macros::identifying_rule(&mac.tokens);
                let rules = templates::map(mac.tokens.clone(), |it| scope.marking(name, it, &mark));
                mac.tokens = quote!(#first #rules);
                let quiet = allowing("unused_macro_rules");
                attrs.push(parse_quote!(#quiet));
            }
            _ => {}
        }
    }
}

/// What a template of [`Scope::marking`] has made: the mark, and then the items in braces.
pub fn mark_made(input: ParseStream) -> syn::Result<TokenStream> {
    let (marks, made) = (Attribute::parse_outer(input)?, input.parse::<Group>()?.stream());
    let (Some(mark), Ok(mut file)) = (marks.first(), syn::parse2::<syn::File>(made.clone())) else {
        return Ok(made);
    };
    mark_all(&mut file.items, &mark.parse_args()?);
    Ok(file.into_token_stream())
}

/// `differentiable_entries!`, which the crate's outline has read already.
pub fn expect_defined<'p>(entries: impl Iterator<Item = &'p syn::Path>, errors: &mut Errors) {
    for name in entries.map(last_name).filter(|name| !is_defined(name)) {
        errors.on(name, format!("this crate has no function, type or trait called `{name}`"));
    }
}

/// The attributes of an item that can be marked.
fn attributes_of(item: &mut Item) -> Option<&mut Vec<Attribute>> {
    match item {
        Item::Fn(syn::ItemFn { attrs, .. })
        | Item::Trait(syn::ItemTrait { attrs, .. })
        | Item::Impl(ItemImpl { attrs, .. })
        | Item::Struct(syn::ItemStruct { attrs, .. })
        | Item::Enum(syn::ItemEnum { attrs, .. })
        | Item::Mod(ItemMod { attrs, .. }) => Some(attrs),
        // Another crate that calls an exported macro may not have the runtime.
        Item::Macro(syn::ItemMacro { attrs, ident: Some(_), .. }) => {
            Some(attrs).filter(|attrs| !attrs.iter().any(|it| mentions(it, |word| word == "macro_export")))
        }
        _ => None,
    }
}

/// Whether to mark the item that has these attributes. It takes off a `#[no_derivative]`.
fn is_wanted(attributes: &mut Vec<Attribute>) -> bool {
    let count = attributes.len();
    attributes.retain(|attribute| !mentions(attribute, |word| word == "no_derivative"));
    let is_of_tests = |attribute: &Attribute| {
        let text = attribute.meta.to_token_stream().to_string().replace(' ', "");
        ["test", "bench", "cfg(test)"].contains(&text.as_str())
    };
    attributes.len() == count && !has_mark(attributes) && !attributes.iter().any(is_of_tests)
}

/// What a module declares and imports.
#[derive(Default)]
struct Scope {
    /// Its structs and enums, each with the names that its definition has.
    types: HashMap<Ident, HashSet<Ident>>,
    traits: HashSet<Ident>,
    /// The types that implement `Differentiable` by hand.
    opaque: HashSet<String>,
    /// The types that implement `Drop`.
    dropped: HashSet<String>,
    /// Its modules, and what it imports from this crate.
    own: HashSet<Ident>,
    /// What it imports from other crates.
    foreign: HashSet<Ident>,
    /// The macros that it calls among its items, and not in an impl, a trait or a macro.
    called: HashSet<Ident>,
}

impl Scope {
    fn of(items: &[Item]) -> Self {
        let mut scope = Self::default();
        for item in items {
            match item {
                Item::Struct(syn::ItemStruct { ident, .. }) | Item::Enum(syn::ItemEnum { ident, .. }) => {
                    scope.types.insert(ident.clone(), identifiers(item.to_token_stream()));
                }
                Item::Trait(declared) => drop(scope.traits.insert(declared.ident.clone())),
                Item::Impl(ItemImpl { trait_: Some((path, _)), self_ty, .. })
                    if last_name(path) == "Differentiable" =>
                {
                    scope.opaque.extend(named(self_ty).map(|(name, _)| name));
                }
                Item::Impl(ItemImpl { trait_: Some((path, _)), self_ty, .. })
                    if last_name(path) == "Drop" =>
                {
                    scope.dropped.extend(named(self_ty).map(|(name, _)| name));
                }
                Item::Macro(call) => drop(scope.called.insert(last_name(&call.mac.path).clone())),
                Item::Mod(module) => drop(scope.own.insert(module.ident.clone())),
                _ => {}
            }
        }
        for item in items {
            if let Item::Use(syn::ItemUse { tree: UseTree::Path(path), .. }) = item {
                let names = if scope.is_own(&path.ident) { &mut scope.own } else { &mut scope.foreign };
                names.extend(identifiers(path.tree.to_token_stream()));
            }
        }
        for item in items {
            let inner = match item {
                _ if scope.called.is_empty() => break,
                Item::Impl(_) | Item::Trait(_) => item.to_token_stream(),
                Item::Macro(call) => call.mac.tokens.clone(),
                _ => continue,
            };
            scope.called = &scope.called - &identifiers(inner);
        }
        scope
    }

    /// Whether a path that starts with this name stays in the crate.
    fn is_own(&self, first: &Ident) -> bool {
        first == "crate" || first == "super" || first == "self" || self.own.contains(first)
    }

    fn derive<'f>(
        &self,
        name: &Ident,
        attributes: &mut Vec<Attribute>,
        fields: impl Iterator<Item = &'f mut Field>,
    ) {
        let is_guard =
            self.dropped.contains(&name.to_string()) && self.types[name].iter().any(|word| word == "mut");
        let fields = Vec::from_iter(fields);
        let is_unsized = fields.last().is_some_and(|last| is_unsized(&last.ty));
        if is_packed(attributes) || is_guard || is_unsized || self.opaque.contains(&name.to_string()) {
            return;
        }
        let (runtime, usual) = (names::runtime(), format_ident!("{name}Tangent"));
        let renamed = self.types.contains_key(&usual).then(|| format_ident!("TangentOf{name}")).into_iter();
        attributes.insert(0, parse_quote!(#[derive(#runtime::Differentiable)]));
        attributes.push(parse_quote!(#[tangent(__lenient #(, name = #renamed)*)]));
        // A pointer has the tangent of its referent, so types that point to each other need a box.
        for field in fields {
            let is_pointer = mentions(&field.ty, |word| word == "Box" || word == "Rc" || word == "Arc");
            if is_pointer && mentions(&field.ty, |other| other != name && self.holds(other, name)) {
                field.attrs.push(parse_quote!(#[tangent(boxed)]));
            }
        }
    }

    /// A template of this macro, which marks its items if they are a module's. Functions alone may be an impl's, and
    /// items that are passed in do not show, so for those it matters where the macro is called.
    fn marking(&self, name: &Ident, template: TokenStream, mark: &Attribute) -> TokenStream {
        let makes_methods =
            Outline::around(name).is_some_and(|it| it.makers_of_methods.contains(&name.to_string()));
        let makes_items = (self.called.contains(name) && !makes_methods)
            || templates::declares(template.clone(), "impl struct enum trait");
        let (rt, has_statements) = (names::private(), templates::declares(template.clone(), "let"));
        match makes_items && !has_statements {
            true => quote!(#rt::made_items! { #mark { #template } }),
            false => template,
        }
    }

    /// Whether the definition of `outer` leads to `inner`.
    fn holds(&self, outer: &Ident, inner: &Ident) -> bool {
        let (mut seen, mut open) = (HashSet::new(), vec![outer]);
        while let Some(next) = open.pop() {
            open.extend(self.types.get(next).into_iter().flatten().filter(|&name| seen.insert(name)));
        }
        seen.contains(inner)
    }

    /// The impl, with the `mark` if its trait has derivatives.
    fn marked(&self, unmarked: ItemImpl, mark: &Attribute) -> Item {
        let (mut marked, header) = (unmarked.clone(), Header::of(&unmarked));
        marked.attrs.push(mark.clone());
        for member in &mut marked.items {
            match member {
                ImplItem::Fn(method) if !is_impl_reached(&method.sig.ident, &header) => {
                    return Item::Impl(unmarked);
                }
                ImplItem::Fn(method) => spare_if_unreached(&mut method.attrs, &method.sig, &header),
                _ => {}
            }
        }
        let Some((path, _)) = &unmarked.trait_ else { return Item::Impl(marked) };
        let first = &path.segments[0].ident;
        if std_traits::is_known(path) || self.traits.contains(first) {
            return Item::Impl(if std_traits::has_derivative(&unmarked, path) { marked } else { unmarked });
        }
        // Another crate's trait may have a derive macro of its name, which would be taken for a companion.
        let is_own = self.is_own(first) || (path.segments.len() == 1 && !self.foreign.contains(first));
        if !is_own || !traits::can_have_companion(last_name(path)) {
            return Item::Impl(unmarked);
        }
        let conditions = unmarked.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        let (quiet, either) =
            (quiet(), companion::ask_trait(path, quote!(marked { #marked }), quote!({ #unmarked })));
        Item::Verbatim(quote!(#(#conditions)* #quiet const _: () = #either;))
    }
}
