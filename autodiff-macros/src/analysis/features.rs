//! Where a varying value reaches a crate whose feature is off.
//!
//! rustc would report each operation, and many in its own words. So this finds the first one that no
//! `#[derivative]` could make compile. What it misses is left to rustc, whose notes list the features that are off.

use super::{Facts, Table};
use crate::ir::{Body, Call, Callee, Expr, ExprKind, Pattern, Statement};
use crate::syntax::spelling::{bare, last_name, referent};
use crate::syntax::{Errors, features, hints, surroundings};

type Feature = Option<&'static str>;

pub fn check(body: &Body, facts: &Facts, errors: &mut Errors) {
    let mut finder = Finder { facts, of_type: Table::new(body), found: None };
    for parameter in &body.parameters {
        finder.declare(&parameter.pattern, parameter.ty.as_ref().and_then(of_type));
    }
    finder.expr(&body.value);
    if let Some((expr, feature)) = finder.found {
        let message = format!(
            "a derivative cannot follow a varying value here without the feature `{feature}` of autodiff-runtime\n\
             turn it on with `cargo add autodiff-runtime --features {feature}`, or wrap the value in \
             `without_derivative(..)`"
        );
        errors.at(expr.span, message);
    }
}

fn of_path(path: &syn::Path) -> Feature {
    let owner = surroundings::crate_of(&path.segments.first()?.ident)?;
    // nalgebra passes this type on.
    let is_complex = owner == "nalgebra" && path.segments.iter().any(|it| it.ident == "Complex");
    features::missing_for(if is_complex { "num_complex" } else { &owner })
}

fn of_type(ty: &syn::Type) -> Feature {
    match (bare(ty), referent(ty)) {
        (_, Some((referent, _))) => of_type(referent),
        (syn::Type::Path(ty), _) => of_path(&ty.path),
        _ => None,
    }
}

/// The feature for a parallel iterator, or for a call on one.
fn of_chain(call: &Call) -> Feature {
    let Callee::Method { receiver, name, .. } = &call.callee else { return None };
    if hints::is_parallel(&name.to_string()) {
        return features::missing_for("rayon").filter(|_| surroundings::imports_from(name.span(), "rayon"));
    }
    let inner = receiver.as_call()?;
    let (_, adaptor) = inner.as_method()?;
    (hints::is_parallel(&adaptor) || hints::makes_iterator(&adaptor)).then(|| of_chain(inner))?
}

struct Finder<'a> {
    facts: &'a Facts,
    /// The feature that the type of each variable needs.
    of_type: Table<Feature>,
    found: Option<(&'a Expr, &'static str)>,
}

impl<'a> Finder<'a> {
    fn declare(&mut self, pattern: &Pattern, feature: Feature) {
        if let Some(local) = pattern.as_variable() {
            self.of_type[local] = feature;
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        let statements = match &expr.kind {
            ExprKind::Block(_, block) | ExprKind::Loop(_, block) | ExprKind::If { then: block, .. } => {
                &block.statements[..]
            }
            ExprKind::For(each) => &each.body.statements,
            _ => &[],
        };
        for statement in statements {
            if let Statement::Let(it) = statement {
                let feature = it.ty.as_ref().map_or_else(|| self.of_value(it.value.as_ref()?), of_type);
                self.declare(&it.pattern, feature);
            }
        }
        expr.children().into_iter().for_each(|child| self.expr(child));
        if self.found.is_none() && (self.facts.activity.varies[expr] || self.facts.activity.writes[expr]) {
            self.found = self.needed(expr).map(|feature| (expr, feature));
        }
    }

    /// The feature that the type of this value needs.
    fn of_value(&self, expr: &Expr) -> Feature {
        match &expr.kind {
            ExprKind::Local(local) => self.of_type[*local],
            ExprKind::Borrow { place, .. } => self.of_value(place),
            ExprKind::Binary(_, left, right) => self.of_value(left).or(self.of_value(right)),
            ExprKind::Call(Call { callee: Callee::Associated(path), .. }) => {
                hints::is_constructor(&last_name(&path.path).to_string()).then(|| of_path(&path.path))?
            }
            _ => None,
        }
    }

    /// The feature without which this operation can have no derivative.
    fn needed(&self, expr: &Expr) -> Feature {
        let varies = &self.facts.activity.varies;
        match &expr.kind {
            ExprKind::Binary(..) => self.of_value(expr),
            ExprKind::Index(base, _) if varies[&**base] => self.of_value(base),
            ExprKind::Call(call) => match call.as_method() {
                Some((receiver, name)) if varies[receiver] && hints::reaches_elements(&name) => {
                    self.of_value(receiver).or_else(|| of_chain(call))
                }
                Some(_) => of_chain(call),
                None => {
                    self.of_value(expr).filter(|_| call.arguments.iter().any(|argument| varies[argument]))
                }
            },
            _ => None,
        }
    }
}
