//! Items of the program's own, patterns and shadowing: places for [`crate::rename`] to put a misleading name.

use crate::grammar::Rule;

pub fn rules(sort: &str) -> &'static [Rule] {
    match sort {
        "main" => &[
            (4, "`named`"),
            (2, "`declaration``named`"),
            (2, "`named``update`"),
            (2, "for $i in `range` { `+index $i``named`} "),
        ],
        "statement" => &[(10, "`named`")],
        "real" => &[(6, "`bound`")],
        "named" => NAMED,
        "bound" => BOUND,
        _ => &[],
    }
}

/// A value that passes through a binding or a function.
const BOUND: &[Rule] = &[
    (3, "(match Some(`place`) { Some($t) => `(``+real $t`$t * `place``)`, None => 0.5 })"),
    (2, "(match (`place`, `place`) { ($t, $u) => $t * $u })"),
    (1, "(match `place` { $t if $t > 0.5 => $t * $t, $u => $u })"),
    (1, "`?slice`.iter().map(|&$t| $t * $t).sum::<f64>()"),
    (1, "`s?variable`(match `place` { $s => $s * $s })"),
    (1, "`s?variable`(|$s: f64| $s.sin())(`place`)"),
    (2, "$h(&`?slice`[..])`item`use super::digest as $h;"),
    (2, "$T(`place`).amplify(`place`)`item`use super::Gain as $T;"),
];

const NAMED: &[Rule] = &[
    (10, "`?real!` `+=|*=` `bound`; "),
    (3, "let $o: $T = $T::new(`real`, `place`); `+real $o.x``+real $o.y``item`use super::V2 as $T;"),
    (2, "let $o: $T = `real`; `+variable $o``item`type $T = f64;"),
    (3, "{ let $t = `real`; $h(&mut `?real!`, $t); } `item`use super::blend as $h;"),
    // Shadowing: by another type, in an inner block, and by an item.
    (2, "`s?variable`{ let $t = $s; let $s = k + 1; `hide $s``?real!` += $t * ($s as f64); } "),
    (2, "`s?variable`{ let mut $s = `real`; `hide $s``+variable! $s``update``?slice!`[k] *= $s; } "),
    (1, "let $j = k; let $j = `place` * ($j as f64); `+variable $j`"),
    (
        2,
        "let $t = `place`; let $f = move |$u: f64| $u * $t; \
         let $s = $f(x) + ({ #[differentiable] fn $f($u: f64) -> f64 { $u * $u } $f($t) }); `+variable $s`",
    ),
    // A type, a field and a method.
    (
        3,
        "let mut $o = $T { $p: `place` }; $o.$M(`place`); `+real! $o.$p``item`#[derive(Differentiable)] struct $T { $p: f64 } \
         #[differentiable] impl $T { fn $M(&mut self, by: f64) { self.$p *= by; } }",
    ),
    (
        2,
        "let mut $o = $T(`real`); $o.$M(); `+real! $o.0``item`#[derive(Differentiable)] struct $T(f64); \
         #[differentiable] impl $T { fn $M(&mut self) { self.0 *= self.0; } }",
    ),
    (
        2,
        "let $o: $T = $T { $p: `real` }; let $t = $o.$M(); `+variable $t``item`#[derive(Differentiable)] struct $T { $p: f64 } \
         #[differentiable] impl $T { fn $M(&self) -> f64 { self.$p.sin() } }",
    ),
    // A trait's method on a type of std's.
    (
        2,
        "{ let $t = `real`; `?real!`.$e($t); } `item`#[differentiable] trait $E { fn $e(&mut self, by: f64); } \
         #[differentiable] impl $E for f64 { fn $e(&mut self, by: f64) { *self *= by; } }",
    ),
    (
        2,
        "let $o = [`place`, x, x, x]; let $t = $o.len(); `+variable $t``item`#[differentiable] trait $E { fn len(&self) -> f64; } \
         #[differentiable] impl $E for [f64;4] { fn len(&self) -> f64 { self[0] * self[1] } }",
    ),
    // A namesake that autoderef reaches first.
    (
        1,
        "`refusable`let $t = Gain(`place`).amplify(`place`); `+variable $t``item`trait $E { fn amplify(self, x: f64) -> f64; } \
         impl $E for Gain { fn amplify(self, x: f64) -> f64 { self.0 - x } }",
    ),
];
