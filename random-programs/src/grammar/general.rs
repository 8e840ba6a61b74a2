//! The rest of the language: exits, references, collections, calls, structs, closures and iterators.

use super::Rule;

pub fn rules(sort: &str) -> &'static [Rule] {
    match sort {
        "main" => &[(20, "`declaration``statement``update`"), (20, "`setup``statement``statement``update`")],
        "real" => REAL,
        "declaration" => DECLARATION,
        "statement" => STATEMENT,
        "loop" => LOOP,
        _ => &[],
    }
}

/// Follows any program that names it. It is not among the shared helpers, since programs give it methods.
pub const BODY: &str = "#[derive(Clone, Differentiable)]\nstruct Body { mass: f64, state: Vec<f64>, pair: (f64, f64), slot: usize }\n";

const REAL: &[Rule] = &[
    (1, "`?slice`.iter().`sum|product`::<f64>()"),
    (1, "f64::`sin|tanh`(`real`)"),
    (20, "`place`"),
    (2, "({ `statement``real` })"),
    (2, "`r?return`(`real` + (if `test` { $r `real` } else { `real` }))"),
    (1, "(match `index` { 0 => `real`, 1 | 2 if `test` => `real`, _ => `place` })"),
    (1, "('$l: { `sealed`if `test` { break '$l `real`; } `update``real` })"),
    (
        1,
        "`v?slice``freeze $v`(match $v.get(`index` + 1) { Some(&$t) => { `+real $t``real` } None => `place` })",
    ),
    (1, "`v?slice``freeze $v`(match &$v[..] { [$t, .., $u] => $t * $u, [$t] => *$t, [] => `real` })"),
    (1, "`v?slice``freeze $v`$v.`first|last`().copied().unwrap_or(`real`)"),
    (1, "`sealed`(`test`).then_some(`real`).map_or(`place`, |$t| `+real $t`$t * `real`)"),
    (1, "(*(if `test` { &`?real` } else { &`?slice`[`index`] }))"),
    (1, "[`real`, `real`][`index` % 2]"),
    (1, "(`real`, `real`).`0|1`.sin()"),
    (1, "`s?real!``hide $s`std::mem::replace(&mut $s, `real`)"),
    (
        2,
        "`v?slice``freeze $v``sealed`$v.iter()`|.rev()|.skip(1)|.step_by(2)|.take(k)`.map(|&$t| `+real $t`$t * `real`).`sum|product`::<f64>()",
    ),
    (
        2,
        "`v?slice``freeze $v`$v.iter().fold(`real`, |$s, $t| `sealed``+real $s``+real (*$t)`$s * 0.5 + $t * `real`)",
    ),
    (
        1,
        "`freeze``sealed``?slice`.iter().copied().filter(|$t| *$t > `place`).map(|$t| `+real $t``real`).sum::<f64>()",
    ),
    (1, "`?slice`.iter().chain(`?slice`.iter()).copied().fold(-2.0, f64::max)"),
    (1, "`?slice`.windows(2).map(|$t| $t[0] * $t[1]).sum::<f64>()"),
    (1, "`?matrix`.iter().flat_map(|$r| $r.iter()).map(|$t| $t * $t).sum::<f64>()"),
    (16, "`?closure`(`real`)"),
    (
        3,
        "`freeze`$h(`real`, &`?slice`, `literal`, n, k)`item`#[differentiable] \
         fn $h(mut x: f64, a: &[f64], y: f64, n: usize, k: usize) -> f64 { \
         `+variable y``+variable! x``+slice a``+return return``block`x * `real` }",
    ),
    (
        2,
        "`v?slice!``hide $v``freeze`$h(&mut $v[..], `real`, n, k)`item`#[differentiable] \
         fn $h(out: &mut [f64], x: f64, n: usize, k: usize) -> f64 { \
         `+variable x``+slice! out``+return return``block``real` }",
    ),
    (
        1,
        "`freeze``sealed`$h(|$t| `(``+real $t`$t * `real``)`, `real`)`item`#[differentiable] \
         fn $h(function: impl Fn(f64) -> f64, x: f64) -> f64 { function(x) * function(0.5) }",
    ),
    (
        8,
        "`b?body``freeze`$b.$h(`real`, n, k)`item`#[differentiable] impl Body { \
         fn $h(&self, x: f64, n: usize, k: usize) -> f64 { \
         `+variable x``+real self.mass``+slice self.state``+real self.pair.1``+return return``statement`self.mass * `real` } }",
    ),
];

const DECLARATION: &[Rule] = &[
    (1, "let mut $r = [`real`, `place`, 1.0]; `+array! $r`"),
    (
        6,
        "let mut $b = Body { mass: `real`, state: `?slice`.to_vec(), pair: (1.0, `place`), slot: k }; \
         `+body! $b``+real! $b.mass``+vec! $b.state``+real! $b.pair.0``+real! $b.pair.1`",
    ),
    (
        4,
        "`o?body`let mut $b = Body { mass: `real`, ..$o.clone() }; `+body! $b``+real! $b.mass``+vec! $b.state`",
    ),
    (2, "let mut $v: Vec<f64> = (0..n).map(|$i| `(``sealed``+index $i``real``)`).collect(); `+vec! $v`"),
    (1, "let mut $v = Vec::new(); for $i in 0..n { `sealed``+index $i`$v.push(`real`); } `+vec! $v`"),
    (1, "let mut $s = Box::new(`real`); `+real! (*$s)`"),
    (
        1,
        "let (mut $s, [$t, mut $u]) = (`real`, [`place`, 0.5]); `+variable! $s``+variable $t``+variable! $u`",
    ),
    (1, "let $s: f64; if `test` { $s = `real`; } else { `update`$s = 1.0; } `+variable $s`"),
];

const STATEMENT: &[Rule] = &[
    (1, "`v?slice!`{ let $r = &mut $v[`index`]; `hide $v``+real! (*$r)``block`} "),
    (1, "let ($t, $u) = `real`.sin_cos(); `+variable $t``+variable $u`"),
    (8, "`loop`"),
    (6, "`declaration`"),
    (30, "if `test` { `?exit`; } "),
    (2, "`r?return`if `test` { $r `real`; } "),
    (1, "`r?return`let Some(&$t) = `?slice`.get(`index` + 1) else { $r `place`; }; `+variable $t`"),
    (2, "match `index` % 3 { 0 => { `block`} 1 => { `update`} _ => {} } "),
    (3, "`s?real!`{ let $r = &mut $s; `hide $s``+real! (*$r)``block`} "),
    (
        4,
        "`s?real!`{ `(``hide $s``t?real!``)`let $r = if `test` { &mut $s } else { &mut $t }; `hide $s``hide $t``+real! (*$r)`*$r *= `real`; `block`} ",
    ),
    (
        4,
        "`u?slice!`{ `(``hide $u``v?slice!``)`let $r: &mut [f64] = if `test` { &mut $u[..] } else { &mut $v[..] }; `hide $u``hide $v``+slice! $r``block`} ",
    ),
    (
        2,
        "`u?slice``v?slice`{ let $r = if `test` { &$u[..] } else { &$v[..] }; `freeze $u``freeze $v``+slice $r``block`} ",
    ),
    (
        2,
        "`s?real!``v?slice!`{ `(``hide $s``v?slice!``)`let mut $r = &mut $s; `hide $s``hide $v`*$r += `real`; if `test` { $r = &mut $v[`index`]; } `+real! (*$r)`*$r *= `real`; `block`} ",
    ),
    (
        2,
        "`s?real!`{ `hide $s``t?real!``hide $t`for $r in [&mut $s, &mut $t] { `sealed``+real! (*$r)`*$r *= `real`; } } ",
    ),
    (
        2,
        "`v?slice!`if n > 1 { let ($l, $r) = $v.split_at_mut(1); `hide $v``+real! $l[0]``+real! $r[n - 2]``block`} ",
    ),
    (
        2,
        "`v?slice!`if let Some($r) = $v.`first_mut()|last_mut()|get_mut(k+1)` { `hide $v``+real! (*$r)``block`} ",
    ),
    (2, "`s?real!``(``hide $s`std::mem::swap(&mut $s, &mut `?slice!`[`index`]); `)`"),
    (2, "`u?vec!``(``hide $u`std::mem::swap(&mut $u, &mut `?vec!`); `)`"),
    (2, "`s?real!``t?real!`($s, $t) = (`real`, $s); "),
    (2, "`?slice!`.swap(`index`, `index`); "),
    (2, "`?slice!`.`reverse()|rotate_left(k)|fill(0.5)`; "),
    (1, "`?slice!`.sort_by(|$s, $t| $s.total_cmp($t)); "),
    (2, "`v?slice!``(``hide $v`$v.copy_from_slice(&`?slice`); `)`"),
    (2, "`?vec!` = `?slice`.to_vec(); "),
    (3, "`v?vec!``(``freeze $v``sealed`$v.push(`real`); `)`$v.`remove|swap_remove`(`index`); "),
    (
        2,
        "`v?vec!`if let Some($t) = $v.pop() { `hide $v``sealed``+variable $t`$v.insert(`index`, $t * `real`); } ",
    ),
    (1, "`v?vec!`$v.truncate(k); `(``hide $v``sealed`$v.resize(n, `real`); `)`"),
    (2, "`v?slice!``(``hide $v``sealed`$v.iter_mut().for_each(|$r| { `+real! (*$r)`*$r *= `real`; }); `)`"),
    (
        3,
        "{ `s?real!``(``hide $s``freeze``sealed`let $f = |$t: f64| `+real $t`$t * `real`; `)``freeze``+closure $f`let $u = $f(`real`) + `real`; $s += $u; } ",
    ),
    (
        2,
        "`(``freeze``sealed``s?real`let $u = $s; `)`let $f = move |$t: f64| $t.sin() * $u; `+closure $f``update`",
    ),
    (
        4,
        "let $u = `real`; let $f = |$t: f64, $s: f64| `(``freeze``sealed`$t * $u - $s.sin() * `?variable`; `)``freeze`\
         `+variable $u`let $r = $f($f(`place`, $u), `real`); `+variable $r``statement`",
    ),
    (3, "{ let $u = `real`; let mut $f = |$t: f64| { `sealed``+variable $t``block`}; $f($u); $f(0.5); } "),
    (
        1,
        "`s?real!`{ let mut $u = `real`; let mut $f = move |$t: f64| { $u *= $t; $u }; $s = $f($s) + $f(`place`); } ",
    ),
    (
        4,
        "`v?slice!``(``hide $v``s?real!``hide $s``freeze`$h(&mut $v[..], &mut $s, &`?slice`, `real`, n, k); `)``item`#[differentiable] \
         fn $h(out: &mut [f64], s: &mut f64, a: &[f64], x: f64, n: usize, k: usize) { \
         `+variable x``+slice a``+real! (*s)``+slice! out``+exit return``loop`}",
    ),
    (
        2,
        "`v?vec!``(``hide $v``freeze`{ let $r = $h(&mut $v, `index`); *$r *= `real`; } `)``item`#[differentiable] \
         fn $h(v: &mut Vec<f64>, i: usize) -> &mut f64 { if v[i] > v[0] { &mut v[i] } else { &mut v[0] } }",
    ),
    (
        20,
        "`b?body!``(``hide $b``freeze`$b.$h(`real`, n, k); `)``item`#[differentiable] impl Body { \
          fn $h(&mut self, x: f64, n: usize, k: usize) { `+variable x``+real! self.mass``+vec! self.state`\
          `+real! self.pair.0``+index self.slot``+exit return``block`} }",
    ),
    (
        8,
        "`b?body!`{ let Body { mass: $s, state: $v, .. } = &mut $b; `hide $b``+real! (*$s)``+slice! $v``block`} ",
    ),
    (6, "{ `plain``loop`} "),
    (
        3,
        "`v?slice!`{ let $r = $h(&mut $v[..], k); `hide $v`for $t in $r { `+real! (*$t)`*$t *= `real`; } } `item`\
         #[differentiable] fn $h(v: &mut [f64], k: usize) -> &mut [f64] { &mut v[k..] }",
    ),
    // The callee's argument is gone before the pullback runs.
    (
        4,
        "`s?real!`{ let mut $v = `?slice`.to_vec(); $s += $h(&$v, `(``freeze`&`?slice``)`, n, k); $v.fill(2.0); } `item`#[differentiable] \
         fn $h(a: &[f64], b: &[f64], n: usize, k: usize) -> f64 { let mut s = 0.0_f64; `plain``+variable! s``+slice a``+slice b`\
         for i in `range` { `+index i`s += a[`index`] * b[i]; `statement`} s }",
    ),
];

const LOOP: &[Rule] = &[
    (1, "`g?matrix`for ($i, $r) in $g.iter().enumerate() { `freeze $g``+index $i``+slice $r``block`} "),
    (
        20,
        "'$l: for $i in `range` { `+index $i``+exit break '$l``+exit continue '$l``+exit break``+exit continue``statement``block`} ",
    ),
    (
        8,
        "let mut $p = 0; '$l: while $p < n { let $i = $p; $p += 1; `+index $i``+exit break '$l``+exit continue '$l``block`} ",
    ),
    (
        4,
        "let mut $p = 0; let $s = loop { `sealed`$p += 1; if $p > 2 || `test` { break `real`; } `block`}; `+variable $s`",
    ),
    (
        4,
        "`v?slice!`for ($i, $r) in $v.iter_mut().enumerate().rev() { `hide $v``+index $i``+real! (*$r)``+exit break``block`} ",
    ),
    (4, "`g?matrix!`for $r in $g.iter_mut() { `hide $g``+slice! $r``+exit continue``block`} "),
    (2, "`v?slice!`for $r in $v.chunks_exact_mut(2) { `hide $v``+real! $r[0]``+real! $r[1]``block`} "),
    (
        2,
        "let mut $v = `?slice`.to_vec(); while let Some($t) = $v.pop() { `+variable $t``+exit break``block`} ",
    ),
];
