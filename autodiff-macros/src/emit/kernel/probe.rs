//! The probe of a kernel's iteration, which finds out whether it is idle.

use super::forward::Forward;
use super::{Pass, label, numbered};
use crate::optimise::kernel::program::{Function, Glance, Loop, Operation, Probe};
use crate::syntax::names;
use proc_macro2::TokenStream;
use quote::quote;

impl<'e> Forward<'_, '_, 'e> {
    /// Whether this iteration needs its derivative.
    pub(super) fn is_live(&mut self, repeat: &Loop<'e>, probe: &Probe<'e>) -> TokenStream {
        let (rt, loans) = (names::private(), self.emitter.loans.clone());
        for (places, read) in [(&probe.taken, quote!(#rt::kernel::copied)), (&probe.compared, quote!(*))] {
            for place in places {
                let code = self.emitter.plain(place);
                let check = self.emitter.assume("is_number", &quote!((#code)));
                self.emitter.loans.insert(place.id, quote!((#read(({ #check }, &(#code)).1))));
            }
        }
        let end = label(&format!("probe_{}", repeat.id));
        let mut primal = Forward::new(self.emitter, self.kernel, Pass::Primal);
        let steps = primal.glances(&repeat.body, &probe.steps, &end);
        self.emitter.loans = loans;
        let [live, iteration] = ["live", "iteration"].map(|role| numbered(role, repeat.id));
        quote!((#rt::kernel::is_busy(#live, #iteration) || #end: { #steps false }))
    }

    fn glances(
        &mut self,
        operations: &[Operation<'e>],
        steps: &[Glance],
        end: &syn::Lifetime,
    ) -> TokenStream {
        let (rt, mut code) = (names::private(), TokenStream::new());
        for (operation, step) in operations.iter().zip(steps) {
            code.extend(match (step, operation) {
                (Glance::Run, _) => self.statement(operation),
                (Glance::Branch(steps), Operation::If { condition, branches, .. }) => {
                    let [then, otherwise] =
                        [0, 1].map(|i| self.glances(&branches[i].body, &steps[i], end));
                    self.emitter.statement_scope(|emitter| {
                        let condition = emitter.plain(condition);
                        quote!(if (#condition) { #then } else { #otherwise };)
                    })
                }
                (&Glance::Contest(champion), Operation::Apply { operands, rule, .. }) => {
                    let [kept, other] = [champion, 1 - champion].map(|i| self.code(&operands[i]));
                    let beats = if rule.function == Function::Max { quote!(>) } else { quote!(<) };
                    quote!(if !(#rt::kernel::real(&(#kept)) #beats #rt::kernel::real(&(#other))) { break #end true; })
                }
                (Glance::Pass, _) => quote!(),
                _ => quote!(if true { break #end true; }),
            });
        }
        code
    }
}
