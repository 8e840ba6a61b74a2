//! Operators inside a derivative, and `at_root`. The runtime's `nested` module says how they run.

use super::operator::{self, Capture, Expansion};
use super::{Emitter, then};
use crate::ir::{Call, Expr, Nested};
use crate::syntax::names;
use crate::syntax::operator::{Argument, Invocation, Operator, Subject};
use crate::syntax::tokens::{at, never_run, runtime_at, standing_for};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

impl Emitter<'_> {
    /// The operator as it was written, over the code for its operands.
    pub(super) fn operator_as_written(
        &self,
        expr: &Expr,
        nested: &Nested,
        parts: &[TokenStream],
    ) -> TokenStream {
        let (Nested { path, subject, .. }, (arguments, captures)) = (nested, nested.split(parts));
        let arguments = arguments.into_iter().map(|(value, direction)| {
            let direction = direction.iter();
            quote!(#value #(=> #direction)*)
        });
        let code = quote_spanned!(expr.span=> #path!(#subject, #(#arguments),*));
        match expr.children().into_iter().any(|operand| self.facts.dependent[operand]) {
            true => guarded(expr, nested, captures, code),
            false => code,
        }
    }

    pub(super) fn nested(&mut self, expr: &Expr, call: &Call, nested: &Nested) -> TokenStream {
        let (rt, span, run) = (runtime_at(expr.span), at(expr.span), self.temporary("run"));
        let (given, borrows) = call.arguments.split_at(call.arguments.len() - nested.captures.len());
        let tags: Vec<_> = call.arguments.iter().map(|_| self.hoisted_tag("operand")).collect();
        let duals: Vec<_> = call.arguments.iter().map(|_| self.temporary("outer")).collect();
        let evaluated: Vec<_> = call.arguments.iter().map(|operand| self.coerced(operand)).collect();
        let ((typed, _), (arguments, borrowed)) = (nested.split(&tags), nested.split(&duals));
        let witness =
            operator::witness(&nested.subject, &Vec::from_iter(typed.iter().map(|it| it.0.clone())));

        // What an inner run writes through a `&mut`, the outer one would not see.
        let unlent = quote_spanned!(expr.span=> .expect_none());
        let read = duals[..given.len()].iter().map(|dual| {
            let outer = standing_for(quote!((&&#rt::tag_of(&#dual.value)).__argument(#dual)), expr.span);
            quote_spanned!(span=> (&&&&&#rt::tag_of(&#dual.value)).lending() #unlent; let #dual = #outer;)
        });
        let (mut read, mut seeded, mut captures): (TokenStream, _, _) =
            (read.collect(), quote!(), Vec::new());
        for ((&local, borrow), dual) in nested.captures.iter().zip(borrows).zip(borrowed) {
            let shadow = self.varies(borrow).then(|| self.temporary("captured"));
            if let Some(shadow) = &shadow {
                let outer = standing_for(quote!((&&#rt::tag_of(#dual.value)).__capture(#dual)), expr.span);
                read.extend(quote!(let #shadow = #outer;));
                seeded.extend(quote!(let #shadow = #run.capture(#shadow);));
            }
            captures.push(Capture { name: self.body.local(local).name.clone(), shadow });
        }

        let inputs: Vec<_> = arguments.iter().map(|_| self.temporary("input")).collect();
        let seed = |((value, direction), input): (&(&Ident, Option<&Ident>), &Ident)| match direction {
            Some(direction) => quote_spanned!(span=> #run.seed_along(&#input, #value, #direction)),
            None => quote_spanned!(span=> #run.seed(&#input, #value)),
        };
        if !nested.operator.takes_directions() && nested.are_directed.contains(&true) {
            self.errors
                .at(expr.span, "inside a derivative, a gradient cannot go to a buffer; use what it returns");
        }
        let arguments = arguments.iter().zip(&inputs).map(seed).collect();
        let Expansion { code: derivative, bridges } =
            operator::call(nested.operator, &nested.subject, arguments, Some(&captures), self.errors);
        // Declared there, they would tie with those of this body.
        self.bridges.extend(bridges);
        let (order, records, result) =
            (nested.operator.order(), operator::records(&inputs), self.temporary("result"));
        let finish = format_ident!("{}", nested.operator.name(), span = expr.span);
        let code = quote_spanned!(span=> {
            #read
            let mut #run = #rt::Nested::start(#order);
            #seeded
            #(let #inputs = #rt::Input::default();)*
            match #derivative { #result => #run.#finish(#result, #records) }
        });
        let held: Vec<_> = borrowed.iter().map(|dual| quote!(#dual.value)).collect();
        let code = guarded(expr, nested, &held, code);
        then(witness, quote_spanned!(span=> match (#(#tags.expect(#evaluated),)*) { (#(#duals,)*) => #code }))
    }

    /// The derivative of `at_root`, within the search for its callee. `residual` is its closure, as written.
    pub(super) fn root(&mut self, expr: &Expr, residual: &syn::ExprClosure) -> TokenStream {
        let (rt, [callee, duals]) = (runtime_at(expr.span), ["callee", "duals"].map(names::hygienic));
        let solution = self.temporary("solution");
        let arguments = vec![Argument { value: syn::parse_quote!(#solution), direction: None }];
        let invocation =
            Invocation { subject: Subject::Closure(residual.clone()), destination: None, arguments };
        let Expansion { code: jacobian, bridges } =
            operator::expand(Operator::SparseJacobian, &invocation, self.errors);
        self.bridges.extend(bridges);
        standing_for(quote!(#rt::root(#rt::Callee::of(&#callee), #duals, |#solution| #jacobian)), expr.span)
    }
}

/// `code`, which does not compile if it writes to one of the `captures`, or if the macro is not the runtime's.
fn guarded(
    expr: &Expr,
    Nested { path, .. }: &Nested,
    captures: &[TokenStream],
    code: TokenStream,
) -> TokenStream {
    let (rt, span) = (runtime_at(expr.span), at(expr.span));
    let identity = never_run(quote_spanned!(span=> let _: #rt::Nested = #path!(@identity);));
    quote_spanned!(span=> #rt::second(({ #identity }, #(#captures,)*), #code))
}
