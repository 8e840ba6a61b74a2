//! A value routed through interior mutability. The compiler may carry its derivative or refuse it, but not drop it.

use crate::grammar::Rule;

pub fn rules(sort: &str) -> &'static [Rule] {
    match sort {
        "main" => &[
            (3, "`routed`"),
            (2, "`setup``routed``update`"),
            (2, "for $i in `range` { `+index $i``routed``update`} "),
        ],
        "statement" => &[(3, "`routed`")],
        "routed" => &[(1, "`refusable`let $t = `real`; `:amount $t``route`")],
        "route" => ROUTE,
        "store" => STORE,
        // The guard is a temporary, so no borrow of it may outlive the statement.
        "borrowed" => &[
            (2, "*`?cell`.borrow_mut() `=|+=|*=` `?amount`; "),
            (1, "`?cell`.borrow_mut().nudge(`?amount`); "),
            (1, "blend(&mut *`?cell`.borrow_mut(), `?amount`); "),
        ],
        _ => &[],
    }
}

/// Each leaves a variable that depends on `amount`.
const ROUTE: &[Rule] = &[
    (
        8,
        "let $z = Cell::new(0.5_f64); { `:cell $z``store`} let $s = $z.`get|take|into_inner`(); `+variable $s`",
    ),
    (2, "let $z = RefCell::new(0.5_f64); `:cell $z``borrowed` let $s = *$z.borrow(); `+variable $s`"),
    (
        4,
        "let $z = RefCell::new(0.5_f64); { let mut $g = $z.`borrow_mut()|try_borrow_mut().unwrap()`; `:target (*$g)``write`} \
         let $s = $z.into_inner(); `+variable $s`",
    ),
    (
        2,
        "let $z = Mutex::new(0.5_f64); { let mut $g = $z.lock().unwrap(); `:target (*$g)``write`} \
         let $s = *$z.lock().unwrap(); `+variable $s`",
    ),
    (
        1,
        "let $z = RwLock::new(0.5_f64); if let Ok(mut $g) = $z.write() { `:target (*$g)``write`} \
         let $s = *$z.read().unwrap(); `+variable $s`",
    ),
    (
        1,
        "let mut $z = Cell::new(0.5_f64); { let $r = $z.get_mut(); `:target (*$r)``write`} let $s = $z.get(); `+variable $s`",
    ),
    (1, "let mut $s = 0.5_f64; { let $z = Cell::from_mut(&mut $s); `:cell $z``store`} `+variable $s`"),
    (
        1,
        "let $z = RefCell::new(0.5_f64); $z.replace_with(|$r| *$r * `?amount`); let $s = $z.take(); `+variable $s`",
    ),
    (
        2,
        "let $z = RefCell::new(vec![0.5_f64]); $z.borrow_mut().push(`?amount`); let $s = $z.borrow()[1]; `+variable $s`",
    ),
    (
        1,
        "let $z = std::rc::Rc::new(Cell::new(0.5_f64)); let $o = $z.clone(); { `:cell $o``store`} let $s = $z.get(); `+variable $s`",
    ),
    (
        1,
        "let $z = OnceCell::new(); $z.get_or_init(|| `?amount`); let $s: f64 = *$z.get().unwrap(); `+variable $s`",
    ),
    (
        1,
        "let ($o, $z) = std::sync::mpsc::channel(); $o.send(`?amount`).unwrap(); let $s: f64 = $z.recv().unwrap(); `+variable $s`",
    ),
    (2, "$h(`?amount`); let $s = stashed(); `+variable $s``item`use super::stash as $h;"),
    (1, "STASH.with(|$z| { `:cell $z`$z.set(0.5); `store`}); let $s = STASH.get(); `+variable $s`"),
    (
        1,
        "let $o = $T(RefCell::new(vec![])); $o.$M(`?amount`); let $s = $o.0.borrow()[0]; `+variable $s``item`\
         #[derive(Differentiable)] struct $T(#[no_derivative] RefCell<Vec<f64>>); \
         #[differentiable] impl $T { fn $M(&self, x: f64) { self.0.borrow_mut().push(x); } }",
    ),
];

/// Puts `amount` in `cell`.
const STORE: &[Rule] = &[
    (2, "`?cell`.`set|replace`(`?amount`); "),
    (3, "`?cell`.update(|$u| $u * `?amount`); "),
    (1, "Cell::set(&`?cell`, `?amount`); "),
    (1, "`?cell`.swap(&Cell::from(`?amount`)); "),
    (2, "$h(&`?cell`, `?amount`); `item`use super::put as $h;"),
    (1, "let $f = || { `store`}; $f(); "),
    (1, "let $o = Wrapper { inner: &`?cell` }; `:cell $o.inner``store`"),
    (
        1,
        "`?cell`.keep(`?amount`); `item`trait $E { fn keep(&self, x: f64); } \
         impl $E for Cell<f64> { fn keep(&self, x: f64) { put(self, x); } }",
    ),
];
