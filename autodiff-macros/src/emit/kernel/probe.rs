//! The probe of a kernel's iteration, which finds out whether it is idle.
//!
//! What it does not run is there as dead code, so that rustc infers for it the types of the body.

use super::forward::Forward;
use super::{Pass, label, numbered};
use crate::ir::{Expr, ExprKind};
use crate::optimise::kernel::program::{Function, Glance, Loop, Operation, Probe};
use crate::syntax::names;
use crate::syntax::tokens::never_run;
use proc_macro2::TokenStream;
use quote::quote;

impl<'e> Forward<'_, '_, 'e> {
    /// Whether this iteration needs its derivative.
    pub(super) fn is_live(&mut self, repeat: &Loop<'e>, probe: &Probe<'e>) -> TokenStream {
        let (rt, end) = (names::private(), label(&format!("probe_{}", repeat.id)));
        let steps = Forward::new(self.emitter, self.kernel, Pass::Primal).probe(&repeat.body, probe, &end);
        let [live, iteration] = ["live", "iteration"].map(|role| numbered(role, repeat.id));
        quote!((#rt::kernel::is_busy(#live, #iteration) || #end: { #steps false }))
    }

    fn probe(&mut self, operations: &[Operation<'e>], probe: &Probe<'e>, end: &syn::Lifetime) -> TokenStream {
        let (rt, mut code) = (names::private(), TokenStream::new());
        for (position, (operation, glance)) in operations.iter().zip(probe).enumerate() {
            code.extend(match (glance, operation) {
                (Glance::Branch { compared, branches: probes }, Operation::If { condition, branches, .. }) => {
                    let [then, otherwise] = [0, 1].map(|i| match &probes[i] {
                        Some(probe) => self.probe(&branches[i].body, probe, end),
                        None => {
                            let unreached = self.operations(&branches[i].body);
                            quote!(break #end true; #unreached)
                        }
                    });
                    let checks: TokenStream = compared.iter().map(|side| self.assume_number(side)).collect();
                    self.emitter.statement_scope(|emitter| {
                        let condition = emitter.plain(condition);
                        quote!(#checks if (#condition) { #then } else { #otherwise };)
                    })
                }
                (&Glance::Contest(champion), Operation::Apply { operands, rule, .. }) => {
                    let [kept, other] = [champion, 1 - champion].map(|i| self.code(&operands[i]));
                    let beats = if rule.function == Function::Max { quote!(>) } else { quote!(<) };
                    let unreached = never_run(self.operations(&operations[position..operations.len().min(position + 2)]));
                    quote!(if !(#rt::kernel::real(&(#kept)) #beats #rt::kernel::real(&(#other))) { break #end true; } #unreached)
                }
                (Glance::Pass, _) => quote!(),
                _ => self.statement(operation),
            });
        }
        code
    }

    /// Arithmetic has checked its own operands.
    fn assume_number(&mut self, side: &Expr) -> TokenStream {
        if !side.is_place() && !matches!(side.kind, ExprKind::Item(_)) {
            return quote!();
        }
        self.emitter.statement_scope(|emitter| emitter.assume_of("is_number", side))
    }
}
