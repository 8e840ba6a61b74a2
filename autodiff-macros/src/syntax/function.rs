//! A function or method that is to be differentiated, with its `wrt` worked out.

use super::Errors;
use super::bounds::Bounds;
use super::options::{Options, take_attribute};
use super::spelling::{is_float, is_plainly_discrete, mentions, names_self, referent};
use proc_macro2::Ident;
use quote::{ToTokens, quote};
use syn::{FnArg, Pat, ReceiverKind, ReturnType, Signature, Type, parse_quote};

pub struct Function {
    /// Without the attributes that only this macro knows.
    pub signature: Signature,
    /// The receiver comes first.
    pub parameters: Vec<Parameter>,
    pub options: Options,
    /// The function's own, and those of its impl or trait.
    pub bounds: Bounds,
    /// The marked impl or trait that it is in.
    pub home: Option<Home>,
    /// It is in some impl or trait, marked or not.
    pub is_associated: bool,
}

#[derive(Clone)]
pub struct Home {
    /// `Self`, in a trait.
    pub ty: Type,
    pub of_trait: Option<syn::Path>,
    pub generics: syn::Generics,
    /// An impl's `type Output`.
    pub output: Option<Type>,
}

pub struct Parameter {
    pub pattern: Pat,
    pub ty: Type,
    pub is_receiver: bool,
    pub is_wrt: bool,
}

impl Parameter {
    pub fn name(&self) -> Option<&Ident> {
        if let Pat::Ident(name) = &self.pattern { Some(&name.ident) } else { None }
    }

    /// A `&mut` outside `wrt`, which starts as a constant and may be given varying values.
    pub fn is_scratch(&self) -> bool {
        !self.is_wrt && !is_plainly_discrete(&self.ty) && matches!(referent(&self.ty), Some((_, true)))
    }
}

impl Function {
    /// Takes `#[no_derivative]` off the parameters of `signature`, which the caller then emits as written.
    pub fn parse(signature: &mut Signature, options: Options, outer: &Bounds, errors: &mut Errors) -> Self {
        if let Some(word) = &signature.asyncness {
            errors.on(
                word,
                "an `async` function cannot be differentiated; move the arithmetic into a plain one",
            );
        }
        let mut parameters = Vec::new();
        for input in &mut signature.inputs {
            let (attributes, pattern, ty, is_receiver) = match input {
                FnArg::Typed(typed) => (&mut typed.attrs, (*typed.pat).clone(), (*typed.ty).clone(), false),
                FnArg::Receiver(receiver) => {
                    let (pattern, ty) = (receiver_pattern(receiver), receiver_type(receiver));
                    (&mut receiver.attrs, pattern, ty, true)
                }
            };
            let left_out = take_attribute(attributes, "no_derivative");
            if let (Some(attribute), Some(_)) = (&left_out, &options.wrt) {
                errors.on(attribute, "use either `wrt(..)` or `#[no_derivative]` on parameters, not both");
            }
            let is_wrt = left_out.is_none() && !is_plainly_discrete(&ty);
            parameters.push(Parameter { pattern, ty, is_receiver, is_wrt });
        }
        if let Some((_, names)) = &options.wrt {
            select(&mut parameters, names, errors);
        }
        let bounds = outer.clone().with(&signature.generics);
        let is_associated = signature.receiver().is_some() || mentions(&*signature, |word| word == "Self");
        Self { signature: signature.clone(), parameters, options, bounds, home: None, is_associated }
    }

    pub fn name(&self) -> &Ident {
        &self.signature.ident
    }

    pub fn receiver(&self) -> Option<&Parameter> {
        self.parameters.first().filter(|first| first.is_receiver)
    }

    /// The type of a parameter, with `Self` spelled out if that is a float.
    pub fn type_of(&self, parameter: &Parameter) -> Type {
        let is_self = parameter.ty.to_token_stream().to_string() == "Self";
        self.home
            .as_ref()
            .map(|home| &home.ty)
            .filter(|ty| is_self && is_float(ty))
            .unwrap_or(&parameter.ty)
            .clone()
    }

    /// Another name for `self`. It keeps its hygiene, or rustc would report its errors at the attribute.
    pub fn self_as(&self, role: &str) -> Ident {
        let span = self.receiver().and_then(Parameter::name).unwrap_or(self.name()).span();
        Ident::new(&format!("__{role}"), span)
    }

    /// For `&self` and `&mut self`, whether it is mutable.
    pub fn borrows_self(&self) -> Option<bool> {
        let (ty, is_mutable) = referent(&self.receiver()?.ty)?;
        (quote!(#ty).to_string() == "Self").then_some(is_mutable)
    }

    /// Whether it neither takes nor returns a `Self`, so that a trait's other methods can call it unsized.
    pub fn is_static(&self) -> bool {
        let types = self.parameters.iter().map(|parameter| parameter.ty.clone()).chain([self.output()]);
        !names_self(quote!(#(#types,)*))
    }

    pub fn output(&self) -> Type {
        match &self.signature.output {
            ReturnType::Default => parse_quote!(()),
            ReturnType::Type(_, ty) if matches!(**ty, Type::Never(_)) => {
                let rt = super::names::private();
                parse_quote!(#rt::Never)
            }
            ReturnType::Type(_, ty) => (**ty).clone(),
        }
    }
}

fn select(parameters: &mut [Parameter], names: &[Ident], errors: &mut Errors) {
    let by_default: Vec<_> = parameters.iter_mut().map(|it| std::mem::take(&mut it.is_wrt)).collect();
    let (mut latest, mut has_unknown) = (None, false);
    for name in names {
        let Some(position) = parameters.iter().position(|parameter| parameter.name() == Some(name)) else {
            let known: Vec<_> =
                parameters.iter().filter_map(Parameter::name).map(|name| format!("`{name}`")).collect();
            errors
                .on(name, format!("no parameter is named `{name}`; the parameters are {}", known.join(", ")));
            has_unknown = true;
            continue;
        };
        if parameters[position].is_wrt {
            errors.on(name, format!("`{name}` is listed twice"));
        } else if is_plainly_discrete(&parameters[position].ty) {
            errors.on(name, format!("`{name}` is discrete, so it has no derivative; leave it out of `wrt`"));
        } else if let Some((_, before)) = latest.filter(|&(before, _)| position < before) {
            errors.on(name, format!("list `{name}` before `{before}`: tangents come in parameter order"));
        }
        parameters[position].is_wrt = true;
        latest = Some((position, name));
    }
    // Any parameter may have been meant, and callers must not be blamed for it.
    if has_unknown {
        parameters.iter_mut().zip(by_default).for_each(|(parameter, is_wrt)| parameter.is_wrt = is_wrt);
    }
}

fn receiver_pattern(receiver: &syn::Receiver) -> Pat {
    let (mutability, ident) = (receiver.mutability, Ident::new("self", receiver.self_token.span));
    Pat::Ident(syn::PatIdent { attrs: Vec::new(), by_ref: None, mutability, ident, subpat: None })
}

fn receiver_type(receiver: &syn::Receiver) -> Type {
    match &receiver.kind {
        ReceiverKind::Reference(_, lifetime, mutability) => parse_quote!(& #lifetime #mutability Self),
        ReceiverKind::Typed(_, ty) => (**ty).clone(),
        _ => parse_quote!(Self),
    }
}
