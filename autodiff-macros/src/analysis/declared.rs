//! The floats and discrete values that the rest of the crate declares, which a body's own syntax does not show.
//!
//! Each is a guess. It comes with a *specimen*, an expression that has the same type as the value and names no
//! variable, by which rustc checks it.

use super::Table;
use super::types::{Shape, Type};
use crate::ir::{Binding, Body, Callee, Expr, ExprKind, LocalId, Pattern, Statement, Step};
use crate::syntax::declarations::{Declarations, Declared, Role, words};
use crate::syntax::function::Function;
use crate::syntax::names;
use crate::syntax::outline::Outline;
use crate::syntax::spelling::mentions;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::collections::{BTreeMap, HashMap};
use syn::spanned::Spanned;

pub struct Specimen {
    pub code: TokenStream,
    pub taken_for: Type,
    /// The first place that relies on it.
    pub span: Span,
}

pub struct Guesses {
    pub types: Table<Type>,
    /// By their spelling.
    pub specimens: BTreeMap<String, Specimen>,
}

impl Guesses {
    pub fn none(body: &Body) -> Self {
        Self { types: Table::new(body), specimens: BTreeMap::new() }
    }
}

/// Only a marked module is sure to have had its crate read.
pub fn guess(function: &Function, body: &Body) -> Guesses {
    let guesser = function.options.is_lenient.then(|| guessed(function, body)).flatten();
    guesser.map_or_else(|| Guesses::none(body), |it| it.guesses)
}

/// The values that seem to be arrays or references. Whatever relies on that must have rustc check it.
pub fn arrays(function: &Function, body: &Body) -> Table<Type> {
    guessed(function, body).map_or_else(|| Table::new(body), |it| it.arrays)
}

/// A name may mean anything in a body that declares items.
fn guessed<'a>(function: &Function, body: &'a Body) -> Option<Guesser<'a>> {
    let is_plain = !body.value.any(&|it| it.block().is_some_and(|it| it.declares()));
    let declarations = &Outline::around(function.name()).filter(|_| is_plain)?.declarations;
    let owner =
        function.home.as_ref().map_or(Declared::Other, |home| Declared::of(&home.ty, &Declared::Other));
    let (guesses, arrays) = (Guesses::none(body), Table::new(body));
    let mut guesser = Guesser { body, declarations, owner, locals: HashMap::new(), guesses, arrays };
    for parameter in &body.parameters {
        guesser.bind(&parameter.pattern, parameter.ty.as_ref().and_then(|ty| guesser.spelled(ty)));
    }
    body.value.walk(&mut |expr| guesser.visit(expr));
    Some(guesser)
}

#[derive(Clone)]
struct Value {
    ty: Declared,
    specimen: TokenStream,
}

struct Guesser<'a> {
    body: &'a Body,
    declarations: &'a Declarations,
    /// What `Self` means.
    owner: Declared,
    locals: HashMap<LocalId, Value>,
    guesses: Guesses,
    arrays: Table<Type>,
}

impl Guesser<'_> {
    fn visit(&mut self, expr: &Expr) {
        for statement in expr.block().iter().flat_map(|block| &block.statements) {
            if let Statement::Let(binding) = statement {
                let value = match &binding.ty {
                    Some(ty) => self.spelled(ty),
                    None => binding.value.as_ref().and_then(|value| self.value(value)),
                };
                self.bind(&binding.pattern, value);
            }
        }
        match &expr.kind {
            ExprKind::Let(pattern, scrutinee) => self.bind(pattern, self.value(scrutinee)),
            ExprKind::Match(scrutinee, arms) => {
                arms.iter().for_each(|arm| self.bind(&arm.pattern, self.value(scrutinee)))
            }
            _ => {}
        }
        // Whether a call needs its derivative is for rustc to say, which knows what else it may do.
        let value = self.value(expr);
        self.arrays[expr] = value.as_ref().and_then(|it| self.array(&it.ty)).unwrap_or_default();
        let value = value.filter(|it| expr.as_call().is_none() || self.scalar(&it.ty) == Type::Float);
        self.guesses.types[expr] = value.map(|value| self.relied_on(value, expr.span)).unwrap_or_default();
    }

    fn bind(&mut self, pattern: &Pattern, whole: Option<Value>) {
        let (Some(Value { ty, specimen }), written) = (whole, &pattern.written) else { return };
        for binding in &pattern.bindings {
            let Some(ty) = self.bound(binding, ty.clone()) else { continue };
            let name = &self.body.local(binding.local).name;
            let specimen = match binding.path.as_deref() {
                Some([]) => specimen.clone(),
                _ => quote!((match #specimen { #written => #name, _ => loop {} })),
            };
            let value = Value { ty, specimen };
            self.locals.insert(binding.local, value.clone());
            self.arrays[binding.local] = self.array(&value.ty).unwrap_or_default();
            self.guesses.types[binding.local] = self.relied_on(value, written.span());
        }
    }

    /// The type of a variable in a pattern for this one. A part that is matched through a reference is borrowed.
    fn bound(&self, binding: &Binding, mut ty: Declared) -> Option<Declared> {
        let (local, mut borrow) = (self.body.local(binding.local), None);
        for step in binding.path.as_ref().filter(|_| binding.by_reference.is_none())? {
            let Step::Field { variant, name } = step else { return None };
            while let Declared::Reference { is_mutable, referent } = self.declarations.resolved(&ty)? {
                (ty, borrow) = (*referent, Some(is_mutable && borrow != Some(false)));
            }
            ty = self.declarations.field(&ty, variant, name)?;
        }
        let is_variable = self.declarations.is_unused(Role::Constant, &local.name.to_string());
        match borrow {
            _ if binding.may_be_constant && !is_variable => None,
            None => Some(ty),
            Some(is_mutable) => (!local.is_mutable).then(|| ty.borrowed(is_mutable)),
        }
    }

    fn scalar(&self, ty: &Declared) -> Type {
        match self.declarations.resolved(ty) {
            Some(Declared::Float) => Type::Float,
            Some(Declared::Discrete) => Type::Discrete,
            Some(Declared::Reference { is_mutable: false, referent })
                if self.declarations.resolved(&referent) == Some(Declared::Float) =>
            {
                Type::Reference { is_mutable: false, referent: Box::new(Type::Float) }
            }
            _ => Type::Unknown,
        }
    }

    fn array(&self, ty: &Declared) -> Option<Type> {
        Some(match self.declarations.resolved(ty)? {
            Declared::Array(element) => {
                let element = self.array(&element).unwrap_or_else(|| self.scalar(&element));
                Type::Sequence(Box::new(element), Shape::Array)
            }
            Declared::Reference { is_mutable, referent } => {
                Type::Reference { is_mutable, referent: Box::new(self.array(&referent).unwrap_or_default()) }
            }
            _ => return None,
        })
    }

    fn relied_on(&mut self, value: Value, span: Span) -> Type {
        let ty = self.scalar(&value.ty);
        if ty != Type::Unknown {
            let specimen = Specimen { code: value.specimen, taken_for: ty.clone(), span };
            self.guesses.specimens.entry(specimen.code.to_string()).or_insert(specimen);
        }
        ty
    }

    /// A value of this type, unless its spelling says all that is known.
    fn spelled(&self, ty: &syn::Type) -> Option<Value> {
        let (rt, declared) = (names::private(), Declared::of(ty, &self.owner));
        let is_whole = !mentions(ty, |word| word == "_" || word == "impl");
        (is_whole
            && matches!(
                peeled(&declared),
                Declared::Named(_) | Declared::Applied(_) | Declared::Array(_) | Declared::Fallible(..)
            ))
        .then(|| Value { ty: declared, specimen: quote!(#rt::Tag::<#ty>.conjure()) })
    }

    fn value(&self, expr: &Expr) -> Option<Value> {
        match &expr.kind {
            ExprKind::Local(local) => self.locals.get(local).cloned(),
            ExprKind::Item(path) => {
                Some(Value { ty: self.named(Role::Constant, path)?, specimen: quote!(#path) })
            }
            ExprKind::Cast(_, ty) => self.spelled(ty),
            ExprKind::Field(base, member) => {
                let Value { ty, specimen } = self.value(base)?;
                let ty = self.declarations.field(peeled(&ty), "", &member.to_token_stream().to_string())?;
                Some(Value { ty, specimen: quote!((#specimen.#member)) })
            }
            ExprKind::Try { operand, .. } => {
                let (rt, Value { ty, specimen }) = (names::private(), self.value(operand)?);
                Some(Value {
                    ty: self.declarations.output(&ty)?,
                    specimen: quote!(#rt::output_of(#specimen)),
                })
            }
            ExprKind::Block(None, block) => self.joined(block.tail.as_deref()),
            ExprKind::Match(_, arms) => self.joined(arms.iter().map(|arm| &arm.body)),
            ExprKind::Deref(pointer) => {
                let Value { ty: Declared::Reference { referent: ty, .. }, specimen } = self.value(pointer)?
                else {
                    return None;
                };
                Some(Value { ty: *ty, specimen: quote!((*#specimen)) })
            }
            ExprKind::Borrow { is_mutable, place } => {
                let (Value { ty, specimen }, mutability) =
                    (self.value(place)?, is_mutable.then(|| quote!(mut)));
                Some(Value { ty: ty.borrowed(*is_mutable), specimen: quote!((&#mutability #specimen)) })
            }
            ExprKind::Call(call) => {
                let (ty, callee) = match &call.callee {
                    Callee::Function(path) | Callee::Associated(path) => {
                        (self.named(Role::Function, path)?, quote!(#path))
                    }
                    Callee::Method { receiver, name, turbofish: None } => {
                        let Value { ty, specimen } = self.value(receiver)?;
                        let result =
                            self.declarations.member(Role::Function, peeled(&ty), &name.to_string())?;
                        (result, quote!(#specimen.#name))
                    }
                    _ => return None,
                };
                let rt = names::private();
                let arguments = call.arguments.iter().map(|_| quote!(#rt::Tag.conjure()));
                Some(Value { ty, specimen: quote!(#callee(#(#arguments),*)) })
            }
            _ => None,
        }
    }

    /// The value of the first alternative that has one. Only a pointer could be coerced to another type.
    fn joined<'e>(&self, alternatives: impl IntoIterator<Item = &'e Expr>) -> Option<Value> {
        let value = alternatives.into_iter().find_map(|it| self.value(it))?;
        (!matches!(self.declarations.resolved(&value.ty)?, Declared::Reference { .. })).then_some(value)
    }

    fn named(&self, role: Role, path: &syn::ExprPath) -> Option<Declared> {
        match words(&path.path).filter(|_| path.qself.is_none())?.as_slice() {
            [first, name] if first == "Self" => self.declarations.member(role, &self.owner, name),
            words => self.declarations.find(role, words),
        }
    }
}

fn peeled(ty: &Declared) -> &Declared {
    if let Declared::Reference { referent, .. } = ty { peeled(referent) } else { ty }
}
