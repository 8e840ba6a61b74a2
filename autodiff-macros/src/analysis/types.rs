//! The types that syntax shows: signatures, annotations, literals, casts and what follows from them.
//!
//! Anything else is `Unknown`, and is left to rustc and the runtime's traits. The derivative has rustc check that
//! each name in an annotation means std's type, and that each call which is taken to be discrete is.

use super::Table;
use crate::ir::{
    Block, Body, Call, Callee, Expr, ExprKind, Form, LocalId, Pattern, Statement, Step, member_name,
};
use crate::syntax::bounds::Bounds;
use crate::syntax::spelling::{self, bare, last_name};
use crate::syntax::{hints, known};
use std::collections::BTreeSet;

#[derive(Clone, Default, PartialEq, Debug)]
pub enum Type {
    #[default]
    Unknown,
    Float,
    /// Anything that holds no float.
    Discrete,
    /// A closure or function, behind any number of pointers.
    Callable,
    Reference {
        is_mutable: bool,
        referent: Box<Type>,
    },
    Sequence(Box<Type>, Shape),
    Tuple(Vec<Type>),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Shape {
    Slice,
    Array,
    Vec,
}

impl Type {
    fn reference(is_mutable: bool, referent: Self) -> Self {
        match referent {
            Self::Discrete | Self::Callable => referent,
            _ => Self::Reference { is_mutable, referent: Box::new(referent) },
        }
    }

    fn sequence(element: Self, shape: Shape) -> Self {
        if element == Self::Discrete { element } else { Self::Sequence(Box::new(element), shape) }
    }

    fn tuple(fields: Vec<Self>) -> Self {
        if fields.iter().all(|field| *field == Self::Discrete) { Self::Discrete } else { Self::Tuple(fields) }
    }

    pub fn spelled(ty: &syn::Type, bounds: &Bounds) -> Self {
        let inner = |ty| Self::spelled(ty, bounds);
        match (bare(ty), spelling::named(ty)) {
            _ if spelling::is_float(ty) => Self::Float,
            _ if spelling::is_plainly_discrete(ty) && !spelling::mentions(ty, is_table) => Self::Discrete,
            _ if bounds.is_callable(ty) => Self::Callable,
            (syn::Type::Reference(to), _) => Self::reference(to.mutability.is_some(), inner(&to.elem)),
            (syn::Type::Slice(of), _) => Self::sequence(inner(&of.elem), Shape::Slice),
            (syn::Type::Array(of), _) => Self::sequence(inner(&of.elem), Shape::Array),
            (syn::Type::Tuple(of), _) => Self::tuple(of.elems.iter().map(inner).collect()),
            (_, Some((name, of))) if name == "Vec" && of.len() == 1 => {
                Self::sequence(inner(of[0]), Shape::Vec)
            }
            _ => Self::Unknown,
        }
    }

    fn or(self, guess: &Self) -> Self {
        if self == Self::Unknown { guess.clone() } else { self }
    }

    /// The type behind any references.
    pub fn peeled(&self) -> &Self {
        if let Self::Reference { referent, .. } = self { referent.peeled() } else { self }
    }

    pub fn is_shared_reference(&self) -> bool {
        matches!(self, Self::Reference { is_mutable: false, .. })
    }

    /// Whether it is known in full, and so holds no mutable reference or closure that is not visible here.
    pub fn is_plain_data(&self) -> bool {
        match self {
            Self::Float | Self::Discrete => true,
            Self::Sequence(element, _) => element.is_plain_data(),
            Self::Tuple(fields) => fields.iter().all(Self::is_plain_data),
            Self::Unknown | Self::Callable | Self::Reference { .. } => false,
        }
    }

    /// Such an array is `Copy`, and borrows nothing.
    pub fn is_array_of_floats(&self) -> bool {
        matches!(self, Self::Sequence(element, Shape::Array) if **element == Self::Float || element.is_array_of_floats())
    }

    pub fn cannot_lend(&self) -> bool {
        self.is_plain_data() || self.is_shared_reference()
    }

    pub fn element(&self) -> Self {
        match self.peeled() {
            Self::Sequence(element, _) => (**element).clone(),
            Self::Discrete => Self::Discrete,
            _ => Self::Unknown,
        }
    }

    fn field(&self, name: &str) -> Self {
        match (self.peeled(), name.parse::<usize>()) {
            (Self::Tuple(fields), Ok(position)) => fields.get(position).cloned().unwrap_or_default(),
            (Self::Discrete, _) => Self::Discrete,
            _ => Self::Unknown,
        }
    }

    fn referent(&self) -> Self {
        match self {
            Self::Reference { referent, .. } => (**referent).clone(),
            Self::Discrete | Self::Callable => self.clone(),
            Self::Sequence(element, _) => Self::Sequence(element.clone(), Shape::Slice),
            _ => Self::Unknown,
        }
    }

    /// `part`, as a pattern or a `for` sees it when it looks through the references around `self`.
    fn seen_through(&self, part: Self) -> Self {
        match self {
            Self::Reference { is_mutable, referent } if !matches!(**referent, Self::Reference { .. }) => {
                if part == Self::Unknown && !matches!(**referent, Self::Sequence(..)) {
                    part
                } else {
                    Self::reference(*is_mutable, part)
                }
            }
            Self::Reference { .. } => Self::Unknown,
            _ => part,
        }
    }

    fn step(&self, step: &Step) -> Self {
        match step {
            Step::Deref => self.referent(),
            Step::Field { name, .. } => self.seen_through(self.field(name)),
            Step::FromStart(_) | Step::FromEnd(_) => self.seen_through(self.element()),
            Step::Between(..) => {
                let is_array = matches!(self.peeled(), Self::Sequence(_, Shape::Array));
                self.seen_through(Self::sequence(
                    self.element(),
                    if is_array { Shape::Array } else { Shape::Slice },
                ))
            }
        }
    }
}

pub fn infer(body: &Body, bounds: &Bounds, guesses: &Table<Type>) -> Table<Type> {
    let mut inference =
        Inference { body, types: Table::new(body), bounds, guesses, integers: BTreeSet::new() };
    // Only integers and `char` can bound a range that a `for` steps through.
    body.value.walk(&mut |expr| {
        if let ExprKind::For(each) = &expr.kind
            && let ExprKind::Range(..) = each.source.kind
        {
            let locals = each.source.children().into_iter().filter_map(Expr::as_local);
            locals.for_each(|local| inference.types[local] = Type::Discrete);
        }
    });
    for parameter in &body.parameters {
        inference.parameter(&parameter.pattern, parameter.ty.as_ref());
    }
    inference.expr(&body.value);
    inference.types
}

struct Inference<'b> {
    body: &'b Body,
    types: Table<Type>,
    bounds: &'b Bounds,
    guesses: &'b Table<Type>,
    /// The discrete variables that are known not to be ranges.
    integers: BTreeSet<LocalId>,
}

impl Inference<'_> {
    fn annotated(&self, annotation: Option<&syn::Type>, inferred: Type) -> Type {
        annotation.map_or(inferred, |ty| Type::spelled(ty, self.bounds))
    }

    fn parameter(&mut self, pattern: &Pattern, ty: Option<&syn::Type>) {
        self.bind(pattern, &self.annotated(ty, Type::Unknown));
        if ty.and_then(spelling::named).is_some_and(|(name, _)| name == "usize") {
            self.integers.extend(pattern.as_variable());
        }
    }

    fn bind(&mut self, pattern: &Pattern, scrutinee: &Type) {
        for binding in &pattern.bindings {
            let follow = |path: &Vec<Step>| path.iter().fold(scrutinee.clone(), |ty, step| ty.step(step));
            let ty = binding.path.as_ref().map(follow).unwrap_or_default().or(&self.guesses[binding.local]);
            // Before edition 2024, `mut` binds a copy of a part that is matched through a reference.
            let is_part = binding.path.as_ref().is_some_and(|path| !path.is_empty());
            let may_be_copy = is_part && self.body.local(binding.local).is_mutable && ty != *ty.peeled();
            let ty = if may_be_copy { Type::Unknown } else { ty };
            if self.types[binding.local] != Type::Discrete {
                self.types[binding.local] =
                    binding.by_reference.map_or(ty.clone(), |it| Type::reference(it, ty));
            }
        }
    }

    fn block(&mut self, block: &Block) -> Type {
        for statement in &block.statements {
            match statement {
                Statement::Let(binding) => {
                    let value = binding.value.as_ref().map(|value| self.expr(value)).unwrap_or_default();
                    binding.otherwise.iter().for_each(|otherwise| drop(self.block(otherwise)));
                    self.bind(&binding.pattern, &self.annotated(binding.ty.as_ref(), value));
                    if binding.value.as_ref().is_some_and(|value| self.is_position(value) == Some(true)) {
                        self.integers.extend(binding.pattern.as_variable());
                    }
                }
                Statement::Expr(expr) => drop(self.expr(expr)),
                Statement::Item(_) => {}
            }
        }
        // A block without a tail may diverge, and then has any type.
        block.tail.as_ref().map(|tail| self.expr(tail)).unwrap_or_default()
    }

    /// A range that is iterated or used as an index is over integers.
    fn selector(&mut self, expr: &Expr) -> Type {
        let ty = self.expr(expr);
        if let ExprKind::Range(..) = expr.kind {
            self.types[expr] = Type::Discrete;
            return Type::Discrete;
        }
        ty
    }

    fn expr(&mut self, expr: &Expr) -> Type {
        let ty = match &expr.kind {
            ExprKind::Block(target, block) => {
                Some(self.block(block)).filter(|_| target.is_none()).unwrap_or_default()
            }
            ExprKind::If { condition, then, otherwise } => {
                self.expr(condition);
                let then = self.block(then);
                otherwise.as_ref().map_or(Type::Discrete, |otherwise| join([then, self.expr(otherwise)]))
            }
            ExprKind::Let(pattern, scrutinee) => {
                let scrutinee = self.expr(scrutinee);
                self.bind(pattern, &scrutinee);
                Type::Discrete
            }
            ExprKind::Match(scrutinee, arms) => {
                let (scrutinee, mut results) = (self.expr(scrutinee), Vec::new());
                for arm in arms {
                    self.bind(&arm.pattern, &scrutinee);
                    arm.guard.iter().for_each(|guard| drop(self.expr(guard)));
                    results.push(self.expr(&arm.body));
                }
                join(results)
            }
            ExprKind::Loop(_, body) => {
                self.block(body);
                Type::Unknown
            }
            ExprKind::For(each) => {
                let source = self.selector(&each.source);
                self.bind(&each.pattern, &source.seen_through(source.element()));
                if is_over_range(&each.source) {
                    self.integers.extend(each.pattern.as_variable());
                }
                self.block(&each.body);
                Type::Discrete
            }
            ExprKind::Closure(closure) => {
                closure.parameters.iter().for_each(|(pattern, ty)| self.parameter(pattern, ty.as_ref()));
                self.expr(&closure.body);
                Type::Callable
            }
            ExprKind::Index(base, index) => {
                let (base, _) = (self.expr(base), self.selector(index));
                match self.is_position(index) {
                    Some(true) => base.element(),
                    Some(false) if base.element() != Type::Unknown => {
                        Type::sequence(base.element(), Shape::Slice)
                    }
                    _ if base == Type::Discrete => base,
                    _ => Type::Unknown,
                }
            }
            ExprKind::Call(call) => self.call(call),
            _ => {
                let parts: Vec<_> = expr.children().into_iter().map(|child| self.expr(child)).collect();
                self.combine(expr, parts)
            }
        };
        self.types[expr] = ty.or(&self.guesses[expr]);
        self.types[expr].clone()
    }

    /// Whether an index is a position and not a range, if that shows.
    fn is_position(&self, index: &Expr) -> Option<bool> {
        match index.kind {
            ExprKind::Range(..) => Some(false),
            ExprKind::Literal(_) | ExprKind::Binary(..) | ExprKind::Cast(..) => Some(true),
            ExprKind::Local(local) => self.integers.contains(&local).then_some(true),
            _ => None,
        }
    }

    /// The type of an expression that binds nothing, from those of its children.
    fn combine(&self, expr: &Expr, parts: Vec<Type>) -> Type {
        let all = |ty: Type| parts.iter().all(|part| *part.peeled() == ty).then_some(ty);
        match &expr.kind {
            ExprKind::Literal(syn::Lit::Float(_)) => Type::Float,
            ExprKind::Literal(literal) if literal.suffix().starts_with('f') => Type::Float,
            ExprKind::Literal(_) | ExprKind::Test(..) | ExprKind::Length(_) | ExprKind::Assign { .. } => {
                Type::Discrete
            }
            ExprKind::Item(path) if is_float_constant(&path.path) => Type::Float,
            ExprKind::Function(..) => Type::Callable,
            ExprKind::Local(local) => self.types[*local].clone(),
            ExprKind::Field(_, member) => parts[0].field(&member_name(member)),
            ExprKind::Deref(_) => parts[0].referent(),
            ExprKind::Borrow { is_mutable, .. } => Type::reference(*is_mutable, parts[0].clone()),
            ExprKind::Unary(..) | ExprKind::Binary(..) => {
                all(Type::Float).or(all(Type::Discrete)).unwrap_or_default()
            }
            ExprKind::Range(..) if parts.is_empty() || parts.contains(&Type::Discrete) => Type::Discrete,
            ExprKind::Cast(_, ty) => Type::spelled(ty, self.bounds),
            ExprKind::Detach(..) | ExprKind::Lent(..) => parts[0].clone(),
            ExprKind::Repeat { is_vec, .. } => {
                Type::sequence(parts[0].clone(), if *is_vec { Shape::Vec } else { Shape::Array })
            }
            ExprKind::Construct(construct) => match construct.form {
                Form::Tuple => Type::tuple(parts),
                Form::Array => Type::sequence(join(parts), Shape::Array),
                Form::Vec => Type::sequence(join(parts), Shape::Vec),
                Form::Named { .. } => Type::Unknown,
            },
            _ => Type::Unknown,
        }
    }

    fn call(&mut self, call: &Call) -> Type {
        let method = call.as_method();
        let receiver = match (&method, &call.callee) {
            (Some((receiver, name)), _) if hints::steps_through_range(name) => self.selector(receiver),
            (Some((value, _)), _) => self.expr(value),
            (_, Callee::Value(value)) => self.expr(value),
            _ => Type::Unknown,
        };
        if let (Type::Sequence(element, Shape::Array), Some((_, closure))) = (&receiver, call.as_map()) {
            let (pattern, ty) = &closure.parameters[0];
            self.bind(pattern, &self.annotated(ty.as_ref(), (**element).clone()));
            self.types[&call.arguments[0]] = Type::Callable;
            let made = Some(self.expr(&closure.body)).filter(Type::is_plain_data);
            return Type::sequence(made.unwrap_or_default(), Shape::Array);
        }
        let arguments: Vec<_> = call.arguments.iter().map(|argument| self.expr(argument)).collect();
        match (&call.callee, method) {
            (_, Some((range, name)))
                if matches!(range.kind, ExprKind::Range(..)) && hints::is_query(&name) =>
            {
                Type::Discrete
            }
            (_, Some((_, name))) => method_result(receiver.peeled(), &name),
            (Callee::Associated(path), _) => {
                match (owner(&path.path).as_deref(), last_name(&path.path).to_string()) {
                    (Some("f32" | "f64"), name) if name == "from" => Type::Float,
                    (Some("f32" | "f64"), name) => method_result(&Type::Float, &name),
                    _ if call.makes_pointer() && arguments == [Type::Callable] => Type::Callable,
                    (Some("Vec"), name) if name == "new" || name == "with_capacity" => {
                        Type::sequence(Type::Unknown, Shape::Vec)
                    }
                    _ => Type::Unknown,
                }
            }
            _ => Type::Unknown,
        }
    }
}

fn method_result(receiver: &Type, name: &str) -> Type {
    // An array has no methods of its own, and so a trait's comes first. For `contains`, the same goes for a `Vec`.
    let is_own = |shape: &Shape| *shape == Shape::Slice || (*shape == Shape::Vec && name != "contains");
    match receiver {
        Type::Float if name == "powi" || known::real_method_arity(name).is_some() => Type::Float,
        Type::Float if name == "sin_cos" => Type::Tuple(vec![Type::Float; 2]),
        Type::Float if known::is_float_query(name) => Type::Discrete,
        Type::Sequence(_, shape) if is_own(shape) && hints::is_query(name) => Type::Discrete,
        Type::Sequence(element, Shape::Slice) if name == "to_vec" => {
            Type::Sequence(element.clone(), Shape::Vec)
        }
        Type::Discrete if hints::is_query(name) || hints::keeps_items(name) => Type::Discrete,
        _ => Type::Unknown,
    }
}

/// Other crates have maps and sets of these names, which must not be refused for not being std's.
fn is_table(name: &syn::Ident) -> bool {
    ["HashMap", "BTreeMap", "HashSet", "BTreeSet"].iter().any(|table| name == table)
}

/// The type of alternatives. They have one type, but for pointers, which may all be coerced to a trait's object.
fn join(alternatives: impl IntoIterator<Item = Type>) -> Type {
    use Type::*;
    let either = |a, b| match (a, b) {
        (a, b) if a == b => a,
        (Float, _) | (Unknown | Callable, Float) => Float,
        (Callable, Unknown) | (Unknown, Callable) => Callable,
        (Tuple(a), Tuple(b)) => Tuple(a.into_iter().zip(b).map(|(a, b)| join([a, b])).collect()),
        (Sequence(a, shape), Sequence(b, _)) => Sequence(Box::new(join([*a, *b])), shape),
        (Reference { is_mutable: false, .. }, _) | (_, Reference { is_mutable: false, .. }) => {
            Type::reference(false, Unknown)
        }
        _ => Unknown,
    };
    alternatives.into_iter().reduce(either).unwrap_or_default()
}

fn is_over_range(source: &Expr) -> bool {
    match &source.kind {
        ExprKind::Call(call) => {
            call.as_method().is_some_and(|(inner, name)| hints::keeps_items(&name) && is_over_range(inner))
        }
        kind => matches!(kind, ExprKind::Range(..)),
    }
}

fn owner(path: &syn::Path) -> Option<String> {
    path.segments.iter().rev().nth(1).map(|segment| segment.ident.to_string())
}

fn is_float_constant(path: &syn::Path) -> bool {
    let name = last_name(path).to_string();
    let is_limit =
        ["INFINITY", "NEG_INFINITY", "NAN", "EPSILON", "MAX", "MIN", "MIN_POSITIVE"].contains(&name.as_str());
    path.segments.iter().any(|segment| segment.ident == "f64" || segment.ident == "f32")
        && (is_limit || owner(path).is_some_and(|owner| owner == "consts"))
}
