//! A generated program, and its source text.

use crate::grammar::BODY;
use crate::rename::is_misleading_type;
use crate::tree::{Edits, Node};
use std::collections::BTreeMap;

/// What the driver has for a program. One declares only those that it uses, since each takes time to compile.
const PARAMETERS: &[(&str, &str)] = &[
    ("x", "x: f64"),
    ("y", "mut y: f64"),
    ("a", "a: &[f64]"),
    ("b", "b: &[f64]"),
    ("w", "w: &[f64]"),
    ("m", "m: &[Vec<f64>]"),
    ("out", "out: &mut [f64]"),
    ("c", "#[no_derivative] c: &[f64]"),
    ("n", "n: usize"),
    ("k", "k: usize"),
];

const GENERICS: &str = "<const UNUSED: usize>";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Float {
    Double,
    Single,
}

impl Float {
    /// Its module, in the harness and in the library.
    pub fn module(self) -> &'static str {
        match self {
            Self::Double => "double",
            Self::Single => "single",
        }
    }

    /// All text is written for `f64`.
    pub fn convert(self, text: &str) -> String {
        match self {
            Self::Double => text.to_string(),
            Self::Single => text.replace("f64", "f32"),
        }
    }
}

pub struct Program {
    pub theme: &'static str,
    pub body: Node,
    /// What some of the generator's own names become.
    pub names: BTreeMap<String, &'static str>,
    pub float: Float,
    pub is_twice: bool,
    /// A generic function has no entries in the link-time table, and compiles in three quarters of the time.
    pub is_generic: bool,
}

/// A module with a marked `pub fn f`.
#[derive(Clone)]
pub struct Source {
    pub text: String,
    pub float: Float,
    /// Whether a refusal is a right outcome.
    pub is_refusable: bool,
}

impl Program {
    pub fn source(&self, edits: &Edits) -> Source {
        let (body, items) = self.body.text(edits);
        let used = PARAMETERS.iter().filter(|(name, _)| words(&body).any(|word| word == *name));
        let parameters = used.map(|it| it.1).collect::<Vec<_>>().join(", ");
        let generics = if self.is_generic { GENERICS } else { "" };
        let mut text =
            format!("#[differentiable]\npub fn f{generics}({parameters}) -> f64 {{ {body} }}\n{items}");
        if self.is_twice {
            text = text.replacen("#[differentiable]", "#[differentiable(twice)]", 1);
        }
        let rename = |piece: &str| {
            let word = piece.trim_end_matches(is_separator);
            self.names.get(word).map_or(piece.to_string(), |name| format!("{name}{}", &piece[word.len()..]))
        };
        text = text.split_inclusive(is_separator).map(rename).collect();
        text = text.replace("; ", ";\n").replace("{ ", "{\n");
        if words(&text).any(|word| word == "Body") {
            text += BODY;
        }
        let is_refusable =
            self.body.contains("refusable") || self.names.values().any(|it| is_misleading_type(it));
        Source { text, float: self.float, is_refusable }
    }
}

impl Source {
    /// A call of `f`, whose parameters are named like the driver's variables.
    pub fn call(&self) -> String {
        let signature =
            self.text.split_once("pub fn f").and_then(|it| it.1.split_once(')')).map_or("", |it| it.0);
        let (generics, parameters) = signature.split_once('(').unwrap_or_default();
        let names = parameters.split(',').filter_map(|parameter| words(parameter.split_once(':')?.0).last());
        let turbofish = if generics.is_empty() { "" } else { "::<0>" };
        format!("f{turbofish}({})", names.collect::<Vec<_>>().join(", "))
    }
}

/// Names, keywords and numbers.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_separator).filter(|word| !word.is_empty())
}

fn is_separator(character: char) -> bool {
    !character.is_alphanumeric() && character != '_'
}
