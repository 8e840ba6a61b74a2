//! A loop over the items of arrays becomes one over their indices. The reverse code can replay that, and so the arrays
//! can stay in registers.
//!
//! `for (x, y) in a.iter_mut().zip(&b) { *x += y }` becomes `for k in 0..n { a[k] += &b[k] }`, where `n` comes from the
//! arrays' types. So does the end of a range that is an array's `len`.
//!
//! An array's `map` is marked here too, for the emitter to make a loop of.

mod plan;
mod rewrite;
mod uses;

use super::chains::filling_of;
use crate::analysis::declared;
use crate::analysis::types::{self, Shape, Type};
use crate::ir::{Body, Call, Expr, ExprId, ExprKind, Form, LocalId};
use crate::syntax::function::Function;
use proc_macro2::Ident;
use std::collections::HashMap;

pub fn index(function: &Function, body: &mut Body) {
    if body.value.any(&|it| plan::is_candidate(it) || it.as_call().and_then(Call::as_map).is_some()) {
        let mut arrays = declared::arrays(function, body);
        body.value.walk(&mut |expr| {
            if expr.as_call().and_then(filling_of).is_some() {
                arrays[expr] = Type::Sequence(Box::default(), Shape::Array);
            }
        });
        let types = types::infer(body, &function.bounds, &arrays);
        // The inference does not tell an array of integers from other discrete values.
        mark_maps(&mut body.value, &|source| {
            matches!(&source.kind, ExprKind::Construct(it) if matches!(it.form, Form::Array))
                || [&types, &arrays].iter().any(|it| matches!(it[source], Type::Sequence(_, Shape::Array)))
        });
        rewrite::apply(&plan::choose(body, &types), body);
    }
}

fn mark_maps(expr: &mut Expr, is_array: &dyn Fn(&Expr) -> bool) {
    let maps_array = expr.as_call().and_then(Call::as_map).is_some_and(|(source, _)| is_array(source));
    for child in expr.children_mut() {
        if let (true, ExprKind::Closure(closure)) = (maps_array, &mut child.kind) {
            closure.maps_array = true;
        }
        mark_maps(child, is_array);
    }
}

#[derive(Clone, Default)]
struct Plan {
    /// By the id of each source that becomes a range.
    loops: HashMap<ExprId, Indexed>,
    /// The variables that become elements.
    items: HashMap<LocalId, Item>,
    /// The calls of `len`.
    lengths: HashMap<ExprId, Array>,
}

#[derive(Clone)]
struct Indexed {
    arrays: Vec<Array>,
    /// That of an `enumerate`, or else an item's variable, which is free to be one.
    counter: LocalId,
    /// The variables that it borrows mutably.
    lent: Vec<LocalId>,
}

#[derive(Clone)]
struct Array {
    place: Place,
    element: Type,
    /// The method of slices that was called on it.
    method: Option<Ident>,
}

/// How a loop takes an array, or an item its element.
#[derive(Clone, Copy, PartialEq)]
enum Access {
    Copied,
    Shared,
    Mutable,
}

impl Access {
    fn borrow(is_mutable: bool) -> Self {
        if is_mutable { Self::Mutable } else { Self::Shared }
    }
}

#[derive(Clone)]
struct Item {
    place: Place,
    ty: Type,
    access: Access,
}

/// A place that can be named again without effects.
#[derive(Clone)]
struct Place {
    root: LocalId,
    links: Vec<Link>,
}

#[derive(Clone)]
enum Link {
    Deref,
    Field(syn::Member),
    Literal(syn::Lit),
    Variable(LocalId),
}

impl Place {
    fn then(mut self, link: Link) -> Self {
        self.links.push(link);
        self
    }

    fn variables(&self) -> impl Iterator<Item = LocalId> {
        let indices =
            self.links.iter().filter_map(|it| if let Link::Variable(it) = it { Some(*it) } else { None });
        indices.chain([self.root])
    }
}
