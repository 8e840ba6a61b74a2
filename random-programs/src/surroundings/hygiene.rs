//! Decides which variables a macro is given, and what its own are called.
//!
//! Hygiene keeps a macro's variables from its caller's, so each that both use is passed in. Each of the others can then
//! be spelled like one that is passed in, and still be another variable.

use super::macros::{Macro, Role};
use crate::random::Random;
use crate::text::{respelled, variables};
use std::collections::{BTreeMap, BTreeSet};

/// Parameters that no template shadows. A macro at the start of the body can name them by itself.
const STEADY: &[&str] = &["a", "out", "k", "self"];

/// Where a macro's code stands. These texts have no disguise.
pub struct Site<'t> {
    pub code: &'t str,
    pub function: &'t str,
    /// It has each name that is more than a variable, such as a field's.
    pub others: &'t str,
}

impl Site<'_> {
    /// The macro's code, once it takes the variables that it must.
    pub fn share(&self, made: &mut Macro, code: &str, random: &mut Random) -> String {
        let is_visible = |name: &str| match made.role {
            Role::Item | Role::Shared => false,
            Role::Local => STEADY.contains(&name),
            Role::Adjacent => true,
        };
        let (own, mut passed): (Vec<_>, Vec<_>) =
            BTreeSet::from_iter(variables(code)).into_iter().partition(|name| {
                (is_visible(name) || self.is_inner(name))
                    && count(&made.given, name) == 0
                    && !random.one_in(3)
            });

        let mut spellings =
            BTreeMap::from_iter(passed.iter().map(|&name| (name, made.take_word(kind_of(name), name))));
        for name in own.into_iter().filter(|name| self.is_inner(name) && self.is_variable(name)) {
            let alike = Vec::from_iter((0..passed.len()).filter(|&i| kind_of(passed[i]) == kind_of(name)));
            if !alike.is_empty() {
                spellings.insert(name, passed.remove(random.pick(&alike)).into());
            }
        }
        respelled(code, |name| spellings.get(name).cloned())
    }

    /// Whether the rest of the function does without this name.
    fn is_inner(&self, name: &str) -> bool {
        count(self.code, name) > 0 && count(self.code, name) == count(self.function, name)
    }

    fn is_variable(&self, name: &str) -> bool {
        count(self.others, name) == 0 && !self.function.contains(&format!("fn {name}"))
    }
}

fn count(text: &str, name: &str) -> usize {
    variables(text).filter(|it| *it == name).count()
}

/// The fragment that matches a name. Two of one kind can have one spelling.
fn kind_of(name: &str) -> &'static str {
    match name {
        "self" => "tt",
        _ if name.starts_with('\'') => "lifetime",
        _ => "ident",
    }
}
