//! Other ways to write a whole program, which change what the attribute is given but not what it means.
//!
//! Each node draws its disguise from its own id, so cutting one part of a program leaves the others as they were.

mod conditions;
mod fragments;
mod function;
mod hygiene;
mod macros;
mod shape;

pub use macros::UNIQUE;

use crate::random::Random;
use crate::tree::{Edits, Node};
use function::Function;

/// Stands for the marked module among the ids of nodes, which start at 1.
pub const MODULE: usize = 0;

const MARK: &str = "#[differentiable]";

#[derive(Clone, Copy, PartialEq)]
enum Disguise {
    /// The program is in a marked module, whose functions have no marks of their own.
    MarkedModule,
    /// A macro makes a function, or another item.
    MadeItem,
    /// A macro makes an expression or some statements.
    MadePart,
    /// A part of what a macro makes comes from its caller.
    Fragment,
    Condition,
    RawNames,
}

/// One program in so many has each.
const RARITIES: &[(Disguise, usize)] = &[
    (Disguise::MarkedModule, 4),
    (Disguise::MadeItem, 2),
    (Disguise::MadePart, 2),
    (Disguise::Fragment, 1),
    (Disguise::Condition, 3),
    (Disguise::RawNames, 3),
];

pub struct Surroundings {
    seed: u64,
    disguises: Vec<Disguise>,
}

impl Surroundings {
    pub fn new(random: &mut Random) -> Self {
        let disguises = RARITIES.iter().filter(|it| random.one_in(it.1)).map(|it| it.0).collect();
        Self { seed: random.below(usize::MAX) as u64, disguises }
    }

    /// The whole program. `frame` makes an item of the body's text, which is to have this `mark`.
    pub fn write(&self, body: &Node, edits: &Edits, mark: &str, frame: impl Fn(&str) -> String) -> String {
        let mut module = Module {
            surroundings: self,
            edits,
            is_marked: false,
            names: body.text(edits).1 + " x y",
            definitions: String::new(),
            waiting: Vec::new(),
        };
        module.is_marked = module.allows(Disguise::MarkedModule, MODULE);
        let own_mark = if module.is_marked { "" } else { mark };
        let mut marked = Function::write(&mut module, body, |body| format!("{own_mark}\n{}", frame(body)));
        let mut unmarked = String::new();
        while let Some(item) = module.waiting.pop() {
            // An item that has no derivative would get one in a marked module.
            let is_marked = item.own_text(edits, &mut String::new()).starts_with(MARK);
            let shed = if module.is_marked { MARK } else { "" };
            let text =
                Function::write(&mut module, item, |text| text.strip_prefix(shed).unwrap_or(text).into());
            *(if is_marked { &mut marked } else { &mut unmarked }) += &format!("\n{text}");
        }
        let text = module.definitions + &marked;
        match module.is_marked {
            true => format!("pub use inner::*;\n{mark}\nmod inner {{ use super::*;\n{text}\n}}{unmarked}\n"),
            false => text + &unmarked + "\n",
        }
    }
}

/// What the functions of one program share, while they are written.
struct Module<'t> {
    surroundings: &'t Surroundings,
    edits: &'t Edits<'t>,
    is_marked: bool,
    /// Text with each name that is more than a variable: those of the other items, and the fields of `V2`.
    names: String,
    /// The macros that come before all items.
    definitions: String,
    /// The items that have been met, and not yet written.
    waiting: Vec<&'t Node>,
}

impl Module<'_> {
    fn allows(&self, disguise: Disguise, id: usize) -> bool {
        self.surroundings.disguises.contains(&disguise) && !self.edits.contains_key(&id)
    }

    fn random(&self, id: usize) -> Random {
        Random(self.surroundings.seed ^ id as u64)
    }
}
