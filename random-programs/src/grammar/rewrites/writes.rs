//! A write to a varying place, behind a method, an operator, a closure, a type parameter or a holder of the borrow.

use crate::grammar::Rule;

pub fn rules(sort: &str) -> &'static [Rule] {
    match sort {
        "main" => &[
            (3, "`local``hidden`"),
            (3, "`local``hidden``update`"),
            (1, "`local``hidden``hidden`"),
            (1, "`local``hidden``loop`"),
            (1, "`local`if `test` { `hidden`} "),
            (2, "`local`for $i in `range` { `+index $i``hidden`} "),
            (1, "`local`for $i in `range` { `+index $i``update``hidden`} "),
        ],
        // One that starts as a constant varies only if the write is seen.
        "local" => &[(2, "let mut $s = `0.5|1.25`_f64; `+variable! $s`"), (3, "`declaration`")],
        "update" => &[(10, "`hidden`")],
        "hidden" => HIDDEN,
        _ => &[],
    }
}

const HIDDEN: &[Rule] = &[
    (10, "{ let $t = `real`; `s?real!``:target $s``:amount $t``write`} "),
    (2, "{ `s?real!``:target $s``:amount 0.75``write`} "),
    (3, "{ let $t = `real`; let $j = `index`; `v?slice!``:target $v[$j]``:amount $t``write`} "),
    (2, "{ let $t = `real`; `v?array!``:target $v[1]``:amount $t``write`} "),
    (2, "{ let $t = `real`; scale_all(`?slice!`.iter_mut()`|.rev()|.skip(1)`, $t); } "),
    (1, "{ let $t = `real`; blend_some(`?slice!`.`first_mut()|get_mut(k)`, $t); } "),
    // The common rules write through the disguise.
    (1, "`s?real!`{ let $o = hold(&mut $s); `hide $s``+real! (*$o.slot)`*$o.slot *= `real`; `update`} "),
    (1, "`v?slice!`{ let $o = Wrapper { inner: &mut $v[..] }; `hide $v``+slice! $o.inner``block`} "),
];
