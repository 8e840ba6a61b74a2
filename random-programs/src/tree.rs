//! A program as text that remembers how it was derived, so that parts can be cut out.

use std::collections::BTreeMap;

pub struct Node {
    pub id: usize,
    /// The grammar's name for it, such as `real` or `statement`.
    pub sort: &'static str,
    pub pieces: Vec<Piece>,
}

pub enum Piece {
    Text(String),
    Node(Node),
}

/// What stands in for some nodes, by their ids.
pub type Edits<'t> = BTreeMap<usize, Replacement<'t>>;

#[derive(Clone, Copy)]
pub enum Replacement<'t> {
    Text(&'static str),
    Node(&'t Node),
    /// The node itself, without the disguise that its [surroundings](crate::surroundings) give it.
    Plain,
}

impl Node {
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        self.pieces.iter().filter_map(|piece| if let Piece::Node(node) = piece { Some(node) } else { None })
    }

    pub fn contains(&self, sort: &str) -> bool {
        self.sort == sort || self.children().any(|child| child.contains(sort))
    }

    /// Its own text, and that of the top-level items that it needs.
    pub fn text(&self, edits: &Edits) -> (String, String) {
        let mut items = String::new();
        (self.render(edits, &mut items), items)
    }

    /// That of its pieces, even if it is an item.
    pub fn own_text(&self, edits: &Edits, items: &mut String) -> String {
        let render = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Node(node) => node.render(edits, items),
        };
        self.pieces.iter().map(render).collect()
    }

    fn render(&self, edits: &Edits, items: &mut String) -> String {
        let text = match edits.get(&self.id) {
            Some(Replacement::Text(text)) => text.to_string(),
            Some(Replacement::Node(node)) => node.render(edits, items),
            Some(Replacement::Plain) | None => self.own_text(edits, items),
        };
        if self.sort != "item" {
            return text;
        }
        *items += &format!("\n{text}\n");
        String::new()
    }
}
