//! `gradient!` and the other operators, inside a body.

use super::Lowerer;
use crate::ir::{Call, Callee, Expr, ExprKind, LocalId, LocalKind, Nested};
use crate::syntax::operator::{Invocation, Operator, Subject};
use crate::syntax::spelling::{last_name, mentions};

impl Lowerer<'_> {
    /// A call whose operands are the operator's arguments and directions, and then a borrow of each capture.
    pub(super) fn operator(&mut self, operator: Operator, call: &syn::Macro) -> Option<Expr> {
        let Ok(Invocation { subject, destination: None, arguments }) = call.parse_body() else { return None };
        let (span, captures) = (last_name(&call.path).span(), self.captures_of(&subject)?);
        let given =
            arguments.iter().flat_map(|argument| [&argument.value].into_iter().chain(&argument.direction));
        let mut operands: Vec<_> = given.map(|operand| self.expr(operand)).collect();
        for &local in &captures {
            let place = Box::new(self.make(span, ExprKind::Local(local)));
            operands.push(self.make(span, ExprKind::Borrow { is_mutable: false, place }));
        }
        let are_directed = arguments.iter().map(|argument| argument.direction.is_some()).collect();
        let made = (operator == Operator::Vjp).then(|| self.stand_in(LocalKind::Callable));
        let nested = Nested { operator, path: call.path.clone(), subject, are_directed, captures };
        Some(self.make(
            span,
            ExprKind::Call(Call { callee: Callee::Operator(Box::new(nested)), arguments: operands, made }),
        ))
    }

    /// The second argument of `at_root`.
    pub(super) fn residual(&mut self, argument: &syn::Expr) -> Expr {
        let mut lowered = self.expr(argument);
        if let (ExprKind::Closure(closure), syn::Expr::Closure(source)) = (&mut lowered.kind, argument) {
            closure.residual = Some(Box::new(source.clone()));
            let is_captured = |local| closure.captures.contains(&local);
            if closure
                .body
                .any(&|part| part.as_call().and_then(Call::called_variable).is_some_and(is_captured))
            {
                let message = "the residual of `at_root` cannot call a closure from outside it; call a marked function, \
                               or the method of a marked trait";
                self.errors.on(argument, message);
            }
        }
        lowered
    }

    /// `None` if it calls a macro of this body, by which it could name variables unseen.
    fn captures_of(&mut self, subject: &Subject) -> Option<Vec<LocalId>> {
        let Subject::Closure(closure) = subject else { return Some(Vec::new()) };
        if mentions(closure, |word| self.macros.iter().any(|it| it.name == *word && !it.is_outside)) {
            return None;
        }
        // The operator's own expansion reports what is wrong with it.
        let (errors, lowered) = (self.errors.count(), self.expr(&syn::Expr::Closure(closure.clone())));
        self.errors.take_from(errors);
        let ExprKind::Closure(mut lowered) = lowered.kind else { return None };
        lowered
            .captures
            .retain(|it| matches!(self.locals[it.0].kind, LocalKind::Variable | LocalKind::Capture));
        Some(lowered.captures)
    }
}
