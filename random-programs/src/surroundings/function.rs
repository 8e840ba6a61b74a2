//! Writes one function or other item, with some of its nodes in disguise.

use super::conditions::conditional;
use super::fragments::{BODY, ITEM, passings};
use super::hygiene::Site;
use super::macros::{Macro, Role};
use super::shape::Shape;
use super::{Disguise, Module};
use crate::random::Random;
use crate::text::{bare, first_block, respelled};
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
    is_made: bool,
    /// The macros whose code is being written, innermost last.
    open: Vec<Macro>,
    /// Whether the attribute will find this point in the expansion of a macro.
    is_expanded: bool,
    /// The macros that go at the start of its body.
    definitions: String,
}

impl<'m, 't> Function<'m, 't> {
    /// `frame` makes the item from the node's text.
    pub fn write(module: &'m mut Module<'t>, node: &'t Node, frame: impl Fn(&str) -> String) -> String {
        let plain = frame(&node.own_text(module.edits, &mut String::new()));
        let mut random = module.random(node.id);
        let is_made = module.allows(Disguise::MadeItem, node.id) && !random.one_in(4);
        let open = Vec::from_iter(is_made.then(|| Macro::new(node.id, Role::Item, false)));
        let mut this = Self { module, plain, is_made, open, is_expanded: false, definitions: String::new() };
        let mut text = frame(&this.pieces(node));
        if let Some(body) = text.find("fn ").and_then(|start| first_block(&text, start)) {
            text.insert_str(body.start + "{ ".len(), &this.definitions);
        }
        if is_made { this.made_item(text, &mut random) } else { text }
    }

    fn made_item(mut self, mut text: String, random: &mut Random) -> String {
        let plain = self.plain.clone();
        // A macro that has taken no part of `f` may take the whole.
        if let ([made], Some(start)) = (&mut self.open[..], text.find("pub fn"))
            && made.given.is_empty()
            && let Some(body) = first_block(&text, start)
        {
            let (passing, start) = random.pick(&[(BODY, body.start), (ITEM, start)]);
            text.replace_range(start..body.end, &made.take(passing, &text[start..body.end], &plain));
        }
        let (definition, call) = self.close(&text, &plain, "!(..);", random);
        definition + &call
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
        let (plain, random) = (&node.text(self.module.edits).0, &mut self.module.random(node.id));
        let shape = Shape::of(node.sort, plain)?;
        match Some(random.pick(OF_NODES)).filter(|&it| self.module.allows(it, node.id))? {
            Disguise::Fragment => self.fragment(node, shape, plain, random),
            // The attribute refuses a macro that declares a function.
            Disguise::MadePart if !plain.contains("fn ") => Some(self.made_part(node, shape, plain, random)),
            Disguise::Condition => Some(conditional(&self.pieces(node), shape, self.is_expanded, random)),
            Disguise::RawNames => {
                let can_be_raw = |name: &str| name != "self" && !name.starts_with('\'');
                Some(respelled(&self.pieces(node), |name| can_be_raw(name).then(|| format!("r#{name}"))))
            }
            _ => None,
        }
    }

    fn fragment(&mut self, node: &'t Node, shape: Shape, plain: &str, random: &mut Random) -> Option<String> {
        let passing = random.pick(passings(shape));
        // The code belongs to the caller, which may be a macro too.
        let mut innermost = self.open.pop_if(|it| it.can_match(passing[0]))?;
        let usage = innermost.take(passing, &self.pieces(node), plain);
        self.open.push(innermost);
        Some(usage)
    }

    fn made_part(&mut self, node: &'t Node, shape: Shape, plain: &str, random: &mut Random) -> String {
        let role = match random.below(2) {
            0 if self.module.is_marked => Role::Shared,
            1 if shape == Shape::Statements && !self.is_expanded => Role::Adjacent,
            _ => Role::Local,
        };
        self.open.push(Macro::new(node.id, role, self.is_made && role != Role::Shared));
        let was_expanded = std::mem::replace(&mut self.is_expanded, true);
        let code = self.pieces(node);
        self.is_expanded = was_expanded;
        let forms = if shape == Shape::Expression { ["!(..)", "![..]"] } else { ["!(..); ", "! { .. } "] };
        let (definition, call) = self.close(bare(&code), plain, random.pick(&forms), random);
        match role {
            Role::Shared => self.module.definitions += &definition,
            Role::Local => self.definitions += &definition,
            Role::Adjacent | Role::Item => return definition + &call,
        }
        call
    }

    /// Finishes the innermost macro with its `code`, whose text with no disguise is `plain`.
    fn close(&mut self, code: &str, plain: &str, form: &str, random: &mut Random) -> (String, String) {
        let site = Site { code: plain, function: &self.plain, others: &self.module.names };
        self.open.pop().expect("a macro is open").finish(code, &site, form, random)
    }
}
