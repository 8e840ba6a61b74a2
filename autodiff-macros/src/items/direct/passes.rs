//! The three passes over a program: values forward, adjoints backward, and tangents forward.

use crate::optimise::direct::program::{Block, Constant, Instruction, Operation, Part, Value};
use crate::resolve::companion::if_direct;
use crate::syntax::names;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// The pattern of the operands, and the body of `forward`.
pub fn function(program: &Block, parameters: usize, name: u64) -> (TokenStream, TokenStream) {
    let (rt, care, records) = (names::private(), names::hygienic("is_careful"), records(program));
    let all = |role| (0..parameters).map(|value| named(role, value)).collect::<Vec<_>>();
    let [values, adjoints, tangents] = ["value", "adjoint", "tangent"].map(all);
    let ([result, tangent], seed) =
        (["value", "tangent"].map(|it| named(it, program.results[0])), names::hygienic("seed"));
    let (forward, pull, push) = (forward(program), pull(program, std::slice::from_ref(&seed)), push(program));
    let body = quote! {
        use #rt::direct::{Linear as _, tiers::*};
        #forward
        (#result, #rt::direct::function::<#name, _, _, _>(
            #records,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |#records, #care, #seed| { #(let mut #adjoints = #rt::direct::Bits::zero();)* #pull (#(#adjoints,)*) },
            #[cfg_attr(not(debug_assertions), inline(always))]
            |#records, #care, (#(#tangents,)*)| { #push #tangent },
        ))
    };
    (quote!((#(#values,)*)), body)
}

fn named(role: &str, value: Value) -> Ident {
    names::hygienic(&format!("{role}_{value}"))
}

fn copies(role: &str, values: &[Value]) -> TokenStream {
    let values = values.iter().map(|&value| named(role, value));
    quote!((#(#values.copy(),)*))
}

/// A branch's record goes by its condition, which has no other use.
fn record(instruction: &Instruction) -> Option<Ident> {
    match instruction {
        Instruction::Constant(..) => None,
        Instruction::Apply { result, .. } => Some(named("record", *result)),
        Instruction::If { condition, .. } => Some(named("taken", *condition)),
    }
}

/// The records of a block as nested tuples, which serve as an expression and as a pattern.
fn records(block: &Block) -> TokenStream {
    let mut level: Vec<_> = block.instructions.iter().filter_map(record).map(|name| quote!(#name)).collect();
    while level.len() > 12 {
        level = level.chunks(12).map(|chunk| quote!((#(#chunk,)*))).collect();
    }
    quote!((#(#level,)*))
}

fn made(instruction: &Instruction) -> &[Value] {
    match instruction {
        Instruction::Constant(result, _) | Instruction::Apply { result, .. } => std::slice::from_ref(result),
        Instruction::If { results, .. } => results,
    }
}

fn forward(block: &Block) -> TokenStream {
    let (some, none) = (quote!(::core::option::Option::Some), quote!(::core::option::Option::None));
    let statement = |instruction: &Instruction| {
        let (values, record) =
            (made(instruction).iter().map(|&value| named("value", value)), record(instruction));
        match instruction {
            Instruction::Constant(_, constant) => {
                let constant = self::constant(constant);
                quote!(let #(#values)* = #constant;)
            }
            Instruction::Apply { operation, operands, .. } => {
                let applied = apply(operation, operands);
                quote!(let (#(#values)*, #record) = #applied;)
            }
            Instruction::If { condition, branches, .. } => {
                let [(then, first, then_records), (otherwise, second, otherwise_records)] =
                    branches.each_ref().map(|it| (forward(it), copies("value", &it.results), records(it)));
                let condition = named("value", *condition);
                quote! {
                    let ((#(#values,)*), #record) = if #condition.get() {
                        #then (#first, (#some(#then_records), #none))
                    } else {
                        #otherwise (#second, (#none, #some(#otherwise_records)))
                    };
                }
            }
        }
    };
    block.instructions.iter().map(statement).collect()
}

fn constant(constant: &Constant) -> TokenStream {
    let rt = names::private();
    match constant {
        Constant::Literal(literal) => quote!(#rt::direct::Bits::of(&#literal)),
        Constant::Item(path) => quote!(#rt::direct::Bits::of(&#path)),
        Constant::Blank(ty) => quote!(#rt::direct::Bits::<#ty>::zero()),
        Constant::BlankTuple(fields) => {
            let fields = copies("value", fields);
            quote!(#rt::direct::blank_tuple(#fields))
        }
        Constant::BlankArray(first, length) => {
            let first = named("value", *first);
            quote!(#rt::direct::blank_array::<_, #length>(&#first))
        }
    }
}

/// The value and record of one operation.
fn apply(operation: &Operation, operands: &[Value]) -> TokenStream {
    let (rt, arguments) = (names::private(), copies("value", operands));
    let tag = |key: TokenStream| quote!(#rt::tag::<#rt::direct::#key>());
    let part = |part: &Part| match part {
        Part::Field(name) => {
            let name = names::key(name);
            quote!(#rt::direct::Named<#name>)
        }
        Part::Element(position) => quote!(#rt::direct::At<#position>),
    };
    let key = match operation {
        Operation::Operator(name, [left, right]) => {
            let name = names::key(name);
            tag(quote!(Operator<#name, #left, #right>))
        }
        Operation::Method(name) => {
            let (name, receiver) = (names::key(&name.to_string()), named("value", operands[0]));
            quote!(#rt::direct::member::<#name, _>(&#receiver))
        }
        Operation::Associated(owner, name) => {
            let name = names::key(&name.to_string());
            tag(quote!(Member<#name, #owner, true>))
        }
        Operation::Function(path) => if_direct(path, operands.len(), Clone::clone, &tag(quote!(Refused))),
        Operation::Get(which) => tag([quote!(Get<), part(which), quote!(>)].into_iter().collect()),
        Operation::Put(which) => tag([quote!(Put<), part(which), quote!(>)].into_iter().collect()),
        Operation::Cast => tag(quote!(Cast)),
        Operation::Convert(ty) => {
            let ty = ty.as_ref().map_or(quote!(_), |ty| quote!(#ty));
            return quote!(#rt::direct::convert::<_, #ty>(#arguments));
        }
        Operation::Detach => return quote!(#rt::direct::detach(#arguments)),
    };
    quote!(#rt::direct::site(#key, #arguments).apply::<__Depth>())
}

/// `seeds` are the adjoints of the block's results.
fn pull(block: &Block, seeds: &[Ident]) -> TokenStream {
    let (rt, care) = (names::private(), names::hygienic("is_careful"));
    let adjoints = |values: &[Value]| values.iter().map(|&value| named("adjoint", value)).collect::<Vec<_>>();
    let statement = |instruction: &Instruction| {
        let (own, record) = (adjoints(made(instruction)), record(instruction));
        match instruction {
            Instruction::Constant(..) => quote!(),
            Instruction::Apply { operands, .. } => {
                let (sums, shares) = (adjoints(operands), names::hygienic("shares"));
                let positions = (0..operands.len()).map(syn::Index::from);
                quote! {
                    let #shares = #record.pull(#care, #(#own)*);
                    #(#rt::direct::add(&mut #sums, #shares.#positions);)*
                }
            }
            Instruction::If { branches, .. } => by_branch(&record, branches, |branch| pull(branch, &own)),
        }
    };
    let declared = block.instructions.iter().flat_map(|it| adjoints(made(it)));
    let (results, statements) = (adjoints(&block.results), block.instructions.iter().rev().map(statement));
    quote! {
        #(let mut #declared = #rt::direct::Bits::zero();)*
        #(#rt::direct::add(&mut #results, #seeds);)*
        #(#statements;)*
    }
}

fn push(block: &Block) -> TokenStream {
    let (rt, care) = (names::private(), names::hygienic("is_careful"));
    let statement = |instruction: &Instruction| {
        let (tangents, record) =
            (made(instruction).iter().map(|&value| named("tangent", value)), record(instruction));
        match instruction {
            Instruction::Constant(..) => quote!(let #(#tangents)* = #rt::direct::Bits::zero();),
            Instruction::Apply { operands, .. } => {
                let operands = copies("tangent", operands);
                quote!(let #(#tangents)* = #record.push(#care, #operands);)
            }
            Instruction::If { branches, .. } => {
                let taken = by_branch(&record, branches, |it| {
                    [push(it), copies("tangent", &it.results)].into_iter().collect()
                });
                quote!(let (#(#tangents,)*) = #taken;)
            }
        }
    };
    block.instructions.iter().map(statement).collect()
}

/// Runs the code for the branch that was taken, with its records in scope.
fn by_branch(
    record: &Option<Ident>,
    branches: &[Block; 2],
    code: impl Fn(&Block) -> TokenStream,
) -> TokenStream {
    let (some, [first, second]) = (quote!(::core::option::Option::Some), branches.each_ref().map(records));
    let [then, otherwise] = branches.each_ref().map(code);
    quote! {
        match #record {
            (#some(#first), _) => { #then }
            (_, #some(#second)) => { #otherwise }
            _ => ::core::unreachable!(),
        }
    }
}
