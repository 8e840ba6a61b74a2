//! The loops and indices that the reverse code computes again, and so need no record.
//!
//! They are made of constants and of the variables of such loops. The optimiser can then unroll the reverse of a loop
//! over a small array, and keep its adjoints in registers.

use crate::analysis::Facts;
use crate::analysis::types::{Shape, Type};
use crate::ir::{BinaryOp, Body, Expr, ExprKind, For, LocalId, Pattern, Statement};

/// Where the reverse code knows no more of an integer, it is an `i32`. That holds one product of sums of these.
const MOST: u16 = 1 << 10;

pub struct Replay {
    /// A path means the same constant in the reverse code as in the body.
    has_constants: bool,
}

impl Replay {
    pub fn of(body: &Body) -> Self {
        let may_differ = |expr: &Expr| {
            let is_item = |statement: &Statement| matches!(statement, Statement::Item(_));
            matches!(expr.kind, ExprKind::Opaque { .. })
                || expr.block().is_some_and(|block| block.is_unsafe || block.statements.iter().any(is_item))
        };
        Self { has_constants: !body.is_of_operator && !body.value.any(&may_differ) }
    }

    /// Whether this is an integer that the reverse code can compute, if it has these `variables`.
    pub fn has_index(&self, index: &Expr, variables: &[LocalId]) -> bool {
        !matches!(index.kind, ExprKind::Item(_)) && products(index) <= 1 && self.has(index, variables)
    }

    fn has(&self, value: &Expr, variables: &[LocalId]) -> bool {
        use BinaryOp::*;
        match &value.kind {
            ExprKind::Literal(syn::Lit::Int(literal)) => {
                literal.base10_parse::<u16>().is_ok_and(|it| it <= MOST)
            }
            ExprKind::Item(_) => self.has_constants,
            ExprKind::Length(_) => true,
            ExprKind::Local(local) => variables.contains(local),
            ExprKind::Binary(Add | Sub | Mul | Div | Rem, left, right) => {
                self.has(left, variables) && self.has(right, variables)
            }
            _ => false,
        }
    }

    /// Whether the reverse code can run through this loop's range, and its every iteration starts.
    pub fn has_loop(&self, each: &For, variables: &[LocalId]) -> bool {
        self.has_range(&each.source, variables) && each.takes_every_item()
    }

    pub fn has_range(&self, range: &Expr, variables: &[LocalId]) -> bool {
        let ExprKind::Range(Some(start), _, Some(end)) = &range.kind else { return false };
        products(range) == 0 && self.has(start, variables) && self.has(end, variables)
    }
}

/// Whether this is a range that ends at a small literal, so that the optimiser will unroll a loop over it.
pub fn is_unrolled(range: &Expr) -> bool {
    let ExprKind::Range(Some(_), _, Some(end)) = &range.kind else { return false };
    matches!(&end.kind, ExprKind::Literal(syn::Lit::Int(end)) if end.base10_parse::<u8>().is_ok_and(|it| it <= 8))
}

/// Whether a loop is likely to be short, or its variable to index an array that is in registers.
pub fn is_worthwhile(source: &Expr, pattern: &Pattern, body: &[&Expr], facts: &Facts) -> bool {
    let is_variable =
        |part: &Expr| part.as_local().is_some_and(|local| pattern.locals().any(|it| it == local));
    // With these, the loop may be far longer than the array.
    let wraps = |part: &Expr| matches!(part.kind, ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, ..));
    let is_in_memory =
        |base: &Expr| matches!(facts.types[base].peeled(), Type::Sequence(_, Shape::Slice | Shape::Vec));
    let indexes = |part: &Expr| match &part.kind {
        ExprKind::Index(base, index) => {
            facts.activity.varies[&**base]
                && !is_in_memory(base)
                && index.any(&is_variable)
                && !index.any(&wraps)
        }
        _ => false,
    };
    !source.any(&|part| matches!(part.kind, ExprKind::Item(_) | ExprKind::Length(_)))
        || body.iter().any(|part| part.any(&indexes))
}

fn products(value: &Expr) -> usize {
    let own = matches!(value.kind, ExprKind::Binary(BinaryOp::Mul, ..));
    usize::from(own) + value.children().into_iter().map(products).sum::<usize>()
}
