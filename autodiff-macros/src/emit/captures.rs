//! The shadows of what a closure captures. It may share its variables' slots only as long as it shares their values.

use super::Emitter;
use super::place::Access;
use crate::analysis::aliases::borrowed;
use crate::analysis::types::Type;
use crate::ir::{Call, Closure, Expr, ExprKind, LocalId, member_name};
use crate::syntax::{hints, names};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// The variable that holds a closure's own shadow of a place.
#[derive(Clone)]
pub(super) enum Pin {
    /// A slot, for a place that the closure only reads.
    Read(Ident),
    /// What the runtime's `__pin` gives, for one that it writes within.
    Written(Ident),
}

impl Emitter<'_> {
    /// The statements outside and inside a `move` closure that give it shadows of its own.
    ///
    /// A slot is not `Copy`, so only a closure that may change a capture holds that as a slot.
    pub(super) fn moved_shadows(
        &mut self,
        closure: &Closure,
        varying: &[LocalId],
    ) -> (TokenStream, TokenStream) {
        let (rt, mut outside, mut inside) = (names::private(), quote!(), quote!());
        for &local in varying {
            let slot = self.slot(local);
            if closure.body.any(&|part| self.may_change(part, local)) {
                outside.extend(quote!(let #slot = #rt::Slot::new(#slot.get());));
            } else {
                outside.extend(quote!(let #slot = #slot.get();));
                inside.extend(quote!(let #slot = #rt::Slot::new(#slot.duplicate());));
            }
        }
        (outside, inside)
    }

    /// The condition that a closure writes neither to a varying capture nor through one.
    pub(super) fn only_reads_captures(&mut self, closure: &Closure) -> TokenStream {
        let mut condition = quote!(true);
        for &local in &closure.captures {
            if !self.local_varies(local) {
                continue;
            } else if self.body.local(local).is_mutable
                && closure.body.any(&|part| self.may_change(part, local))
            {
                return quote!(false);
            }
            let slot = self.slot(local);
            condition.extend(quote!(&& (&&&&&#slot.tag()).lending().is_none()));
        }
        condition
    }

    /// Whether this step itself may write to a variable, or through it.
    fn may_change(&self, expr: &Expr, local: LocalId) -> bool {
        let is_in = |place: &Expr| place.root().as_local() == Some(local);
        let is_open = self.body.local(local).is_mutable || self.facts.aliases[local].may_lend();
        match &expr.kind {
            ExprKind::Assign { place, .. } | ExprKind::Borrow { is_mutable: true, place } => is_in(place),
            ExprKind::Call(call) => self.facts.activity.writes[expr] && call.operands().any(is_in) && is_open,
            _ => expr.matchings().iter().any(|it| {
                is_in(it.scrutinee)
                    && it.pattern.bindings.iter().any(|binding| binding.by_reference == Some(true))
            }),
        }
    }

    /// Without `move`, a closure may still take a variable's value, or borrow only what it points to. The variable
    /// can then be assigned again, or end, while the closure lives.
    pub(super) fn snapshots(&self, closure: &Closure, varying: &[LocalId]) -> TokenStream {
        let (body, facts) = (self.body, self.facts);
        let needs_one = |&&local: &&LocalId| {
            let is_whole = |place: &Expr| {
                place.root().as_local() == Some(local)
                    && place.bases().all(|it| !matches!(it.kind, ExprKind::Index(..) | ExprKind::Deref(_)))
            };
            let replaces = |it: &Expr| match &it.kind {
                ExprKind::Assign { op: None, place, .. } | ExprKind::Borrow { is_mutable: true, place } => {
                    is_whole(place) && body.local(local).is_mutable
                }
                _ => false,
            };
            let is_pointer = matches!(facts.types[local], Type::Reference { .. });
            let is_returned = self.returns_closures && is_pointer;
            let is_kept = match is_pointer {
                true => !closure.body.any(&replaces),
                false => !closure.body.any(&|part| self.may_change(part, local)),
            };
            // A pattern or a method may also point a reference elsewhere.
            let repoints = |it: &Expr| {
                (is_pointer || it.as_call().is_none())
                    && body.local(local).is_mutable
                    && !matches!(it.kind, ExprKind::Assign { .. })
                    && self.changed_by(it).iter().any(|place| place.as_local() == Some(local))
            };
            let is_moved_on =
                body.value.any(&replaces) || (body.value.any(&repoints) && !closure.body.any(&repoints));
            facts.types[local] != Type::Float && is_kept && (is_returned || is_moved_on)
        };
        let slots: Vec<_> = varying.iter().filter(needs_one).map(|&local| self.slot(local)).collect();
        quote!(#(let #slots = #slots.snapshot();)*)
    }

    /// The places that this step assigns, or may borrow mutably other than to read them.
    fn changed_by<'e>(&self, step: &'e Expr) -> Vec<&'e Expr> {
        let method = step.as_call().and_then(|call| call.as_method());
        match &step.kind {
            ExprKind::Assign { place, .. } => vec![place],
            _ if method.is_some_and(|(_, name)| hints::leaves_receiver(&name)) => Vec::new(),
            _ => borrowed(step, &self.facts.types).into_iter().filter(|it| it.1).map(|it| it.0).collect(),
        }
    }

    /// Copies the shadows of the places that a closure names, if other code may write there. A closure may take the value
    /// of a field, or capture what a reference points to, and that place can then be assigned while the closure lives.
    pub(super) fn pin_fields(&mut self, closure: &Closure, varying: &[LocalId]) -> TokenStream {
        let (written, read): (Vec<LocalId>, Vec<_>) =
            varying.iter().partition(|&&local| closure.body.any(&|part| self.may_change(part, local)));
        let read = Vec::from_iter(read.into_iter().filter(|&local| self.may_be_repointed(local)));
        let mut changed = Vec::new();
        closure.body.walk(&mut |step| {
            changed.extend(self.changed_by(step).into_iter().chain(step.as_call().and_then(Call::receiver)));
        });
        let (rt, mut pending, mut pins) = (names::private(), vec![(&*closure.body, false)], quote!());
        while let Some((expr, is_base)) = pending.pop().filter(|_| !self.is_unlikely && !self.is_kernel) {
            let is_among = |locals: &[LocalId]| {
                expr.root().as_local().is_some_and(|local| locals.contains(&local))
                    && expr.bases().all(|step| !matches!(step.kind, ExprKind::Index(..)))
            };
            let is_at_risk =
                is_among(&written) && self.is_assigned(expr) && !changed.iter().any(|it| is_within(expr, it));
            let is_only_read = !changed.iter().any(|it| is_within(it, expr));
            let is_copied = match expr.kind {
                ExprKind::Deref(_) => {
                    is_among(&read) && matches!(self.type_of(expr), Type::Float | Type::Reference { .. })
                }
                ExprKind::Field(..) => is_among(&read) || (is_at_risk && is_only_read),
                _ => false,
            };
            if is_copied {
                let (pin, shadow) = self.new_pin(expr, Pin::Read);
                pins.extend(quote!(#pin = #rt::Slot::new(#shadow.load()).snapshot();));
                continue;
            } else if is_at_risk && is_base && *self.type_of(expr) == Type::Unknown {
                let (pin, shadow) = self.new_pin(expr, Pin::Written);
                pins.extend(quote!(#pin = #shadow.__pin();));
            }
            let is_base = |child: &Expr| expr.base().is_some_and(|base| base.id == child.id);
            pending.extend(expr.children().into_iter().map(|child| (child, is_base(child))));
        }
        pins
    }

    /// The variable of a pin, and the shadow that it is to be taken from.
    fn new_pin(&mut self, place: &Expr, kind: fn(Ident) -> Pin) -> (Ident, TokenStream) {
        let (pin, located) = (self.temporary("pin"), self.erased(|this| this.locate(place, Access::Read)));
        self.hoisted.extend(quote!(let mut #pin;));
        self.pins.insert(place.id, kind(pin.clone()));
        (pin, located.shadow)
    }

    /// Whether any code may change a pointer in this variable.
    fn may_be_repointed(&self, local: LocalId) -> bool {
        let is_number =
            |place: &Expr| *self.type_of(place) == Type::Float || matches!(place.kind, ExprKind::Index(..));
        let may_repoint = |part: &Expr| {
            self.may_change(part, local)
                && !matches!(&part.kind, ExprKind::Assign { op, place, .. } if op.is_some() || is_number(place))
        };
        !self.facts.types[local].cannot_lend() && self.body.value.any(&may_repoint)
    }

    /// Whether this place, or one that it is a part of, is assigned or lent anywhere in plain sight.
    fn is_assigned(&self, part: &Expr) -> bool {
        self.body.value.any(&|step| match &step.kind {
            ExprKind::Assign { op: None, place, .. } | ExprKind::Borrow { is_mutable: true, place } => {
                is_within(part, place)
            }
            _ => false,
        })
    }
}

/// Whether `part` is the place `whole`, or lies in it. A field of a pointer lies in what that points to.
fn is_within(part: &Expr, whole: &Expr) -> bool {
    let is_behind = |base: &Expr| matches!(&whole.kind, ExprKind::Deref(it) if is_within(base, it));
    part.bases().any(|base| is_same_place(base, whole)) || part.base().is_some_and(is_behind)
}

/// Whether two places without indices are one. The base of a field may be dereferenced in either.
fn is_same_place(a: &Expr, b: &Expr) -> bool {
    fn peeled(place: &Expr) -> &Expr {
        if let ExprKind::Deref(pointer) = &place.kind { peeled(pointer) } else { place }
    }
    match (&a.kind, &b.kind) {
        (ExprKind::Local(a), ExprKind::Local(b)) => a == b,
        (ExprKind::Deref(a), ExprKind::Deref(b)) => is_same_place(a, b),
        (ExprKind::Field(a, x), ExprKind::Field(b, y)) => {
            member_name(x) == member_name(y) && is_same_place(peeled(a), peeled(b))
        }
        _ => false,
    }
}
