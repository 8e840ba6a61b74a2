//! Which values can pass a derivative on: to the result, through a `&mut`, or by a call that is made for its effect.
//!
//! The rest only steer branches, index or get printed. They need no shadow, and the calls that compute
//! them need no derivative.

use super::aliases::{Doubt, Loans, exposed_receiver, written_receiver};
use super::bits::gives_bits;
use super::types::Type;
use super::{Table, Values};
use crate::ir::{BinaryOp, Body, Call, Closure, Expr, ExprKind, LocalId};
use crate::syntax::{hints, known};

pub struct Usefulness {
    /// Its derivative is wanted.
    pub useful: Table<bool>,
    /// For a call, an operator or a `for`: it may pass a derivative on other than by its result.
    /// For a closure: its body may.
    pub has_effects: Table<bool>,
    /// For a closure: it may pass the derivative of an argument on in that way.
    pub is_sink: Table<bool>,
}

impl Usefulness {
    /// Whether a closure only answers a discrete question, and changes nothing.
    pub fn is_pure_predicate(&self, closure: &Closure) -> bool {
        closure.is_predicate && !self.has_effects[closure.this]
    }
}

pub fn find(body: &Body, values: &Values) -> Usefulness {
    let Values { types, aliases: loans, discarded, only_tested, .. } = values;
    let (useful, has_effects, is_sink) = (Table::new(body), Table::new(body), Table::new(body));
    let mut search =
        Search { body, types, loans, discarded, only_tested, useful, has_effects, is_sink, changed: true };
    search.mark(body.result);
    for local in body.local_ids() {
        for &lender in &loans[local].possible {
            search.mark(local);
            search.mark(lender);
        }
    }
    while std::mem::take(&mut search.changed) {
        search.expr(&body.value, true);
    }
    Usefulness { useful: search.useful, has_effects: search.has_effects, is_sink: search.is_sink }
}

/// Whether a value may come back from this call by a way that its types do not show.
pub fn may_smuggle(call: &Call) -> bool {
    let unlocks =
        |expr: &Expr| expr.as_call().and_then(Call::as_method).is_some_and(|(_, name)| known::unlocks(&name));
    call.callee.name().is_some_and(|name| known::may_smuggle(&name.to_string()))
        || call.as_method().is_some_and(|(receiver, _)| receiver.any(&unlocks))
}

/// The receiver of a call, if that is in a variable which may hide a mutable borrow.
pub fn doubted_receiver<'c>(
    call: &'c Call,
    types: &Table<Type>,
    loans: &Table<Loans>,
    useful: &Table<bool>,
) -> Option<&'c Expr> {
    let receiver = exposed_receiver(call, types)?;
    let (root, doubt) = (receiver.root().as_local()?, loans[receiver].doubt);
    (doubt == Doubt::Direct || (doubt > Doubt::None && useful[root])).then_some(receiver)
}

struct Search<'a> {
    body: &'a Body,
    types: &'a Table<Type>,
    loans: &'a Table<Loans>,
    discarded: &'a Table<bool>,
    only_tested: &'a Table<bool>,
    useful: Table<bool>,
    has_effects: Table<bool>,
    is_sink: Table<bool>,
    changed: bool,
}

impl Search<'_> {
    fn mark(&mut self, local: LocalId) {
        if self.types[local] != Type::Discrete {
            self.changed |= !std::mem::replace(&mut self.useful[local], true);
        }
    }

    fn want(&mut self, expr: &Expr) {
        self.useful[expr] |= self.types[expr] != Type::Discrete;
    }

    fn expr(&mut self, expr: &Expr, is_wanted: bool) {
        if is_wanted {
            self.want(expr);
        }
        if !self.has_effects[expr] && self.acts(expr) {
            (self.has_effects[expr], self.changed) = (true, true);
        }
        if self.has_effects[expr] {
            expr.operands().into_iter().for_each(|operand| self.want(operand));
        }
        if self.useful[expr] {
            expr.reads().into_iter().for_each(|local| self.mark(local));
            expr.sources().into_iter().for_each(|source| self.want(source));
        }
        match &expr.kind {
            ExprKind::Closure(closure) => self.closure(closure),
            ExprKind::Opaque { mentions, .. } if !self.only_tested[expr] || self.discarded[expr] => {
                mentions.iter().for_each(|&local| self.mark(local));
            }
            ExprKind::Detach(_, value) if !self.loans[&**value].evident.is_empty() => self.want(value),
            ExprKind::Assign { op, place, value } if self.is_read(place, op.is_some()) => {
                self.want(place);
                self.want(value);
            }
            _ => {}
        }
        if let Some((_, value)) = expr.delivers().filter(|&(result, _)| self.useful[result]) {
            self.want(value);
        }
        // Uses come after definitions, so one sweep from the end does most of the work.
        let mut matchings = expr.matchings();
        for child in expr.children().into_iter().rev() {
            while let Some(matching) = matchings.pop_if(|matching| matching.scrutinee.id == child.id) {
                if matching.pattern.locals().any(|local| self.useful[local]) {
                    self.want(child);
                }
            }
            self.expr(child, false);
        }
    }

    /// Whether what is assigned to this place may be of use.
    fn is_read(&self, place: &Expr, is_compound: bool) -> bool {
        let is_useful = |root: LocalId| {
            self.useful[root]
                || place.bases().any(|step| matches!(step.kind, ExprKind::Deref(_)))
                || match self.loans[root].doubt {
                    Doubt::None | Doubt::Remote => false,
                    Doubt::Derived => place.base().is_some(),
                    Doubt::Direct => place.base().is_some() || is_compound,
                }
        };
        self.types[place] != Type::Discrete && place.root().as_local().is_none_or(is_useful)
    }

    fn closure(&mut self, closure: &Closure) {
        if !closure.is_predicate {
            self.mark(closure.result);
        }
        let acts = |expr: &Expr| match &expr.kind {
            ExprKind::Assign { place, .. } => {
                place.as_local().is_none_or(|local| closure.captures.contains(&local))
                    || self.loans[&**place].may_lend()
            }
            _ => self.has_effects[expr],
        };
        if !self.has_effects[closure.this] && closure.body.any(&acts) {
            (self.has_effects[closure.this], self.changed) = (true, true);
        }
        let mut parameters = closure.parameters.iter().flat_map(|(pattern, _)| pattern.locals());
        if self.has_effects[closure.this] && parameters.any(|local| self.useful[local]) {
            self.changed |= !std::mem::replace(&mut self.is_sink[closure.this], true);
        }
    }

    /// Whether this runs code that is out of sight, and may do more with its operands than make a result.
    fn acts(&self, expr: &Expr) -> bool {
        let operands = expr.operands();
        let lends = |operand: &&Expr| match &operand.kind {
            ExprKind::Closure(closure) => self.has_effects[closure.this],
            _ => {
                let loans = &self.loans[*operand];
                let holds_sink = loans.callables.iter().any(|&callable| self.is_sink[callable]);
                !loans.possible.is_empty() || self.types[*operand] == Type::Callable || holds_sink
            }
        };
        match &expr.kind {
            ExprKind::For(_) => operands.iter().any(lends),
            _ if self.discarded[expr] => !operands.is_empty(),
            ExprKind::Call(call) => {
                let leaves_it = call.as_method().is_none_or(|(_, name)| hints::leaves_receiver(&name));
                operands.iter().any(lends)
                    || (may_smuggle(call) && !(gives_bits(call) && self.only_tested[expr]))
                    || !written_receiver(call, self.body, self.types, self.loans).is_empty()
                    || (!leaves_it && doubted_receiver(call, self.types, self.loans, &self.useful).is_some())
            }
            // No float has this operator, so it is some type's way to take a value in.
            ExprKind::Binary(BinaryOp::Shl | BinaryOp::Shr, ..) => operands.iter().any(lends),
            _ => operands.iter().any(|&operand| !self.loans[operand].evident.is_empty()),
        }
    }
}
