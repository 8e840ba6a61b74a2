//! A receiver, an index or an argument with a side effect that the others see.

use crate::grammar::Rule;

pub fn rules(sort: &str) -> &'static [Rule] {
    match sort {
        "main" => &[
            (3, "`mover``ordered`"),
            (1, "`declaration``mover``ordered`"),
            (1, "`mover``ordered``update`"),
            (3, "`mover`for $i in `range` { `ordered`} "),
            (1, "`mover`for $i in `range` { `+index $i``block`} "),
        ],
        "mover" => MOVER,
        "declaration" => &[(10, "`mover`")],
        "index" => &[(12, "`moved`")],
        // An index that moves the others, or that they move.
        "moved" => &[
            (2, "(`?counter` % n)"),
            (2, "advanced(&mut `?counter!`, n)"),
            (2, "`p?counter!`({ $p += 1; $p % n })"),
            (1, "`p?counter!`({ `:target $p``step`$p % n })"),
            (4, "`?rover`"),
            (3, "turn(&mut `?rover!`, n)"),
            (1, "`p?rover!`({ $p = ($p + 1) % n; $p })"),
            (3, "`?cursor`.at"),
            (4, "`?cursor!`.`step|next|len`()"),
            (4, "`?stack!`.pop().unwrap_or(0)"),
        ],
        "real" => &[(8, "`effect`")],
        "effect" => EFFECT,
        "ordered" => ORDERED,
        _ => &[],
    }
}

const MOVER: &[Rule] = &[
    (3, "let mut $p: usize = `0|k`; `+counter! $p`"),
    (3, "let mut $p = `0|k`; `+rover! $p`"),
    (2, "let mut $p = Cursor::new(n); `+cursor! $p`"),
    (1, "let mut $p: Vec<usize> = (0..n).collect(); `+stack! $p`"),
];

const EFFECT: &[Rule] = &[
    (12, "`?slice`[`moved`]"),
    (1, "`?matrix`[`moved`][`moved`]"),
    (2, "`s?real!`({ $s *= `place`; $s })"),
    (2, "halved(&mut `?real!`)"),
    (2, "(`place` * `?cursor!`.draw())"),
];

const ORDERED: &[Rule] = &[
    (4, "`?slice!`[`moved`] `=|+=|*=` `effect`; "),
    (2, "`?real!` `+=|*=` `effect` `*|-` `effect`; "),
    (2, "`s?real!`$s = $s`.max|.min|*|-`(halved(&mut $s) * `effect`); "),
    (2, "`?real!` += `effect`.`max|min`(`effect`); "),
    (3, "let $g = [Gain(0.5), Gain(2.0)].repeat(n); `?real!` += $g[`moved`].amplify(`effect`); "),
    (1, "`?real!` += c[`moved`].mul_add(`effect`, `effect`); "),
    (1, "`?real!` += ripple(`effect`, `effect`); "),
    (1, "`?real!` += (V2 { y: `effect`, x: `effect` }).larger(); "),
    (1, "(`?real!`, `?slice!`[`moved`]) = (`effect`, `effect`); "),
    (1, "`?slice!`.swap(`moved`, `moved`); `update`"),
    (1, "`v?slice!``(``hide $v`$v[`moved`].nudge(`effect`); `)`"),
    (
        4,
        "let $g = [Gain(`literal`), Gain(`0.125|x`)]; `?real!` += $g[`moved` % 2].`amplify|offset`(`effect`); ",
    ),
    (
        3,
        "let mut $g = [V2::new(x, 0.5);2]; $g[`moved` % 2] `+=|=`(V2::new(`effect`, 1.0)); `+real $g[0].x``+real $g[1].x`",
    ),
    (
        2,
        "let mut $g = Grid { cells: w.to_vec(), width: n, gain: 0.5 }; for $i in 0..n { $g.set($i, `moved`, `effect`); } \
         `+slice $g.cells`",
    ),
    (
        1,
        "let $g = RefCell::new(0.5_f64); let $t = reading(&$g, `effect`).scaled; *$g.borrow_mut() = 2.0; `+variable $t`",
    ),
];
