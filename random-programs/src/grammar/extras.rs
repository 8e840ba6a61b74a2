//! Maps, functions with custom rules, and values that are not finite.

use super::Rule;

pub fn rules(sort: &str) -> &'static [Rule] {
    match sort {
        "main" => &[
            (2, "`new_map``edit`"),
            (1, "`new_map`for $i in `range` { `+index $i``edit``update`} "),
            (2, "`setup``?real!` `+=|*=` `ruled`; `update`"),
            (2, "`setup`for $i in `range` { `+index $i``?real!` += `ruled`; } "),
            (1, "`setup``update`accumulate(&mut `?slice!`[..]); `update`"),
            (2, "`setup``?real!` `+=|*=` `extreme`; `update`"),
            (2, "`setup`for $i in `range` { `+index $i``?slice!`[$i] `+=|*=` `extreme`; } "),
        ],
        "new_map" => &[
            (2, "let mut $d = `BTreeMap|HashMap`::from([(0_usize, `place`)]); `+map! $d`"),
            (
                1,
                "let mut $d: `BTreeMap|HashMap`<usize, f64> = `?long`.iter().copied().enumerate().take(3).collect(); `+map! $d`",
            ),
        ],
        "declaration" => &[(6, "`new_map`")],
        "update" => &[(10, "`edit`"), (1, "accumulate(&mut `?slice!`[..]); ")],
        "real" => &[
            (5, "`ruled`"),
            (3, "`extreme`"),
            (6, "`?map`[&0]"),
            (6, "`d?map``freeze $d`$d.get(&`index`).copied().unwrap_or(`place`)"),
        ],
        "edit" => EDIT,
        "ruled" => &[
            (2, "cubic(`real`)"),
            (2, "ripple(`real`, `place`)"),
            (1, "squares(&`?slice`[..])"),
            (1, "Gain(`place`).offset(`place`)"),
        ],
        "extreme" => EXTREME,
        _ => &[],
    }
}

/// The key 0 stays, and nothing depends on the order of the keys.
const EDIT: &[Rule] = &[
    (3, "`d?map!``(``freeze $d``sealed`$d.insert(`index`, `real`); `)`"),
    (3, "`d?map!``(``hide $d`*$d.entry(`index`).`or_insert(0.5)|or_default()` `+=|*=` `real`; `)`"),
    (1, "{ let $t = `real`; `?map!`.entry(`index`).and_modify(|$r| { *$r *= $t; }).or_insert($t); } "),
    (2, "`d?map!`if let Some($r) = $d.get_mut(&`index`) { `hide $d``+real! (*$r)`*$r *= `real`; } "),
    (1, "`d?map!`if let Some($t) = $d.remove(&(`index` + 1)) { $d.insert(0, $t * `place`); } "),
    (1, "{ let $t = `real`; for $r in `?map!`.values_mut() { *$r *= $t; } } "),
    (1, "{ let $t = `real`; scale_all(`?map!`.values_mut(), $t); } "),
    (1, "`?map!`.retain(|$j, $r| { *$r *= *$r; *$j != 1 }); "),
];

/// Most make an infinity or a NaN and then discard it, so that there is a derivative to compare.
const EXTREME: &[Rule] = &[
    (2, "`real`.`min(f64::INFINITY)|max(f64::NEG_INFINITY)|max(f64::NAN)|min(f64::NAN)`"),
    (2, "`real`.`sqrt|ln`().`max|min`(`place`)"),
    (2, "({ let $t = `real`.`ln()|sqrt()|floor().recip()`; if $t.is_finite() { $t } else { `place` } })"),
    (1, "({ let $t = `place` `*|+` f64::`INFINITY|NAN`; if $t < 0.5 { `place` } else { `place` } })"),
    (1, "`?slice`.iter().copied().fold(f64::NEG_INFINITY, f64::max)"),
    (1, "(`place` / f64::INFINITY + `place`)"),
    (1, "`place`.`sqrt|ln`()"),
];
