//! Which functions of marked modules and impls a derivative can reach. The others get none, and so may hold anything.
//!
//! A name reaches every definition of it, but for the methods of a type that nothing reached names. Were a function
//! missed, the call that needs its derivative would be refused.

use crate::syntax::outline::{self, Header, Names, Outline};
use proc_macro2::Ident;
use std::sync::LazyLock;

/// The crate being compiled, unless all its functions are in demand.
static OF_THIS_CRATE: LazyLock<Option<Demand>> = LazyLock::new(|| Demand::of(&outline::OF_THIS_CRATE));

struct Demand {
    outline: &'static Outline,
    reached: Names,
}

impl Demand {
    fn of(outline: &'static Outline) -> Option<Self> {
        let roots = match outline.entries.is_empty() {
            false => vec![&outline.entries, &outline.differentiated],
            // A closure may capture a value whose type it does not name.
            true if outline.is_program && !outline.is_open => {
                vec![&outline.differentiated, &outline.in_macros, &outline.types]
            }
            true => return None,
        };
        let mut demand = Self { reached: roots.into_iter().flatten().cloned().collect(), outline };
        let mut open = Vec::from_iter(&demand.outline.definitions);
        loop {
            let found =
                Vec::from_iter(open.extract_if(.., |it| demand.has(it.name.as_deref(), it.header.as_ref())));
            if found.is_empty() {
                break;
            }
            demand.reached.extend(found.into_iter().flat_map(|definition| definition.uses.clone()));
        }
        Some(demand)
    }

    /// Whether reached code names this method, in a path or after a dot.
    fn names(&self, method: &str) -> bool {
        self.reached.contains(method) || self.reached.contains(&format!(".{method}"))
    }

    fn has(&self, name: Option<&str>, header: Option<&Header>) -> bool {
        let Some(Header { of_trait, types, .. }) = header else {
            return name.is_none_or(|name| self.reached.contains(name));
        };
        let is_named = name.is_none_or(|name| self.names(name));
        let has_values = types.intersection(&self.outline.types).all(|it| self.reached.contains(it));
        match of_trait {
            Some(name) if name == "Into" => has_values && self.names("into"),
            Some(name) if name == "TryFrom" => {
                has_values && (self.names("try_from") || self.names("try_into"))
            }
            // Operators, and other crates, call these methods where no name shows it.
            Some(foreign) if !self.outline.traits.contains(foreign) => has_values,
            // Generic code that names the trait may be given any of its types.
            Some(own) => is_named && (has_values || self.reached.contains(own)),
            None => is_named && has_values,
        }
    }
}

/// Whether a derivative can reach the function of this name.
pub fn is_function_reached(name: &Ident, header: Option<&Header>) -> bool {
    about(name).is_none_or(|demand| demand.has(Some(&name.to_string()), header))
}

/// Whether one can reach a value of the type of the impl that has this method.
pub fn is_impl_reached(method: &Ident, header: &Header) -> bool {
    about(method).is_none_or(|demand| demand.has(None, Some(header)))
}

/// Whether `differentiable_entries!` may name this.
pub fn is_defined(name: &Ident) -> bool {
    let own = Some(name.to_string());
    about(name).is_none_or(|demand| demand.outline.definitions.iter().any(|it| it.name == own))
}

fn about(name: &Ident) -> Option<&'static Demand> {
    Outline::around(name).and_then(|_| OF_THIS_CRATE.as_ref())
}
