//! What is known about a body without its types. Each pass builds on those before it.
//!
//! A pass takes for granted only what the language proves. Where it guesses, it leaves a fact by which the emitter
//! has rustc or the runtime check the guess; ARCHITECTURE.md lists these.

pub mod activity;
pub mod aliases;
pub mod bits;
pub mod certainty;
pub mod declared;
pub mod demand;
mod discards;
pub mod features;
pub mod nominal;
pub mod types;
pub mod usefulness;

use crate::ir::{Body, Closure, Expr, ExprKind, LocalId, Matching};
use crate::syntax::bounds::{Bounds, Implied};
use std::ops::{Index, IndexMut};

/// What the values are, whichever of them vary.
pub struct Values {
    pub types: Table<types::Type>,
    pub nominal: Table<bool>,
    pub aliases: Table<aliases::Loans>,
    pub discarded: Table<bool>,
    pub only_tested: Table<bool>,
}

pub struct Facts {
    pub types: Table<types::Type>,
    pub nominal: Table<bool>,
    pub aliases: Table<aliases::Loans>,
    pub discarded: Table<bool>,
    pub only_tested: Table<bool>,
    pub usefulness: usefulness::Usefulness,
    pub activity: activity::Activity,
    /// It depends on a `wrt` parameter, whether or not its derivative is of use.
    pub dependent: Table<bool>,
    pub certain: Table<bool>,
    pub implied: Implied,
    /// A type parameter has a trait whose `sin` or `max` may be anything, even where the type is `f64`.
    pub has_foreign_bounds: bool,
    /// The expressions by which rustc must check the types that were guessed.
    pub specimens: Vec<declared::Specimen>,
}

pub fn analyse(body: &Body, bounds: &Bounds, guesses: declared::Guesses) -> Facts {
    let (types, nominal) = (types::infer(body, bounds, &guesses.types), nominal::find(body, bounds));
    let aliases = aliases::trace(body, bounds, &types, &nominal);
    let discarded = discards::find(body);
    let only_tested = bits::only_tested(body, &aliases, &discarded);
    let values = Values { types, nominal, aliases, discarded, only_tested };
    let usefulness = usefulness::find(body, &values);
    let activity = activity::solve(body, &values, &usefulness, &usefulness.useful);
    let dependent = activity::solve(body, &values, &usefulness, &Table::filled(body, true)).varies;
    let Values { types, nominal, aliases, discarded, only_tested } = values;
    Facts {
        certain: certainty::prove(body, &types, &activity),
        types,
        nominal,
        aliases,
        discarded,
        only_tested,
        usefulness,
        activity,
        dependent,
        implied: bounds.implied(),
        has_foreign_bounds: bounds.has_foreign_traits(),
        specimens: guesses.specimens.into_values().collect(),
    }
}

impl Facts {
    /// Whether this expression itself handles shadows, even where only its primal is wanted.
    pub fn touches_shadows(&self, expr: &Expr) -> bool {
        let varies = &self.activity.varies;
        let binds_shadows = |it: &Matching| {
            it.pattern
                .locals()
                .any(|local| varies[local] || (varies[it.scrutinee] && self.usefulness.useful[local]))
        };
        let moves_shadows = |it: &Closure| it.is_move && it.captures.iter().any(|&local| varies[local]);
        self.activity.writes[expr]
            || matches!(&expr.kind, ExprKind::Closure(closure) if varies[expr] || moves_shadows(closure))
            || matches!(&expr.kind, ExprKind::Detach(_, value) if self.lends_varying(value))
            || expr.matchings().iter().any(binds_shadows)
    }

    /// Whether this value may hold a closure that passes on the derivatives of its arguments.
    pub fn may_hold_sink(&self, value: &Expr) -> bool {
        let loans = &self.aliases[value];
        loans.kin.iter().chain(&loans.kept).any(|&closure| self.usefulness.is_sink[closure])
    }

    /// Whether something that varies may be written through this value.
    pub fn lends_varying(&self, value: &Expr) -> bool {
        let (loans, activity::Activity { varies, writes, .. }) = (&self.aliases[value], &self.activity);
        let is_at_hand = (value.is_place() || writes[value]) && varies[value];
        let lenders = if is_at_hand { &loans.possible } else { &loans.evident };
        lenders.iter().any(|&lender| varies[lender])
    }
}

/// One fact for each local and each expression.
pub struct Table<T> {
    locals: Vec<T>,
    expressions: Vec<T>,
}

impl<T: Clone + Default> Table<T> {
    fn new(body: &Body) -> Self {
        Self::filled(body, T::default())
    }

    fn filled(body: &Body, fact: T) -> Self {
        Self { locals: vec![fact.clone(); body.locals.len()], expressions: vec![fact; body.expression_count] }
    }
}

impl<T> Index<LocalId> for Table<T> {
    type Output = T;
    fn index(&self, local: LocalId) -> &T {
        &self.locals[local.0]
    }
}

impl<T> IndexMut<LocalId> for Table<T> {
    fn index_mut(&mut self, local: LocalId) -> &mut T {
        &mut self.locals[local.0]
    }
}

impl<T> Index<&Expr> for Table<T> {
    type Output = T;
    fn index(&self, expr: &Expr) -> &T {
        &self.expressions[expr.id.0]
    }
}

impl<T> IndexMut<&Expr> for Table<T> {
    fn index_mut(&mut self, expr: &Expr) -> &mut T {
        &mut self.expressions[expr.id.0]
    }
}
