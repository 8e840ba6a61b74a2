//! What can be told from a program's text without parsing it.

use std::ops::Range;

/// Names, keywords and numbers.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_separator).filter(|word| !word.is_empty())
}

pub fn is_separator(character: char) -> bool {
    !character.is_alphanumeric() && character != '_'
}

/// The variables and labels, each time that they occur. Some other names look the same.
pub fn variables(text: &str) -> impl Iterator<Item = &str> {
    text.split(ends_name).filter_map(as_variable)
}

/// The same text, with what `new` makes of each of its [`variables`].
pub fn respelled(text: &str, new: impl Fn(&str) -> Option<String>) -> String {
    let respell = |piece: &str| {
        let (name, rest) = piece.split_at(piece.trim_end_matches(ends_name).len());
        as_variable(name).and_then(&new).unwrap_or(name.into()) + rest
    };
    text.split_inclusive(ends_name).map(respell).collect()
}

fn ends_name(character: char) -> bool {
    is_separator(character) && !"'#".contains(character)
}

/// The grammar's variables are a letter and maybe a number, with two exceptions.
fn as_variable(name: &str) -> Option<&str> {
    let name = name.trim_start_matches("r#");
    let stem = name.trim_start_matches('\'').trim_end_matches(char::is_numeric);
    let is_letter = stem.len() == 1 && stem.starts_with(char::is_lowercase);
    ((is_letter && name != "f64") || name == "out" || name == "self").then_some(name)
}

/// The text without what is between its brackets.
pub fn outermost(text: &str) -> String {
    let mut depth = 0;
    let is_outside = |&character: &char| {
        depth -= usize::from(")]}".contains(character));
        let is_outside = depth == 0;
        depth += usize::from("([{".contains(character));
        is_outside
    };
    text.chars().filter(is_outside).collect()
}

/// Where the first pair of braces after `start` is.
pub fn first_block(text: &str, start: usize) -> Option<Range<usize>> {
    let (start, mut depth) = (start + text[start..].find('{')?, 0);
    let length = text[start..].find(|character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth == 0
    })?;
    Some(start..start + length + 1)
}

/// An expression without the parentheses around it.
pub fn bare(expression: &str) -> &str {
    if outermost(expression) == "()" { &expression[1..expression.len() - 1] } else { expression }
}
