//! A folder of `src` names only itself and the folders before it.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[test]
fn imports_point_one_way() {
    expect_layers("autodiff-macros", "syntax ir lower analysis optimise resolve emit items");
    expect_layers(
        "autodiff-runtime",
        "real tangent tape shadow differentiable resolve assumptions step kernel rules interop api",
    );
}

/// The files that stand above every folder, with the module that each is.
const ROOTS: [(&str, &[&str]); 3] =
    [("lib.rs", &[]), ("private.rs", &["private"]), ("totality.rs", &["totality"])];

/// The segments of a path from the crate's root.
type Segments = Vec<String>;

fn expect_layers(package: &str, layers: &str) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(package).join("src");
    let (layers, mut faults) = (Vec::from_iter(layers.split(' ')), Vec::new());
    let (mut aliases, mut named) = (BTreeMap::new(), Vec::new());
    for file in files(&source) {
        let name = file.strip_prefix(&source).unwrap().to_owned();
        let root = ROOTS.iter().find(|(root, _)| name == Path::new(root));
        let mut module: Segments = match root {
            Some((_, module)) => module.iter().map(|&it| it.to_owned()).collect(),
            None => name.with_extension("").iter().map(|it| it.to_string_lossy().into_owned()).collect(),
        };
        module.pop_if(|last| last == "mod");
        let mut reader = Reader { own_name: package.replace('-', "_"), ..Reader::default() };
        reader.read(std::fs::read_to_string(&file).unwrap().parse().unwrap(), &module);
        aliases.extend(reader.exported_macros);
        match layers.iter().position(|layer| name.starts_with(layer)) {
            Some(layer) => named.extend(reader.paths.into_iter().map(|path| (name.clone(), layer, path))),
            // Another crate's macro may share the name of a folder or a trait, and must not hide it.
            None if root.is_some() => aliases.extend(
                reader
                    .imports
                    .into_iter()
                    .filter(|(name, path)| name.len() > 1 || layers.contains(&&*path[0])),
            ),
            None => faults.push(format!("{} is in no layer", name.display())),
        }
    }
    for (file, layer, path) in named {
        let home = home(&path, &aliases);
        // A glob of the root, or a module of the hidden list, would bring in every layer.
        let is_everything = ["*", "private"].contains(&home.as_str());
        if is_everything || layers[layer + 1..].contains(&home.as_str()) {
            faults.push(format!("{} names `{}`, which is in `{home}`", file.display(), path.join("::")));
        }
    }
    assert!(faults.is_empty(), "the order of {package} is {layers:?}, but\n{}", faults.join("\n"));
}

fn files(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|it| it == "rs").then(|| path.to_owned())),
    }
}

/// The first segment of `path`, once the re-exports of the roots have been followed.
fn home(path: &[String], aliases: &BTreeMap<Segments, Segments>) -> String {
    match (1..=path.len()).find_map(|len| aliases.get(&path[..len]).filter(|it| **it != path[..len])) {
        Some(original) => home(original, aliases),
        None => path.first().map_or("*", String::as_str).to_owned(),
    }
}

#[derive(Default)]
struct Reader {
    /// What `extern crate self` calls the crate.
    own_name: String,
    /// Every path that starts with `crate`, `$crate`, `super` or the crate's name, in code or in a macro.
    paths: Vec<Segments>,
    /// What each `use` declares, and what that stands for.
    imports: Vec<(Segments, Segments)>,
    /// The path of each `#[macro_export]`, and the module that defines it.
    exported_macros: Vec<(Segments, Segments)>,
}

impl Reader {
    fn read(&mut self, code: TokenStream, module: &[String]) {
        let tokens = Vec::from_iter(code);
        let words = Vec::from_iter(tokens.iter().map(word));
        let mut is_exported = false;
        for (i, token) in tokens.iter().enumerate() {
            let before = |count| i.checked_sub(count).map_or("", |at| words[at].as_str());
            let is_rooted = ["crate", "super", &self.own_name].contains(&words[i].as_str());
            if let TokenTree::Group(group) = token {
                is_exported |= before(1) == "#" && group.to_string() == "[macro_export]";
                let inner = (before(2) == "mod").then(|| before(1).to_owned());
                // `pub(crate)` and `pub(in ..)` import nothing.
                if before(1) != "pub" {
                    self.read(group.stream(), &[module, inner.as_slice()].concat());
                }
            } else if before(2) == "macro_rules" && std::mem::take(&mut is_exported) {
                self.exported_macros.push((vec![words[i].clone()], module.to_vec()));
            } else if before(1) == "use" || (is_rooted && (before(1) != ":" || before(3) != "super")) {
                for (name, path) in self.expand(&tokens[i..], module.to_vec()) {
                    if before(1) == "use" {
                        self.imports.push(([module, &[name]].concat(), path.clone()));
                    }
                    self.paths.extend(is_rooted.then_some(path));
                }
            }
        }
    }

    /// The paths that the tree at the start of `tokens` spells within `path`, each with the name that it gets.
    fn expand(&self, tokens: &[TokenTree], mut path: Segments) -> Vec<(String, Segments)> {
        let Some((first, rest)) = tokens.split_first() else { return Vec::new() };
        match (first, word(first).as_str()) {
            (TokenTree::Group(group), _) if group.delimiter() == Delimiter::Brace => {
                let branches = Vec::from_iter(group.stream());
                let branches = branches.split(|token| word(token) == ",");
                return branches.flat_map(|branch| self.expand(branch, path.clone())).collect();
            }
            (_, name) if name == "crate" || name == self.own_name => path.clear(),
            (_, "super") => drop(path.pop()),
            (_, "self") => {}
            (_, name) => path.push(name.to_owned()),
        }
        match rest {
            [a, b, rest @ ..] if word(a) == ":" && word(b) == ":" => self.expand(rest, path),
            [keyword, name, ..] if word(keyword) == "as" => vec![(word(name), path)],
            _ => vec![(word(first), path)],
        }
    }
}

fn word(token: &TokenTree) -> String {
    if matches!(token, TokenTree::Group(_)) { String::new() } else { token.to_string() }
}
