//! The passes, in order.

use super::signature::{Form, Signature};
use super::std_traits::replace_self;
use super::validity::Validity;
use super::{as_written, dump, overriding, witness};
use crate::analysis::certainty::holds_floats;
use crate::analysis::{self, Facts};
use crate::emit::{Emitter, Unit, Watched};
use crate::ir::{Body, Expr};
use crate::lower::{self, Outside};
use crate::optimise::registers::{is_small, is_worth_compiling};
use crate::optimise::{arrays, closures};
use crate::resolve::{companion, hiding};
use crate::syntax::function::{Function, Parameter};
use crate::syntax::spelling::{self, last_name, mentions, referent};
use crate::syntax::{Errors, names};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// How a derivative is called.
#[derive(Clone, Copy, PartialEq)]
pub enum Calling {
    /// It returns an `Invocation`, so that a compiled caller can run it in its own way and inline its reverse.
    Deferred,
    /// It returns a `Dual`, and all its values come and go with slots.
    Completed,
    /// The same for indexing, which only finds a place. It is never worth compiling, and no rule can replace it.
    Indexing,
}

/// The statements of a function's derivative.
///
/// They expect each of `signature.names` to be a `Dual` that does not show `wrt`, except for a receiver,
/// of which it is only the shadow. If there are errors they only type-check, so that callers stay quiet.
pub fn statements(
    function: &Function,
    signature: &Signature,
    block: &syn::Block,
    calling: Calling,
    errors: &mut Errors,
) -> TokenStream {
    if function.options.is_unreached {
        return as_written::unreached(function, signature);
    } else if is_only_linted() {
        let obstacle = syn::Error::new(function.name().span(), "clippy has skipped its derivative");
        return as_written::despite(&obstacle, function, signature);
    }
    let before = errors.count();
    // A macro that is given only constants, and keeps to itself, is best left to rustc.
    let (needed, spare) = match Outside::of(block) {
        Some(outside) if outside.reaches_into(block) => (outside, None),
        spare => (Outside::default(), spare),
    };
    let mut derived = derive(function, signature, block, calling, needed, errors);
    if let Some(outside) = spare.filter(|_| derived.is_none()) {
        errors.take_from(before);
        derived = derive(function, signature, block, calling, outside, errors);
    }
    derived.unwrap_or_else(|| match function.options.is_lenient.then(|| errors.take_from(before)).flatten() {
        Some(obstacle) => as_written::despite(&obstacle, function, signature),
        None => {
            let (rt, output) = (names::private(), &signature.output);
            let output = Some(quote!(::<#output>)).filter(|_| !mentions(output, |word| word == "impl"));
            quote!(#rt::Tag #output.conjure())
        }
    })
}

/// `None` if there are errors.
fn derive(
    function: &Function,
    signature: &Signature,
    block: &syn::Block,
    calling: Calling,
    outside: Outside,
    errors: &mut Errors,
) -> Option<TokenStream> {
    let (rt, errors_before) = (names::private(), errors.count());
    let mut body = lower::function(function, &closures::write_out(function, block), outside, errors);
    arrays::index(function, &mut body);
    let facts = analysis::analyse(&body, &function.bounds, analysis::declared::guess(function, &body));
    analysis::features::check(&body, &facts, errors);
    let checks = entry_checks(function, signature, &body, &facts);
    let argument = |(name, form): (&syn::Ident, &Form)| match form {
        Form::Items => quote!(#rt::tracked(#name)),
        _ => quote!(#name),
    };
    let arguments: Vec<_> = signature.names.iter().zip(&signature.forms).map(argument).collect();
    // A unit takes `self` under another name, which the format string of an unknown macro would not know, and must name its result.
    let needs_self = spelling::formats_self(block) && body.value.any(&Expr::is_unseen);
    let is_compiled = !mentions(function.output(), |word| word == "impl")
        && !needs_self
        && match calling {
            Calling::Deferred => true,
            // A short one that is not inlined would only make its recursion's frames larger.
            Calling::Completed => {
                is_worth_compiling(&body.value, &facts) || is_small(function.name(), &body.value, &facts)
            }
            Calling::Indexing => false,
        };
    let (code, unit) = Emitter::new(&body, &facts, errors)
        .linking(&function.options.linked)
        .returning(&function.output())
        .twice(function.options.is_twice)
        .lenient(function.options.is_lenient)
        .watched(watched(function, signature, &body, &facts).filter(|_| calling != Calling::Indexing))
        .function(function.name(), &arguments, is_compiled);
    if errors.count() > errors_before || function.signature.asyncness.is_some() {
        return None;
    }
    let statements = quote!(#checks #code);
    dump::show_if_asked(function.name(), &statements);
    let validity = Validity::of(function, block);
    let submissions = witness::submissions(function, signature, block, &body, &facts, validity.as_ref());
    let statements = match validity {
        Some(validity) => validity.guard(signature, statements),
        None => statements,
    };
    let rule = (calling != Calling::Indexing).then(|| overriding::prologue(function, signature));
    let Some(unit) = unit else { return Some(quote!(#submissions #rule #statements)) };
    // Compiled code runs only where no rule replaces any marked function.
    let way = Unit::way();
    let call =
        call_of(&unit, function, signature, quote!(#submissions if #way.is_dynamic() { #rule } #statements));
    Some(if calling == Calling::Deferred { call } else { quote!(#call.answer()) })
}

/// Whether this is `cargo clippy -- --cfg autodiff_skip`. A derivative allows every lint, and is most of clippy's work.
fn is_only_linted() -> bool {
    std::env::var("CLIPPY_ARGS").is_ok_and(|arguments| arguments.contains("autodiff_skip"))
}

/// The call of a unit that has these statements. It captures nothing, so the receiver is one more argument.
fn call_of(unit: &Unit, function: &Function, signature: &Signature, statements: TokenStream) -> TokenStream {
    let (rt, this) = (names::private(), function.self_as("own"));
    let renamed = |code| match function.receiver() {
        Some(_) => replace_self(code, Some(&this), &quote!(Self::Output)),
        None => code,
    };
    let operand = |(parameter, name): (&Parameter, &syn::Ident)| {
        let (value, pattern) = (parameter.name(), &parameter.pattern);
        match parameter.is_receiver {
            true => (
                quote!(#rt::Dual { value: #value, shadow: #name }),
                renamed(quote!(#rt::Dual { value: #pattern, shadow: #name })),
            ),
            false => (quote!(#name), quote!(#name)),
        }
    };
    let (duals, patterns): (Vec<_>, Vec<_>) =
        function.parameters.iter().zip(&signature.names).map(operand).unzip();
    unit.call((&duals, &patterns), signature.primal_output(), &renamed(statements))
}

/// What the checker is shown of a function. An opaque result has no type by which to see its floats, and a map
/// is `Differentiable` only if its keys borrow nothing, which rustc cannot be asked.
fn watched(function: &Function, signature: &Signature, body: &Body, facts: &Facts) -> Option<Watched> {
    let is_map = |word: &syn::Ident| word == "HashMap" || word == "BTreeMap";
    let is_shown = |&position: &usize| {
        let mut locals = body.parameters[position].pattern.locals();
        signature.forms[position] != Form::Items
            && !mentions(&function.parameters[position].ty, is_map)
            && (function.parameters[position].is_wrt || locals.any(|local| holds_floats(&facts.types[local])))
    };
    let shown = (0..signature.names.len()).filter(is_shown);
    let arguments =
        shown.map(|position| parts(&function.parameters[position], &signature.names[position])).collect();
    (!mentions(function.output(), |word| word == "impl" || is_map(word)))
        .then(|| Watched { name: function.name().clone(), arguments })
}

/// That the parameters outside `wrt` are constant, and that a bound named `Float` is num-traits'.
fn entry_checks(function: &Function, signature: &Signature, body: &Body, facts: &Facts) -> TokenStream {
    let mut checks = TokenStream::new();
    for (position, parameter) in function.parameters.iter().enumerate() {
        let locals = || body.parameters[position].pattern.locals();
        if parameter.is_wrt {
            continue;
        } else if locals().any(|local| facts.usefulness.useful[local])
            && !locals().all(|local| facts.activity.varies[local])
        {
            checks.extend(expect_constant(function, parameter, &signature.names[position]));
        } else if locals().any(|local| facts.aliases[local].may_lend() && !facts.activity.varies[local]) {
            checks.extend(expect_no_loan(function, parameter, &signature.names[position]));
        }
    }
    for (.., bound) in function.bounds.all.iter().filter(|it| last_name(&it.2.path) == "Float") {
        let answer =
            companion::ask_trait(&bound.path, quote!(marked()), hiding::expect_float_trait(&bound.path));
        checks.extend(quote!(#answer;));
    }
    checks
}

/// A statement that panics if the argument in `name` varies.
fn expect_constant(function: &Function, parameter: &Parameter, name: &syn::Ident) -> TokenStream {
    expect(&is_constant(function, parameter, name), function, parameter)
}

/// A statement that panics if code that no shadow follows could change what varies through the argument in `name`.
pub fn expect_no_loan(function: &Function, parameter: &Parameter, name: &syn::Ident) -> TokenStream {
    let (rt, (value, _)) = (names::private(), parts(parameter, name));
    let is_constant = is_constant(function, parameter, name);
    match referent(&parameter.ty) {
        Some((_, false)) => quote!(),
        Some((_, true)) => expect(&is_constant, function, parameter),
        None if function.bounds.is_iterable(&parameter.ty) || function.bounds.is_callable(&parameter.ty) => {
            quote!()
        }
        None => expect(
            &quote!((&&&&&#rt::tag_of(&#value)).lending().is_none() || #is_constant),
            function,
            parameter,
        ),
    }
}

fn expect(condition: &TokenStream, function: &Function, parameter: &Parameter) -> TokenStream {
    let (rt, pattern, function) = (names::private(), &parameter.pattern, function.name().to_string());
    let parameter = parameter.name().map_or_else(|| quote!(#pattern).to_string(), ToString::to_string);
    quote!({ use #rt::methods::*; #rt::expect_constant(#condition, #parameter, #function); })
}

/// The value and the shadow of the argument in `name`.
fn parts(parameter: &Parameter, name: &syn::Ident) -> (TokenStream, TokenStream) {
    match parameter.is_receiver {
        true => (parameter.name().to_token_stream(), quote!(#name)),
        false => (quote!(#name.value), quote!(#name.shadow)),
    }
}

pub fn is_constant(function: &Function, parameter: &Parameter, name: &syn::Ident) -> TokenStream {
    let (rt, (value, shadow)) = (names::private(), parts(parameter, name));
    let is_zero = if function.bounds.is_callable(&parameter.ty) {
        quote!(!#rt::captures_vary(&#shadow))
    } else if referent(&parameter.ty).is_some() {
        quote!(#rt::referent(#rt::Slot::new(#shadow.duplicate()).place()).is_constant(&*#value))
    } else {
        quote!(#shadow.is_zero())
    };
    match spelling::is_plainly_discrete(&parameter.ty) {
        true => quote!(({ use #rt::methods::*; (&&#rt::tag_of(&#value)).holds_no_float() } || #is_zero)),
        false => is_zero,
    }
}
