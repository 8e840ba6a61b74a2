//! A loop's constant, index or bound, moved into something that the loop changes.

use crate::grammar::Rule;

pub fn rules(sort: &str) -> &'static [Rule] {
    match sort {
        "main" => &[
            (6, "`state`for $i in `range` { `+index $i``use``change`} "),
            (2, "`state`for $i in `range` { `+index $i``change``use`} "),
            (2, "`setup``state`for $i in `range` { `+index $i``use``change``update`} "),
            (1, "`state`for $i in 0..n { `+index $i``use`if `test` { `change`} } "),
            (2, "`state`for _ in 0..3 { for $i in `range` { `+index $i``use`} `change`} "),
            (2, "`state`for $i in `range` { `+index $i``use`} `change`"),
            (1, "`state``state`for $i in `range` { `+index $i``use``change``change`} "),
        ],
        "state" => STATE,
        "change" => CHANGE,
        "declaration" => &[(10, "`state`")],
        "statement" => &[(20, "`change`")],
        "index" => &[(12, "`position`")],
        "place" => &[(8, "`?factor`")],
        "range" => &[(8, "0..`?list`.len()"), (4, "0..`position`")],
        "position" => &[
            (2, "(`?counter` % n)"),
            (2, "`?rover`"),
            (2, "`?cursor`.at"),
            (2, "`p?list`$p[`?index` % $p.len()]"),
            (2, "`?list`[0]"),
            (2, "(`?ticker`.len() % n)"),
            (2, "(`?dial`.get() % n)"),
        ],
        "term" => &[
            (3, "`?slice`[`position`] * `place`"),
            (2, "`?long`[`?counter`] * `place`"),
            (3, "`place` * `?factor`"),
            (1, "(`real` * `?factor`).sin()"),
        ],
        "use" => &[(4, "`?real!` += `term`; "), (2, "`?slice!`[`index`] `+=|=|*=` `term`; ")],
        _ => &[],
    }
}

const STATE: &[Rule] = &[
    (4, "let mut $h = 1.25_f64; `+factor $h``+constant! $h`"),
    (1, "let mut $z = 1.25_f64; let $h = &mut $z; `+factor (*$h)``+constant! (*$h)`"),
    (1, "let mut $h = (1.25_f64, 0_usize); `+factor $h.0``+constant! $h.0``+counter! $h.1`"),
    (2, "let mut $h = [1.25_f64, 0.5]; `+factor $h[0]``+constant! $h[0]``+table! $h`"),
    (2, "let mut $h = c.to_vec(); `+factor $h[k]``+table! $h`"),
    (3, "let mut $p: usize = `0|k`; `+counter! $p`"),
    (2, "let mut $p = k; `+rover! $p`"),
    (1, "let mut $z = k; let $p = &mut $z; `+rover! (*$p)`"),
    (2, "let $p = &mut 0_usize; `+counter! (*$p)`"),
    (3, "let mut $p = Cursor::new(n); `+cursor! $p``+factor $p.gain`"),
    (4, "let mut $p: Vec<usize> = (0..n).collect(); `+list! $p`"),
    (1, "let $p = Ticker::new(); `+ticker $p`"),
    (1, "let $p = Cell::new(0_usize); `+dial $p`"),
    (1, "let $h = Cell::new(1.25_f64); `+factor $h.get()``+gauge $h`"),
    (1, "let $h = RefCell::new(1.25_f64); `+factor ({ let $t = *$h.borrow(); $t })``+guarded $h`"),
];

const CHANGE: &[Rule] = &[
    (3, "`h?constant!`{ `:target $h``:amount 0.75``write`} "),
    (2, "`?constant!`.decay(); "),
    (
        1,
        "`?constant!`.$e(); `item`trait $E { fn $e(&mut self); } impl $E for f64 { fn $e(&mut self) { self.decay(); } }",
    ),
    (4, "`p?counter!`{ `:target $p``step`} "),
    (4, "`?cursor!`.`step|next|iter|len|draw`(); "),
    (4, "`?list!`.`reverse()|rotate_left(1)|swap(0,k)|fill(k)|push(k)|insert(0,k)`; "),
    (2, "`p?list!`if $p.len() > 1 { $p.`remove(0)|swap_remove(0)|pop()`; } "),
    (4, "`?table!`.`reverse()|rotate_left(1)|fill(0.5)`; "),
    (4, "$h(&mut `?rover!`, n); `item`use super::turn as $h;"),
    (4, "`?ticker`.tick(); "),
    (4, "`p?dial`$p.set($p.get() + 1); "),
    (4, "`h?gauge`$h.`set|replace`($h.get() * 0.75); "),
    (4, "`?guarded`.borrow_mut().decay(); "),
];
