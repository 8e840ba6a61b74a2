//! Gives a program's variables, functions, methods, fields and types names that a compiler might take for proof.
//!
//! The letter of a template's `$v` says what it may be called: `$T` is a type, `$M` is an inherent method of a type
//! with no traits, and any other is a value, field or method.

use crate::random::Random;
use crate::text::{is_separator, words};
use crate::tree::{Edits, Node};
use std::collections::BTreeMap;

/// Methods that only read, in std.
const READERS: &str = "len is_empty contains iter to_vec windows chunks as_slice as_ref get first last";

const OTHER_METHODS: &str = "rev step_by skip take zip map fold chain into_iter unwrap collect sum product parse \
    enumerate pop next push insert extend remove swap fill clear reverse sort keys values entry by_ref iter_mut get_mut \
    any all position filter find retain for_each and_then set replace store send lock borrow_mut count peek new";

const CAPITALS: &str = "T N K X Y Temp Rate Powers Mass MAX EPSILON Value Left Node";

/// A float or a clonable type has these already, so they would not reach a new method of one.
const TAKEN_METHODS: &str = "clone to_string is_nan is_finite total_cmp partial_cmp sin exp abs sqrt floor max min powi clamp add mul neg to_bits";

const KEYWORDS: &str =
    "r#type r#in r#fn r#let r#mut r#ref r#move r#use r#loop r#match r#return r#gen r#dyn r#true";

const TYPES: &str = "String Duration Ordering Range PathBuf Instant char u8 i64 Rc Arc Iter Result";

/// No two get one name, so the meaning is kept.
pub fn new_names(body: &Node, random: &mut Random) -> BTreeMap<String, &'static str> {
    let (text, items) = body.text(&Edits::new());
    let mut names = BTreeMap::new();
    for word in words(&text).chain(words(&items)).filter(|word| is_generated(word)) {
        let lists: &[_] = match &word[..1] {
            "T" => &[TYPES, "", ""],
            "M" => &[READERS, READERS, OTHER_METHODS, TAKEN_METHODS, CAPITALS, KEYWORDS],
            _ => &[READERS, OTHER_METHODS, CAPITALS, CAPITALS, KEYWORDS],
        };
        let list: Vec<_> = random.pick(lists).split_whitespace().collect();
        let name = list.get(random.below(list.len().max(1))).copied();
        let is_free = |name: &&str| !names.values().any(|it| *it == Some(*name));
        let name = name.filter(is_free);
        names.entry(word).or_insert(name);
    }
    names.into_iter().filter_map(|(word, name)| Some((word.to_string(), name?))).collect()
}

pub fn renamed(text: &str, names: &BTreeMap<String, &str>) -> String {
    let rename = |piece: &str| {
        let word = piece.trim_end_matches(is_separator);
        names.get(word).map_or(piece.to_string(), |name| format!("{name}{}", &piece[word.len()..]))
    };
    // A name may have been raw already.
    text.split_inclusive(is_separator).map(rename).collect::<String>().replace("r#r#", "r#")
}

/// The compiler may ask for such a type to be renamed.
pub fn is_misleading_type(name: &str) -> bool {
    words(TYPES).any(|it| it == name)
}

/// A letter and a number.
fn is_generated(word: &str) -> bool {
    let is_numbered = word.len() > 1 && word[1..].bytes().all(|it| it.is_ascii_digit());
    is_numbered && word.starts_with(char::is_alphabetic) && !["f64", "V2"].contains(&word)
}
