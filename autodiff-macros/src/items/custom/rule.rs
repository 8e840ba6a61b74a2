//! The attribute's arguments and the rule's signature, parsed and checked.

use crate::items::overriding::MOST_PARAMETERS;
use crate::syntax::Errors;
use crate::syntax::bounds::{Bounds, call_signature, traits};
use crate::syntax::function::{Function, Parameter};
use crate::syntax::lifetimes::for_each_lifetime;
use crate::syntax::options::Options;
use crate::syntax::spelling::{bare, is_plainly_discrete, mentions, referent};
use proc_macro2::{Ident, Span, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{
    Error, ExprPath, Generics, ItemFn, Lifetime, ReturnType, Token, Type, TypeParamBound, parenthesized,
    parse_quote,
};

struct Arguments {
    original: ExprPath,
    wrt: Option<(Ident, Vec<Ident>)>,
    is_jvp: bool,
    /// `linear` or `differentiable`.
    second: Option<Ident>,
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (mut original, mut wrt, mut mode, mut second) = (None, None, None, None);
        while !input.is_empty() {
            let word = Ident::parse_any(input)?;
            let is_repeated = if word == "of" {
                input.parse::<Token![=]>()?;
                original.replace(input.parse()?).is_some()
            } else if word == "wrt" {
                let list;
                parenthesized!(list in input);
                let names = Punctuated::<_, Token![,]>::parse_terminated_with(&list, Ident::parse_any)?;
                wrt.replace((word.clone(), names.into_iter().collect())).is_some()
            } else if word == "jvp" || word == "vjp" {
                mode.replace(word.clone()).is_some()
            } else if word == "linear" || word == "differentiable" {
                second.replace(word.clone()).is_some()
            } else {
                return Err(Error::new(
                    word.span(),
                    "expected `of = ..`, `wrt(..)`, `jvp`, `linear` or `differentiable`",
                ));
            };
            if is_repeated {
                return Err(Error::new(
                    word.span(),
                    "a rule has one original, one `wrt(..)`, one mode and one second derivative",
                ));
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        let missing = || input.error("name the function that this is a rule for: `#[derivative(of = path)]`");
        Ok(Self {
            original: original.ok_or_else(missing)?,
            wrt,
            is_jvp: mode.is_some_and(|mode| mode == "jvp"),
            second,
        })
    }
}

/// What a rule says of its second derivative.
pub enum Second {
    Unknown,
    Zero,
    /// It returns one more closure, whose type is here.
    Given(Span),
    /// It is the derivative of the rule's own body.
    Derived,
}

pub struct Rule {
    pub original: ExprPath,
    pub is_jvp: bool,
    /// As written.
    pub function: Function,
    pub result: Type,
    pub closure_span: Span,
    pub second: Second,
    /// For each parameter, whether it is a `&mut` whose final tangent the closure deals with.
    pub is_written: Vec<bool>,
}

/// A rule's signature in a form that an impl can have, with a name for every lifetime.
pub struct Header {
    pub generics: Generics,
    pub parameters: Vec<Type>,
    pub result: Type,
}

impl Rule {
    pub fn parse(arguments: TokenStream, item: &mut ItemFn, errors: &mut Errors) -> Option<Self> {
        let Arguments { original, wrt, is_jvp, second: option } =
            syn::parse2(arguments).map_err(|error| errors.push(error)).ok()?;
        let is_derived = option.as_ref().is_some_and(|word| word == "differentiable");
        own_captures(item, is_derived);
        let is_listed = wrt.is_some();
        let mut function =
            Function::parse(&mut item.sig, Options { wrt, ..Options::default() }, &Bounds::default(), errors);
        for parameter in &mut function.parameters {
            // A closure has no tangent. The adapter checks that its captures are constant.
            parameter.is_wrt &= is_listed || !function.bounds.is_callable(&parameter.ty);
        }
        check_parameters(&function, errors);
        let Some((result, closure, second)) = value_and_closures(&function.output()) else {
            let span = match &item.sig.output {
                ReturnType::Default => item.sig.ident.span(),
                ReturnType::Type(_, output) => output.span(),
            };
            errors.at(
                span,
                "a rule returns the value of its original and a closure: `(f64, impl Fn(f64) -> f64)`",
            );
            return None;
        };
        if mentions(&result, |word| word == "impl") {
            errors.on(&result, "name the type of the result: it needs a tangent");
        }
        if matches!(referent(&result), Some((_, true))) {
            let message = "a derivative cannot follow what is written through the `&mut` that a rule returns; \
                           mark the original `#[differentiable]` instead";
            errors.on(&result, message);
        }
        let is_written = written(&function.parameters, &result, &closure, is_jvp);
        super::target::check(&original, errors);
        let second = match (option, second) {
            (None, None) => Second::Unknown,
            (None, Some(span)) => Second::Given(span),
            (Some(option), Some(_)) => {
                let message = format!(
                    "a rule is `{option}`, or returns a closure for its second derivative, but not both"
                );
                errors.on(option, message);
                return None;
            }
            (Some(_), None) if is_derived => {
                super::derived::mark(item, &function, errors);
                Second::Derived
            }
            (Some(_), None) => Second::Zero,
        };
        Some(Self { original, is_jvp, function, result, closure_span: closure.span(), second, is_written })
    }

    pub fn is_generic(&self) -> bool {
        let generics = &self.function.signature.generics;
        generics.lifetimes().count() < generics.params.len()
    }

    pub fn has_result(&self) -> bool {
        !is_unit(&self.result)
    }

    pub fn header(&self) -> Header {
        let mut names = NameLifetimes(Vec::new());
        let mut parameters: Vec<_> =
            self.function.parameters.iter().map(|parameter| parameter.ty.clone()).collect();
        parameters.iter_mut().for_each(|ty| for_each_lifetime(ty, |lifetime| names.name(lifetime)));
        let mut generics = self.function.signature.generics.clone();
        // A result can leave its lifetime out only if the parameters have exactly one.
        let only = names.0.first().or(generics.lifetimes().next().map(|first| &first.lifetime)).cloned();
        let mut result = self.result.clone();
        for_each_lifetime(&mut result, |lifetime| {
            if let (true, Some(only)) = (lifetime.ident == "_", &only) {
                *lifetime = only.clone();
            }
        });
        names.0.iter().for_each(|lifetime| generics.params.insert(0, parse_quote!(#lifetime)));
        Header { generics, parameters, result }
    }
}

struct NameLifetimes(Vec<Lifetime>);

impl NameLifetimes {
    fn name(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = Lifetime::new(&format!("'__{}", self.0.len()), Span::call_site());
            self.0.push(lifetime.clone());
        }
    }
}

fn check_parameters(function: &Function, errors: &mut Errors) {
    if let Some(receiver) = function.receiver() {
        errors.on(&receiver.pattern, "a rule is a free function; take the receiver as its first parameter");
    }
    for parameter in
        function.parameters.iter().filter(|parameter| mentions(&parameter.ty, |word| word == "impl"))
    {
        errors.on(&parameter.ty, "a rule names its type parameters; replace this `impl Trait` by one");
    }
    if function.parameters.len() > MOST_PARAMETERS {
        errors.on(
            function.name(),
            format!("a rule takes {MOST_PARAMETERS} parameters at most; group some in a struct"),
        );
    }
    if errors.count() == 0 && !function.parameters.iter().any(|parameter| parameter.is_wrt) {
        errors.on(function.name(), "this rule has no parameter to differentiate with respect to");
    }
}

fn is_unit(ty: &Type) -> bool {
    matches!(bare(ty), Type::Tuple(tuple) if tuple.elems.is_empty())
}

fn value_and_closures(output: &Type) -> Option<(Type, Type, Option<Span>)> {
    let Type::Tuple(syn::TypeTuple { elems: parts, .. }) = bare(output) else { return None };
    matches!(parts.len(), 2 | 3)
        .then(|| (parts[0].clone(), parts[1].clone(), parts.get(2).map(Spanned::span)))
}

/// Declares that the closure borrows nothing, which `impl Fn` alone does not say.
fn own_captures(item: &mut ItemFn, keeps_arguments: bool) {
    let ReturnType::Type(_, output) = &mut item.sig.output else { return };
    let Type::Tuple(pair) = &mut **output else { return };
    if !pair.elems.iter().skip(1).any(|part| matches!(part, Type::ImplTrait(_))) {
        return;
    }
    for part in pair.elems.iter_mut().skip(1) {
        if let Type::ImplTrait(closure) = part
            && !closure.bounds.iter().any(|bound| matches!(bound, TypeParamBound::Lifetime(_)))
        {
            closure.bounds.push(TypeParamBound::Lifetime(Lifetime::new("'static", closure.span())));
        }
    }
    // A closure that moves a `T` in needs `T: 'static`, as is true of every tangent. One that moves nothing does
    // not, and then generic callers need not promise it.
    if keeps_arguments || mentions(&item.block, |word| word == "move") {
        let output = output.clone();
        let captured = |name: &&Ident| keeps_arguments || mentions(&output, |word| word == *name);
        let names: Vec<_> = item
            .sig
            .generics
            .type_params()
            .map(|parameter| &parameter.ident)
            .filter(captured)
            .cloned()
            .collect();
        for name in names {
            let declared = item.sig.generics.type_params_mut().find(|declared| declared.ident == name);
            match declared.filter(|declared| !declared.bounds.is_empty()) {
                Some(declared) => declared.bounds.push(parse_quote!('static)),
                None => item.sig.generics.make_where_clause().predicates.push(parse_quote!(#name: 'static)),
            }
        }
    }
}

/// Which parameters are results too. A `&mut` outside `wrt` may be a generator or a log, whose type has no
/// tangent; the closure's signature shows whether it is meant as a result.
fn written(parameters: &[Parameter], result: &Type, closure: &Type, is_jvp: bool) -> Vec<bool> {
    let is_mutable = |parameter: &Parameter| {
        matches!(referent(&parameter.ty), Some((_, true))) && !is_plainly_discrete(&parameter.ty)
    };
    let every =
        usize::from(!is_unit(result)) + parameters.iter().filter(|parameter| is_mutable(parameter)).count();
    let takes_every = closure_signature(closure).is_some_and(|(inputs, output)| match (is_jvp, output) {
        (false, _) => inputs == every,
        (true, _) if every == 1 => true,
        (true, Some(Type::Tuple(outputs))) => {
            outputs.elems.len() == every
                && !matches!(bare(result), Type::Tuple(parts) if parts.elems.len() == every)
        }
        (true, _) => false,
    });
    let holds_floats = |parameter: &Parameter| mentions(&parameter.ty, |word| word == "f32" || word == "f64");
    let is_written =
        |parameter| is_mutable(parameter) && (takes_every || parameter.is_wrt || holds_floats(parameter));
    parameters.iter().map(is_written).collect()
}

/// The number of parameters of an `impl Fn(..) -> R`, and its `R`.
fn closure_signature(closure: &Type) -> Option<(usize, Option<&Type>)> {
    let Type::ImplTrait(closure) = bare(closure) else { return None };
    let signature = traits(&closure.bounds).find_map(call_signature)?;
    Some(match &signature.output {
        ReturnType::Default => (signature.inputs.len(), None),
        ReturnType::Type(_, output) => (signature.inputs.len(), Some(bare(output))),
    })
}
