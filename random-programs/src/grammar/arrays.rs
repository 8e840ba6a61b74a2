//! Small arrays, and loops over their items. An `array` has three floats, and `rows` are two such arrays.

use super::Rule;

pub fn rules(sort: &str) -> &'static [Rule] {
    match sort {
        "main" => &[(1, "`new_array``new_array``sweep``update`"), (1, "`new_array``new_rows``sweep``sweep`")],
        "new_array" => &[
            (3, "let mut $r = [`place`, `place`, `literal`]; `+array! $r`"),
            (2, "let $r: [f64; 3] = [`place`, `literal`, `place`]; `+array $r`"),
            (1, "let mut $r = std::array::from_fn::<f64, 3, _>(|$i| `place` * ($i as f64)); `+array! $r`"),
        ],
        "new_rows" => &[(1, "let mut $r = [[`place`, `place`, 0.5], `?array`]; `+rows! $r`")],
        "declaration" => &[(6, "`new_array`"), (3, "`new_rows`")],
        "statement" | "loop" => &[(30, "`sweep`")],
        "sweep" => SWEEP,
        "real" => REAL,
        // The item is a reference.
        "through" => &[
            (4, "`t?reference`($t * `real`)"),
            (2, "(`?reference` `+|-|*` `?reference`)"),
            (2, "`?reference`.`sin()|abs()|powi(2)|max(0.5)`"),
            (1, "`?reference`.clone()"),
        ],
        _ => &[],
    }
}

const SWEEP: &[Rule] = &[
    (
        4,
        "`v?array`for $r in $v.iter() { `freeze $v``+reference $r``+real (*$r)``?real!` += `through`; `block`} ",
    ),
    (3, "`v?array`for ($i, &$t) in $v.iter().enumerate() { `freeze $v``+real $t``+real $v[$i]``block`} "),
    (2, "`v?array!`for $t in $v { `+real $t`for $r in &mut $v { *$r += 0.25 * $t; } `block`} "),
    (2, "`v?array`for $t in $v { `+real $t``block`} "),
    (4, "`v?array!`for $r in &mut $v { `hide $v``+real! (*$r)`*$r `+=|*=|=` `real`; `block`} "),
    (
        6,
        "`v?array!``(``hide $v``u?array`for ($r, $q) in $v.iter_mut().zip(&$u) { \
         `freeze $u``+reference $q``+real! (*$r)`*$r `-=|*=` `through`; `block`} `)`",
    ),
    (2, "`v?array!`for $i in 0..$v.len() { $v[$i] `+=|*=` `real`; `block`} "),
    (6, "`v?rows!`for $r in $v.iter_mut() { `hide $v``+array! (*$r)``sweep`} "),
    (6, "`v?rows`for $r in &$v { `freeze $v``+array (*$r)``+real $r[1]``sweep`} "),
    (
        3,
        "`v?rows`for $i in 0..2 { `+real $v[$i][2]`for $r in $v[$i].iter() { `freeze $v``+reference $r``?real!` += `through`; `block`} } ",
    ),
];

const REAL: &[Rule] = &[
    (6, "`?rows`[`index` % 2][`index` % 3]"),
    (20, "`through`"),
    (4, "`v?array``freeze``sealed`$v.map(|$t| `+real $t`$t * `real`)[`index` % 3]"),
    (3, "`v?array``freeze``sealed`[2, 0].map(|$i: usize| `+real $v[$i]`$v[$i] * `real`)[1]"),
    (3, "`v?rows``freeze``sealed`$v.map(|$r| `+array $r``+real $r[2]`$r[0] * `real`)[1]"),
    (
        8,
        "`v?array``u?array``freeze``sealed`$v.iter().zip(&$u).map(|($r, $q)| `+reference $r``+reference $q``through`).`sum|product`::<f64>()",
    ),
    (
        4,
        "`v?array``freeze``sealed`$v.iter().copied().fold(`place`, |$s, $t| `+real $s``+real $t`$s * 0.5 + $t * `real`)",
    ),
    (
        6,
        "`freeze`$h(&`?rows`, &`?array`, n, k)`item`#[differentiable] \
         fn $h(m: &[[f64; 3]; 2], a: &[f64; 3], n: usize, k: usize) -> f64 { \
         `+rows (*m)``+array (*a)`let mut x = a[0]; `+variable! x``+return return``sweep`x * `real` }",
    ),
];
