//! The whole crate in outline: what it defines, and which names each definition uses.
//!
//! A macro is given one item, so this reads the files that rustc was given. It goes by names alone, and so is a hint.

use super::callables::Callables;
use super::declarations::Declarations;
use super::floats::Floats;
use super::fragments::spelled_out;
use super::macros::Macros;
use super::options::{has_mark, is_mark};
use super::records::Records;
use super::spelling::{has_word, last_name, mentions, named, referent};
use super::{hints, known, templates};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use syn::visit::{self, Visit};
use syn::{Attribute, Ident, ImplItem, Item, ItemImpl, TraitItem};

pub static OF_THIS_CRATE: LazyLock<Outline> = LazyLock::new(Outline::of_this_crate);

pub type Names = HashSet<String>;

/// The names by which this code may mean an item. That of a method which it calls has a dot before it.
fn names_in(code: impl ToTokens) -> Names {
    let (mut names, mut variables) = (Names::new(), Names::new());
    let mut open = vec![code.into_token_stream()];
    let mut values = Names::new();
    while let Some(tokens) = open.pop() {
        let words = Vec::from_iter(tokens.into_iter().map(|token| match token {
            TokenTree::Group(group) => {
                open.push(group.stream());
                (false, if group.delimiter() == Delimiter::Parenthesis { "(" } else { "{" }.to_owned())
            }
            other => (matches!(other, TokenTree::Ident(_)), other.to_string()),
        }));
        for (position, (_, name)) in words.iter().enumerate().filter(|(_, (is_name, _))| *is_name) {
            let beside = |offset| {
                position.checked_add_signed(offset).and_then(|it| words.get(it)).map_or("", |it| &it.1)
            };
            match [-2, -1, 1, 2].map(beside) {
                [before, ".", "(", _] | [before, ".", ":", ":"] if before != "." => {
                    names.insert(format!(".{name}"))
                }
                [before, ".", ..] if before != "." => continue,
                [_, "fn", ..] => continue,
                [.., "(", _] | [.., ":", ":"] | [":", ":", ..] => names.insert(name.clone()),
                [_, "let" | "mut" | "for", ..] | [.., ":", _] if !name.starts_with(char::is_uppercase) => {
                    variables.insert(name.clone())
                }
                _ => values.insert(name.clone()),
            };
        }
    }
    &names | &(&values - &variables)
}

/// The first line of an impl. That of a trait's own methods is empty.
#[derive(Clone, Default)]
pub struct Header {
    pub of_trait: Option<String>,
    pub implementor: Option<String>,
    /// The names in its type, and in its trait's arguments.
    pub types: Names,
}

impl Header {
    pub fn of(block: &ItemImpl) -> Self {
        let last = block.trait_.as_ref().and_then(|(path, _)| path.segments.last());
        let (ty, arguments) = (&block.self_ty, last.map(|it| &it.arguments));
        Self {
            of_trait: last.map(|it| it.ident.to_string()),
            implementor: named(ty).map(|it| it.0),
            types: names_in(quote!(#ty #arguments)),
        }
    }
}

pub struct Definition {
    /// What an impl has beside its methods has none.
    pub name: Option<String>,
    pub header: Option<Header>,
    pub uses: Names,
}

#[derive(Default)]
pub struct Outline {
    pub files: Vec<PathBuf>,
    pub definitions: Vec<Definition>,
    pub declarations: Declarations,
    pub callables: Callables,
    pub records: Records,
    pub types: Names,
    pub traits: Names,
    /// The types that have lifetime parameters.
    pub borrowers: Names,
    trait_methods: Names,
    /// A macro of a marked module makes a trait, whose methods do not show.
    has_made_trait: bool,
    pub floats: Floats,
    pub macros: Macros,
    /// The macros that are called among the items of an impl.
    pub makers_of_methods: Names,
    /// The methods that take `&mut self` and return a `&mut`.
    setters: Names,
    /// The names in `differentiable_entries!`.
    pub entries: Names,
    /// The names in operators, and in items that have a mark of their own.
    pub differentiated: Names,
    /// The names in other macros, each of which may expand to an operator.
    pub in_macros: Names,
    /// It looks derivatives up as it runs, or includes code that the outline lacks.
    pub is_open: bool,
    /// No other crate can depend on it.
    pub is_program: bool,
}

impl Outline {
    /// That of the crate being compiled, unless it has missed the file of this name.
    pub fn around(name: &Ident) -> Option<&'static Self> {
        let file =
            proc_macro::is_available().then(|| name.span().unwrap().local_file())??.canonicalize().ok()?;
        Some(&*OF_THIS_CRATE).filter(|outline| outline.files.contains(&file))
    }

    pub fn defines_trait(name: &Ident) -> bool {
        Self::around(name).is_some_and(|outline| outline.traits.contains(&name.to_string()))
    }

    pub fn has_inherent(name: &Ident) -> bool {
        let is_it = |it: &Definition| {
            it.name.as_ref().is_some_and(|own| name == own)
                && it.header.as_ref().is_some_and(|it| it.of_trait.is_none())
        };
        Self::around(name).is_some_and(|outline| outline.definitions.iter().any(is_it))
    }

    /// Whether the crate has such a [setter](Self::setters). One that is missed panics if it stores a varying value.
    pub fn has_setter(name: &Ident) -> bool {
        let text = name.to_string();
        !hints::is_of_library(&text)
            && Self::around(name).is_some_and(|outline| outline.setters.contains(&text))
    }

    /// Whether this type may have an impl of the trait, by an alias, a derive or a macro too.
    pub fn may_implement(&self, ty: &str, of_trait: &str) -> bool {
        let may_be_it = |name: &String| name == ty || self.records.is_alias(name);
        self.definitions.iter().any(|it| match &it.header {
            Some(header) => {
                header.of_trait.as_deref() == Some(of_trait) && header.implementor.iter().any(may_be_it)
            }
            None => {
                it.uses.contains(of_trait)
                    && it.name.as_ref().is_some_and(|it| it == ty || self.macros.contains(it))
            }
        })
    }

    pub fn may_be_in_trait(&self, method: &str) -> bool {
        self.has_made_trait || self.trait_methods.contains(method)
    }

    /// An editor's has no files.
    fn of_this_crate() -> Self {
        let arguments: Vec<_> = std::env::args_os().map(PathBuf::from).collect();
        let has = |wanted: &[&str]| {
            arguments.windows(wanted.len()).any(|run| run.iter().eq(wanted.iter().map(Path::new)))
        };
        let mut outline =
            Self { is_program: has(&["--test"]) || has(&["--crate-type", "bin"]), ..Self::default() };
        if let Some(root) = crate_root() {
            outline.read(&root, root.with_file_name(""));
        }
        outline.declarations.close();
        outline
    }

    /// Adds a file, whose modules are in `folder`. rustc reports one that cannot be read.
    fn read(&mut self, path: &Path, folder: PathBuf) {
        let Ok(file) = path.canonicalize() else { return };
        let is_new = !self.files.contains(&file);
        let text = std::fs::read_to_string(&file).ok().filter(|_| is_new);
        if let Some(parsed) = text.and_then(|text| parse(&text)) {
            self.files.push(file.clone());
            Reader { outline: self, folder, beside: file.with_file_name(""), marker: None }
                .visit_file(&parsed);
        }
    }
}

struct Reader<'o> {
    outline: &'o mut Outline,
    /// Where `mod name;` looks.
    folder: PathBuf,
    /// Where `#[path]` looks.
    beside: PathBuf,
    /// The attribute of the marked module that it is in, or the macro, which may be `differentiable_items!`.
    marker: Option<String>,
}

impl Reader<'_> {
    fn define(
        &mut self,
        name: Option<&Ident>,
        header: Option<&Header>,
        code: impl ToTokens,
        is_marked: bool,
    ) {
        let uses = names_in(code);
        if is_marked {
            let types = header.iter().flat_map(|header| &header.types);
            self.outline.differentiated.extend(uses.iter().chain(types).cloned());
        }
        self.outline.is_open |= uses.contains("witness") || uses.contains("verify");
        self.outline.definitions.push(Definition {
            name: name.map(Ident::to_string),
            header: header.cloned(),
            uses,
        });
    }

    fn add_function(&mut self, function: &syn::Signature, attributes: &[Attribute], is_in_marked: bool) {
        let is_marked = is_in_marked || self.marker.is_some() || has_mark(attributes);
        self.outline.callables.add_function(function, is_marked);
    }

    fn read_impl(&mut self, block: &ItemImpl) {
        let (header, is_marked) = (Header::of(block), has_mark(&block.attrs));
        self.define(None, Some(&header), &block.self_ty, is_marked);
        for member in &block.items {
            match member {
                ImplItem::Fn(it) => {
                    self.outline.setters.extend(is_setter(&it.sig).then(|| it.sig.ident.to_string()));
                    self.add_function(&it.sig, &it.attrs, is_marked);
                    let is_wanted = has_mark(&it.attrs) || (is_marked && block.trait_.is_some());
                    self.define(Some(&it.sig.ident), Some(&header), it, is_wanted)
                }
                other => {
                    if let ImplItem::Macro(call) = other {
                        self.outline.makers_of_methods.insert(last_name(&call.mac.path).to_string());
                    }
                    self.define(None, Some(&header), other, is_marked)
                }
            }
        }
    }

    fn read_module(&mut self, module: &syn::ItemMod) {
        let (given, name) = (path_in(&module.attrs), module.ident.to_string());
        let name = name.trim_start_matches("r#");
        let folder = self.folder.join(given.as_deref().unwrap_or(name));
        match (&module.content, given.map(|path| self.beside.join(path))) {
            (Some((_, items)), _) => {
                let is_left = has_word(&module.attrs, "no_derivative");
                let own = has_mark(&module.attrs).then(|| "differentiable".to_owned());
                let marker = own.or(self.marker.clone()).filter(|_| !is_left);
                let mut inner = Reader { outline: self.outline, beside: folder.clone(), folder, marker };
                items.iter().for_each(|item| inner.visit_item(item));
            }
            (None, Some(file)) => self.outline.read(&file, file.with_file_name("")),
            (None, None) => {
                self.outline.read(&folder.with_extension("rs"), folder.clone());
                self.outline.read(&folder.join("mod.rs"), folder);
            }
        }
    }

    fn read_macro(&mut self, name: &str, arguments: TokenStream) {
        if name == "include" {
            self.outline.is_open = true;
            self.outline.declarations.doubt_all();
        }
        // `differentiable_items!` may have been given another name.
        if let Ok(file) = syn::parse2::<syn::File>(arguments.clone()) {
            let outer = self.marker.replace(name.to_owned());
            self.visit_file(&file);
            self.marker = outer;
            return;
        }
        if self.marker.is_some() {
            self.outline.has_made_trait |= mentions(&arguments, |word| word == "trait");
            for (name, code) in templates::functions(arguments.clone()) {
                self.define(name.as_ref(), Some(&Header::default()), code, false);
            }
        }
        let names = match name {
            "differentiable_entries" => Some(&mut self.outline.entries),
            _ if known::is_operator(name) || mentions(&arguments, is_mark) => {
                Some(&mut self.outline.differentiated)
            }
            _ if known::is_format_macro(name) || known::lists("vec matches dbg", name) => None,
            _ => Some(&mut self.outline.in_macros),
        };
        names.into_iter().for_each(|names| names.extend(names_in(&arguments)));
        self.read_macros_in(arguments);
    }

    fn read_macros_in(&mut self, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        for (position, token) in tokens.iter().enumerate() {
            match (&tokens[..position], token) {
                ([.., TokenTree::Ident(name), TokenTree::Punct(mark)], TokenTree::Group(group))
                    if mark.as_char() == '!' =>
                {
                    self.read_macro(&name.to_string(), group.stream());
                }
                (_, TokenTree::Group(group)) => self.read_macros_in(group.stream()),
                _ => {}
            }
        }
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item(&mut self, item: &Item) {
        self.outline.declarations.add(item);
        self.outline.callables.add_type(item, self.marker.is_some());
        self.outline.records.add(item);
        self.outline.floats.add(item, self.marker.is_some());
        if let Item::Struct(syn::ItemStruct { ident, generics, .. })
        | Item::Enum(syn::ItemEnum { ident, generics, .. })
        | Item::Type(syn::ItemType { ident, generics, .. }) = item
        {
            self.outline.borrowers.extend(generics.lifetimes().next().map(|_| ident.to_string()));
        }
        match item {
            Item::Mod(module) => return self.read_module(module),
            Item::Impl(block) => self.read_impl(block),
            Item::Fn(function) => {
                self.add_function(&function.sig, &function.attrs, false);
                self.define(Some(&function.sig.ident), None, item, has_mark(&function.attrs))
            }
            Item::Trait(declared) => {
                self.outline.traits.insert(declared.ident.to_string());
                self.define(Some(&declared.ident), None, &declared.supertraits, false);
                for member in &declared.items {
                    if let TraitItem::Fn(it) = member {
                        self.add_function(&it.sig, &it.attrs, has_mark(&declared.attrs));
                        self.outline.trait_methods.insert(it.sig.ident.to_string());
                        self.define(
                            Some(&it.sig.ident),
                            Some(&Header::default()),
                            it,
                            has_mark(&declared.attrs) || has_mark(&it.attrs),
                        );
                    }
                }
            }
            Item::Struct(syn::ItemStruct { ident, .. }) | Item::Enum(syn::ItemEnum { ident, .. }) => {
                self.outline.types.insert(ident.to_string());
                self.define(Some(ident), None, item, false);
            }
            Item::Type(syn::ItemType { ident, ty, .. })
            | Item::Const(syn::ItemConst { ident, ty, .. })
            | Item::Static(syn::ItemStatic { ident, ty, .. }) => self.define(Some(ident), None, ty, false),
            Item::Macro(definition @ syn::ItemMacro { ident: Some(name), mac, .. }) => {
                self.outline.macros.add(name, definition, self.marker.as_ref());
                self.define(Some(name), None, &mac.tokens, false);
            }
            Item::Use(import) => self.outline.is_open |= mentions(import, |word| word == "witness"),
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_type_param(&mut self, parameter: &syn::TypeParam) {
        self.outline.declarations.doubt(&parameter.ident);
    }

    fn visit_const_param(&mut self, parameter: &syn::ConstParam) {
        self.outline.declarations.doubt(&parameter.ident);
    }

    fn visit_use_rename(&mut self, rename: &syn::UseRename) {
        self.outline.macros.add_rename(rename);
        self.define(Some(&rename.rename), None, &rename.ident, false);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.read_macro(&last_name(&call.path).to_string(), call.tokens.clone());
    }
}

/// A file, with its names as plain as the macros get them.
fn parse(text: &str) -> Option<syn::File> {
    let file = syn::parse_file(text).ok()?;
    if text.contains("r#") { syn::parse2(spelled_out(file.into_token_stream())).ok() } else { Some(file) }
}

/// The file that rustc was given.
pub fn crate_root() -> Option<PathBuf> {
    std::env::args_os().map(PathBuf::from).find(|it| it.extension().is_some_and(|it| it == "rs"))
}

fn is_setter(method: &syn::Signature) -> bool {
    let lends = matches!(&method.output, syn::ReturnType::Type(_, ty) if referent(ty).is_some_and(|it| it.1));
    lends && method.receiver().is_some_and(|this| quote!(#this).to_string().contains('&'))
}

fn path_in(attributes: &[Attribute]) -> Option<String> {
    let given = attributes.iter().find(|it| it.path().is_ident("path"))?.meta.require_name_value().ok()?;
    syn::parse2::<syn::LitStr>(given.value.to_token_stream()).ok().map(|path| path.value())
}
