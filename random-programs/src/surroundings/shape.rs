//! What a node is to Rust's parser, which decides what may be done with it.

use crate::text::{outermost, words};

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Expression,
    /// They declare no variable for what follows, so they could be a block.
    Statements,
    /// One `let`, and nothing else.
    Let,
    /// Any other statements.
    Declarations,
}

const EXPRESSIONS: &str = "real place literal formula test index offset range vector effect moved position";
const STATEMENTS: &str =
    "main block statement loop update declaration write step change use hidden ordered named edit";

impl Shape {
    pub fn of(sort: &str, text: &str) -> Option<Self> {
        let is_among = |sorts| words(sorts).any(|it| it == sort);
        let outline = outermost(text);
        if is_among(EXPRESSIONS) {
            Some(Self::Expression)
        } else if !is_among(STATEMENTS) {
            None
        } else if !words(&outline).any(|word| word == "let") {
            Some(Self::Statements)
        } else if outline.starts_with("let ") && outline.split_once(';')?.1.trim().is_empty() {
            Some(Self::Let)
        } else {
            Some(Self::Declarations)
        }
    }
}
