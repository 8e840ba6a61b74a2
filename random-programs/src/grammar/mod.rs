//! The language of the random programs, as weighted templates. To cover a new construct, add a line.
//!
//! In a template, `$v` is a name, new unless a command has bound it. Braces open and close a scope. What is
//! between backticks is a command:
//!
//! | Command | Meaning |
//! |---|---|
//! | `real`, `block`, .. | expand a rule of that sort |
//! | `a\|b` | one of these words |
//! | `?slice`, `v?slice` | write something of that kind from the scope, or call it `$v`; the rule fails if there is none |
//! | `+slice $v` | put something in scope; after a kind, here and above, `!` means mutable |
//! | `:target $v` | the same, in place of all others of its kind: an argument for the next rule |
//! | `hide $v`, `freeze $v` | the variable is borrowed, mutably or not; without a name, all are |
//! | `sealed` | no exit may cross this point |
//! | `plain` | from here on, use only the rules of loop nests |
//! | `(`, `)` | open and close a scope |
//! | `summands` | add the local variables to the result |
//! | `refusable` | the documents let the compiler refuse this |
//! | `item` | the rest is a top-level item |
//!
//! A `slice`, `vec` or `vectors` has `n` elements, a `matrix` has `n` such rows, and a `long` slice has more than `n * n`.
//! An `index` is below `n`. A `counter` may run out of bounds, and then the derivative must panic too.

mod arrays;
mod extras;
mod general;
mod nests;
mod rewrites;
mod types;

pub use general::BODY;
use rewrites::{cells, loop_state, names, order, writes};

/// A weight and a template.
pub type Rule = (usize, &'static str);

/// Rules on top of the common ones. Those of the sort `main` make sure that a program uses some.
pub struct Theme {
    pub name: &'static str,
    rules: fn(&str) -> &'static [Rule],
}

/// Seeds take these in turn.
pub const THEMES: &[Theme] = &[
    Theme { name: "common", rules: |_| &[] },
    Theme { name: "writes", rules: writes::rules },
    Theme { name: "order", rules: order::rules },
    Theme { name: "loop-state", rules: loop_state::rules },
    Theme { name: "names", rules: names::rules },
    Theme { name: "cells", rules: cells::rules },
    Theme { name: "extras", rules: extras::rules },
    Theme { name: "arrays", rules: arrays::rules },
    Theme { name: "writes", rules: writes::rules },
    Theme { name: "loop-state", rules: loop_state::rules },
];

/// The rules of one program.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub theme: &'static Theme,
    /// A second theme, so that they meet.
    pub guest: Option<&'static Theme>,
    pub has_types: bool,
}

impl Dialect {
    pub fn mains(self, is_plain: bool) -> Vec<&'static Rule> {
        match (self.theme.rules)("main") {
            [] => Self { guest: None, ..self }.rules("main", is_plain).collect(),
            own => own.iter().collect(),
        }
    }

    pub fn rules(self, sort: &str, is_plain: bool) -> impl Iterator<Item = &'static Rule> {
        let general = if is_plain { &[] } else { general::rules(sort) };
        let types = if self.has_types { types::rules(sort) } else { &[] };
        let guest = self.guest.map_or(&[][..], |guest| (guest.rules)(sort));
        let tables =
            [nests::rules(sort), general, types, (self.theme.rules)(sort), guest, rewrites::rules(sort)];
        assert!(tables.iter().any(|it| !it.is_empty()), "`{sort}` is neither a command nor a sort");
        tables.into_iter().flatten()
    }
}

/// Whether something of `kind` will do for `wanted`. Only a whole variable can be shadowed.
pub fn is_a(kind: &str, wanted: &str) -> bool {
    kind == wanted || [("vec", "slice"), ("variable", "real")].contains(&(kind, wanted))
}

pub fn summand(kind: &str) -> Option<&'static str> {
    match kind {
        "real" | "variable" => Some("$v * `literal` + "),
        "slice" | "vec" | "long" | "array" => Some("digest(&$v[..]) + "),
        "rows" => Some("digest($v.as_flattened()) + "),
        "matrix" => Some("digest_rows(&$v[..]) + "),
        "vector" => Some("$v.x * 0.3 - $v.y + "),
        "vectors" => Some("digest_vectors(&$v[..]) + "),
        "shape" => Some("$v.area() + "),
        "grid" => Some("digest(&$v.cells) + "),
        "layer" => Some("$v.apply(0.75) + "),
        "map" => Some("$v[&0] - $v.get(&k).copied().unwrap_or(0.5) * 0.3 + "),
        _ => None,
    }
}

/// The body of the function, whose parameters are in [`crate::program`].
pub const PROGRAM: &str = "`+slice c``+matrix m``+long w``+slice b``+slice! out``+slice a``+variable! y``+variable x`\
                           `+return return``main``summands`x";
