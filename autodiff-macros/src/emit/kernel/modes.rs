//! What each mode does around a kernel's loop: how derivatives come in, and how the results get their shadows.

use super::{Pass, attempt, numbered, tangents};
use crate::emit::place::field_place;
use crate::optimise::kernel::program::{Kernel, LoopForm};
use crate::syntax::names;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// A variable from outside a kernel.
pub struct Outside {
    pub id: usize,
    pub is_written: bool,
    pub primal: TokenStream,
    pub shadow: TokenStream,
}

pub fn arrays(kernel: &Kernel) -> Vec<Ident> {
    (0..kernel.arrays.len()).map(|id| numbered("array", id)).collect()
}

/// Runs the loop `nest`, which saves its slopes, for the function `reverse`.
pub fn recorded(
    kernel: &Kernel,
    outside: &[Outside],
    nest: &TokenStream,
    (pass, reverse): (Pass, &Ident),
    way: &TokenStream,
) -> TokenStream {
    let (rt, [log, first, value]) =
        (names::private(), ["log", "first_output", "kernel_value"].map(names::hygienic));
    let shadow = |position: usize| quote!(#rt::Shadow::from_slot((#first + #position) as u32));
    let written = outside.iter().filter(|variable| variable.is_written);
    let (outputs, count) = (written.clone().count(), numbered("iteration", kernel.nest.id));
    let stores = written.enumerate().map(|(position, variable)| store(variable, &shadow(position)));
    let (slots, result) = match &kernel.nest.form {
        LoopForm::Map { is_collected: true, .. } => (
            quote!(#outputs + #count as usize),
            quote!(#rt::kernel::collected(#value, #first + #outputs, #count as usize)),
        ),
        form => {
            let (count, result) = result(form, |position| shadow(outputs + position));
            (quote!(#outputs + #count), result)
        }
    };
    let is_held =
        |id: &usize| kernel.accesses.iter().any(|access| access.array == *id && access.held_for.is_some());
    let (arrays, inputs) = (arrays(kernel), outside.iter().map(|variable| numbered("input", variable.id)));
    let held = (0..arrays.len()).filter(is_held).map(|id| &arrays[id]);
    let [start, end] = if pass == Pass::Paired { paired(kernel, outside) } else { Default::default() };
    let mut run = quote! {
        let mut #log = #rt::kernel::Recorder::start(#way);
        #nest
        let #first = #log.finish([#(#inputs.slot),*], [#(#arrays),*], #slots, #reverse);
    };
    if pass == Pass::Paired && kernel.may_be_singular {
        // Its record stays, but nothing reads its results.
        let is_singular = tangents::is_singular();
        run = attempted(outside, &quote!(let mut #is_singular = false; #run), &quote!(#is_singular));
    }
    quote! {
        #(#held.will_be_held();)*
        #start
        #run
        #end
        #(#stores)*
        #result
    }
}

/// The statements that fetch the tangents of a paired loop's slots, and those that leave its outputs' there.
fn paired(kernel: &Kernel, outside: &[Outside]) -> [TokenStream; 2] {
    let (rt, [first, all]) = (names::private(), ["first_output", "slot_tangents"].map(names::hygienic));
    let (arrays, declared) =
        (arrays(kernel), declared(kernel, outside, |input| quote!(#all.of(#input.slot))));
    let ([written, of_value], outputs) =
        (output_tangents(kernel, outside), outside.iter().filter(|it| it.is_written).count());
    [
        quote!(let #all = #rt::paired::SlotTangents::find(); #declared #(#arrays.find_tangents(#all);)*),
        quote!(#rt::paired::set_tangents(#first, #written); #rt::paired::set_tangents(#first + #outputs, #of_value);),
    ]
}

/// Two slices: the tangents of the variables that a loop wrote, and those of its value.
fn output_tangents(kernel: &Kernel, outside: &[Outside]) -> [TokenStream; 2] {
    let written = outside.iter().filter(|it| it.is_written).map(|it| tangents::of_variable(it.id));
    let last = tangents::of_loop(&kernel.nest);
    let of_value = match kernel.nest.form {
        LoopForm::For(_) | LoopForm::ForEach(_) => quote!(&[]),
        LoopForm::Map { is_collected: true, .. } | LoopForm::Fold { tuple: Some(_), .. } => quote!(&#last),
        LoopForm::Map { .. } | LoopForm::Fold { .. } => quote!(&[#last]),
    };
    [quote!(&[#(#written),*]), of_value]
}

/// The statements `run`, which are undone and left to the general loop if they have `failed`.
fn attempted(outside: &[Outside], run: &TokenStream, failed: &TokenStream) -> TokenStream {
    let (rt, attempt, written) = (names::private(), attempt(), outside.iter().filter(|it| it.is_written));
    let (primals, initial): (Vec<_>, Vec<_>) =
        written.map(|it| (&it.primal, numbered("initial", it.id))).unzip();
    quote! {
        #(let #initial = #rt::kernel::real(&#primals);)*
        #run
        if #failed {
            #(*&mut #primals = #rt::kernel::from_real(#initial);)*
            break #attempt;
        }
    }
}

/// Declares the tangent of each variable. `given` finds that of an input.
fn declared(kernel: &Kernel, outside: &[Outside], given: impl Fn(Ident) -> TokenStream) -> TokenStream {
    let declare = |id| {
        let (tangent, is_outside) =
            (tangents::of_variable(id), outside.iter().any(|variable| variable.id == id));
        let initial = if is_outside { given(numbered("input", id)) } else { quote!(0.0_f64) };
        quote!(let mut #tangent = #initial;)
    };
    (0..kernel.variables.len()).map(declare).collect()
}

/// Forward mode: runs the loop `nest`, which carries the tangents along.
pub fn carried(kernel: &Kernel, outside: &[Outside], nest: &TokenStream) -> TokenStream {
    let (rt, value, last) =
        (names::private(), names::hygienic("kernel_value"), tangents::of_loop(&kernel.nest));
    let declared = declared(kernel, outside, |input| quote!(#input.tangent));
    let stores = outside.iter().filter(|variable| variable.is_written).map(|variable| {
        let tangent = tangents::of_variable(variable.id);
        store(variable, &quote!(#rt::Shadow::from_tangent(#tangent)))
    });
    let result = match &kernel.nest.form {
        LoopForm::Map { is_collected: true, .. } => quote!(#rt::kernel::collected_with(#value, &#last)),
        form @ LoopForm::Fold { tuple: Some(_), .. } => {
            result(form, |i| quote!(#rt::Shadow::from_tangent(#last[#i]))).1
        }
        form => result(form, |_| quote!(#rt::Shadow::from_tangent(#last))).1,
    };
    let tangents = output_tangents(kernel, outside);
    let needed_care = quote!(#(!#rt::kernel::are_finite(#tangents))||*);
    let nest = if kernel.is_repeatable { &attempted(outside, nest, &needed_care) } else { nest };
    quote! {
        #declared
        #nest
        #(#stores)*
        #result
    }
}

fn store(Outside { primal, shadow: place, .. }: &Outside, shadow: &TokenStream) -> TokenStream {
    let rt = names::private();
    quote!(#rt::kernel::output(&#primal, #place, #shadow);)
}

/// How many floats the value of a loop has, unless it is collected, and that value with a `shadow` for each.
fn result(form: &LoopForm, shadow: impl Fn(usize) -> TokenStream) -> (usize, TokenStream) {
    let (rt, [value, whole]) = (names::private(), ["kernel_value", "whole"].map(names::hygienic));
    match form {
        LoopForm::For(_) => (0, quote!()),
        LoopForm::ForEach(_) => (0, quote!(#rt::Dual::constant(#value))),
        LoopForm::Fold { accumulators, tuple: Some(tuple), .. } => {
            let positions = 0..accumulators.len();
            let fields =
                positions.clone().map(|i| field_place(quote!(#whole), "", &i.to_string(), true, tuple.span));
            let shadows = positions.map(shadow);
            (accumulators.len(), quote!(#rt::assemble(#value, |#whole| { #(#fields.store(#shadows);)* })))
        }
        LoopForm::Map { .. } | LoopForm::Fold { .. } => {
            let shadow = shadow(0);
            (1, quote!(#rt::with_shadow(#value, #shadow)))
        }
    }
}
