//! Which values are only compared or printed. The bits of a float are harmless there, as no float is made of them.

use super::Table;
use super::aliases::Loans;
use crate::ir::{Body, Call, Expr, ExprKind};
use crate::syntax::known;

/// Whether this is a call such as `x.to_bits()`.
pub fn gives_bits(call: &Call) -> bool {
    call.arguments.is_empty() && call.as_method().is_some_and(|(_, name)| known::gives_bits(&name))
}

pub fn only_tested(body: &Body, loans: &Table<Loans>, discarded: &Table<bool>) -> Table<bool> {
    let mut search = Search { loans, discarded, tested: Table::filled(body, true), changed: true };
    while std::mem::take(&mut search.changed) {
        search.expr(&body.value, false);
    }
    search.tested
}

struct Search<'a> {
    loans: &'a Table<Loans>,
    discarded: &'a Table<bool>,
    tested: Table<bool>,
    changed: bool,
}

impl Search<'_> {
    fn expr(&mut self, expr: &Expr, is_tested: bool) {
        self.tested[expr] = is_tested;
        let kept = match &expr.kind {
            ExprKind::Local(local) if !is_tested => std::slice::from_ref(local),
            ExprKind::Opaque { mentions, .. } => mentions,
            _ => &[],
        };
        for &local in kept {
            self.changed |= std::mem::take(&mut self.tested[local]);
        }
        let (matchings, operands) = (expr.matchings(), expr.operands());
        // Such code may keep an operand, whatever becomes of its result.
        let may_keep = operands.iter().any(|&it| self.discarded[expr] || !self.loans[it].possible.is_empty());
        for child in expr.children() {
            let mut patterns = matchings.iter().filter(|it| it.scrutinee.id == child.id).peekable();
            let is_tested = match &expr.kind {
                _ if patterns.peek().is_some() => {
                    patterns.flat_map(|it| it.pattern.locals()).all(|it| self.tested[it])
                }
                _ if may_keep => false,
                ExprKind::Test(..) | ExprKind::Format { .. } => true,
                ExprKind::If { condition, .. } if condition.id == child.id => true,
                ExprKind::Call(call) => is_tested && call.arguments.is_empty(),
                _ => is_tested && expr.sources().iter().any(|source| source.id == child.id),
            };
            self.expr(child, is_tested);
        }
    }
}
