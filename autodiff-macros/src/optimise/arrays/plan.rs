//! Which loops go through arrays and nothing else, and which element each of their variables is.

use super::uses::Uses;
use super::{Access, Array, Indexed, Item, Link, Place, Plan};
use crate::analysis::Table;
use crate::analysis::types::{Shape, Type};
use crate::ir::{Binding, Body, Call, Callee, Expr, ExprKind, LocalId, Pattern, Step};
use crate::optimise::chains::{Consumer, Filling, chain_of, filling_of};
use crate::syntax::outline::Outline;
use proc_macro2::Ident;
use std::collections::HashSet;

/// A `for` that ends only when its source does, or a chain that has a closure.
pub(super) struct Loop<'e> {
    pub source: &'e Expr,
    pub pattern: &'e Pattern,
    /// All that runs while the source is borrowed.
    pub parts: Vec<&'e Expr>,
    pub is_closure: bool,
}

impl<'e> Loop<'e> {
    pub(super) fn of(expr: &'e Expr) -> Option<Self> {
        if let ExprKind::For(each) = &expr.kind {
            let parts = each.body.children();
            return (each.takes_every_item() && !each.body.declares()).then_some(Self {
                source: &each.source,
                pattern: &each.pattern,
                parts,
                is_closure: false,
            });
        }
        let chain = chain_of(expr.as_call()?)?;
        let (closure, _) = chain.stages.first()?;
        let (pattern, None) = closure.parameters.last()? else { return None };
        let initial = if let Consumer::Fold(initial) = chain.consumer { Some(initial) } else { None };
        let parts = initial.into_iter().chain([&*closure.body]).collect();
        Some(Self { source: chain.source, pattern, parts, is_closure: true })
    }
}

/// Whether it is worth having the crate read for this expression.
pub(super) fn is_candidate(expr: &Expr) -> bool {
    let is_range = |source: &Expr| matches!(source.kind, ExprKind::Range(..));
    Loop::of(expr).is_some_and(|it| !is_range(it.source) || it.source.any(&|part| length_of(part).is_some()))
}

fn length_of(call: &Expr) -> Option<(&Expr, &Ident)> {
    method(call).filter(|(_, name, arguments)| *name == "len" && arguments.is_empty()).map(|it| (it.0, it.1))
}

fn method(expr: &Expr) -> Option<(&Expr, &Ident, &[Expr])> {
    match expr.as_call()? {
        Call { callee: Callee::Method { receiver, name, turbofish: None }, arguments, .. } => {
            Some((receiver, name, arguments))
        }
        _ => None,
    }
}

pub(super) fn choose(body: &Body, types: &Table<Type>) -> Plan {
    let mut planner = Planner { body, types, positions: HashSet::new(), plan: Plan::default() };
    planner.search(&body.value);
    planner.plan
}

/// What an iterator yields.
#[derive(Clone)]
enum Yielded {
    Element(Array, Access),
    Position,
    Pair(Box<[Yielded; 2]>),
}

/// An array that a loop goes through.
pub(super) struct Source<'e> {
    pub written: &'e Expr,
    pub access: Access,
    array: Array,
}

struct Planner<'b> {
    body: &'b Body,
    types: &'b Table<Type>,
    /// The variables that an iterator gives integers.
    positions: HashSet<LocalId>,
    plan: Plan,
}

impl Planner<'_> {
    fn search(&mut self, expr: &Expr) {
        if let Some((Filling::Indices(_), closure)) = expr.as_call().and_then(filling_of) {
            self.positions.extend(closure.parameters[0].0.as_variable());
        }
        match Loop::of(expr) {
            Some(Loop { source: range @ Expr { kind: ExprKind::Range(..), .. }, pattern, .. }) => {
                self.positions.extend(pattern.as_variable());
                for end in range.children() {
                    let array = length_of(end).and_then(|(array, name)| self.array(array, Some(name)));
                    self.plan.lengths.extend(array.map(|array| (end.id, array)));
                }
            }
            Some(repeat) => {
                let before = self.plan.clone();
                if self.index(expr, &repeat).is_some() {
                    return;
                }
                self.plan = before;
            }
            None => {}
        }
        expr.children().into_iter().for_each(|child| self.search(child));
    }

    /// Adds a loop to the plan, with those inside it.
    fn index(&mut self, expr: &Expr, repeat: &Loop) -> Option<()> {
        let mut sources = Vec::new();
        let yielded = self.yielded(repeat.source, &mut sources)?;
        let parts =
            repeat.pattern.bindings.iter().map(|it| Some((it.local, self.bound(it, yielded.clone())?)));
        let parts = parts.collect::<Option<Vec<_>>>()?;
        let (positions, items): (Vec<_>, Vec<_>) =
            parts.into_iter().partition(|(_, part)| matches!(part, Yielded::Position));
        let counter = positions.iter().chain(&items).next().filter(|_| positions.len() <= 1)?.0;
        let own = Vec::from_iter(items.iter().map(|it| it.0));
        for (local, part) in items {
            let Yielded::Element(Array { place, element: ty, .. }, access) = part else { return None };
            // What a closure assigns to has slots in any case.
            (access != Access::Mutable || !repeat.is_closure).then_some(())?;
            self.plan.items.insert(local, Item { place: place.then(Link::Variable(counter)), ty, access });
        }
        self.positions.extend(positions.iter().map(|it| it.0));
        let arrays = sources.iter().map(|it| it.array.clone()).collect();
        let lent = sources.iter().filter(|it| it.access == Access::Mutable);
        let lent = lent.filter_map(|it| it.written.root().as_local()).collect();
        self.plan.loops.insert(repeat.source.id, Indexed { arrays, counter, lent });
        repeat.parts.iter().for_each(|part| self.search(part));
        Uses { body: self.body, types: self.types, plan: &self.plan, own }
            .allow(expr, repeat, &sources)
            .then_some(())
    }

    /// The items of a source, whose arrays it adds to `sources`.
    fn yielded<'e>(&self, source: &'e Expr, sources: &mut Vec<Source<'e>>) -> Option<Yielded> {
        let pair = |first, second| Some(Yielded::Pair(Box::new([first, second])));
        let (written, name, access) = match (&source.kind, method(source)) {
            (_, Some((receiver, name, arguments))) => match (name.to_string().as_str(), arguments) {
                ("iter", []) => (receiver, Some(name), Access::Shared),
                ("iter_mut", []) => (receiver, Some(name), Access::Mutable),
                // Only the methods of an iterator of std's are certain.
                _ if method(receiver).is_none() => return None,
                ("zip", [other]) => {
                    return pair(self.yielded(receiver, sources)?, self.yielded(other, sources)?);
                }
                ("enumerate", []) => return pair(Yielded::Position, self.yielded(receiver, sources)?),
                ("copied", []) => return dereferenced(self.yielded(receiver, sources)?),
                _ => return None,
            },
            (ExprKind::Borrow { is_mutable, place }, _) => (&**place, None, Access::borrow(*is_mutable)),
            _ => match self.place(source)?.1 {
                Type::Reference { is_mutable, .. } => (source, None, Access::borrow(is_mutable)),
                ty => (source, None, ty.is_array_of_floats().then_some(Access::Copied)?),
            },
        };
        let array = self.array(written, name)?;
        sources.push(Source { written, access, array: array.clone() });
        Some(Yielded::Element(array, access))
    }

    /// The part of an item that a variable is.
    fn bound(&self, binding: &Binding, whole: Yielded) -> Option<Yielded> {
        let is_plain = !self.body.local(binding.local).is_mutable
            && binding.by_reference.is_none()
            && !binding.may_be_constant;
        binding.path.as_ref().filter(|_| is_plain)?.iter().try_fold(whole, |item, step| match (item, step) {
            (Yielded::Pair(pair), Step::Field { name, .. }) => pair.get(name.parse::<usize>().ok()?).cloned(),
            (item, Step::Deref) => dereferenced(item),
            _ => None,
        })
    }

    /// An array has no `method` of its own, and so a trait's would come before that of slices.
    fn array(&self, expr: &Expr, method: Option<&Ident>) -> Option<Array> {
        let (place, ty) = self.place(expr)?;
        let Type::Sequence(element, Shape::Array) = ty.peeled() else { return None };
        let is_free =
            |name: &Ident| Outline::around(name).is_some_and(|it| !it.may_be_in_trait(&name.to_string()));
        method.is_none_or(is_free).then(|| Array {
            place,
            element: (**element).clone(),
            method: method.cloned(),
        })
    }

    /// A place and its type, with any item of an outer loop written out.
    fn place(&self, expr: &Expr) -> Option<(Place, Type)> {
        let item = expr.as_local().and_then(|local| self.plan.items.get(&local));
        let Some(base) = expr.base() else {
            return Some(match item {
                Some(Item { place, ty, access: Access::Copied }) => (place.clone(), ty.clone()),
                Some(Item { place, ty, access }) => (
                    place.clone(),
                    Type::Reference {
                        is_mutable: *access == Access::Mutable,
                        referent: Box::new(ty.clone()),
                    },
                ),
                None => (Place { root: expr.as_local()?, links: Vec::new() }, self.types[expr].clone()),
            });
        };
        let (place, ty) = self.place(base)?;
        match (&expr.kind, ty) {
            (ExprKind::Field(_, member), _) => {
                Some((place.then(Link::Field(member.clone())), self.types[expr].clone()))
            }
            (ExprKind::Deref(_), Type::Reference { referent, .. }) => {
                let is_item = base
                    .as_local()
                    .is_some_and(|it| self.plan.items.get(&it).is_some_and(|it| it.access != Access::Copied));
                Some((if is_item { place } else { place.then(Link::Deref) }, *referent))
            }
            (ExprKind::Index(_, index), ty) if matches!(ty.peeled(), Type::Sequence(..)) => {
                let link = match &index.kind {
                    ExprKind::Literal(literal) => Link::Literal(literal.clone()),
                    ExprKind::Local(local) if !self.body.local(*local).is_mutable => {
                        let is_position = self.positions.contains(local) || self.types[expr] == ty.element();
                        (is_position && !self.plan.items.contains_key(local))
                            .then_some(Link::Variable(*local))?
                    }
                    _ => return None,
                };
                Some((place.then(link), ty.element()))
            }
            _ => None,
        }
    }
}

fn dereferenced(item: Yielded) -> Option<Yielded> {
    let Yielded::Element(array, Access::Shared | Access::Mutable) = item else { return None };
    Some(Yielded::Element(array, Access::Copied))
}
