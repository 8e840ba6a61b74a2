//! `gradient!` and the other operators.

use crate::emit::Emitter;
use crate::resolve::bridge::Bridge;
use crate::resolve::dispatch::{FreeCall, Tags, path_derivative};
use crate::syntax::bounds::Bounds;
use crate::syntax::operator::{Argument, Invocation, Subject};
use crate::syntax::spelling::{is_associated, last_name};
use crate::syntax::tokens::{at, never_run, quiet, runtime_at, standing_for};
use crate::syntax::{Errors, names};
use crate::{analysis, lower};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse_quote_spanned;
use syn::spanned::Spanned;

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Gradient,
    ValueAndGradient,
    Vjp,
    Jvp,
    Jacobian,
    Hessian,
    Hvp,
}

impl Operator {
    /// Whether it records every operation, and so has no use for compiled code.
    fn is_traced(self) -> bool {
        matches!(self, Self::Jacobian | Self::Hessian | Self::Hvp)
    }

    pub fn name(self) -> Ident {
        let name = match self {
            Self::Gradient => "gradient",
            Self::ValueAndGradient => "value_and_gradient",
            Self::Vjp => "vjp",
            Self::Jvp => "jvp",
            Self::Jacobian => "jacobian",
            Self::Hessian => "hessian",
            Self::Hvp => "hvp",
        };
        Ident::new(name, Span::call_site())
    }
}

/// The arguments are evaluated before the run starts. A run belongs to its thread, and one of them may `.await`.
pub fn expand(operator: Operator, invocation: &Invocation, errors: &mut Errors) -> TokenStream {
    let Invocation { subject, arguments } = invocation;
    if operator == Operator::Hvp && arguments.iter().all(|argument| argument.direction.is_none()) {
        errors.at(Span::call_site(), "`hvp!` needs a direction: `hvp!(f, x => direction)`");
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
    let (rt, quiet) = (names::private(), quiet());
    let tags: Vec<_> =
        (0..bound.len()).map(|position| names::hygienic(&format!("type_{position}"))).collect();
    let given = arguments.iter().zip(&tags).map(|(Argument { value, direction }, tag)| {
        let direction = direction.as_ref().map(|direction| given_direction(operator, direction, errors));
        quote!((#tag.given(#value), #direction))
    });
    let given: Vec<_> = given.collect();
    let patterns = bound.iter().map(|Argument { value, direction }| quote!((#value, #direction)));
    // The original gives the arguments their expected types.
    let witness = never_run(match subject {
        Subject::Path(path) => quote!(#path(#(#tags.conjure()),*);),
        Subject::Closure(closure) => (closure.inputs.iter().zip(&tags))
            .filter_map(
                |(input, tag)| if let syn::Pat::Type(typed) = input { Some((&typed.ty, tag)) } else { None },
            )
            .map(|(ty, tag)| quote!(let _: #rt::Tag<#ty> = #tag;))
            .collect(),
    });
    let code = general(operator, subject, &bound, errors);
    quote!({ #quiet { #(let #tags = #rt::tag();)* #witness match (#(#given,)*) { (#(#patterns,)*) => #code } } })
}

fn given_direction(operator: Operator, direction: &syn::Expr, errors: &mut Errors) -> TokenStream {
    let rt = runtime_at(direction.span());
    match operator {
        Operator::Jvp | Operator::Hvp => {}
        Operator::Gradient | Operator::ValueAndGradient if may_be_buffer(direction) => {
            return quote_spanned!(at(direction.span())=> #rt::reborrowed(#direction));
        }
        _ => errors.on(
            direction,
            "only `jvp!` and `hvp!` take directions; a gradient can take a buffer, as in `x => &mut dx`",
        ),
    }
    quote!(#direction)
}

/// The operator, for any function.
fn general(
    operator: Operator,
    subject: &Subject,
    arguments: &[Argument],
    errors: &mut Errors,
) -> TokenStream {
    let rt = names::private();
    let [run, result] = ["run", "result"].map(names::hygienic);
    let inputs: Vec<_> = (0..arguments.len()).map(|i| names::hygienic(&format!("operand_{i}"))).collect();
    let arguments = arguments.iter().zip(&inputs).map(|(it, input)| argument(operator, it, input));
    let arguments = arguments.collect();
    let call = match subject {
        Subject::Path(path) => {
            let call = by_path(path, arguments);
            let run = if operator.is_traced() { quote!(interpret) } else { quote!(complete) };
            standing_for(quote!(#rt::#run(#call)), path.span())
        }
        Subject::Closure(closure) => by_closure(operator, closure, &arguments, errors),
    };
    let records = inputs.iter().rev().fold(quote!(()), |rest, input| quote!((#input.record(), #rest)));
    let (start, finish) = match operator {
        Operator::Gradient => (quote!(Reverse), quote!(gradient(#result, #records))),
        Operator::ValueAndGradient => (quote!(Reverse), quote!(value_and_gradient(#result, #records))),
        Operator::Vjp => (quote!(Reverse), quote!(vjp(#result, #records))),
        Operator::Jvp => (quote!(Forward), quote!(jvp(#result))),
        Operator::Jacobian => (quote!(FirstOrder), quote!(jacobian(#result, #records))),
        Operator::Hessian => (quote!(SecondOrder), quote!(hessian(#result, #records))),
        Operator::Hvp => (quote!(Directional), quote!(hvp(#result, #records))),
    };
    let inputs = inputs.iter().filter(|_| operator != Operator::Jvp);
    quote!({
        use #rt::methods::*;
        let #run = #rt::#start::start();
        #(let #inputs = #rt::Input::default();)*
        match #call { #result => #run.#finish }
    })
}

fn argument(operator: Operator, argument: &Argument, input: &Ident) -> TokenStream {
    let (value, span) = (&argument.value, argument.value.span());
    let rt = runtime_at(span);
    match (&argument.direction, operator) {
        (Some(direction), Operator::Jvp) => quote_spanned!(at(span)=> #rt::directed(#value, #direction)),
        (None, Operator::Jvp) => quote_spanned!(at(span)=> #rt::undirected(#value)),
        (Some(direction), Operator::Hvp) => quote_spanned!(at(span)=> #input.seed_along(#value, #direction)),
        (Some(buffer), _) => quote_spanned!(at(span)=> #input.seed_into(#value, #buffer)),
        (None, _) => quote_spanned!(at(span)=> #input.seed(#value)),
    }
}

fn may_be_buffer(expr: &syn::Expr) -> bool {
    use syn::Expr::{Array, Lit, Macro, Repeat, Struct, Tuple, Unary};
    !matches!(expr, Array(_) | Lit(_) | Macro(_) | Repeat(_) | Struct(_) | Tuple(_) | Unary(_))
}

fn by_path(path: &syn::ExprPath, arguments: Vec<TokenStream>) -> TokenStream {
    if is_associated(path) {
        let (bridge, derivative) =
            (Bridge::path(last_name(&path.path), arguments.len()).declare(), path_derivative(path));
        return quote!(({ #bridge #derivative(#(#arguments),*) }));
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
    quote!({ #(let #declared = #rt::tag();)* #call })
}

fn by_closure(
    operator: Operator,
    closure: &syn::ExprClosure,
    arguments: &[TokenStream],
    errors: &mut Errors,
) -> TokenStream {
    let rt = names::private();
    let body = lower::closure(closure, errors);
    let facts = analysis::analyse(&body, &Bounds::default());
    let names: Vec<_> = (0..arguments.len()).map(|i| names::hygienic(&format!("input_{i}"))).collect();
    let statements =
        Emitter::new(&body, &facts, errors).twice(operator == Operator::Hvp).closure_of_operator(
            &names.iter().map(|name| quote!(#name)).collect::<Vec<_>>(),
            !operator.is_traced(),
        );
    let typed = |ty: Option<&syn::Type>| ty.map_or(quote!(#rt::Dual<_>), |ty| quote!(#rt::Dual<#ty>));
    let types = body.parameters.iter().map(|parameter| typed(parameter.ty.as_ref()));
    let output = typed(if let syn::ReturnType::Type(_, ty) = &closure.output { Some(ty) } else { None });
    // The closure gives `return` and `?` something to leave.
    quote! {
        #rt::apply((#(::core::convert::identity::<#types>(#arguments),)*), |(#(#names,)*)| -> #output { #statements })
    }
}
