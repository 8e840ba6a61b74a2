//! The ways to pass code to a macro.

use super::shape::Shape;

/// What matches the code, how the call writes it, and how the macro uses it.
pub type Passing = [&'static str; 3];

pub const ITEM: Passing = ["$NAME:item", "CODE", "$NAME"];
pub const BODY: Passing = ["$NAME:block", "CODE", "$NAME"];

pub fn passings(shape: Shape) -> &'static [Passing] {
    const EXPR: Passing = ["$NAME:expr", "CODE", "$NAME"];
    const TOKENS: Passing = ["[$($NAME:tt)*]", "[CODE]", "$($NAME)* "];
    match shape {
        Shape::Expression => {
            &[EXPR, EXPR, EXPR, ["$NAME:tt", "(CODE)", "$NAME"], ["[$($NAME:expr),*]", "[CODE]", "$($NAME)*"]]
        }
        Shape::Statements => &[
            TOKENS,
            ["$NAME:block", "{ CODE}", "$NAME "],
            ["$NAME:expr", "{ CODE}", "$NAME "],
            ["$NAME:expr", "if true { CODE}", "$NAME "],
            ["$NAME:stmt", "if true { CODE}", "$NAME "],
            ["$NAME:stmt", "() = { CODE}", "$NAME; "],
        ],
        Shape::Let => &[TOKENS, ["[$NAME:stmt $(;)?]", "[CODE]", "$NAME; "]],
        Shape::Declarations => &[TOKENS],
    }
}

/// Fragments that are no nodes, by their kinds. Each is between backticks, in the text that tells it apart.
pub const PHRASES: &[(&str, &str)] = &[
    (
        "ty",
        ": `f64`|: `usize`|-> `f64`|<`f64`>|as `f64`)|[`f64`]|: `&[f64]`|: `&mut [f64]`|`Vec<f64>`|impl `Host`",
    ),
    ("path", "`digest`(|`std::mem::swap`(|`V2::new`(|`Some`(|(`f64::max`)| `f64::max`)"),
    ("expr", "`digest`(|`without_derivative`(| `f64::max`)| `0.5_f64`"),
    ("ident", "(`f64`::|.`sin`(|.`max`(|.`len`(|.`iter`(|.`map`(|.`sum`::|.`rev`(|.`mass`|= `Body` {|`vec`!"),
    ("literal", " `0.5`)| `0.0`;| `0`..| `1`;|(`2`)"),
    ("pat", "for `_` in| `None` =>| `0` =>| `_` =>"),
    ("tt", " `+=` | `*=` | `*` |let `mut` |&`mut` "),
    ("meta", "#[`differentiable`]|#[`no_derivative`]|#[`cfg(any())`]|#[`derive(Differentiable)`]"),
    ("vis", "`pub` fn"),
];

/// The attribute refuses a macro that it must expand itself, if that has this matcher.
pub fn is_only_for_rustc(matcher: &str) -> bool {
    [":stmt", ":meta", ":vis"].iter().any(|kind| matcher.contains(kind))
}
