//! What the forward loop of a kernel adds to each operation if it carries tangents.

use super::forward::settled;
use super::{numbered, whole};
use crate::ir::BinaryOp;
use crate::optimise::kernel::program::{Function, Kernel, Loop, LoopForm, Operand, Rule, Sink, Slope};
use crate::syntax::names;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

pub fn of_variable(variable: usize) -> Ident {
    numbered("tangent", variable)
}

pub fn of_temporary(temporary: usize) -> Ident {
    numbered("term_tangent", temporary)
}

pub fn of_save(save: &Ident) -> Ident {
    format_ident!("{save}_tangent", span = save.span())
}

/// That of a loop's value: a float, a tuple of them, or a `Vec`.
pub fn of_loop(repeat: &Loop) -> Ident {
    numbered("loop_tangent", repeat.id)
}

/// The variable which says that a paired loop has met a point that only the tape can follow.
pub fn is_singular() -> Ident {
    names::hygienic("is_singular")
}

/// How a loop lets a zero win over an infinity.
#[derive(Clone, Copy, PartialEq)]
pub enum Care {
    /// A rare branch adds least to a chain of dependent operations.
    Branch,
    /// A mask lets a loop of independent iterations vectorise.
    Mask,
    /// The loop runs again if that was needed.
    None,
}

pub struct Tangents<'k, 'e>(pub &'k Kernel<'e>);

impl Tangents<'_, '_> {
    fn element(&self, access: usize) -> (Ident, TokenStream) {
        let access = &self.0.accesses[access];
        (numbered("array", access.array), whole(&access.index, None))
    }

    pub fn read(&self, operand: &Operand) -> TokenStream {
        let name = match operand.sink {
            Sink::Constant => return quote!(0.0_f64),
            Sink::Temporary(temporary) => of_temporary(temporary),
            Sink::Variable(variable) => of_variable(variable),
            Sink::Element(access) => {
                let (array, index) = self.element(access);
                return quote!(#array.tangent(#index));
            }
        };
        quote!(#name)
    }

    pub fn write(&self, place: Sink, tangent: &TokenStream) -> TokenStream {
        let name = match place {
            Sink::Constant => return quote!(),
            Sink::Temporary(temporary) => {
                let name = of_temporary(temporary);
                return quote!(let #name = #tangent;);
            }
            Sink::Variable(variable) => of_variable(variable),
            Sink::Element(access) => {
                let (array, index) = self.element(access);
                return quote!(#array.set_tangent(#index, #tangent););
            }
        };
        quote!(#name = #tangent;)
    }

    /// The chain rule. Where a slope is not a literal, `__partials` has it.
    pub fn chained(
        &self,
        operands: &[Operand],
        rule: &Rule,
        care: Care,
        result: &TokenStream,
    ) -> TokenStream {
        let (rt, partials) = (names::private(), names::hygienic("partials"));
        let (mut terms, mut tangents, mut slopes) = (Vec::new(), Vec::new(), Vec::new());
        for (position, (operand, slope)) in operands.iter().zip(&rule.slopes).enumerate() {
            let tangent = self.read(operand);
            match slope {
                None => {}
                Some(Slope::Literal(0.0)) => terms.push(quote!(0.0)),
                Some(Slope::Literal(slope)) => {
                    let slope = Literal::f64_suffixed(*slope);
                    terms.push(quote!(#slope * #tangent));
                }
                Some(_) if care == Care::Mask => {
                    terms.push(quote!(#rt::kernel::masked(#tangent, #partials[#position])))
                }
                Some(_) => {
                    tangents.push(tangent);
                    slopes.push(quote!(#partials[#position]));
                }
            }
        }
        let factors = quote!([#(#tangents),*], [#(#slopes),*]);
        terms.extend((!slopes.is_empty()).then(|| match care {
            // Only a product's partials are sure to fit the type of its result.
            Care::None if rule.function == Function::Arithmetic(BinaryOp::Mul) => {
                quote!(#rt::kernel::hasty_dot(#factors, #result))
            }
            Care::None => quote!(#rt::kernel::hasty_dot(#factors, &0.0_f64)),
            _ => quote!(#rt::dot(#factors)),
        }));
        quote!(-0.0_f64 #(+ #terms)*)
    }

    /// Finds the tangent of each slope that an operation saves. `numbers` are its operands, and `z` its result.
    pub fn of_slopes(
        &self,
        operands: &[Operand],
        rule: &Rule,
        numbers: &[Ident],
        z: &TokenStream,
    ) -> TokenStream {
        let (rt, [partials, bends]) = (names::private(), ["partials", "bends"].map(names::hygienic));
        let assign = |save: usize, tangent: TokenStream| {
            let save = of_save(&numbered("saved", save));
            quote!(#save = #tangent;)
        };
        let of_operands =
            rule.saved_operands.iter().map(|&(position, save)| assign(save, self.read(&operands[position])));
        let of_partials =
            rule.saved_partials.iter().map(|&(position, save)| assign(save, quote!(#bends[#position])));
        let found = (!rule.saved_partials.is_empty()).then(|| {
            let point = (0..2).map(|i| numbers.get(i).map_or(quote!(0.0), |number| quote!(#number as f64)));
            let along = (0..2).map(|i| operands.get(i).map_or(quote!(0.0), |operand| self.read(operand)));
            let name = format_ident!("{}", rule.function.name());
            let curvature = quote!(&#rt::paired::curvatures::#name);
            let flag = if self.0.may_be_singular { is_singular().into_token_stream() } else { quote!(false) };
            quote!(let #bends = #rt::paired::bends(#curvature, [#(#point),*], #z, &#partials, [#(#along),*], &mut #flag);)
        });
        quote!(#(#of_operands)* #found #(#of_partials)*)
    }

    /// The statements before a loop, at the end of each iteration, and after it, that find [`of_loop`].
    pub fn around(&self, repeat: &Loop) -> [TokenStream; 3] {
        let (rt, result) = (crate::syntax::names::private(), of_loop(repeat));
        match &repeat.form {
            LoopForm::For(_) | LoopForm::ForEach(_) => [quote!(let #result = 0.0_f64;), quote!(), quote!()],
            LoopForm::Map { item, is_collected, .. } => {
                let item = self.read(item);
                match is_collected {
                    true => [
                        quote!(let mut #result = #rt::std::vec::Vec::new();),
                        quote!(#result.push(#item);),
                        quote!(),
                    ],
                    false => [
                        quote!(let mut #result = 0.0_f64;),
                        quote!(#result += #item;),
                        settled(repeat, &[&result]),
                    ],
                }
            }
            LoopForm::Fold { accumulators, tuple, .. } => {
                let carried: Vec<_> =
                    accumulators.iter().map(|(variable, _)| of_variable(*variable)).collect();
                let next = accumulators.iter().map(|(_, next)| self.read(next));
                let last = if tuple.is_some() { quote!([#(#carried),*]) } else { quote!(#(#carried)*) };
                let settled = settled(repeat, &carried);
                [
                    quote!(#(#carried = 0.0;)*),
                    quote!((#(#carried,)*) = (#(#next,)*);),
                    quote!(#settled let #result = #last;),
                ]
            }
        }
    }
}
