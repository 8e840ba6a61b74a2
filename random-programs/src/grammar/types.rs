//! The programmer's own types: a struct with operators, an enum, a trait, generics, and small helper functions.

use super::Rule;

pub fn rules(sort: &str) -> &'static [Rule] {
    match sort {
        "real" => REAL,
        "vector" => VECTOR,
        "shape" => SHAPE,
        "formula" => FORMULA,
        "lent" => LENT,
        "reading" => READING,
        "declaration" => DECLARATION,
        "statement" => STATEMENT,
        "update" => UPDATE,
        _ => &[],
    }
}

const REAL: &[Rule] = &[
    (2, "`vector`.`x|y|length()|larger()`"),
    (2, "`freeze``vector`.dot(`vector`)"),
    (1, "`freeze`V2::cross(&`vector`, &`vector`)"),
    (8, "`freeze``?vector`.cross(&`vector`)"),
    (1, "`shape`.area()"),
    (1, "`freeze``shape`.`apply|twice`(`place`) * Layer::apply(&`vector`, 0.5)"),
    (
        8,
        "`freeze`(match `?shape` { Shape::Disc($t) | Shape::Ring { outer: $t, .. } if $t > 0.5 => `(``+real $t`$t * `real``)`, \
         Shape::Plate { sides: V2 { y: $u, .. }, .. } => $u, _ => `place` })",
    ),
    (12, "`?grid`.at(`index`, `index`)"),
    (4, "`?grid`[(`index`, `index`)]"),
    (4, "`?grid`.`gain()|trace()`"),
    (4, "`refusable``freeze``g?grid`($g.row(`index`)[$g.cell_of(`place`)] * ($g.cell_of(`place`) as f64))"),
    (12, "`freeze``?layer`.`apply|twice`(`real`)"),
    (1, "Pair(`real`, `place`).weighted()"),
    (1, "Pair(`vector`, `vector`).weighted().y"),
    // Helpers without loops, as a loop's body calls them.
    (
        4,
        "$h(`real`, `place`)`item`#[differentiable] fn $h(x: f64, y: f64) -> f64 { \
         `+variable x``+variable y`let $t: f64 = `formula`; `+variable $t``formula` }",
    ),
    (
        2,
        "$h(`place`, `literal`, `index`)`item`#[differentiable] fn $h(x: f64, #[no_derivative] y: f64, i: usize) -> f64 { \
         `+variable x``+variable y`if i % 2 == 0 || x > y { `formula` } else { (i as f64) * `formula` } }",
    ),
    (
        2,
        "$h([`place`, `place`], `vector`).`0|1`.sin()`item`#[differentiable] fn $h(a: [f64; 2], v: V2) -> (f64, f64) { \
         `+real a[0]``+real a[1]``+real v.x``+real v.y`let mut $t: f64 = `formula`; `+variable $t`\
         if $t > 0.5 { $t *= `formula`; } ($t, `formula`) }",
    ),
    (
        1,
        "$h(`real`, `place`)`item`#[differentiable] \
         fn $h<T: Copy + std::ops::Mul<Output = T> + std::ops::Sub<Output = T>>(a: T, b: T) -> T { a * b - b }",
    ),
    (
        1,
        "`freeze`$h(&`vector`, `real`)`item`#[differentiable] \
         fn $h<L: Layer + ?Sized>(layer: &L, x: f64) -> f64 { layer.twice(x) * layer.apply(0.5) }",
    ),
    (
        10,
        "`freeze`$h(`lent`, &[`place`, `place`], &`place`)`item`#[differentiable] fn $h(p: &V2, a: &[f64; 2], r: &f64) -> f64 { \
         `+real p.x``+real a[1]``+real (*r)`let $t: f64 = `reading`; `+variable $t``formula` * `reading` }",
    ),
    (
        2,
        "`freeze`(*$h(&`?vector`) * `real`)`item`#[differentiable] fn $h(p: &V2) -> &f64 { if p.x * p.y > 0.5 { &p.x } else { &p.y } }",
    ),
];

/// What may be passed for a `&V2`.
const LENT: &[Rule] = &[
    (6, "&`vector`"),
    (1, "&&`vector`"),
    (1, "&mut (`vector` * `place`)"),
    (1, "&Box::new(`vector`)"),
    (2, "(if `test` { &`?vector` } else { &`?vectors`[`index`] })"),
    (1, "&[`vector`, `vector`][`index` % 2]"),
];

/// A use of the parameters `p`, `a` and `r` above.
const READING: &[Rule] = &[
    (4, "`formula`"),
    (2, "p.`length()|larger()|apply(*r)|twice(0.5)|cross(p)|dot(*p)`"),
    (1, "(p - &V2::new(a[0], *r)).y"),
    (1, "V2::cross(&p, &(*p * a[0]))"),
    (1, "(r * a[usize::from(p.y > 0.5)] + r.sin())"),
    (1, "{ let `&V2|V2` { y: $u, .. } = p; let [$v, _] = `a|*a`; $u * $v }"),
    (1, "{ let $q = p; let $u = p.length(); $q.x * $u }"),
    (1, "{ let $l: &dyn Layer = p; $l.apply(p.y) }"),
    (1, "{ let mut $u = *r; for $i in 0..2 { $u += a[$i] * p.apply(a[1 - $i]); } $u }"),
    (1, "(0..2).map(|$i| a[$i] * p.y).sum::<f64>()"),
    (1, "digest(`a|&a[..]`)"),
];

/// Arithmetic on what is in scope, with no index, loop or call.
const FORMULA: &[Rule] = &[
    (3, "(`?real` `+|-|*` `?real`)"),
    (3, "(`?real` * `?real`.`sin|tanh|atan|cos`() `+|-` `literal`)"),
    (1, "(`?real` / (1.5 + `?real`.powi(2)))"),
    (1, "`?real`.`max|min`(`?real`)"),
    (1, "`?real`.mul_add(`?real`, `?real`)"),
    (1, "`?real`"),
    (1, "`literal`"),
];

const VECTOR: &[Rule] = &[
    (24, "`?vector`"),
    (8, "`?vectors`[`index`]"),
    (4, "V2::new(`place`, `place`)"),
    (2, "(V2 { y: `place`, x: `literal` })"),
    (2, "(`vector` + `vector`)"),
    (1, "`freeze`(&`vector` - &`vector`)"),
    (2, "(`vector` * `place`)"),
    (1, "(-`vector`)"),
    (1, "`vector`.turned(`place`)"),
    (4, "(V2 { x: `place`, ..`?vector` })"),
];

const SHAPE: &[Rule] = &[
    (8, "`?shape`"),
    (2, "Shape::Disc(`place`)"),
    (2, "(Shape::Plate { sides: `vector`, holes: `index` })"),
    (1, "(if `place` > 0.5 { Shape::Ring { inner: `place`, outer: `place` } } else { Shape::Empty })"),
];

const DECLARATION: &[Rule] = &[
    (6, "let mut $p = `vector`; `+vector! $p``+real! $p.x``+real! $p.y`"),
    (3, "let mut $p = Vec::new(); for $i in 0..n { `+index $i`$p.push(`vector`); } `+vectors! $p`"),
    (3, "let mut $e = `shape`; `+shape! $e`"),
    (
        4,
        "let mut $g = Grid { cells: `?long`[..n * n].to_vec(), width: n, gain: `place` }; `+grid! $g``+real! $g.gain`",
    ),
    (
        2,
        "let mut $l: Box<dyn Layer> = if `test` { Box::new(`vector`) } else { Box::new(`shape`) }; `+layer! $l`",
    ),
    (1, "let mut $q = Pair(`place`, `place`); $q.exchange(); `+real! $q.0``+real! $q.1`"),
];

const UPDATE: &[Rule] = &[
    (8, "`?vector!` `=|+=` `vector`; "),
    (4, "`?vectors!`[`index`] = `vector`; "),
    (4, "{ let $t = `vector`; `?vectors!`[`index`] += $t; } "),
    (4, "`?vectors!`[`index`].`x|y` *= `real`; "),
    (4, "`v?vector!``(``hide $v`$v.stretch(`real`); `)`"),
    (8, "`g?grid!``(``freeze $g`$g.set(`index`, `index`, `real`); `)`"),
    (4, "`g?grid!``(``hide $g`*$g.at_mut(`index`, `index`) += `real`; `)`"),
    (2, "`?grid!`.relax(); "),
];

const STATEMENT: &[Rule] = &[
    (8, "`?shape!` = `shape`; "),
    (
        8,
        "`e?shape!`if let Shape::Disc($r) | Shape::Ring { inner: $r, .. } = &mut $e { `hide $e``+real! (*$r)`*$r *= `real`; } ",
    ),
    (12, "`l?layer!``(``hide $l`$l.adjust(`real`); `)`"),
    (8, "`v?vector!`{ let $l: &mut dyn Layer = &mut $v; `hide $v``+layer! $l``block`} "),
    (8, "`v?vectors!`for $r in $v.iter_mut() { `hide $v``+vector! (*$r)``+real! $r.x``block`} "),
    (8, "`g?grid`{ let $r = $g.row(`index`); `freeze $g``+slice $r``block`} "),
];
