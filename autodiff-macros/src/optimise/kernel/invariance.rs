//! What a loop leaves unchanged.

use super::premises::{is_pure_step, of_receiver};
use crate::analysis::Facts;
use crate::analysis::types::Type;
use crate::ir::{Body, Call, Expr, ExprKind, LocalId, LocalKind, member_name};

/// A variable and some of its fields, as far as the first index.
#[derive(PartialEq)]
pub struct Path {
    root: LocalId,
    fields: Vec<String>,
    is_indexed: bool,
}

impl Path {
    pub fn of(place: &Expr) -> Option<Self> {
        let mut path = Self { root: place.root().as_local()?, fields: Vec::new(), is_indexed: false };
        for step in place.bases().collect::<Vec<_>>().into_iter().rev() {
            match &step.kind {
                ExprKind::Field(_, member) if !path.is_indexed => path.fields.push(member_name(member)),
                ExprKind::Index(..) => path.is_indexed = true,
                _ => {}
            }
        }
        Some(path)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.root == other.root && self.fields.iter().zip(&other.fields).all(|(a, b)| a == b)
    }
}

/// Something that may change a place.
struct Write<'e> {
    place: &'e Expr,
    writer: &'e Expr,
    /// The place's value is handed on, so that only what it points to can change.
    is_through: bool,
    /// The place may hold a `&mut`.
    is_loan: bool,
}

/// What one loop may write or declares.
pub struct Changes<'e> {
    body: &'e Body,
    writes: Vec<(Path, Write<'e>)>,
    /// Locals are numbered in source order, so those from here on are declared inside.
    first_local: LocalId,
}

/// Whether a value may hold a mutable borrow. The other passes follow only those of what may vary.
fn may_lend(place: &Expr, facts: &Facts) -> bool {
    let is_shared = place.bases().any(|base| facts.types[base].is_shared_reference());
    !is_shared && (!facts.types[place].is_plain_data() || holds_discrete(&facts.types[place]))
}

/// A `&mut usize` is as discrete as a `usize`.
fn holds_discrete(ty: &Type) -> bool {
    match ty {
        Type::Tuple(fields) => fields.iter().any(holds_discrete),
        _ => *ty == Type::Discrete,
    }
}

/// Whether a place can be borrowed mutably. A variable from outside that is not `mut` here may be so there.
fn is_mutable(place: &Expr, body: &Body, facts: &Facts) -> bool {
    let is_declared_so = |local| body.local(local).is_mutable || body.local(local).kind == LocalKind::Capture;
    let root = place.root();
    !place.bases().skip(1).any(|base| facts.types[base].is_shared_reference())
        && (root.as_local().is_some_and(is_declared_so) || (place.base().is_some() && may_lend(root, facts)))
}

pub fn may_write_receiver(call: &Call, body: &Body, facts: &Facts) -> bool {
    call.receiver().is_some_and(|receiver| is_mutable(receiver, body, facts) || may_lend(receiver, facts))
}

/// Whether evaluating `later` may change the value that is in `place`.
pub fn disturbs(later: &Expr, place: &Expr, body: &Body, facts: &Facts) -> bool {
    !Changes::of(later, LocalId(usize::MAX), body, facts).keeps_value(place)
}

impl<'e> Changes<'e> {
    pub fn of(repeated: &'e Expr, first_local: LocalId, body: &'e Body, facts: &Facts) -> Self {
        use ExprKind::*;
        let mut writes = Vec::new();
        repeated.walk(&mut |writer| {
            let (changed, handed_on): (Vec<&Expr>, _) = match &writer.kind {
                Borrow { is_mutable: true, place } => (vec![place], Vec::new()),
                Assign { place, value, .. } => (vec![place], vec![&**value]),
                Call(_) if of_receiver(writer).is_some() => return,
                Call(call) => (call.receiver().into_iter().collect(), writer.children()),
                Format { .. } => (writer.children(), writer.children()),
                Field(..)
                | Index(..)
                | Deref(_)
                | Borrow { .. }
                | Unary(..)
                | Binary(..)
                | Test(..)
                | Length(_)
                | Range(..) => return,
                _ => {
                    let by_reference = writer.matchings().into_iter().filter(|matching| {
                        matching.pattern.bindings.iter().any(|binding| binding.by_reference == Some(true))
                    });
                    (by_reference.map(|matching| matching.scrutinee).collect(), writer.children())
                }
            };
            let is_certain = matches!(writer.kind, Borrow { .. } | Assign { .. });
            let changed = changed.into_iter().filter(|place| is_certain || is_mutable(place, body, facts));
            let handed_on = handed_on.into_iter().filter(|place| may_lend(place, facts));
            for (place, is_through) in changed.map(|it| (it, false)).chain(handed_on.map(|it| (it, true))) {
                let is_loan = facts.aliases[place].may_lend();
                writes
                    .extend(Path::of(place).map(|path| (path, Write { place, writer, is_through, is_loan })));
            }
        });
        Self { body, writes, first_local }
    }

    pub fn declares(&self, local: LocalId) -> bool {
        local >= self.first_local && self.body.local(local).kind != LocalKind::Capture
    }

    fn overlapping(&self, place: &Expr) -> impl Iterator<Item = &Write<'e>> {
        let path = Path::of(place);
        let overlaps =
            move |(written, _): &&(Path, _)| path.as_ref().is_some_and(|path| path.overlaps(written));
        self.writes.iter().filter(overlaps).map(|(_, write)| write)
    }

    /// Whether anything may write the elements of a sequence, or change which they are.
    pub fn writes_elements(&self, sequence: &Expr) -> bool {
        // The elements are floats, so handing one on changes nothing.
        self.overlapping(sequence).any(|write| !write.is_through || indices(write.place) <= indices(sequence))
    }

    /// The expressions that may change the value in a place.
    pub fn writers(&self, place: &Expr) -> Vec<&'e Expr> {
        let reaches = |write: &&Write| !write.is_through || depth(write.place) < depth(place);
        self.overlapping(place).filter(reaches).map(|write| write.writer).collect()
    }

    /// Whether anything but the loop's `source` may write a sequence.
    pub fn writes_beside(&self, source: &Expr, sequence: &Expr) -> bool {
        self.overlapping(sequence).any(|write| !source.any(&|part| part.id == write.place.id))
    }

    /// Whether anything may be written by way of a place's variable.
    pub fn writes_root(&self, place: &Expr) -> bool {
        self.overlapping(place.root()).next().is_some()
    }

    /// Whether what a variable points to may be changed in place.
    pub fn assigns_through(&self, local: LocalId) -> bool {
        self.writes.iter().any(|(path, write)| path.root == local && !write.is_through)
    }

    fn keeps_value(&self, place: &Expr) -> bool {
        self.writers(place).is_empty()
    }

    /// Whether an expression has the same value in every iteration, and no effect.
    pub fn keeps(&self, expr: &Expr) -> bool {
        match &expr.kind {
            // A method or an operator may read through a reference that is handed on.
            _ if expr.is_place() => {
                let is_handed_on = |write: &Write| depth(write.place) == depth(expr) && write.is_loan;
                self.stays(expr) && self.keeps_value(expr) && !self.overlapping(expr).any(is_handed_on)
            }
            ExprKind::Call(call)
                if is_pure_step(expr) && call.as_method().is_some_and(|(_, name)| name == "len") =>
            {
                call.operands().all(|sequence| self.keeps_shape(sequence))
            }
            ExprKind::Length(arrays) => arrays.iter().all(|it| self.keeps_shape(&it.array)),
            _ => is_pure_step(expr) && expr.children().into_iter().all(|child| self.keeps(child)),
        }
    }

    /// Whether a sequence is the same one in every iteration, though its elements may be written.
    pub fn keeps_shape(&self, sequence: &Expr) -> bool {
        let is_within = |write: &Write| {
            let is_part =
                Path::of(write.place).zip(Path::of(sequence)).is_some_and(|(a, b)| a.fields == b.fields);
            // The kernel checks that such an iterator is std's, and so cannot change the length.
            let iterates = write.writer.as_call().and_then(Call::as_method).is_some_and(|(_, name)| {
                ["iter_mut", "chunks_mut", "chunks_exact_mut"].contains(&name.as_str())
            });
            is_part && indices(write.place) + usize::from(iterates) > indices(sequence)
        };
        self.stays(sequence) && self.overlapping(sequence).all(is_within)
    }

    /// Whether a place is the same one in every iteration.
    fn stays(&self, place: &Expr) -> bool {
        place.bases().all(|step| match &step.kind {
            ExprKind::Index(_, index) => self.keeps(index),
            ExprKind::Local(local) => !self.declares(*local),
            kind => matches!(kind, ExprKind::Field(..) | ExprKind::Deref(_) | ExprKind::Item(_)),
        })
    }
}

fn indices(place: &Expr) -> usize {
    place.bases().filter(|step| matches!(step.kind, ExprKind::Index(..))).count()
}

/// How many fields and indices a place has, and how many `*`s after those. An earlier `*` may as well be implicit.
fn depth(place: &Expr) -> (usize, usize) {
    let is_deref = |step: &&Expr| matches!(step.kind, ExprKind::Deref(_));
    (place.bases().filter(|step| !is_deref(step)).count(), place.bases().take_while(is_deref).count())
}
