//! The arrays of a kernel, and how each loop goes through them.

use super::build::Builder;
use super::premises::is_pure;
use super::program::*;
use crate::ir::BinaryOp::{Add, Mul};
use crate::ir::{Construct, Expr, ExprKind, Form, LocalId, member_name};

impl<'e> Builder<'e> {
    /// Whether a sequence can be found once, before the kernel starts.
    pub(super) fn is_stationary(&mut self, base: &'e Expr, is_source: bool) -> bool {
        self.assume_fields(base);
        let Some(root) = self.loops.first().filter(|root| {
            root.changes.keeps_shape(base) || (is_source && root.is_starting && root.is_source_pure)
        }) else {
            return false;
        };
        if !is_pure(base) || !(base.is_place() || matches!(base.kind, ExprKind::Item(_))) {
            return false;
        }
        if root.is_starting || !base.bases().any(|step| matches!(step.kind, ExprKind::Index(..))) {
            return true;
        }
        // An index may be out of bounds unless the first iteration would have used it too.
        let is_unconditional =
            self.loops.iter().filter(|open| !open.is_starting).count() == 1 && root.conditions == 0;
        let ExprKind::For(each) = &self.root.kind else { return false };
        let is_range =
            matches!(each.source.kind, ExprKind::Range(Some(_), _, Some(_))) && is_pure(&each.source);
        self.needs_iterations =
            self.needs_iterations.or((is_unconditional && is_range).then_some(&*each.source));
        is_unconditional && is_range
    }

    /// Whether a name in an array's path may mean something else here, as after `let v = &v[start..]`.
    pub(super) fn is_hidden(&self, base: &Expr) -> bool {
        let [root, .., innermost] = self.loops.as_slice() else { return false };
        let around = (0..self.body.locals.len())
            .map(LocalId)
            .filter(|&local| root.changes.declares(local) && !innermost.changes.declares(local));
        let names: Vec<_> = around.map(|local| &self.body.local(local).name).collect();
        base.any(&|part| part.as_local().is_some_and(|local| names.contains(&&self.body.local(local).name)))
    }

    /// Notes that elements of an array may be written under another name.
    pub(super) fn lend(&mut self, base: &Expr) {
        self.lent.extend(base.root().as_local());
    }

    pub(super) fn is_lent(&self, base: &Expr) -> bool {
        base.root().as_local().is_some_and(|local| self.lent.contains(&local))
    }

    pub(super) fn writes_array(&self, base: &Expr) -> bool {
        self.is_lent(base) || self.loops.last().is_none_or(|open| open.changes.writes_elements(base))
    }

    pub(super) fn array(&mut self, base: &'e Expr) -> usize {
        let key = self.keys.get(&base.id).copied().unwrap_or_default();
        self.arrays
            .iter()
            .position(|array| is_same_place(array.base, base) && array.key == key)
            .unwrap_or_else(|| {
                let is_written = self.loops.first().is_some_and(|root| root.changes.writes_elements(base));
                self.arrays.push(Array {
                    base,
                    key,
                    is_in_rows: false,
                    varies: self.varies(base),
                    is_written,
                });
                self.arrays.len() - 1
            })
    }

    /// The grid and the position of `grid[(row, column)]` or `grid[[row, column]]`, if both can be replayed.
    pub(super) fn element_of_grid(&mut self, expr: &'e Expr) -> Option<(&'e Expr, Whole)> {
        let ExprKind::Index(grid, index) = &expr.kind else { return None };
        let ExprKind::Construct(Construct { form, fields, .. }) = &index.kind else { return None };
        let (key, [(_, row), (_, column)]) = (Key::of(form)?, fields.as_slice()) else { return None };
        (is_pure(row) && is_pure(column) && self.is_stationary(grid, false)).then_some(())?;
        let (row, column) = (self.replay(row, None)?, self.replay(column, None)?);
        self.keys.insert(grid.id, key);
        let (array, root) = (self.array(grid), self.loops.first()?.id);
        // Most grids are stored by rows, so a loop along a row is compiled for that alone.
        let is_along_row = column.stride(self.loops.last()?.id) == Some(1);
        self.arrays[array].is_in_rows |= is_along_row;
        let mut scaled = |index: Whole, axis| {
            index.with(Mul, self.save_whole(WholeSource::Stride { array, axis }, Some(root)))
        };
        Some((grid, scaled(row, 0).with(Add, if is_along_row { column } else { scaled(column, 1) })))
    }

    pub(super) fn access_pattern(&self, base: &Expr, index: &Whole) -> AccessPattern {
        let Some(open) = self.loops.last().filter(|open| open.conditions == 0) else {
            return AccessPattern::Scattered;
        };
        match index.stride(open.id) {
            _ if index
                .saves()
                .iter()
                .any(|&save| self.saves[save].once_for.is_none_or(|id| id > open.id)) =>
            {
                AccessPattern::Scattered
            }
            Some(1) => AccessPattern::Consecutive,
            Some(0) if !self.writes_array(base) => AccessPattern::Repeated,
            _ => AccessPattern::Scattered,
        }
    }

    pub(super) fn access(&mut self, base: &'e Expr, index: Whole, has_adjoint: bool) -> usize {
        self.use_whole(&index);
        self.accessed.extend(has_adjoint.then_some(base.id));
        let (array, pattern) = (self.array(base), self.access_pattern(base, &index));
        let owner = self.loops.last().map_or(0, |open| open.id);
        self.accesses.push(Access { array, index, owner, pattern, has_adjoint, held_for: None });
        self.accesses.len() - 1
    }
}

impl Key {
    fn of(index: &Form) -> Option<Self> {
        match index {
            Form::Tuple => Some(Self::Tuple),
            Form::Array => Some(Self::Array),
            _ => None,
        }
    }
}

/// Whether two expressions are written alike, and so name one place wherever both are invariant.
pub(super) fn is_same_place(a: &Expr, b: &Expr) -> bool {
    let is_alike = match (&a.kind, &b.kind) {
        (ExprKind::Local(a), ExprKind::Local(b)) => a == b,
        (ExprKind::Field(_, a), ExprKind::Field(_, b)) => member_name(a) == member_name(b),
        (ExprKind::Deref(_), ExprKind::Deref(_)) | (ExprKind::Index(..), ExprKind::Index(..)) => true,
        _ => a.id == b.id,
    };
    is_alike && a.children().into_iter().zip(b.children()).all(|(a, b)| is_same_place(a, b))
}
