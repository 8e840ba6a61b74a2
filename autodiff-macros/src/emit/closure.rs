//! Closures. A differentiated one keeps its signature: it captures the shadows of its captures, and gets
//! those of its arguments from the runtime.

use super::place::{Access, Located};
use super::unit::Entry;
use super::unit::inlined;
use super::{Emitter, Want, after};
use crate::analysis::Facts;
use crate::analysis::types::Type;
use crate::ir::{Closure, Expr, ExprKind};
use crate::optimise::registers::{computes, is_short, may_leave_unseen};
use crate::syntax::names;
use crate::syntax::tokens::{at, runtime_at};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

impl Emitter<'_> {
    pub(super) fn is_differentiated(&self, closure: &Closure) -> bool {
        self.local_varies(closure.this) && !self.facts.usefulness.is_pure_predicate(closure)
    }

    pub(super) fn closure(&mut self, expr: &Expr, closure: &Closure) -> TokenStream {
        let varying: Vec<_> =
            closure.captures.iter().copied().filter(|&local| self.local_varies(local)).collect();
        let is_differentiated = self.is_differentiated(closure);
        let is_likely = is_differentiated
            && !closure.is_predicate
            && !self.is_kernel
            && !self.is_unlikely
            && !may_leave_unseen(&closure.body);
        let has_shadows = is_differentiated || closure.body.any(&|part| self.facts.touches_shadows(part));
        let spills: TokenStream =
            varying.iter().filter(|_| has_shadows).map(|&local| self.spill(local)).collect();
        let (outside, inside) = match closure.is_move {
            true => self.moved_shadows(closure, &varying),
            false => (self.snapshots(closure, &varying), quote!()),
        };

        let outer_pins = self.pins.clone();
        let pins =
            if closure.is_move || !has_shadows { quote!() } else { self.pin_fields(closure, &varying) };

        let outer_captures = std::mem::replace(&mut self.captured, closure.captures.clone());
        let outer_reverse = self.reverse.take();
        let (parameters, body) = if is_differentiated {
            self.needs_ticket = true;
            let (parameters, body) =
                self.differentiated(closure, is_likely && computes(&closure.body, self.facts));
            // A function pointer can capture nothing. Any other closure needs the ticket's size to have a shadow in a tuple.
            let (rt, ticket) = (names::private(), names::hygienic("ticket"));
            let own =
                self.pointers.contains_key(&expr.id).then(|| quote!(let #ticket = #rt::Ticket::issue();));
            (parameters, quote!(#own #body))
        } else {
            let parameters = closure.parameters.iter().map(|(pattern, _)| &pattern.written);
            let parameters = parameters.map(|written| quote!(#written)).collect();
            let bindings: TokenStream =
                closure.parameters.iter().map(|(pattern, _)| self.bindings(pattern, None)).collect();
            let value = self.answer(closure);
            (parameters, quote!(#bindings #value))
        };
        (self.captured, self.reverse, self.pins) = (outer_captures, outer_reverse, outer_pins);
        let types = closure.parameters.iter().map(|(_, ty)| ty.as_ref().map(|ty| quote!(: #ty)));
        // Its edition decides whether it captures fields or whole variables.
        let (span, output) = (closure.span, closure.output.iter());
        let (capture, body) =
            (closure.is_move.then(|| quote_spanned!(span=> move)), quote!({ #inside #body }));
        let mut code = quote_spanned!(span=> #capture |#(#parameters #types),*| #(-> #output)* { #body });
        // Where it is inlined, the optimiser sees its frame and its way, and drops the tests of both.
        if is_likely && is_short(&closure.body, self.facts) {
            let inlined = inlined(code);
            code = quote!({ #inlined });
        }
        after(quote!(#spills #outside #pins), code)
    }

    /// The body of a closure whose result has no shadow.
    fn answer(&mut self, closure: &Closure) -> TokenStream {
        let (rt, value) = (names::private(), self.statement_scope(|this| this.plain(&closure.body)));
        let checks = self.expect_items_only_read(closure);
        match closure.is_predicate {
            true => quote_spanned!(at(closure.body.span)=> #checks #rt::as_discrete({ #value })),
            false => value,
        }
    }

    fn differentiated(&mut self, closure: &Closure, is_compiled: bool) -> (Vec<TokenStream>, TokenStream) {
        let (rt, visit) = (names::private(), self.temporary("visit"));
        let ticket = names::hygienic("ticket");
        let values: Vec<_> = closure.parameters.iter().map(|_| self.temporary("argument")).collect();
        let shadows: Vec<_> = closure.parameters.iter().map(|_| self.temporary("shadow")).collect();
        let entry = quote! {
            let (#visit, (#(#shadows,)*)) = #ticket.enter(#rt::tags((#(#rt::tag_of(&#values),)*)));
        };
        let start = if is_compiled { Entry::Complete } else { Entry::Interpret };
        let body = self.activation(&closure.body, start, |this| {
            let mut body = TokenStream::new();
            for ((pattern, _), (value, shadow)) in closure.parameters.iter().zip(values.iter().zip(&shadows))
            {
                body.extend(this.parameter(pattern, quote!(#rt::with_shadow(#value, #shadow)), &None));
            }
            if closure.is_predicate {
                let answer = this.answer(closure);
                return quote!(#body #visit.leave(#rt::Dual::constant({ #answer })));
            }
            let want = Want::Visit(visit);
            this.results.insert(closure.result, want.clone());
            body.extend(this.statement_scope(|this| this.emit(&closure.body, &want)));
            body
        });
        (values.iter().map(|value| quote!(#value)).collect(), quote!(#entry #body))
    }

    /// A closure or a pointer to one, in the form that `form` makes of its `Dual`.
    ///
    /// The closure must get its signature from what is expected of it, which rustc does not pass through the
    /// call that makes the `Dual`. It comes from the tag `expected`, or else from a branch that is not taken.
    pub(super) fn closure_literal(
        &mut self,
        expr: &Expr,
        form: &TokenStream,
        expected: Option<Ident>,
    ) -> Option<TokenStream> {
        let (rt, span) = (runtime_at(expr.span), at(expr.span));
        let (closure, is_pointer) = as_closure_literal(expr, self.facts)?;
        let value = self.closure(expr, closure);
        let mut value = self.among_alternatives(expr, value);
        if is_pointer {
            value = self.as_written(expr, vec![value]);
        }
        // A branch would drop the closure that a `&` borrows.
        let branch = (expected.is_none() && !matches!(expr.kind, ExprKind::Borrow { .. }))
            .then(|| self.temporary("expected"));
        if let Some(tag) = expected.as_ref().or(branch.as_ref()) {
            value = quote!(#tag.given(#value));
        }
        let dual = self.dual_of_closure(expr, (closure, is_pointer), value);
        Some(match branch {
            Some(tag) => {
                let given = self.closure_types.remove(&expr.id).map_or(quote!(#rt::Tag), |it| quote!(#it));
                quote_spanned!(span=> match #given { #tag => if false { #tag.conjure_dual() } else { #form(#dual) } })
            }
            None => quote_spanned!(span=> #form(#dual)),
        })
    }

    /// The `Dual` of `value`, which `expr` has made.
    pub(super) fn dual_of_closure(
        &mut self,
        expr: &Expr,
        (closure, is_pointer): (&Closure, bool),
        value: TokenStream,
    ) -> TokenStream {
        let rt = runtime_at(expr.span);
        let captures_vary = closure.captures.iter().any(|&local| self.local_varies(local));
        match (self.is_differentiated(closure), is_pointer) {
            (false, _) => quote!(#rt::Dual::constant(#value)),
            (true, false) if closure.is_joined && captures_vary => {
                let only_reads = self.only_reads_captures(closure);
                quote!(#rt::with_shadow(#value, #rt::capturing_shadow(#only_reads)))
            }
            (true, false) => quote!(#rt::with_shadow(#value, #rt::closure_shadow(#captures_vary))),
            (true, true) => {
                quote!(#rt::point_to_callable(#value, #rt::closure_shadow::<usize>(#captures_vary)))
            }
        }
    }

    /// `&callable` or `Box::new(callable)`, which is left as written so that it can become a `dyn Fn`.
    pub(super) fn point_to_callable(&mut self, pointer: &Expr, callable: &Expr) -> Option<TokenStream> {
        if [pointer, callable].iter().any(|expr| *self.type_of(expr) != Type::Callable) {
            return None;
        }
        let rt = runtime_at(pointer.span);
        let may_replace = matches!(pointer.kind, ExprKind::Borrow { is_mutable: true, .. });
        let Located { prelude, primal, shadow } =
            self.locate(callable, if may_replace { Access::Write } else { Access::Read });
        let value = self.as_written(pointer, vec![primal]);
        Some(after(
            prelude,
            match may_replace {
                true => quote_spanned!(at(pointer.span)=> #rt::lend_callable(#value, #shadow)),
                false => {
                    quote_spanned!(at(pointer.span)=> #rt::point_to_callable(#value, #rt::callable_shadow(#shadow)))
                }
            },
        ))
    }
}

/// The closure, if `expr` is one or a pointer to one, and whether it is a pointer.
pub(super) fn as_closure_literal<'e>(expr: &'e Expr, facts: &Facts) -> Option<(&'e Closure, bool)> {
    let is_pointer = matches!(expr.kind, ExprKind::Borrow { .. } | ExprKind::Call(_))
        && facts.types[expr] == Type::Callable;
    let inner = if is_pointer { expr.children().pop()? } else { expr };
    if let ExprKind::Closure(closure) = &inner.kind { Some((closure, is_pointer)) } else { None }
}
