//! Guesses from the file around an item, which no macro is given.
//!
//! They read text, and so are hints: a wrong one fails to compile, and never changes a derivative.

use proc_macro2::{Ident, Span};
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::SystemTime;

struct Source {
    lines: Vec<String>,
    /// For each `a as b`, from `b` to `a`, unless the file declares a function `b` too.
    originals: HashMap<String, String>,
    /// What it declares with `fn`.
    functions: HashSet<String>,
    /// What it declares with `type`.
    aliases: Vec<String>,
    imports: Imports,
}

impl Source {
    fn of(text: &str) -> Self {
        let is_gap = |letter: char| !letter.is_alphanumeric() && letter != '_';
        let words: Vec<_> = text.split(is_gap).filter(|word| !word.is_empty()).collect();
        let renames = words.windows(3).filter(|run| run[1] == "as");
        let mut originals: HashMap<_, _> =
            renames.map(|run| (run[2].to_owned(), run[0].to_owned())).collect();
        let functions =
            HashSet::from_iter(words.windows(2).filter(|run| run[0] == "fn").map(|run| run[1].to_owned()));
        originals.retain(|name, _| !functions.contains(name));
        let aliases = text.lines().filter_map(|line| {
            let words = Vec::from_iter(line.split_once('=')?.0.split(is_gap).filter(|word| !word.is_empty()));
            words.windows(2).find(|run| run[0] == "type").map(|run| run[1].to_owned())
        });
        let lines = text.lines().map(str::to_owned).collect();
        Self { lines, originals, functions, aliases: aliases.collect(), imports: Imports::of(text, &words) }
    }

    /// Goes by indentation: the innermost header is the nearest line before that starts further left.
    fn is_in_impl(&self, line: usize, column: usize) -> Option<bool> {
        let (own, before) = self.lines.get(..line)?.split_last()?;
        let start: String = own.chars().take(column).collect();
        let indentation = |line: &str| line.len() - line.trim_start().len();
        let is_header = |line: &&String| {
            let starts_item = line.trim_start().starts_with(char::is_alphabetic);
            indentation(line) < indentation(own) && starts_item && !line.trim_start().starts_with("where")
        };
        let header = if start.contains('{') { &start } else { before.iter().rfind(is_header)? };
        Some(header.trim_start().split([' ', '<']).next() == Some("impl"))
    }
}

/// What a file's `use` items say beyond doubt.
#[derive(Default)]
struct Imports {
    /// From each name that it imports or declares to the first segment of its path, if that is the same everywhere.
    roots: HashMap<String, Option<String>>,
    /// The first segments of the imports that hold for the whole file.
    crates: Vec<String>,
}

impl Imports {
    fn of(text: &str, words: &[&str]) -> Self {
        let (mut imports, mut has_inner_glob, mut is_conditional) = (Self::default(), false, false);
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            let is_for_all = !std::mem::replace(&mut is_conditional, line.starts_with('#'))
                && !line.starts_with([' ', '\t']);
            let Some((_, start)) =
                line.split_once("use ").filter(|it| it.0.trim().is_empty() || it.0.trim().starts_with("pub"))
            else {
                continue;
            };
            let mut tree = start.to_owned();
            while !tree.contains(';')
                && let Some(line) = lines.next()
            {
                tree += line;
            }
            let tree = tree.split(';').next().unwrap_or_default();
            let root =
                tree.split([':', ' ']).find(|it| !it.is_empty()).filter(|_| is_for_all).map(str::to_owned);
            has_inner_glob |= !is_for_all && tree.contains('*') && tree != "super::*";
            for leaf in tree.split([',', '}']).filter_map(|path| path.trim().rsplit([':', '{', ' ']).next()) {
                imports
                    .roots
                    .entry(leaf.to_owned())
                    .and_modify(|known| *known = None)
                    .or_insert(root.clone());
            }
            imports.crates.extend(root);
        }
        if has_inner_glob {
            imports.roots.values_mut().for_each(|root| *root = None);
        }
        for run in words.windows(2).filter(|run| ["struct", "enum", "type", "trait", "mod"].contains(&run[0]))
        {
            imports.roots.insert(run[1].to_owned(), None);
            imports.crates.retain(|name| name != run[1]);
        }
        imports
    }
}

/// Asks about the file that `span` is in, if there is one.
fn ask<R>(span: Span, question: impl FnOnce(&Source, proc_macro::Span) -> Option<R>) -> Option<R> {
    thread_local! {
        static LATEST: RefCell<Option<((PathBuf, SystemTime), Source)>> = const { RefCell::new(None) };
    }
    let span = proc_macro::is_available().then(|| span.unwrap())?;
    let path = span.local_file()?;
    let version = (path.clone(), path.metadata().ok()?.modified().ok()?);
    LATEST.with_borrow_mut(|latest| {
        if latest.as_ref().is_none_or(|(known, _)| *known != version) {
            *latest = Some((version, Source::of(&std::fs::read_to_string(path).ok()?)));
        }
        question(&latest.as_ref()?.1, span)
    })
}

/// Whether the function whose `fn` is here is in an impl.
pub fn is_in_impl(keyword: Span) -> bool {
    ask(keyword, |source, span| source.is_in_impl(span.line(), span.column() - 1)).unwrap_or(false)
}

/// The name that a function had before a `use .. as`. The rule that is found under it checks its callee.
pub fn original_name(name: &Ident) -> String {
    let own = name.to_string();
    ask(name.span(), |source, _| source.originals.get(&own).cloned()).unwrap_or(own)
}

/// Whether the file of this name declares a function or a method of it.
pub fn declares_function(name: &Ident) -> bool {
    ask(name.span(), |source, _| Some(source.functions.contains(&name.to_string()))).unwrap_or(false)
}

/// Whether this name is a type's, though it is not capitalised as one.
pub fn is_alias(name: &Ident) -> bool {
    let own = name.to_string();
    let is_renamed =
        |source: &Source| source.originals.get(&own).is_some_and(|it| it.starts_with(char::is_uppercase));
    ask(name.span(), |source, _| Some(source.aliases.contains(&own) || is_renamed(source))).unwrap_or(false)
}

/// The crate that a path leads into if it starts with this name, unless the file leaves that in doubt.
pub fn crate_of(name: &Ident) -> Option<String> {
    let own = name.to_string();
    ask(name.span(), |Source { imports, .. }, _| match imports.roots.get(&own) {
        Some(root) => root.clone().filter(|root| imports.crates.contains(root)),
        None => Some(own),
    })
}

/// Whether the file of this span imports anything from this crate.
pub fn imports_from(span: Span, name: &str) -> bool {
    ask(span, |source, _| Some(source.imports.crates.iter().any(|it| it == name))).unwrap_or(false)
}

#[cfg(test)]
mod tests {
    use super::Source;

    #[test]
    fn a_function_is_in_the_block_that_its_indentation_shows() {
        let text = "impl<T> A<T>\nwhere\n    T: B,\n{\n    fn a() {\n        fn b() {}\n    }\n\n    fn c() {}\n}\n\
                    impl A { fn d() {} }\nmod m {\n    fn e() {}\n}";
        let source = Source::of(text);
        let answers =
            [(5, 4), (6, 8), (9, 4), (11, 9), (13, 4)].map(|(line, at)| source.is_in_impl(line, at));
        assert_eq!(answers, [true, false, true, true, false].map(Some));
    }

    #[test]
    fn a_name_is_a_crates_only_if_it_is_so_in_the_whole_file() {
        let text = "use a::{\n    A, b::B as C,\n    D, E,\n};\n#[cfg(x)]\nuse f::F;\nmod m {\n    use g::D;\n    struct E;\n}";
        let imports = Source::of(text).imports;
        let roots = ["A", "B", "C", "D", "E", "F"].map(|name| imports.roots.get(name)?.as_deref());
        assert_eq!(roots, [Some("a"), None, Some("a"), None, None, None]);
        assert_eq!(imports.crates, ["a"]);
    }

    #[test]
    fn a_declared_function_is_not_taken_for_an_import() {
        let source = Source::of("use m::{a as b, c as d};\nmod n { fn d() {} }");
        assert_eq!(Vec::from_iter(source.originals), [("b".to_owned(), "a".to_owned())]);
    }
}
