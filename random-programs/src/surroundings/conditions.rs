//! Puts code that `#[cfg]` switches off beside a node, or switches the node on.

use super::shape::Shape;
use crate::random::Random;

/// An attribute that switches code on, and one that switches it off. Only rustc can answer the last.
const SWITCHES: &[(&str, &str)] = &[
    ("#[cfg(all())]", "#[cfg(any())]"),
    ("#[cfg_attr(any(), cfg(any()))]", "#[cfg_attr(all(), cfg(any()))]"),
    ("#[cfg(not(debug_assertions))]", "#[cfg(debug_assertions)]"),
];

fn templates(shape: Shape) -> &'static [&'static str] {
    match shape {
        Shape::Expression => &[
            "(match 0 { OFF _ => unreachable!(), ON _ => (CODE) })",
            "(OFF 0.5, CODE,).0",
            "({ OFF { unreachable!() } ON { CODE } })",
        ],
        Shape::Statements => &["ON { CODE} ", "OFF { CODE} CODE", "CODE OFF return 0.5; "],
        Shape::Let => &["ON CODE", "CODE OFF CODE"],
        Shape::Declarations => &["OFF { CODE} CODE", "OFF let n = 0; CODE"],
    }
}

/// A macro that the attribute expands may not leave a question for rustc.
pub fn conditional(code: &str, shape: Shape, is_in_macro: bool, random: &mut Random) -> String {
    let (on, off) = random.pick(&SWITCHES[..SWITCHES.len() - usize::from(is_in_macro)]);
    random.pick(templates(shape)).replace("ON", on).replace("OFF", off).replace("CODE", code)
}
