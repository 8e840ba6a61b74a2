//! Which values certainly vary.
//!
//! Activity errs towards varying: `self.steps as f64` varies if `self` does. Code that cannot take a varying
//! value is refused at compile time only if it is certain to get one, and is otherwise checked as it runs.

use super::Table;
use super::activity::Activity;
use super::types::Type;
use crate::ir::{Body, Expr, ExprKind};

pub fn prove(body: &Body, types: &Table<Type>, activity: &Activity) -> Table<bool> {
    let mut prover = Prover { types, activity, certain: Table::new(body) };
    for parameter in body.parameters.iter().filter(|parameter| parameter.is_wrt) {
        for local in parameter.pattern.locals() {
            prover.certain[local] = parameter.pattern.as_variable().is_some() || holds_floats(&types[local]);
        }
    }
    prover.expr(&body.value);
    prover.certain
}

pub fn holds_floats(ty: &Type) -> bool {
    match ty.peeled() {
        Type::Sequence(element, _) => holds_floats(element),
        Type::Tuple(fields) => fields.iter().all(holds_floats),
        ty => *ty == Type::Float,
    }
}

struct Prover<'a> {
    types: &'a Table<Type>,
    activity: &'a Activity,
    certain: Table<bool>,
}

impl Prover<'_> {
    fn expr(&mut self, expr: &Expr) {
        let mut matchings = expr.matchings().into_iter().peekable();
        for child in expr.children() {
            self.expr(child);
            while let Some(matching) = matchings.next_if(|matching| matching.scrutinee.id == child.id) {
                let is_whole = matching.pattern.as_variable().is_some() && !matching.is_iterated;
                for local in matching.pattern.locals() {
                    self.certain[local] =
                        self.certain[child] && (is_whole || holds_floats(&self.types[local]));
                }
            }
        }
        let (sources, is_float) = (expr.sources(), holds_floats(&self.types[expr]));
        let any = sources.iter().any(|&source| self.certain[source]);
        let certain = match &expr.kind {
            ExprKind::Local(local) => self.certain[*local],
            ExprKind::Borrow { .. } | ExprKind::Deref(_) | ExprKind::Lent(..) => any,
            ExprKind::Unary(..) | ExprKind::Binary(..) => {
                sources.iter().any(|&source| self.certain[source] && holds_floats(&self.types[source]))
            }
            ExprKind::Field(..) | ExprKind::Index(..) | ExprKind::Call(_) => any && is_float,
            ExprKind::Cast(operand, _) => any && is_float && holds_floats(&self.types[&**operand]),
            // One constant part would make the whole uncertain for a pattern that takes it apart.
            ExprKind::Construct(_) | ExprKind::Repeat { .. } => {
                is_float && sources.iter().all(|&source| self.certain[source])
            }
            _ => false,
        };
        self.certain[expr] = certain && self.activity.varies[expr];
    }
}
