//! Calls that find their derivative in the table. Each callee is resolved once, and then remembered.

use super::submit::Reach;
use super::table::{TABLE, UNRESOLVED};
use super::verify::{self, Problem};
use super::{Origin, Witness};
use crate::shadow::Dual;
use crate::shadow::closure::Arguments;
use crate::shadow::tag::Callee;
use crate::tape::run::is_recording;
use std::any::TypeId;
use std::hash::{Hash, Hasher};
use std::panic::Location;
use std::sync::OnceLock;

/// A derivative, which serves both modes.
pub type Entry<A, R> = fn(<A as Arguments>::Duals) -> Dual<R>;

/// What the table has for one callee, called with one signature.
struct Resolved {
    callee: TypeId,
    address: usize,
    signature: TypeId,
    /// For forward mode, then for reverse mode.
    entries: Option<[fn(); 2]>,
    is_custom: bool,
    next: Chain,
}

type Chain = OnceLock<Box<Resolved>>;

/// A callee's chain is picked by its type, and so at compile time. A static at the call site would be shared by
/// every instance of a generic caller.
static CHAINS: [Chain; 256] = [const { OnceLock::new() }; 256];

#[cfg_attr(not(debug_assertions), inline(always))]
fn chain_of(callee: TypeId) -> &'static Chain {
    /// A type's id is a hash already.
    struct Bits(u64);
    impl Hasher for Bits {
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn write(&mut self, bytes: &[u8]) {
            self.0 = bytes.iter().fold(self.0, |bits, &byte| bits ^ u64::from(byte));
        }
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn write_u64(&mut self, bits: u64) {
            self.0 ^= bits;
        }
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn finish(&self) -> u64 {
            self.0
        }
    }
    let mut bits = Bits(0);
    callee.hash(&mut bits);
    &CHAINS[bits.finish() as usize % CHAINS.len()]
}

impl Resolved {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_for(&self, callee: &Callee, signature: TypeId) -> bool {
        self.callee == callee.id && self.address == callee.address && self.signature == signature
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn resolved(callee: Callee, signature: TypeId) -> &'static Resolved {
    let chain = chain_of(callee.id);
    match chain.get() {
        Some(first) if first.is_for(&callee, signature) => first,
        _ => search(chain, callee.id, callee.name, callee.address, signature),
    }
}

/// The callee comes in parts, so that the fast path need not put it in memory.
#[cold]
#[inline(never)]
fn search(
    mut chain: &'static Chain,
    id: TypeId,
    name: &'static str,
    address: usize,
    signature: TypeId,
) -> &'static Resolved {
    let callee = Callee { id, name, address };
    loop {
        let link = chain.get_or_init(|| resolve(callee, signature));
        if link.is_for(&callee, signature) {
            return link;
        }
        chain = &link.next;
    }
}

fn resolve(callee: Callee, signature: TypeId) -> Box<Resolved> {
    let fits =
        |witness: &&Witness| witness.entry.signature.id == signature && witness.entry.reach != Reach::Nobody;
    let chosen = TABLE.choose(callee).map(|choice| [choice.forward, choice.reverse]);
    let chosen = chosen.filter(|witnesses| witnesses.iter().all(fits));
    Box::new(Resolved {
        callee: callee.id,
        address: callee.address,
        signature,
        entries: chosen.map(|witnesses| witnesses.map(|witness| witness.entry.function)),
        is_custom: chosen.is_some_and(|[witness, _]| witness.origin == Origin::Custom),
        next: OnceLock::new(),
    })
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn find<A: Arguments, R>(callee: Callee, wanted: impl FnOnce(&Resolved) -> bool) -> Option<Entry<A, R>> {
    let resolved = resolved(callee, typeid::of::<(A, R)>());
    let function = resolved.entries.as_ref().filter(|_| wanted(resolved))?[usize::from(is_recording())];
    // SAFETY: the entry has these types. Its lifetimes are those of the callee, which the call has met.
    Some(unsafe { std::mem::transmute::<fn(), Entry<A, R>>(function) })
}

/// The user's rule for `callee` that best serves the running mode.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn users_rule<A: Arguments, R>(callee: Callee) -> Option<Entry<A, R>> {
    find::<A, R>(callee, |resolved| resolved.is_custom)
}

/// The derivative of the function whose item has the type `F`, if that is one and has one.
#[cold]
pub(crate) fn of_item<F: ?Sized, A: Arguments, R>() -> Option<Entry<A, R>> {
    find::<A, R>(Callee { id: typeid::of::<F>(), name: std::any::type_name::<F>(), address: 0 }, |_| true)
}

/// The derivative of a callee that is given a varying value.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub(crate) fn expect<A: Arguments, R>(callee: Callee) -> Entry<A, R> {
    match find::<A, R>(callee, |_| true) {
        Some(entry) => entry,
        None => unresolved(callee.id, callee.name, callee.address),
    }
}

#[cold]
#[track_caller]
fn unresolved(id: TypeId, name: &'static str, address: usize) -> ! {
    verify::fail(&[Problem::unresolved(None, Callee { id, name, address }, Location::caller())])
}

/// The plan of a call to a C function or a `linked(..)` callee.
pub struct ByLink;

impl ByLink {
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn call<A: Arguments, R>(
        self,
        callee: Callee,
        duals: A::Duals,
        plain: impl FnOnce(A) -> R,
    ) -> Dual<R> {
        if A::are_constant(&duals) {
            return Dual::constant(plain(A::split(duals).0));
        }
        crate::tape::trace::note_call_site();
        expect::<A, R>(callee)(duals)
    }
}

/// What a marked function runs in place of its generated derivative, if anything. `generic` is the rule that it
/// found for itself, and `owners` are the names of its type and trait.
///
/// # Panics
///
/// If a rule is meant for it and does not reach it, or if its own derivative would meet an unresolved call.
#[cold]
pub fn replacement<A: Arguments, R>(
    callee: Callee,
    generic: Option<Entry<A, R>>,
    function: &str,
    owners: &[&str],
) -> Option<Entry<A, R>> {
    let rule = generic.or_else(|| users_rule::<A, R>(callee));
    if rule.is_none() {
        expect_runnable(callee, function, owners);
    }
    rule
}

fn expect_runnable(callee: Callee, function: &str, owners: &[&str]) {
    if let Some(rule) = TABLE.generic_rules.iter().find(|rule| rule.is_for(callee, function, owners)) {
        verify::fail(&[Problem::out_of_reach(rule.rule, callee)]);
    }
    if let Some(choice) = TABLE.choose(callee).filter(|choice| choice.reverse.origin == Origin::Custom) {
        verify::fail(&[Problem::out_of_reach(&choice.reverse.location.to_string(), callee)]);
    }
    let certain = UNRESOLVED.iter().filter(|call| call.caller.id == callee.id && !call.is_possible_only);
    let problems: Vec<_> = certain.map(|call| call.problem.clone()).collect();
    if !problems.is_empty() {
        verify::fail(&problems);
    }
}
