//! Turns code into a `macro_rules!` and a call of it.
//!
//! Hygiene keeps the macro's variables from the caller's, so each that both use is passed in. Each of the others can
//! then be spelled like one that is passed in, and still be another variable.

use super::shape::Shape;
use crate::random::Random;
use crate::text::{bare, respelled, variables};
use std::collections::{BTreeMap, BTreeSet};

/// Stands for a program's number in its batch, since a marked module's macro needs a name that no other has.
pub const UNIQUE: &str = "UNIQUE";

/// Parameters that no template shadows. A macro at the start of the body can name them by itself.
const STEADY: &[&str] = &["a", "out", "k", "self"];

/// What a macro makes, and where it is defined.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A whole function or other item, so rustc expands it before the attribute sees it.
    Item,
    /// A part of a body, and it is defined in a marked module.
    Shared,
    /// A part of a body, and it is defined there.
    Local,
    /// The same, in a function that a macro makes. That one would take any repetition for its own.
    Nested,
}

/// How code is passed in: what matches it, how the call writes it, and how the macro uses it.
type Passing = [&'static str; 3];

const EXPR: Passing = ["$NAME:expr", "CODE", "$NAME"];
const GROUP: Passing = ["$NAME:tt", "(CODE)", "$NAME"];
const BLOCK: Passing = ["$NAME:block", "{ CODE}", "$NAME "];
const BRACED: Passing = ["$NAME:expr", "{ CODE}", "$NAME "];
const BRANCH: Passing = ["$NAME:expr", "if true { CODE}", "$NAME "];
const STMT: Passing = ["[$NAME:stmt;]", "[CODE]", "$NAME; "];
const TOKENS: Passing = ["[$($NAME:tt)*]", "[CODE]", "$($NAME)* "];

pub struct Macro {
    pub role: Role,
    id: usize,
    matchers: Vec<String>,
    arguments: Vec<String>,
    /// The text of the code that it takes, with no disguise.
    given: String,
}

impl Macro {
    pub fn new(id: usize, role: Role) -> Self {
        Self { role, id, matchers: Vec::new(), arguments: Vec::new(), given: String::new() }
    }

    /// A way in which it can take code of this shape.
    pub fn passing(&self, shape: Shape, random: &mut Random) -> Option<Passing> {
        let ways: &[_] = match (shape, self.role) {
            (Shape::Expression, _) => &[EXPR, EXPR, EXPR, GROUP],
            (Shape::Statements, Role::Nested) => &[BLOCK, BRACED, BRANCH],
            (Shape::Statements, _) => &[BLOCK, BRACED, BRANCH, TOKENS, TOKENS],
            (Shape::Let, Role::Item) => &[STMT, TOKENS],
            (_, Role::Nested) => return None,
            _ => &[TOKENS],
        };
        Some(random.pick(ways))
    }

    /// Has the call pass this code, and gives what stands for it in the macro.
    pub fn take(&mut self, passing: Passing, code: &str, plain: &str) -> String {
        self.given = format!("{} {plain}", self.given);
        let name = format!("part_{}_{}", self.id, self.matchers.len());
        let [matcher, argument, usage] =
            passing.map(|it| it.replace("NAME", &name).replace("CODE", bare(code)));
        self.matchers.push(matcher);
        self.arguments.push(argument);
        usage
    }

    /// The definition and the call. `is_inner` says that no code around the call uses a variable, and `is_local` that
    /// nothing else has its name, such as a function or a field.
    pub fn finish(
        mut self,
        code: &str,
        is_inner: impl Fn(&str) -> bool,
        is_local: impl Fn(&str) -> bool,
        random: &mut Random,
    ) -> (String, String) {
        let is_in_body = matches!(self.role, Role::Local | Role::Nested);
        let (own, passed): (Vec<_>, Vec<_>) = BTreeSet::from_iter(variables(code))
            .into_iter()
            .filter(|name| !(is_in_body && STEADY.contains(name)))
            .partition(|name| {
                is_inner(name) && !variables(&self.given).any(|it| it == *name) && !random.one_in(3)
            });

        let mut spellings = BTreeMap::new();
        for &name in &passed {
            let (fragment, kind) = (format!("${}_{}", name.trim_start_matches('\''), self.id), kind_of(name));
            self.matchers.push(format!("{fragment}:{kind}"));
            self.arguments.push(name.into());
            spellings.insert(name, fragment);
        }
        let mut models = passed;
        for name in own.into_iter().filter(|name| is_local(name)) {
            let alike = Vec::from_iter((0..models.len()).filter(|&i| kind_of(models[i]) == kind_of(name)));
            if !alike.is_empty() {
                spellings.insert(name, models.remove(random.pick(&alike)).into());
            }
        }

        let (name, code) =
            (format!("made_{}_{UNIQUE}", self.id), respelled(code, |it| spellings.get(it).cloned()));
        // A type that is a fragment can start a path only in brackets.
        let code = code.replace(&format!("$f64_{}::", self.id), &format!("<$f64_{}>::", self.id));
        let (matchers, arguments) = (self.matchers.join(", "), self.arguments.join(", "));
        (format!("macro_rules! {name} {{ ({matchers}) => {{ {code} }} }}\n"), format!("{name}!({arguments})"))
    }
}

/// The fragment that matches a name. Two of one kind can have one spelling.
fn kind_of(name: &str) -> &'static str {
    match name {
        "f64" => "ty",
        "self" => "tt",
        _ if name.starts_with('\'') => "lifetime",
        _ => "ident",
    }
}
