//! The operations of a kernel's forward loop.

use super::forward::Forward;
use super::tangents::{self, Care, Tangents};
use super::{Pass, label, numbered};
use crate::analysis::types::Type;
use crate::ir::{Expr, Statement};
use crate::optimise::kernel::program::{Code, Function, Operand, Operation, Rule, Sink, Slope, WholeSource};
use crate::syntax::names;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

impl<'e> Forward<'_, '_, 'e> {
    pub(super) fn operation(&mut self, operation: &Operation<'e>) -> TokenStream {
        let rt = names::private();
        match operation {
            Operation::Plain(Statement::Let(binding)) => {
                let (pattern, ty) = (&binding.pattern.written, binding.ty.iter());
                let value = binding.value.as_ref().map(|value| self.emitter.plain(value));
                quote!(let #pattern #(: #ty)* = #value;)
            }
            Operation::Plain(_) => quote!(),
            Operation::PlainTail(expr) => {
                let code = self.emitter.plain(expr);
                // In a labelled block, a macro that hides a `break` or a `continue` does not compile.
                let label = label("write_the_macro_out");
                quote!(#label: { #code; };)
            }
            Operation::AssumeFields(base) => {
                let base = self.emitter.plain(base);
                let pointee = quote!(#rt::kernel::fields(&(#base)).inward().inward().inward());
                self.emitter.assume("is_known", &quote!((&&#pointee).kind()))
            }
            Operation::Constant { temporary, expr } => {
                let (temporary, value) = (numbered("term", *temporary), self.emitter.plain(expr));
                quote!(let #temporary = #value;)
            }
            Operation::SaveWhole { save, .. }
                if !self.kernel.saves[*save].is_used || self.pass == Pass::Primal =>
            {
                quote!()
            }
            Operation::SaveWhole { save, source } => {
                let value = match source {
                    WholeSource::Value(expr) => self.emitter.plain(expr),
                    WholeSource::Temporary(temporary) => numbered("term", *temporary).into_token_stream(),
                    WholeSource::Stride { array, axis } => {
                        let array = numbered("array", *array);
                        quote!(#array.strides[#axis])
                    }
                    WholeSource::Length(sequence) => {
                        let sequence = self.emitter.plain(sequence);
                        quote!((&&#rt::kernel::Base(&#sequence)).elements().len())
                    }
                };
                let (check, save) =
                    (self.emitter.assume("is_integer", &quote!((#value))), numbered("saved", *save));
                quote!(#check #save = #rt::kernel::whole(&(#value));)
            }
            Operation::Apply { temporary, expr, operands, rule } => {
                let name = numbered("term", *temporary);
                let run = |value| (quote!(let #name = #value;), quote!(#name));
                self.apply(expr, operands, rule, Sink::Temporary(*temporary), run)
            }
            Operation::Define { binding, variable, value } => {
                let tangent = self.tangent(|it| it.write(Sink::Variable(*variable), &it.read(value)));
                let (pattern, ty, (check, value)) =
                    (&binding.pattern.written, binding.ty.iter(), self.checked(value));
                quote!(#check let #pattern #(: #ty)* = #value; #tangent)
            }
            Operation::Store { expr, place, value, rule: Some(rule) } => {
                let result = self.code(place);
                let run = |statement| (quote!(#statement;), result);
                self.apply(expr, &[place.clone(), value.clone()], rule, place.sink, run)
            }
            Operation::Store { expr, place, value, rule: None } => {
                let tangent = self.tangent(|it| it.write(place.sink, &it.read(value)));
                let (place, (check, value)) = (self.code(place), self.checked(value));
                let statement = self.emitter.as_written(expr, vec![place, value]);
                quote!(#check #statement; #tangent)
            }
            Operation::If { condition, temporary, branches } => {
                let condition = self.emitter.plain(condition);
                let tangent = self.tangent(|_| temporary.map(tangents::of_temporary));
                let [then, otherwise] = [1_isize, 0].map(|is_then| {
                    let branch = &branches[usize::from(is_then == 0)];
                    let body = self.operations(&branch.body);
                    let (check, value) =
                        branch.value.as_ref().map(|value| self.checked(value)).unwrap_or_default();
                    let save = self.save(&[], &[is_then]);
                    let chosen = tangent.as_ref().zip(branch.value.as_ref()).map(|(tangent, value)| {
                        let chosen = self.tangent(|it| it.read(value));
                        quote!(#tangent = #chosen;)
                    });
                    quote!({ #body #save #chosen #check #value })
                });
                let binding = temporary.map(|temporary| numbered("term", temporary)).into_iter();
                let tangent = tangent.iter();
                quote!(#(let #tangent;)* #(let #binding =)* if (#condition) #then else #otherwise;)
            }
            Operation::Loop(temporary, repeat) => {
                let (name, statements, value) =
                    (numbered("term", *temporary), self.repeat(repeat), names::hygienic("kernel_value"));
                let (tangent, found) = (tangents::of_temporary(*temporary), tangents::of_loop(repeat));
                match self.pass.has_tangents() {
                    false => quote!(let #name = { #statements #value };),
                    true => quote!(let (#name, #tangent) = { #statements (#value, #found) };),
                }
            }
        }
    }

    /// One operation, whose result goes to `target`. `run` makes its statement, and names its result.
    fn apply(
        &mut self,
        expr: &Expr,
        operands: &[Operand<'e>],
        rule: &Rule,
        target: Sink,
        run: impl FnOnce(TokenStream) -> (TokenStream, TokenStream),
    ) -> TokenStream {
        let (rt, partials) = (names::private(), names::hygienic("partials"));
        let needs_partials = match self.pass {
            Pass::Primal => false,
            Pass::Saving => !rule.saved_partials.is_empty(),
            _ => rule.slopes.iter().flatten().any(|slope| !matches!(slope, Slope::Literal(_))),
        };
        let (mut code, mut parts) = (quote!(), Vec::new());
        for (position, operand) in operands.iter().enumerate() {
            let is_exponent = rule.function == Function::Powi && position == 1;
            let (check, part) =
                if is_exponent { (quote!(), self.code(operand)) } else { self.checked(operand) };
            let number = numbered("number", position);
            code.extend(check);
            if is_exponent {
                code.extend(quote!(let #number = #rt::kernel::whole(&(#part)) as i32;));
            } else if needs_partials {
                code.extend(quote!(let #number = #rt::kernel::real(&(#part));));
            }
            parts.push(part);
        }
        for (position, save) in rule.saved_operands.iter().filter(|_| self.pass.saves()) {
            let (part, save) = (&parts[*position], numbered("saved", *save));
            code.extend(quote!(#save = #rt::kernel::real(&(#part));));
        }
        let numbers: Vec<_> = (0..parts.len()).map(|position| numbered("number", position)).collect();
        // On a reference, or on a type parameter, a marked trait's method may come before the float's own.
        if let Some(receiver) = expr.as_call().and_then(|call| call.receiver())
            && *self.emitter.type_of(receiver) != Type::Float
        {
            self.emitter.assume_uncontested(expr);
        }
        let (statement, result) = run(self.emitter.as_written(expr, parts));
        let (result_of, result) = (quote!(&(#result)), quote!(#rt::kernel::real(&(#result))));
        code.extend(statement);
        code.extend(match &rule.function {
            _ if !needs_partials => quote!(),
            Function::Powi => quote!(let #partials = [#rt::partials::powi(#(#numbers,)* #result)];),
            function => {
                let name = format_ident!("{}", function.name());
                quote!(let #partials = #rt::partials::#name([#(#numbers),*], #result);)
            }
        });
        for &(position, save) in rule.saved_partials.iter().filter(|_| self.pass.saves()) {
            let save = numbered("saved", save);
            code.extend(quote!(#save = #partials[#position];));
        }
        if self.pass == Pass::Paired {
            code.extend(Tangents(self.kernel).of_slopes(operands, rule, &numbers, &result));
        }
        code.extend(
            self.tangent(|it| it.write(target, &it.chained(operands, rule, self.care(), &result_of))),
        );
        code
    }

    fn care(&self) -> Care {
        match self.pass {
            Pass::Tangents if self.kernel.is_repeatable => Care::None,
            _ if self.may_vectorise => Care::Mask,
            _ => Care::Branch,
        }
    }

    pub(super) fn code(&mut self, operand: &Operand<'e>) -> TokenStream {
        match operand.code {
            Code::Inline(expr) => self.emitter.plain(expr),
            Code::InGrid(element) => {
                let ([grid, index], key) =
                    ([0, 1].map(|i| self.emitter.plain(element.children()[i])), names::hygienic("key"));
                let check = self.emitter.assume("is_pair", &quote!(#key));
                self.emitter.as_written(element, vec![grid, quote!({ let #key = #index; #check #key })])
            }
            Code::Indexed(element, index) => {
                let (base, index) = (self.emitter.plain(element.children()[0]), numbered("term", index));
                self.emitter.as_written(element, vec![base, quote!(::core::clone::Clone::clone(&#index))])
            }
            Code::Temporary(temporary) => numbered("term", temporary).into_token_stream(),
        }
    }

    /// An operand, after the statement that checks its type. What varies is a float if the constants are.
    pub(super) fn checked(&mut self, operand: &Operand<'e>) -> (TokenStream, TokenStream) {
        let code = self.code(operand);
        let is_proved = *self.emitter.type_of(operand.expr).peeled() == Type::Float;
        let is_checked = matches!(operand.sink, Sink::Temporary(_) | Sink::Variable(_));
        (
            if is_proved || is_checked { quote!() } else { self.emitter.assume("is_real", &quote!((#code))) },
            code,
        )
    }
}
