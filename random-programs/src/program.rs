//! A generated program, and its source text.

use crate::grammar::BODY;
use crate::rename::{is_misleading_type, renamed};
use crate::surroundings::Surroundings;
use crate::text::words;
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

/// The type that `f` belongs to, if it is an associated function.
const HOST: &str = "pub struct Host;\n";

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
    pub surroundings: Surroundings,
    pub float: Float,
    pub edition: u16,
    pub is_twice: bool,
    /// A generic function has no entries in the link-time table, and compiles in three quarters of the time.
    pub is_generic: bool,
    pub is_associated: bool,
    pub is_surrounded: bool,
}

/// A module with a marked `pub fn f`.
#[derive(Clone)]
pub struct Source {
    pub text: String,
    /// The same without its surroundings. The twin is made from this, so it shares no mistake about them.
    pub plain: String,
    pub float: Float,
    pub edition: u16,
    /// Whether a refusal is a right outcome.
    pub is_refusable: bool,
}

impl Program {
    pub fn source(&self, edits: &Edits) -> Source {
        let (body, items) = self.body.text(edits);
        let used = PARAMETERS.iter().filter(|(name, _)| words(&body).any(|word| word == *name));
        let parameters = used.map(|it| it.1).collect::<Vec<_>>().join(", ");
        let generics = if self.is_generic { GENERICS } else { "" };
        let frame = |body: &str| {
            let function = format!("pub fn f{generics}({parameters}) -> f64 {{ {body} }}");
            if self.is_associated { format!("impl Host {{ {function} }}") } else { function }
        };
        let mark = if self.is_twice { "#[differentiable(twice)]" } else { "#[differentiable]" };
        let plain = format!("{mark}\n{}\n{items}", frame(&body));
        let text = match self.is_surrounded {
            true => self.surroundings.write(&self.body, edits, mark, frame),
            false => plain.clone(),
        };
        // The attribute cannot rename a capital in a macro's pattern, which may be a constant.
        let may_clash = text.contains("macro_rules!")
            && (plain.contains("=>") || plain.contains("Some("))
            && self.names.values().any(|it| it.starts_with(char::is_uppercase));
        let is_refusable = may_clash
            || self.body.contains("refusable")
            || self.names.values().any(|it| is_misleading_type(it));
        let (text, plain) = (self.finished(&text), self.finished(&plain));
        Source { text, plain, float: self.float, edition: self.edition, is_refusable }
    }

    /// With its new names, a line for each statement, and the types that it names.
    fn finished(&self, text: &str) -> String {
        let types = [("Body", BODY), ("Host", HOST)];
        let types = types.iter().filter(|(name, _)| words(text).any(|word| word == *name));
        let text = renamed(text, &self.names).replace("; ", ";\n").replace("{ ", "{\n");
        types.fold(text, |text, (_, definition)| text + definition)
    }
}

impl Source {
    /// A call of `f`, whose parameters are named like the driver's variables.
    pub fn call(&self) -> String {
        let signature =
            self.plain.split_once("pub fn f").and_then(|it| it.1.split_once(')')).map_or("", |it| it.0);
        let (generics, parameters) = signature.split_once('(').unwrap_or_default();
        let names = parameters.split(',').filter_map(|parameter| words(parameter.split_once(':')?.0).last());
        let host = if self.plain.contains(HOST) { "Host::" } else { "" };
        let turbofish = if generics.is_empty() { "" } else { "::<0>" };
        format!("{host}f{turbofish}({})", names.collect::<Vec<_>>().join(", "))
    }
}
