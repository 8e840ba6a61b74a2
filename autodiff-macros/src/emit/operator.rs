//! `gradient!` and the other operators.

use super::Emitter;
use super::unit::Entry;
use crate::ir::Body;
use crate::resolve::bridge::Bridge;
use crate::resolve::dispatch::{FreeCall, Tags, path_derivative};
use crate::syntax::bounds::Bounds;
use crate::syntax::operator::{Argument, Invocation, Operator, Subject};
use crate::syntax::spelling::{is_associated, last_name};
use crate::syntax::tokens::{at, never_run, quiet, runtime_at, standing_for};
use crate::syntax::{Errors, names};
use crate::{analysis, lower};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use std::collections::BTreeSet;
use syn::parse_quote_spanned;
use syn::spanned::Spanned;

/// An operator's code, and the bridges that must be in scope there.
pub struct Expansion {
    pub code: TokenStream,
    pub(super) bridges: BTreeSet<Bridge>,
}

impl Expansion {
    pub fn into_block(self) -> TokenStream {
        let (code, bridges, quiet) = (self.code, self.bridges.iter().map(Bridge::declare), quiet());
        quote!({ #quiet { #(#bridges)* #code } })
    }
}

/// A variable that the closure of an inner operator captures, and the one that holds its shadow if it varies.
pub(super) struct Capture {
    pub name: Ident,
    pub shadow: Option<Ident>,
}

/// The arguments are evaluated before the run starts. A run belongs to its thread, and one of them may `.await`.
pub fn expand(operator: Operator, invocation: &Invocation, errors: &mut Errors) -> Expansion {
    let Invocation { subject, destination, arguments } = invocation;
    if operator.is_paired() && arguments.iter().all(|argument| argument.direction.is_none()) {
        let name = operator.name();
        errors.at(Span::call_site(), format!("`{name}!` needs a direction: `{name}!(f, x => direction)`"));
    }
    let variable = |role: &str, position: usize, like: &syn::Expr| {
        let mut name = names::hygienic(&format!("{role}_{position}"));
        name.set_span(name.span().located_at(like.span()));
        parse_quote_spanned!(name.span()=> #name)
    };
    let bound = arguments.iter().enumerate().map(|(position, it)| Argument {
        value: variable("argument", position, &it.value),
        direction: it.direction.as_ref().map(|direction| variable("direction", position, direction)),
    });
    let bound: Vec<_> = bound.collect();
    let rt = names::private();
    let tags: Vec<_> = (0..bound.len())
        .map(|position| Ident::new(&format!("autodiff_argument_{position}"), Span::mixed_site()))
        .collect();
    let given = arguments.iter().zip(&tags).map(|(Argument { value, direction }, tag)| {
        let direction = direction.as_ref().map(|direction| given_direction(operator, direction, errors));
        quote!((#tag.given(#value), #direction))
    });
    let given: Vec<_> = given.collect();
    let patterns = bound.iter().map(|Argument { value, direction }| quote!((#value, #direction)));
    let (witness, Expansion { code, bridges }) =
        (witness(subject, &tags), run(operator, subject, &bound, errors));
    let (destination, matrix) =
        (given_destination(operator, destination.as_ref(), errors), names::hygienic("matrix"));
    let code = quote!({
        #(let #tags = #rt::Tag;)*
        #witness
        match (#destination, #(#given,)*) { (#matrix, #(#patterns,)*) => #code }
    });
    Expansion { code, bridges }
}

/// A statement by which the original gives the `tags` of the arguments their expected types.
pub(super) fn witness(subject: &Subject, tags: &[Ident]) -> TokenStream {
    let rt = names::private();
    never_run(match subject {
        // It is spelled as a `FreeCall` spells it, so that rustc reports a fault of both only once.
        Subject::Path(path) => {
            let span = at(last_name(&path.path).span());
            quote_spanned!(span=> let __callee = #path; __callee(#(#tags.conjure()),*);)
        }
        Subject::Closure(closure) => (closure.inputs.iter().zip(tags))
            .filter_map(
                |(input, tag)| if let syn::Pat::Type(typed) = input { Some((&typed.ty, tag)) } else { None },
            )
            .map(|(ty, tag)| quote!(let _: #rt::Tag<#ty> = #tag;))
            .collect(),
    })
}

fn given_destination(operator: Operator, matrix: Option<&syn::Expr>, errors: &mut Errors) -> TokenStream {
    let Some(matrix) = matrix else { return quote!(()) };
    if !operator.is_sparse() {
        errors.on(matrix, "only the sparse operators fill a matrix; a direction or a buffer follows its argument, as in `x => dx`");
    }
    let (rt, runtime) = (runtime_at(matrix.span()), names::runtime());
    quote_spanned!(at(matrix.span())=> #rt::reborrowed::<#runtime::SparseMatrix>(#matrix))
}

fn given_direction(operator: Operator, direction: &syn::Expr, errors: &mut Errors) -> TokenStream {
    let rt = runtime_at(direction.span());
    match operator {
        _ if operator.takes_directions() => {}
        Operator::Gradient | Operator::ValueAndGradient if may_be_buffer(direction) => {
            return quote_spanned!(at(direction.span())=> #rt::reborrowed(#direction));
        }
        _ => errors.on(
            direction,
            "only `jvp!`, `hvp!` and `gradient_and_hvp!` take directions; a gradient can take a buffer, as in `x => &mut dx`",
        ),
    }
    quote!(#direction)
}

fn run(operator: Operator, subject: &Subject, arguments: &[Argument], errors: &mut Errors) -> Expansion {
    let (rt, [run, result]) = (names::private(), ["run", "result"].map(names::hygienic));
    let inputs: Vec<_> = (0..arguments.len()).map(|i| names::hygienic(&format!("operand_{i}"))).collect();
    let arguments = arguments.iter().zip(&inputs).map(|(it, input)| argument(operator, it, input));
    let Expansion { code, bridges } = call(operator, subject, arguments.collect(), None, errors);
    let (start, finish, is_recorded) = (operator.run(), operator.name(), operator != Operator::Jvp);
    let (records, inputs) = (is_recorded.then(|| records(&inputs)), inputs.iter().filter(|_| is_recorded));
    let matrix = operator.is_sparse().then(|| names::hygienic("matrix")).into_iter();
    let code = quote!({
        use #rt::methods::*;
        let #run = #rt::#start::start();
        #(let #inputs = #rt::Input::default();)*
        match #code { #result => #run.#finish(#result, #records #(, #matrix)*) }
    });
    Expansion { code, bridges }
}

/// The `Dual` that a closure makes of these variables, in a trace that has been started. Their floats take its first slots.
pub fn traced<'v>(
    closure: syn::ExprClosure,
    variables: impl Iterator<Item = &'v Ident>,
    errors: &mut Errors,
) -> Expansion {
    let rt = names::private();
    let arguments = variables.map(|variable| quote!(#rt::seeded(#variable))).collect();
    let Expansion { code, bridges } =
        call(Operator::Jacobian, &Subject::Closure(closure), arguments, Some(&[]), errors);
    Expansion { code: quote!({ use #rt::methods::*; #code }), bridges }
}

/// The list of what these inputs remember.
pub(super) fn records(inputs: &[Ident]) -> TokenStream {
    inputs.iter().rev().fold(quote!(()), |rest, input| quote!((#input.record(), #rest)))
}

/// The `Dual` that the subject's derivative makes of these. Only an inner operator has `captures`, and it is traced.
pub(super) fn call(
    operator: Operator,
    subject: &Subject,
    arguments: Vec<TokenStream>,
    captures: Option<&[Capture]>,
    errors: &mut Errors,
) -> Expansion {
    let (entry, run) = match operator {
        _ if captures.is_some() || operator.order() > 1 => (Entry::Interpret, quote!(interpret)),
        Operator::Jacobian | Operator::SparseJacobian => (Entry::Trace, quote!(trace)),
        _ => (Entry::Complete, quote!(complete)),
    };
    match subject {
        Subject::Path(path) => {
            let (rt, Expansion { code, bridges }) = (names::private(), by_path(path, arguments));
            Expansion { code: standing_for(quote!(#rt::#run(#code)), path.span()), bridges }
        }
        Subject::Closure(closure) => {
            let is_twice = operator.is_paired() && captures.is_none();
            by_closure(closure, &arguments, captures.unwrap_or_default(), (entry, is_twice), errors)
        }
    }
}

fn argument(operator: Operator, argument: &Argument, input: &Ident) -> TokenStream {
    let (value, span) = (&argument.value, argument.value.span());
    let rt = runtime_at(span);
    match (&argument.direction, operator) {
        (Some(direction), Operator::Jvp) => quote_spanned!(at(span)=> #rt::directed(#value, #direction)),
        (None, Operator::Jvp) => quote_spanned!(at(span)=> #rt::undirected(#value)),
        (Some(direction), _) if operator.is_paired() => {
            quote_spanned!(at(span)=> #input.seed_along(#value, #direction))
        }
        (Some(buffer), _) => quote_spanned!(at(span)=> #input.seed_into(#value, #buffer)),
        (None, _) => quote_spanned!(at(span)=> #input.seed(#value)),
    }
}

fn may_be_buffer(expr: &syn::Expr) -> bool {
    use syn::Expr::{Array, Lit, Macro, Repeat, Struct, Tuple, Unary};
    !matches!(expr, Array(_) | Lit(_) | Macro(_) | Repeat(_) | Struct(_) | Tuple(_) | Unary(_))
}

fn by_path(path: &syn::ExprPath, arguments: Vec<TokenStream>) -> Expansion {
    if is_associated(path) {
        let (bridge, derivative) =
            (Bridge::path(last_name(&path.path), arguments.len()), path_derivative(path));
        return Expansion { code: quote!(#derivative(#(#arguments),*)), bridges: [bridge].into() };
    }
    let tags = Tags {
        callee: names::hygienic("callee_type"),
        parameters: (0..arguments.len()).map(|i| names::hygienic(&format!("parameter{i}"))).collect(),
    };
    let (rt, arguments) =
        (names::private(), arguments.into_iter().map(|argument| (argument, true)).collect());
    let call = FreeCall {
        path,
        arguments,
        is_linked: false,
        certainty: quote!(#rt::Certainly),
        has_closure: false,
        usage: quote!(#rt::Followed),
        otherwise: None,
        alias: names::hygienic("subject"),
    };
    let (call, declared) = (call.emit(&tags), tags.parameters.iter().chain([&tags.callee]));
    Expansion { code: quote!({ #(let #declared = #rt::Tag;)* #call }), bridges: BTreeSet::new() }
}

/// A closure that varies outside an operator would have no derivative where its function is called plainly.
fn expect_no_outer_call(body: &Body, facts: &analysis::Facts, errors: &mut Errors) {
    body.value.walk(&mut |part| {
        if let Some(call) = part.as_call()
            && call.called_variable().is_some_and(|local| body.varying_captures.contains(&local))
            && facts.usefulness.useful[part]
            && call.arguments.iter().any(|argument| facts.certain[argument])
        {
            let advice = "call a marked function, or the method of a marked trait";
            errors.at(
                part.span,
                format!("an operator cannot differentiate a closure from outside its own; {advice}"),
            );
        }
    });
}

fn by_closure(
    closure: &syn::ExprClosure,
    arguments: &[TokenStream],
    captures: &[Capture],
    (entry, is_twice): (Entry, bool),
    errors: &mut Errors,
) -> Expansion {
    let (rt, known) =
        (names::private(), Vec::from_iter(captures.iter().map(|it| (&it.name, it.shadow.is_some()))));
    let body = lower::closure(closure, &known, errors);
    let facts = analysis::analyse(&body, &Bounds::default(), analysis::declared::Guesses::none(&body));
    analysis::features::check(&body, &facts, errors);
    expect_no_outer_call(&body, &facts, errors);
    let names: Vec<_> = (0..arguments.len()).map(|i| names::hygienic(&format!("input_{i}"))).collect();
    let captured_shadows = captures.iter().filter_map(|capture| capture.shadow.clone()).collect();
    let emitter = Emitter { is_twice, captured_shadows, ..Emitter::new(&body, &facts, errors) };
    let Expansion { code, bridges } =
        emitter.closure_of_operator(&Vec::from_iter(names.iter().map(|name| quote!(#name))), entry);
    let typed = |ty: Option<&syn::Type>| ty.map_or(quote!(#rt::Dual<_>), |ty| quote!(#rt::Dual<#ty>));
    let types = body.parameters.iter().map(|parameter| typed(parameter.ty.as_ref()));
    let output = typed(if let syn::ReturnType::Type(_, ty) = &closure.output { Some(ty) } else { None });
    // The closure gives `return` and `?` something to leave.
    let code = quote! {
        #rt::apply((#(::core::convert::identity::<#types>(#arguments),)*), |(#(#names,)*)| -> #output { #code })
    };
    Expansion { code, bridges }
}
