//! What kind of thing a rule is for, as far as the spelling of `of = ..` shows.

use super::rule::{Header, Rule};
use crate::syntax::Errors;
use crate::syntax::spelling::{bare, is_associated, last_name, named, referent, type_arguments};
use proc_macro2::{Ident, Span};
use syn::{ExprPath, Type};

/// The method and trait of each operator, and its number of operands.
const OPERATORS: [(&str, &str, usize); 22] = [
    ("add", "Add", 2),
    ("sub", "Sub", 2),
    ("mul", "Mul", 2),
    ("div", "Div", 2),
    ("rem", "Rem", 2),
    ("bitand", "BitAnd", 2),
    ("bitor", "BitOr", 2),
    ("bitxor", "BitXor", 2),
    ("shl", "Shl", 2),
    ("shr", "Shr", 2),
    ("add_assign", "AddAssign", 2),
    ("sub_assign", "SubAssign", 2),
    ("mul_assign", "MulAssign", 2),
    ("div_assign", "DivAssign", 2),
    ("rem_assign", "RemAssign", 2),
    ("bitand_assign", "BitAndAssign", 2),
    ("bitor_assign", "BitOrAssign", 2),
    ("bitxor_assign", "BitXorAssign", 2),
    ("shl_assign", "ShlAssign", 2),
    ("shr_assign", "ShrAssign", 2),
    ("neg", "Neg", 1),
    ("not", "Not", 1),
];

pub enum Target {
    Function,
    Method {
        owner: Box<Type>,
    },
    /// With the name of its trait.
    Operator(Ident),
    /// `Type::add` is the operator if the type has this trait, and otherwise an inherent method.
    OperatorOrMethod {
        owner: Box<Type>,
        operator: Ident,
    },
}

pub fn check(original: &ExprPath, errors: &mut Errors) {
    let is_place = ["Index", "IndexMut", "Deref", "DerefMut"].contains(&qualifier(original).as_str());
    if is_associated(original) && last_name(&original.path) == "clone" {
        errors.on(
            original,
            "a clone's derivative is always that of a copy; give the rule to a method of another name",
        );
    }
    if is_place {
        let message = "indexing and dereferencing give a place, which a rule cannot; mark the impl \
                       `#[differentiable]`, or give the rule to a method that returns the value";
        errors.on(original, message);
    }
}

/// The type or trait that the path spells before the function's name, or nothing for a free function.
pub fn qualifier(original: &ExprPath) -> String {
    match (original.path.segments.iter().rev().nth(1), &original.qself) {
        (Some(segment), _) if is_associated(original) => segment.ident.to_string(),
        (_, Some(qself)) => named(&qself.ty).map(|(name, _)| name).unwrap_or_default(),
        _ => String::new(),
    }
}

impl Target {
    pub fn of(rule: &Rule, header: &Header) -> Self {
        let original = &rule.original;
        if !is_associated(original) {
            return Self::Function;
        }
        let (name, qualifier) = (last_name(&original.path), qualifier(original));
        let first = &header.parameters[0];
        let receiver = referent(first).map_or(first, |(referent, _)| referent);
        let owner = Box::new(owner(rule, &qualifier, receiver, &header.result));
        let operator = OPERATORS
            .iter()
            .find(|&&(method, _, operands)| name == method && operands == header.parameters.len());
        let Some(&(method, operator, _)) = operator else { return Self::Method { owner } };
        let operator = Ident::new(operator, Span::call_site());
        if operator == qualifier {
            return Self::Operator(operator);
        }
        // An operator takes its left operand by value, unless it assigns to it.
        let fits =
            referent(first).map(|(_, is_mutable)| is_mutable) == method.ends_with("_assign").then_some(true);
        match fits && original.qself.is_none() {
            true if rule.is_generic() => Self::Operator(operator),
            true => Self::OperatorOrMethod { owner, operator },
            false => Self::Method { owner },
        }
    }
}

/// The type that has the method. The signature spells it in full, where the path may leave its generics out.
///
/// A name that the signature does not have is taken for a trait's, unless it is written `<Type>::function`.
fn owner(rule: &Rule, qualifier: &str, receiver: &Type, result: &Type) -> Type {
    let in_signature = |name: &str| [receiver, result].into_iter().find_map(|ty| find(ty, name));
    let implementor =
        || [receiver, result].into_iter().find(|ty| rule.function.bounds.has_any(ty, &[qualifier])).cloned();
    let owner = match rule.original.qself.as_ref().map(|qself| (&*qself.ty, named(&qself.ty))) {
        Some((spelled, Some((name, _)))) => in_signature(&name).or_else(|| Some(spelled.clone())),
        Some((_, None)) => None,
        None => in_signature(qualifier).or_else(implementor),
    };
    owner.unwrap_or_else(|| receiver.clone())
}

/// The type called `name`, in `ty` or among its arguments.
fn find(ty: &Type, name: &str) -> Option<Type> {
    let Type::Path(path) = bare(ty) else { return None };
    let last = path.path.segments.last()?;
    if last.ident == name {
        return Some(ty.clone());
    }
    type_arguments(last).into_iter().find_map(|argument| find(argument, name))
}
