//! Other ways to say what the common rules say, which hide from a reader of the text what is written, and when.
//!
//! The sorts here serve every theme. `write` changes the float `target` by `amount`, and `step` advances the counter
//! `target`. Most of their rules pass the target on in a new disguise, so that disguises nest.

pub mod cells;
pub mod loop_state;
pub mod names;
pub mod order;
pub mod writes;

use super::Rule;

pub fn rules(sort: &str) -> &'static [Rule] {
    match sort {
        "write" => WRITE,
        "step" => STEP,
        _ => &[],
    }
}

const WRITE: &[Rule] = &[
    (10, "`?target` `=|+=|*=` `?amount`; "),
    // Behind a function, a method or an operator.
    (3, "$h(&mut `?target`, `?amount`); `item`use super::blend as $h;"),
    (3, "`?target`.nudge(`?amount`); "),
    (1, "Nudge::nudge(&mut `?target`, `?amount`); "),
    (2, "(Holder { slot: &mut `?target` }).`deposit|nudge`(`?amount`); "),
    (1, "hold(&mut `?target`).`deposit|nudge`(`?amount`); "),
    (2, "let _ = Holder { slot: &mut `?target` } << `?amount`; "),
    (1, "let mut $o = hold(&mut `?target`); $o -=(`?amount`); "),
    (1, "if $h(&mut `?target`, `?amount`) {} `item`use super::spend as $h;"),
    (1, "(0..2).`any|all|position`(|_| spend(&mut `?target`, `?amount`)); "),
    (
        1,
        "(0..2).`filter|take_while|skip_while`(|_| (hold(&mut `?target`) << `?amount`).slot.is_finite()).count(); ",
    ),
    // Behind a closure.
    (2, "let mut $f = || { `write`}; $f(); "),
    (1, "apply_to(|$t: f64| { `:amount $t``write`}, `?amount`); "),
    (1, "let $f = |$r: &mut f64| { `:target (*$r)``write`}; $f(&mut `?target`); "),
    // Behind a type parameter.
    (2, "scale_all(`std::iter::once|Some`(&mut `?target`).into_iter(), `?amount`); "),
    (1, "let $o = std::slice::from_mut(&mut `?target`).iter_mut(); scale_all($o, `?amount`); "),
    (2, "let $o = hold(&mut `?target`); `nudge_any|pour`($o, `?amount`); "),
    (1, "`nudge_any|pour`(Holder { slot: &mut `?target` }, `?amount`); "),
    (1, "let $o = Wrapper { inner: &mut `?target` }; `:target (*$o.inner)``write`"),
    // In an `Option`, a struct or a collection.
    (1, "let $o = Some(&mut `?target`); blend_some($o, `?amount`); "),
    (1, "if let Some($r) = Some(&mut `?target`) { `:target (*$r)``write`} "),
    (
        3,
        "let mut $o: Option<&mut f64> = None; $o.`replace|insert|get_or_insert`(&mut `?target`); \
         if let Some($r) = $o { `:target (*$r)``write`} ",
    ),
    (2, "let $o = Holder { slot: &mut `?target` }; `:target (*$o.slot)``write`"),
    (1, "let Holder { slot: $r } = hold(&mut `?target`); `:target (*$r)``write`"),
    (1, "let $r = hold(&mut `?target`).open(); `:target (*$r)``write`"),
    (1, "let $o = (0, &mut `?target`); `:target (*$o.1)``write`"),
    (1, "let mut $o = Box::new(&mut `?target`); `:target (**$o)``write`"),
    (1, "let ref mut $r = `?target`; `:target (*$r)``write`"),
    (
        1,
        "let mut $o: Vec<&mut f64> = Vec::new(); $o.push(&mut `?target`); for $r in $o { `:target (*$r)``write`} ",
    ),
];

const STEP: &[Rule] = &[
    (3, "`?target` += 1; "),
    (3, "$h(&mut `?target`); `item`use super::advance as $h;"),
    (3, "`?target`.advance(); "),
    (
        2,
        "`?target`.$e(); `item`trait $E { fn $e(&mut self); } impl $E for usize { fn $e(&mut self) { advance(self); } }",
    ),
    (1, "let $j = `?target` + 1; `?target`.clone_from(&$j); "),
    (2, "let mut $f = || { `step`}; $f(); "),
    (1, "let $o = Wrapper { inner: &mut `?target` }; `:target (*$o.inner)``step`"),
    (1, "let ref mut $r = `?target`; `:target (*$r)``step`"),
    (
        1,
        "let mut $o: Option<&mut usize> = None; $o.replace(&mut `?target`); if let Some($r) = $o { `:target (*$r)``step`} ",
    ),
];
