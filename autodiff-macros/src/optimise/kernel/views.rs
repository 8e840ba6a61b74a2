//! Iterators and sub-slices, as positions in an array.
//!
//! The forward loop runs std's own iterator. The names of its methods can be trusted, because the kernel
//! checks that what they start from is one of std's sequences, and that what each makes is one of std's iterators.

use super::build::Builder;
use super::program::{Whole, WholeSource};
use crate::ir::{BinaryOp, Call, Expr, ExprKind, Pattern, Step};
use crate::syntax::known;
use BinaryOp::{Add, Div, Mul, Sub};

/// The methods whose items a kernel can find.
const FOLLOWED: &str = "iter iter_mut windows chunks chunks_mut chunks_exact chunks_exact_mut copied cloned \
                            take skip step_by rev enumerate zip";

pub fn is_followed(expr: &Expr) -> bool {
    expr.as_call().and_then(Call::as_method).is_some_and(|(_, name)| known::lists(FOLLOWED, &name))
}

/// The sequences, bounds and other values from which the followed methods make an iterator.
pub fn ingredients(source: &Expr) -> Vec<&Expr> {
    match &source.kind {
        ExprKind::Range(..) | ExprKind::Borrow { .. } => {
            source.children().into_iter().flat_map(ingredients).collect()
        }
        _ if is_followed(source) => source.children().into_iter().flat_map(ingredients).collect(),
        _ => vec![source],
    }
}

/// What a variable inside a kernel stands for.
#[derive(Clone)]
pub enum Item<'e> {
    /// A constant, known only by its name.
    Opaque,
    Whole(Whole),
    Element(&'e Expr, Whole),
    /// The elements of an array from an offset on.
    View(&'e Expr, Whole),
    Pair(Box<Item<'e>>, Box<Item<'e>>),
}

impl Item<'_> {
    pub fn is_in_array(&self) -> bool {
        match self {
            Self::Pair(first, second) => first.is_in_array() || second.is_in_array(),
            item => matches!(item, Self::Element(..) | Self::View(..)),
        }
    }
}

impl<'e> Builder<'e> {
    /// The array and offset of an expression that is a sequence, or a borrow of one.
    pub(super) fn view(&mut self, expr: &'e Expr, before: Option<usize>) -> Option<(&'e Expr, Whole)> {
        match &expr.kind {
            ExprKind::Borrow { place, is_mutable } => self.view_to_write(place, before, *is_mutable),
            ExprKind::Deref(inner)
                if inner.as_local().is_some_and(|local| self.items.contains_key(&local)) =>
            {
                self.view(inner, before)
            }
            ExprKind::Local(local) if self.items.contains_key(local) => match &self.items[local] {
                Item::View(base, offset) => Some((base, offset.clone())),
                _ => None,
            },
            ExprKind::Index(inner, range) if matches!(range.kind, ExprKind::Range(..)) => {
                let ExprKind::Range(start, ..) = &range.kind else { return None };
                let (base, offset) = self.view(inner, before)?;
                let start =
                    start.as_ref().map_or(Some(Whole::Literal(0)), |start| self.replay(start, before))?;
                Some((base, offset.with(Add, start)))
            }
            _ => self.is_stationary(expr, before.is_some()).then_some((expr, Whole::Literal(0))),
        }
    }

    fn view_to_write(
        &mut self,
        expr: &'e Expr,
        before: Option<usize>,
        may_write: bool,
    ) -> Option<(&'e Expr, Whole)> {
        self.view(expr, before).inspect(|(base, _)| {
            if may_write {
                self.lend(base)
            }
        })
    }

    /// The item that `source` yields after `k` others. `id` is the loop over it.
    pub(super) fn item(&mut self, source: &'e Expr, k: Whole, id: usize) -> Option<Item<'e>> {
        let known = self.known_item(source, k, id);
        known.or_else(|| (!self.varies(source)).then_some(Item::Opaque))
    }

    fn known_item(&mut self, source: &'e Expr, k: Whole, id: usize) -> Option<Item<'e>> {
        let call = match &source.kind {
            ExprKind::Range(start, ..) => {
                return Some(Item::Whole(self.replay(start.as_ref()?, Some(id))?.with(Add, k)));
            }
            ExprKind::Call(call) => call,
            _ => {
                if source.is_place() && !self.facts.types[source].is_shared_reference() {
                    // The loop could only write it if it goes over a copy.
                    self.loops.last().filter(|open| !open.changes.writes_beside(open.source, source))?;
                    self.consumed.push(source.id);
                }
                return self
                    .view(source, Some(id))
                    .map(|(base, offset)| Item::Element(base, offset.with(Add, k)));
            }
        };
        let (receiver, name) = call.as_method()?;
        let pair = |first, second| Some(Item::Pair(Box::new(first), Box::new(second)));
        match (name.as_str(), call.arguments.as_slice()) {
            ("iter" | "iter_mut", []) => {
                let (base, offset) = self.view_to_write(receiver, Some(id), name == "iter_mut")?;
                Some(Item::Element(base, offset.with(Add, k)))
            }
            ("windows", [_]) => {
                self.view(receiver, Some(id)).map(|(base, offset)| Item::View(base, offset.with(Add, k)))
            }
            ("chunks" | "chunks_mut" | "chunks_exact" | "chunks_exact_mut", [size]) => {
                let (base, offset) = self.view_to_write(receiver, Some(id), name.ends_with("mut"))?;
                let size = self.replay(size, Some(id))?;
                Some(Item::View(base, offset.with(Add, k.with(Mul, size))))
            }
            ("copied" | "cloned", []) | ("take", [_]) => self.known_item(receiver, k, id),
            ("skip", [count]) => {
                let skipped = self.replay(count, Some(id))?;
                self.known_item(receiver, k.with(Add, skipped), id)
            }
            ("step_by", [step]) => {
                let step = self.replay(step, Some(id))?;
                self.known_item(receiver, k.with(Mul, step), id)
            }
            ("rev", []) => {
                let last = self.length(receiver, id)?.with(Sub, Whole::Literal(1));
                self.known_item(receiver, last.with(Sub, k), id)
            }
            ("enumerate", []) => pair(Item::Whole(k.clone()), self.item(receiver, k, id)?),
            ("zip", [other]) => pair(self.item(receiver, k.clone(), id)?, self.item(other, k, id)?),
            _ => None,
        }
    }

    /// The trip count of a range, which is not positive if it is empty.
    ///
    /// A saved start or an adaptor's limit may be as large as `usize::MAX`, so such a count is not replayed.
    pub(super) fn count(&mut self, source: &'e Expr, id: usize) -> Option<Whole> {
        match &source.kind {
            ExprKind::Range(Some(start), ..) if self.replay(start, Some(id))?.saves().is_empty() => {
                self.length(source, id)
            }
            ExprKind::Call(call) => self.count(call.as_method().filter(|(_, name)| name == "rev")?.0, id),
            _ => None,
        }
    }

    /// How many items an iterator has, given that it has any.
    fn length(&mut self, source: &'e Expr, id: usize) -> Option<Whole> {
        if let ExprKind::Range(start, limits, end) = &source.kind {
            let span =
                self.replay(end.as_ref()?, Some(id))?.with(Sub, self.replay(start.as_ref()?, Some(id))?);
            return Some(
                span.with(Add, Whole::Literal(matches!(limits, syn::RangeLimits::Closed(_)).into())),
            );
        }
        let ExprKind::Call(call) = &source.kind else { return None };
        let (receiver, name) = call.as_method()?;
        let least = |a, b| Some(Whole::Least(Box::new(a), Box::new(b)));
        match (name.as_str(), call.arguments.as_slice()) {
            ("iter" | "iter_mut", []) if self.varies(receiver) && self.loops.last()?.is_source_pure => {
                Some(self.save_whole(WholeSource::Length(receiver), Some(id)))
            }
            ("copied" | "cloned" | "enumerate" | "rev", []) => self.length(receiver, id),
            ("skip", [count]) => Some(self.length(receiver, id)?.with(Sub, self.replay(count, Some(id))?)),
            ("take", [count]) => least(self.length(receiver, id)?, self.replay(count, Some(id))?),
            ("zip", [other]) => least(self.length(receiver, id)?, self.length(other, id)?),
            ("step_by", [step]) => {
                // A step of zero has panicked before this is divided by it.
                let (length, step) = (self.length(receiver, id)?, self.replay(step, Some(id))?);
                let step = least(length.clone(), step)?;
                Some(length.with(Add, step.clone()).with(Sub, Whole::Literal(1)).with(Div, step))
            }
            _ => None,
        }
    }

    /// Gives each variable of a pattern its part of an item.
    pub(super) fn bind(&mut self, pattern: &Pattern, item: &Item<'e>) -> Option<()> {
        for binding in &pattern.bindings {
            let step = |item: Item<'e>, step: &Step| match (item, step) {
                (Item::Pair(first, second), Step::Field { name, .. }) => {
                    *if name == "0" { first } else { second }
                }
                (item @ (Item::Element(..) | Item::Whole(_)), Step::Deref) => item,
                _ => Item::Opaque,
            };
            let is_plain = !self.body.local(binding.local).is_mutable && binding.by_reference.is_none();
            let part = binding
                .path
                .as_ref()
                .filter(|_| is_plain)
                .map_or(Item::Opaque, |path| path.iter().fold(item.clone(), step));
            match part {
                Item::Element(base, _) | Item::View(base, _)
                    if self.local_varies(binding.local) && !self.varies(base) =>
                {
                    return None;
                }
                Item::Element(base, _) | Item::View(base, _) => {
                    // Nothing need show that the source lends mutably, as in `for x in view`.
                    if self.loops.last()?.changes.assigns_through(binding.local) {
                        self.lend(base);
                    }
                    self.items.insert(binding.local, part);
                }
                _ if self.local_varies(binding.local) => return None,
                Item::Whole(_) => drop(self.items.insert(binding.local, part)),
                Item::Opaque | Item::Pair(..) => {}
            }
        }
        Some(())
    }
}
