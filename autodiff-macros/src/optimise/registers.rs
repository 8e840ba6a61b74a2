//! Which variables may keep their adjoints in the reverse code, and which code is not compiled.
//!
//! Any code can be left to the tape, so these choices only decide speed. The one fact that the rest relies on is
//! that nothing but an assignment in plain sight writes to a variable that is in registers.

use super::chains::filling_of;
use crate::analysis::Facts;
use crate::analysis::aliases::borrowed;
use crate::analysis::types::{Shape, Type};
use crate::ir::{BinaryOp, Body, Call, Callee, Expr, ExprId, ExprKind, For, LocalId, LocalKind, Statement};
use crate::syntax::known;
use crate::syntax::spelling::{bare, last_name};
use proc_macro2::Ident;
use std::collections::HashSet;

/// Where a variable's adjoint is kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Residence {
    Slots,
    /// In registers if it is a float. Methods are called on it that could change any other type.
    IfFloat,
    /// In registers if its type holds all its floats itself.
    IfFlat,
    /// It is a parameter that is a shared reference. Its referent is in registers if it also has at most so many words.
    Referent(usize),
}

pub struct Registers {
    residences: Vec<Residence>,
    /// The parts that are left to the tape, because they may run any number of times, or in either order.
    erased: HashSet<ExprId>,
    /// Control may leave a loop or one of those parts unseen, so that nothing can be compiled.
    pub is_all_erased: bool,
}

impl Registers {
    pub fn residence(&self, local: LocalId) -> Residence {
        self.residences[local.0]
    }

    pub fn is_erased(&self, expr: &Expr) -> bool {
        self.erased.contains(&expr.id)
    }
}

/// Whether a value of this type may hold all its floats itself.
pub fn may_be_flat(ty: &Type) -> bool {
    match ty {
        Type::Unknown | Type::Float | Type::Discrete => true,
        Type::Sequence(element, Shape::Array) => may_be_flat(element),
        Type::Tuple(fields) => fields.iter().all(may_be_flat),
        Type::Callable | Type::Reference { .. } | Type::Sequence(..) => false,
    }
}

const LONG_LOOP: usize = 100;

/// About how many operations on varying values this code has. A loop counts for more than any that is inlined, unless it is
/// likely to go through a short array.
fn weight(code: &Expr, facts: &Facts) -> usize {
    let total = |parts: Vec<&Expr>| parts.into_iter().map(|part| weight(part, facts)).sum::<usize>();
    if let Some((source, body)) = as_short_loop(code) {
        return total(Vec::from_iter(source)) + 3 * total(body);
    }
    let is_varying = facts.activity.varies[code] || facts.activity.writes[code];
    let own = match &code.kind {
        ExprKind::For(_) | ExprKind::Loop(..) | ExprKind::Closure(_) => LONG_LOOP,
        ExprKind::Call(call) if is_varying => match call.as_method() {
            Some((_, name)) if known::is_method_of_floats(&name) => 1,
            _ => 3,
        },
        ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Assign { .. } => is_varying.into(),
        _ => 0,
    };
    own + total(code.children())
}

/// The source and the body of a loop over a constant range, or of a call that seems to fill an array.
fn as_short_loop(code: &Expr) -> Option<(Option<&Expr>, Vec<&Expr>)> {
    let is_constant = |range: &Expr| {
        matches!(range.kind, ExprKind::Range(..))
            && range
                .children()
                .iter()
                .all(|end| matches!(end.kind, ExprKind::Literal(_) | ExprKind::Item(_) | ExprKind::Length(_)))
    };
    let call = match &code.kind {
        ExprKind::For(each) => return is_constant(&each.source).then(|| (None, each.body.children())),
        _ => code.as_call()?,
    };
    let [Expr { kind: ExprKind::Closure(closure), .. }] = call.arguments.as_slice() else { return None };
    let is_mapped =
        |(source, name): (&Expr, String)| name == "map" && (is_constant(source) || source.base().is_some());
    (filling_of(call).is_some() || call.as_method().is_some_and(is_mapped))
        .then(|| (call.receiver(), vec![&*closure.body]))
}

/// Whether this code does more than move values, which takes no reverse.
pub fn computes(code: &Expr, facts: &Facts) -> bool {
    weight(code, facts) > 0
}

/// Whether a call would cost a good part of what this code does.
pub fn is_short(code: &Expr, facts: &Facts) -> bool {
    weight(code, facts) <= 20
}

/// Whether code that is called from the tape's side does enough to repay an activation.
pub fn is_worth_compiling(code: &Expr, facts: &Facts) -> bool {
    weight(code, facts) >= 6
}

/// Whether a function is best inlined. One that seems to call itself cannot be.
pub fn is_small(name: &Ident, code: &Expr, facts: &Facts) -> bool {
    let is_namesake = |part: &Expr| match part.as_call().map(|call| &call.callee) {
        Some(Callee::Function(path)) => path.path.is_ident(name),
        Some(Callee::Associated(path)) => last_name(&path.path) == name,
        Some(Callee::Method { name: called, .. }) => {
            called == name && !known::is_method_of_floats(&name.to_string())
        }
        _ => false,
    };
    is_short(code, facts) && !code.any(&is_namesake)
}

/// The bytes that a loop makes room for at once.
pub const ROOM: usize = 4096;

/// As [`likely_bytes`], for an iteration of a loop, whose inner loops are likely to be short and unrolled.
pub fn likely_bytes_of_iteration(each: &For, facts: &Facts) -> usize {
    let with_loop = |part: &Expr| match &part.kind {
        ExprKind::For(inner) => 8 * likely_bytes_of_iteration(inner, facts),
        _ => likely_bytes(part, facts),
    };
    each.body.children().into_iter().map(with_loop).sum::<usize>().min(ROOM)
}

/// About how many bytes this code records outside its loops.
pub fn likely_bytes(code: &Expr, facts: &Facts) -> usize {
    let own = match &code.kind {
        ExprKind::For(_) | ExprKind::Loop(..) | ExprKind::Closure(_) => return 0,
        ExprKind::Binary(BinaryOp::Mul | BinaryOp::Div, ..) | ExprKind::Call(_) => 24,
        ExprKind::Index(..) | ExprKind::Deref(_) | ExprKind::If { .. } => 16,
        _ => 0,
    };
    let inner: usize = code.children().into_iter().map(|child| likely_bytes(child, facts)).sum();
    inner + if facts.activity.varies[code] { own } else { 0 }
}

pub fn choose(body: &Body, facts: &Facts) -> Registers {
    let residence = |local: LocalId| {
        let is_candidate = body.local(local).kind == LocalKind::Variable
            && facts.activity.varies[local]
            && may_be_flat(&facts.types[local]);
        if is_candidate { Residence::IfFlat } else { Residence::Slots }
    };
    let mut residences: Vec<_> = body.local_ids().map(residence).collect();
    for local in lent_briefly(body, facts) {
        residences[local.0] = Residence::Referent(words_of_referent(local, body));
    }
    let registers = Registers { residences, erased: HashSet::new(), is_all_erased: false };
    let mut chooser = Chooser { body, facts, registers };
    body.value.walk(&mut |expr| {
        chooser.writes(expr);
        chooser.erase_parts(expr);
    });
    chooser.registers
}

/// The varying parameters of a function without long loops that are borrowed for the call alone. Only its result can name
/// an elided lifetime, and rustc is asked whether that holds a pointer.
fn lent_briefly<'b>(body: &'b Body, facts: &'b Facts) -> impl Iterator<Item = LocalId> + 'b {
    let is_eligible = !body.is_of_operator
        && may_be_flat(&facts.types[&body.value])
        && weight(&body.value, facts) < LONG_LOOP;
    body.parameters.iter().filter(move |_| is_eligible).filter_map(|parameter| {
        let local = parameter.pattern.as_variable()?;
        let syn::Type::Reference(spelled) = bare(parameter.ty.as_ref()?) else { return None };
        let Type::Reference { is_mutable: false, referent } = &facts.types[local] else { return None };
        let is_brief = spelled.lifetime.as_ref().is_none_or(|it| it.ident == "_");
        (is_brief && may_be_flat(referent) && facts.activity.varies[local] && !body.local(local).is_mutable)
            .then_some(local)
    })
}

/// How large a referent may be. A short loop that indexes it is likely to read all of it, but room that is left costs time.
fn words_of_referent(local: LocalId, body: &Body) -> usize {
    let is_swept = |indices: usize| {
        let indexes = |part: &Expr| {
            part.root().as_local() == Some(local)
                && part.bases().filter(|it| matches!(it.kind, ExprKind::Index(..))).count() >= indices
        };
        let sweeps = |code: &Expr| {
            as_short_loop(code).is_some_and(|(_, parts)| parts.iter().any(|it| it.any(&indexes)))
        };
        body.value.any(&sweeps)
    };
    [(2, 64), (1, 16)].into_iter().find(|it| is_swept(it.0)).map_or(9, |(_, words)| words)
}

struct Chooser<'a> {
    body: &'a Body,
    facts: &'a Facts,
    registers: Registers,
}

impl Chooser<'_> {
    fn limit(&mut self, local: LocalId, residence: Residence) {
        let known = &mut self.registers.residences[local.0];
        *known = residence.min(*known);
    }

    /// Notes that something other than an assignment may write to this place.
    fn lend(&mut self, place: &Expr, residence: Residence) {
        if let Some(local) = place.root().as_local().filter(|&local| self.body.local(local).is_mutable) {
            self.limit(local, residence);
        }
    }

    fn writes(&mut self, expr: &Expr) {
        let method = expr.as_call().and_then(Call::as_method);
        let is_of_floats = method.is_some_and(|(receiver, name)| {
            receiver.as_local().is_some() && known::is_method_of_floats(&name)
        });
        for (place, _) in borrowed(expr, &self.facts.types).into_iter().filter(|&(_, is_mutable)| is_mutable)
        {
            self.lend(place, if is_of_floats { Residence::IfFloat } else { Residence::Slots });
        }
        if let ExprKind::Closure(closure) = &expr.kind {
            closure.body.walk(&mut |part| {
                if let ExprKind::Assign { place, .. } = &part.kind
                    && place.root().as_local().is_some_and(|local| closure.captures.contains(&local))
                {
                    self.lend(place, Residence::Slots);
                }
            });
        }
        for matching in expr.matchings() {
            let undecided = matching.pattern.bindings.iter().filter(|binding| binding.may_be_constant);
            undecided.for_each(|binding| self.limit(binding.local, Residence::Slots));
        }
        for statement in expr.block().iter().flat_map(|block| &block.statements) {
            if let Statement::Let(binding) = statement
                && binding.value.is_none()
            {
                binding.pattern.locals().for_each(|local| self.limit(local, Residence::Slots));
            }
        }
    }

    /// Whether any of this code may leave a record.
    fn may_record(&self, code: &Expr) -> bool {
        code.any(&|part| self.facts.touches_shadows(part)) || !code.exits().is_empty()
    }

    fn erase_parts(&mut self, expr: &Expr) {
        let has_let = |it: &Expr| matches!(it.kind, ExprKind::Let(..));
        match &expr.kind {
            ExprKind::Test(syn::BinOp::And(_), ..) if expr.any(&has_let) => self.erase(expr),
            ExprKind::Test(syn::BinOp::And(_) | syn::BinOp::Or(_), _, right) => self.erase(right),
            ExprKind::Format { .. } => self.erase(expr),
            // Nothing can follow a branch's value without ending the life of a temporary that it borrows.
            ExprKind::If { .. } | ExprKind::Match(..) | ExprKind::Block(Some(_), _)
                if expr.extends_temporaries()
                    && !(self.facts.activity.varies[expr] && self.facts.usefulness.useful[expr]) =>
            {
                self.erase(expr);
            }
            ExprKind::For(_) | ExprKind::Loop(..) | ExprKind::Block(Some(_), _) if may_leave_unseen(expr) => {
                self.erase(expr);
            }
            // Which side comes first depends on their types.
            ExprKind::Assign { op: Some(_), place, .. }
                if self.may_record(place) || !place.root().is_place() =>
            {
                self.erase(expr);
            }
            ExprKind::Match(_, arms) => {
                for arm in arms.iter().filter(|arm| arm.guard.is_some()) {
                    arm.pattern.locals().for_each(|local| self.limit(local, Residence::Slots));
                    arm.guard.iter().for_each(|guard| self.erase(guard));
                }
            }
            _ => {}
        }
    }

    fn erase(&mut self, code: &Expr) {
        if !self.may_record(code) {
            return;
        }
        self.registers.erased.insert(code.id);
        self.registers.is_all_erased |= !code.exits().is_empty();
        code.walk(&mut |part| {
            part.as_local().into_iter().for_each(|local| self.limit(local, Residence::Slots))
        });
    }
}

/// Whether this code has a macro that may hold a `break`, or the `return` of a closure. rustc checks that one which
/// is named like std's does not.
pub fn may_leave_unseen(code: &Expr) -> bool {
    code.any(&|part| match &part.kind {
        ExprKind::Format { path, .. } => !known::is_format_macro(&last_name(path).to_string()),
        kind => matches!(kind, ExprKind::Opaque { .. }),
    })
}
