//! Arithmetic and loop nests, without exits or calls: what the compiler turns into dedicated reverse loops.

use super::Rule;

pub fn rules(sort: &str) -> &'static [Rule] {
    match sort {
        "main" => &[
            (4, "`declaration``loop`"),
            (2, "`declaration``declaration``loop`"),
            (2, "`setup``loop``loop`"),
            (1, "`setup``loop``statement``loop`"),
        ],
        "setup" => &[(1, ""), (1, "`declaration`")],
        "block" => &[
            (3, "`update`"),
            (5, "`statement``update`"),
            (2, "`update``statement`"),
            (2, "`statement``statement``update`"),
            (2, "`loop`"),
        ],
        "literal" => &[(1, "`0.5|0.25|1.5|2.0|0.75|1.0|0.3`")],
        "adaptors" => &[(5, ""), (3, "`adaptor`"), (2, "`adaptor``adaptor`")],
        "adaptor" => &[
            (2, ".rev()"),
            (2, ".`skip|take`(`index`)"),
            (1, ".`skip(1)|take(usize::MAX)`"),
            (1, ".step_by(`2|k+1`)"),
        ],
        "range" => RANGE,
        "index" => INDEX,
        "offset" => OFFSET,
        "test" => TEST,
        "place" => PLACE,
        "real" => REAL,
        "declaration" => DECLARATION,
        "update" => UPDATE,
        "statement" => STATEMENT,
        "loop" => LOOP,
        _ => &[],
    }
}

const RANGE: &[Rule] = &[
    (12, "0..n"),
    (3, "0..`?slice`.len()"),
    (2, "(0..n).rev()"),
    (2, "0..`index`"),
    (2, "0..=`index`"),
    (2, "`index`..n"),
    (1, "`index` + 1..n"),
    (1, "`index`..`index`"),
    (1, "`index`..=`index`"),
    (1, "(`index`..=`index`).rev()"),
    (2, "(`index`..n)`adaptor``adaptors`"),
];

const INDEX: &[Rule] = &[
    (24, "`?index`"),
    (1, "k"),
    (1, "0"),
    (2, "(n - 1 - `?index`)"),
    (1, "((`?index` + `1|k`) % n)"),
    (1, "(`?index` / 2)"),
    (1, "((`?index` * `?index`) % n)"),
    (2, "(`?counter` % n)"),
];

/// A position in a `long` slice.
const OFFSET: &[Rule] = &[
    (4, "`index` * n + `index`"),
    (1, "`index` + `index`"),
    (1, "2 * `index` + 1"),
    (12, "`?counter`"),
    (2, "`?counter` + `index`"),
];

const TEST: &[Rule] = &[
    (4, "`freeze``sealed``real` `<|>|<=` `real`"),
    (3, "`place` > `0.0|0.5`"),
    (3, "`index` `==|!=|<|>=` `index`"),
    (2, "`?index` % 2 == 0"),
    (1, "`place` < 0.4 && `index` != k"),
    (1, "!(`place` < 0.4) || `index` == k"),
];

const PLACE: &[Rule] = &[
    (8, "`?real`"),
    (10, "`?slice`[`index`]"),
    (1, "`?matrix`[`index`][`index`]"),
    (1, "`?matrix`[k][`index`]"),
    (12, "`?long`[`?counter`]"),
    (4, "`?long`[`offset`]"),
    (3, "`?array`[`index` % 3]"),
    (16, "`?grid`[(`?index`, `?index`)]"),
];

const REAL: &[Rule] = &[
    (30, "`place`"),
    (1, "(`index` as f64)"),
    (1, "`0.5|1.25`_f64"),
    (14, "(`real` * `real`)"),
    (10, "(`real` `+|-` `real`)"),
    (3, "(`real` `*|+|-|/` `literal`)"),
    (2, "(`literal` `*|+|-` `real`)"),
    (2, "(`real` / (1.5 + `real`.`sin|cos`()))"),
    (1, "(`real` / `place`)"),
    (1, "(-`real`)"),
    (6, "`real`.`sin|cos|tanh|atan|abs`()"),
    (1, "`place`.`exp|recip|floor`()"),
    (1, "(`real`.abs() + 0.5).`sqrt|ln|recip`()"),
    (1, "`real`.powi(`2|3`)"),
    (1, "(`real`.abs() + 0.5).powf(`place`)"),
    (2, "`real`.`max|min`(`real`)"),
    (1, "`real`.`max(0.0)|clamp(-0.5,0.5)`"),
    (1, "`real`.mul_add(`real`, `place`)"),
    (1, "without_derivative(`real`)"),
    (2, "(if `test` { `real` } else { `real` })"),
    (
        1,
        "`freeze``sealed``?slice`.iter()`adaptors`.zip(`?slice`.iter()`adaptors`)`adaptors`.map(|($t, $u)| `+real (*$t)`$t * $u * `real`).sum::<f64>()",
    ),
    (
        1,
        "`freeze``sealed``?slice`.iter()`adaptors`.enumerate()`adaptors`.map(|($i, &$t)| `+index $i``+real $t`$t * `real`).sum::<f64>()",
    ),
    (1, "`freeze``sealed`(`range`).map(|$i| `+index $i``real`).sum::<f64>()"),
    (1, "`s?real!`($s * (0..k).map(|_| { `sealed`$s *= 0.5; `real` }).sum::<f64>())"),
    (1, "`p?counter!`(`place` * ({ $p += 1; 0.5_f64 }))"),
    (2, "`s?real`($s `*|+|-|/` $s)"),
    (
        1,
        "`freeze``sealed``?slice`.iter()`adaptors`.fold(0.5_f64, |$s, &$t| `+real $s``+real $t`$s * `real` + $t)",
    ),
];

const DECLARATION: &[Rule] = &[
    (3, "let mut $s = `real`; `+variable! $s`"),
    (2, "let mut $s: f64 = `0.0|1.0`; `+variable! $s`"),
    (3, "let mut $v = `?slice`.to_vec(); `+vec! $v`"),
    (2, "let mut $v = vec![`0.0|1.0`_f64;n]; `+vec! $v`"),
    (1, "let mut $v: Vec<f64> = vec![`real`;n]; `+vec! $v`"),
    (1, "let mut $v = `?long`.to_vec(); `+long! $v`"),
    (1, "let mut $v = vec![0.5_f64;2 * n * n + 2]; `+long! $v`"),
    (1, "let mut $g = `?matrix`.to_vec(); `+matrix! $g`"),
    (1, "let mut $g = vec![vec![0.5_f64;n];n]; `+matrix! $g`"),
    (1, "let mut $r = [0.5_f64;3]; `+array! $r`"),
    (1, "let mut $t = (`real`, `place`); `+real! $t.0``+real! $t.1`"),
    (2, "let mut $p: usize = `0|0|k`; `+counter! $p`"),
    (
        1,
        "let mut $v: Vec<f64> = `(``freeze``sealed``?slice`.iter().zip(0..n).map(|($t, $i)| `+index $i``+real (*$t)`$t * `real`).collect(); `)``+vec! $v`",
    ),
];

const UPDATE: &[Rule] = &[
    (6, "`?real!` `+=|+=|-=|=|*=` `real`; "),
    (2, "`s?real!`$s = $s * `real` + `place`; "),
    (1, "`s?real!`$s = $s `+|-` `real`; "),
    (1, "`s?real!`$s = $s.`max|min`(`real`); "),
    (8, "`?slice!`[`index`] `+=|+=|-=|=|=|*=` `real`; "),
    (3, "`v?slice!`$v[`index`] `=|=|+=|*=` $v[`index`] `*|+` `real`; "),
    (1, "`?slice!`[`index`] /= 1.5 + `real`.sin(); "),
    (1, "`?slice!`[`index`] = `literal`; "),
    (1, "`?real!` = `literal`; "),
    (6, "`?matrix!`[`index`][`index`] `+=|-=|=|*=` `real`; "),
    (3, "`g?matrix!`$g[`index`][`index`] `-=|=` $g[`index`][`index`] * `real`; "),
    (8, "`?long!`[`offset`] `+=|=|*=` `real`; "),
    (16, "`?grid!`[(`?index`, `index`)] `+=|-=|=|*=` `real`; "),
    (6, "`?array!`[`index` % 3] `+=|=|*=` `real`; "),
    (1, "let mut $s = `real`; `+variable! $s`"),
];

const STATEMENT: &[Rule] = &[
    (8, "`update`"),
    (5, "let $t = `real`; `+variable $t`"),
    (2, "let mut $s = `real`; `+variable! $s`"),
    (2, "`s?variable`let $s = `real`; `hide $s``+variable $s`"),
    (2, "let $j = `index`; `+index $j`"),
    (1, "let $j: usize = if `test` { `index` } else { `index` }; `+index $j`"),
    (8, "`?counter!` += `1|1|2|k`; "),
    (1, "`?counter!` = `index`; "),
    (3, "if `test` { `block`} "),
    (2, "if `test` { `block`} else { `block`} "),
    (1, "`i?index`if $i > 0 { `+index ($i - 1)``block`} "),
    (1, "`i?index`if $i + 1 < n { `+index ($i + 1)``block`} "),
    (1, "`s?real!``v?slice!``i?index`let $t = $v[$i]; $v[$i] = $s; $s = $t; "),
    (3, "let mut $s = 0.0; for $i in `range` { `+index $i`$s += `real`; } `+variable! $s``update`"),
    (1, "`g?matrix`let $r = &$g[`index`]; `freeze $g``+slice $r`"),
    (1, "`g?matrix!`{ let $r = &mut $g[`index`]; `hide $g``+slice! $r``block`} "),
    (1, "`v?long``i?index`let $r = &$v[$i * n..($i + 1) * n]; `freeze $v``+slice $r`"),
    (3, "`v?long!`let $r = &mut $v[`index`..][..n]; `hide $v``+slice! $r``update`"),
    (2, "let $j = `index` * n + `index`; `+counter $j`"),
    (2, "let $j = `?counter` + 1; `+counter $j`"),
];

const LOOP: &[Rule] = &[
    (16, "for $i in `range` { `+index $i``block`} "),
    (6, "for $i in `range` { `+index $i`for $j in `range` { `+index $j``block`} `update`} "),
    (3, "let mut $p = k; for $i in `range` { `+index $i``+counter $p``update`$p += `1|1|2`; `update`} "),
    (3, "for $i in 1..n { `+index ($i - 1)``+index $i``block`} "),
    (
        2,
        "`v?slice!`for $i in `1..n|(1..n).rev()` { `+index $i`$v[$i] `=|+=` $v[$i - 1] * `real`; `statement`} ",
    ),
    (1, "for $i in 1..n.max(1) - 1 { `+index ($i - 1)``+index $i``+index ($i + 1)``block`} "),
    (1, "for $i in 1..=n { `+index ($i - 1)``block`} "),
    (2, "for _ in 0..`2|3|k` { `block`} "),
    (3, "let mut $p = 0; for $i in `range` { `+index $i``+counter $p``block`$p += 1; } `+counter! $p`"),
    (
        2,
        "let mut $p = 0; for $i in 0..n { `+index $i`for $j in `range` { `+index $j``+counter $p``block`$p += 1; } } ",
    ),
    (1, "`p?counter!`for $i in 0..$p % (n + 1) { `+index $i`$p += 1; `block`} "),
    (1, "`v?slice`for &$t in $v.iter()`adaptors` { `freeze $v``+variable $t``block`} "),
    (
        1,
        "`v?slice`for ($i, $t) in $v.iter()`adaptors`.enumerate()`adaptors` { `freeze $v``+index $i``+real (*$t)``block`} ",
    ),
    (
        1,
        "`v?slice``u?slice`for ($s, $t) in $v.iter().zip(&$u[..]) { `freeze $v``freeze $u``+real (*$s)``+real (*$t)``block`} ",
    ),
    (
        1,
        "`v?slice!``(``hide $v``u?slice`for ($s, &$t) in $v.iter_mut()`adaptors`.zip($u.iter()`adaptors`)`adaptors` { `freeze $u``+real! (*$s)``+real $t``block`} `)`",
    ),
    (
        2,
        "let mut $p = k; for $i in `range` { `+index $i``+counter $p``statement`$p += `1|2`; `?slice!`[$i] += `?long`[$p] * `real`; `update`} ",
    ),
    (
        1,
        "let mut $p = 0; for $i in 0..n { `+index $i`for $j in $p..$p + $i { `+counter $j``block`} $p += `1|k`; } ",
    ),
    (
        1,
        "`i?index`for $d in -1..=1_isize { let $j = $i as isize + $d; if $j >= 0 && $j < n as isize { `+index ($j as usize)``block`} } ",
    ),
    (1, "let $v = `?slice`.to_vec(); for $t in $v { `+variable $t``block`} "),
    (1, "let $v = `?slice`.to_vec(); for ($i, $t) in (0..n).zip($v) { `+index $i``+variable $t``block`} "),
    (2, "`v?long`for $i in 0..n { `+index $i`let $v = &$v[$i * n..][..n]; `hide $v``+slice $v``loop`} "),
    (1, "`v?long`for $v in $v.chunks_exact(n).take(3) { `hide $v``+slice $v``loop`} "),
    (
        4,
        "let (mut $s, $u) = `(``freeze``sealed``?slice`.iter()`adaptors`.enumerate().fold((0.5_f64, 1.0_f64), |($s, $u), ($i, &$t)| \
         { `+index $i``+real $t``+real $s``+real $u`(`real`, $u * `real` + $s * $t) }); `)``+variable! $s``+variable $u`",
    ),
    // Most of their iterations may be idle.
    (2, "`s?real!`for $i in `range` { `+index $i`$s = $s.`max|min`(`?slice`[$i]); } "),
    (4, "for $i in `range` { `+index $i`let $t = `real`; `+variable $t`if $t `<|>` `place` { `block`} } "),
    (
        3,
        "`s?real!`for $i in `range` { `+index $i`let mut $u = 0.0_f64; for $j in `range` { `+index $j`$u += `real`; } \
         `+variable $u`if $i != k { if $u < `place` { `update`} } $s = $s.`max|min`($u); } ",
    ),
    (
        5,
        "let mut $g = Grid { cells: `?long`[..n * n].to_vec(), width: n, gain: 0.5 }; `+grid! $g`\
         for $i in `range` { `+index $i`for $j in `range` { `+index $j``block`} } `?real!` += $g.cells.iter().sum::<f64>(); ",
    ),
    (
        4,
        "for $i in `range` { `+index $i`let mut $s = 0.0_f64; for $j in `range` { `+index $j`\
         let $t = `?slice`[$j] `+|-` `?long`[$i * n + $j]; `+variable $t`$s += $t.powi(`2|2|3`) + $t * `real`; } `+variable $s``update`} ",
    ),
    // Constants that change while the loop runs, and after it.
    (
        2,
        "let mut $h = 0.5_f64; for $i in `range` { `+index $i``+real $h``?real!` += $h * `real`; $h `*=|+=` 0.75; `block`} ",
    ),
    (
        2,
        "let mut $v = vec![0.5_f64;n]; for $i in 0..n { $v[$i] += ($i as f64); } for $i in `range` { `+index $i``+slice $v`\
         `?slice!`[`index`] += $v[`index`] * `real`; if `test` { $v[`index`] *= 0.75; } } for $i in 0..n { $v[$i] = 2.0; } ",
    ),
    (1, "`v?slice`for $r in $v.windows(2)`adaptors` { `freeze $v``+real $r[0]``+real $r[1]``block`} "),
    (
        1,
        "`v?long`for ($r, $i) in $v.`chunks|chunks_exact`(n + 1).zip(0..n) { `freeze $v``+index $i``+real $r[$i]``+real $r[n]``block`} ",
    ),
    (1, "`v?long!`for $r in $v.chunks_exact_mut(n)`adaptors`.take(3) { `hide $v``+slice! $r``block`} "),
    (
        1,
        "`v?slice!`for $t in &mut $v[`index`..] { `hide $v``+real! (*$t)`*$t `*=|+=|=` `real`; `statement`} ",
    ),
    (
        1,
        "`v?slice!`$v.iter_mut()`adaptors`.enumerate().for_each(|($i, $t)| { `hide $v``sealed``+index $i``+real! (*$t)`*$t `*=|-=` `real`; `update`}); ",
    ),
];
