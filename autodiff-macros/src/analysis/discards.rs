//! Which values nothing reads. A call that makes one is there for its effect.

use super::Table;
use crate::ir::{Block, Body, Expr, ExprKind, Form, Statement};

pub fn find(body: &Body) -> Table<bool> {
    let mut discarded = Table::new(body);
    body.value.walk(&mut |expr| {
        for statement in expr.block().iter().flat_map(|block| &block.statements) {
            match statement {
                Statement::Expr(effect) => discarded[effect] = true,
                Statement::Let(binding) if binding.otherwise.is_none() => {
                    let is_unread = binding.pattern.locals().all(|local| !body.local(local).is_mentioned);
                    binding.value.iter().for_each(|value| discarded[value] = is_unread);
                }
                _ => {}
            }
        }
        let parts = match &expr.kind {
            ExprKind::For(_) | ExprKind::Loop(..) => expr.block().and_then(tail).into_iter().collect(),
            _ if !discarded[expr] && !is_unit(expr) => Vec::new(),
            ExprKind::Block(..) | ExprKind::If { .. } | ExprKind::Match(..) => expr.sources(),
            ExprKind::Construct(_) if expr.operands().is_empty() => expr.sources(),
            ExprKind::Test(syn::BinOp::And(_) | syn::BinOp::Or(_), _, right) => vec![&**right],
            _ => Vec::new(),
        };
        parts.into_iter().for_each(|part| discarded[part] = true);
    });
    discarded
}

fn tail(block: &Block) -> Option<&Expr> {
    block.tail.as_deref()
}

/// Whether the syntax shows that this is `()`.
fn is_unit(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Assign { .. } | ExprKind::For(_) | ExprKind::If { otherwise: None, .. } => true,
        ExprKind::Construct(it) => matches!(it.form, Form::Tuple) && it.fields.is_empty(),
        ExprKind::Block(..) | ExprKind::If { .. } | ExprKind::Match(..) => {
            expr.sources().into_iter().any(is_unit)
        }
        _ => false,
    }
}
