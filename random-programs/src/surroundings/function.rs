//! Writes one function or other item, with some of its nodes in disguise.

use super::conditions::conditional;
use super::macros::{Macro, Role};
use super::shape::Shape;
use super::{Disguise, Module};
use crate::random::Random;
use crate::text::{bare, respelled, variables};
use crate::tree::{Node, Piece, Replacement};

/// Each node draws one, and stays as it is unless the program has that kind.
const OF_NODES: &[Disguise] = &[
    Disguise::Fragment,
    Disguise::Fragment,
    Disguise::MadePart,
    Disguise::MadePart,
    Disguise::Condition,
    Disguise::RawNames,
];

pub struct Function<'m, 't> {
    module: &'m mut Module<'t>,
    /// Its text with no disguise.
    plain: String,
    /// The macros whose code is being written, innermost last.
    open: Vec<Macro>,
    /// The role of a macro that its body defines.
    local: Role,
    /// Those that go at the start of its body.
    definitions: String,
}

impl<'m, 't> Function<'m, 't> {
    /// `frame` makes the item from the node's text.
    pub fn write(module: &'m mut Module<'t>, node: &'t Node, frame: impl Fn(&str) -> String) -> String {
        let plain = frame(&node.own_text(module.edits, &mut String::new()));
        let mut random = module.random(node.id);
        let is_made = module.allows(Disguise::MadeItem, node.id) && !random.one_in(4);
        let open = Vec::from_iter(is_made.then(|| Macro::new(node.id, Role::Item)));
        let local = if is_made { Role::Nested } else { Role::Local };
        let mut this = Self { module, plain, open, local, definitions: String::new() };
        let mut text = frame(&this.pieces(node));
        if let Some(start) = start_of_body(&text) {
            text.insert_str(start, &this.definitions);
        }
        if !is_made {
            return text;
        }
        let (definition, call) = this.close(&text, &this.plain.clone(), &mut random);
        format!("{definition}{call};")
    }

    fn pieces(&mut self, node: &'t Node) -> String {
        let write = |piece: &'t Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Node(node) => self.node(node),
        };
        node.pieces.iter().map(write).collect()
    }

    fn node(&mut self, node: &'t Node) -> String {
        match self.module.edits.get(&node.id) {
            Some(Replacement::Text(text)) => text.to_string(),
            Some(Replacement::Node(other)) => self.node(other),
            _ if node.sort == "item" => {
                self.module.waiting.push(node);
                String::new()
            }
            _ => self.disguised(node).unwrap_or_else(|| self.pieces(node)),
        }
    }

    fn disguised(&mut self, node: &'t Node) -> Option<String> {
        let (plain, mut random) = (node.text(self.module.edits).0, self.module.random(node.id));
        let shape = Shape::of(node.sort, &plain)?;
        match Some(random.pick(OF_NODES)).filter(|&it| self.module.allows(it, node.id))? {
            Disguise::Fragment => {
                // Its code belongs to the caller, which may be a macro too.
                let passing = self.open.last()?.passing(shape, &mut random)?;
                let mut innermost = self.open.pop()?;
                let usage = innermost.take(passing, &self.pieces(node), &plain);
                self.open.push(innermost);
                Some(usage)
            }
            // The attribute refuses a macro that declares a function.
            Disguise::MadePart if !plain.contains("fn ") => {
                let role = if self.module.is_marked && random.one_in(2) { Role::Shared } else { self.local };
                self.open.push(Macro::new(node.id, role));
                let code = self.pieces(node);
                let (definition, call) = self.close(bare(&code), &plain, &mut random);
                *(if role == Role::Shared { &mut self.module.definitions } else { &mut self.definitions }) +=
                    &definition;
                Some(if shape == Shape::Expression { call } else { call + "; " })
            }
            Disguise::Condition => {
                let is_in_macro = self.open.iter().any(|it| it.role == Role::Shared);
                Some(conditional(&self.pieces(node), shape, is_in_macro, &mut random))
            }
            Disguise::RawNames => {
                let can_be_raw = |name: &str| name != "self" && !name.starts_with('\'');
                Some(respelled(&self.pieces(node), |name| can_be_raw(name).then(|| format!("r#{name}"))))
            }
            _ => None,
        }
    }

    /// Makes the innermost macro of `code`, whose text with no disguise is `plain`: its definition and its call.
    fn close(&mut self, code: &str, plain: &str, random: &mut Random) -> (String, String) {
        let count = |text, name: &str| variables(text).filter(|it| *it == name).count();
        let is_inner = |name: &str| count(plain, name) > 0 && count(plain, name) == count(&self.plain, name);
        let is_local =
            |name: &str| count(&self.module.names, name) == 0 && !self.plain.contains(&format!("fn {name}"));
        self.open.pop().expect("a macro is open").finish(code, is_inner, is_local, random)
    }
}

fn start_of_body(item: &str) -> Option<usize> {
    let function = item.find("fn ")?;
    Some(function + item[function..].find("{ ")? + 2)
}
