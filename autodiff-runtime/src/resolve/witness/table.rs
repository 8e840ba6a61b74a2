//! The index of the submissions, built on first use. Nothing in it depends on the order of linking.

use super::submit::{GenericRule, Submission};
use super::survey::Unresolved;
use super::verify::Problem;
use super::{Mode, Origin, Witness, crate_of};
use crate::shadow::project::key;
use crate::shadow::tag::Callee;
use std::any::TypeId;
use std::collections::HashMap;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};

pub(crate) static TABLE: LazyLock<Table> = LazyLock::new(Table::build);

/// The calls that find nothing in the table.
pub(super) static UNRESOLVED: LazyLock<Vec<Unresolved>> = LazyLock::new(|| {
    let mut unresolved = Vec::new();
    for submission in inventory::iter::<Submission> {
        if let Submission::Survey(survey) = submission {
            survey(&mut unresolved);
        }
    }
    unresolved.sort_by(|a, b| a.problem.cmp(&b.problem));
    for call in unresolved.iter().filter(|call| !call.is_possible_only) {
        set_flag(key(last_name(call.caller.name)), IN_TABLE);
        IS_ANY_REPLACED.store(true, Ordering::Relaxed);
    }
    unresolved
});

pub(crate) static HAS_PAIRED_KERNELS: LazyLock<bool> = LazyLock::new(|| {
    inventory::iter::<Submission>().any(|submission| matches!(submission, Submission::PairedKernel))
});

/// What is known of the names with each key, and by chance of a few others.
static FLAGS: [AtomicU8; 1 << 14] = [const { AtomicU8::new(0) }; 1 << 14];
/// Some function of this name has a user's rule or an unresolved call.
const IN_TABLE: u8 = 1;
const OF_TRAIT: u8 = 2;

static IS_ANY_REPLACED: AtomicBool = AtomicBool::new(false);

/// Whether some marked function may have a user's rule or an unresolved call. Compiled code does not ask at each
/// call, and so must not run at all. The table must have been built, as it has if an operator is running.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_any_replaced() -> bool {
    IS_ANY_REPLACED.load(Ordering::Relaxed)
}

/// Whether a function whose name has this key must consult the table before its generated derivative runs.
/// The table must have been built, as it has if an operator is running.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_flagged(name: u64) -> bool {
    flags(name).load(Ordering::Relaxed) & IN_TABLE != 0
}

/// Whether a call by this name may have another derivative than that of the function which the macro sees: a
/// rule's, or that of a trait's method which autoderef reaches first. Only the general path can tell.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn is_contested(name: u64) -> bool {
    flags(name).load(Ordering::Relaxed) != 0
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn flags(name: u64) -> &'static AtomicU8 {
    &FLAGS[(name % FLAGS.len() as u64) as usize]
}

fn set_flag(name: u64, flag: u8) {
    flags(name).fetch_or(flag, Ordering::Relaxed);
}

/// Builds the table if this is the first derivative, and refuses to go on if it contradicts itself.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn expect_consistent() {
    LazyLock::force(&UNRESOLVED);
    if !TABLE.conflicts.is_empty() {
        super::verify::fail(&TABLE.conflicts);
    }
}

/// A C function is its address, since each declaration of it has a type of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Identity {
    Item(TypeId),
    Address(usize),
}

/// The witnesses of one function, as positions in the table, best first.
type Group = Vec<usize>;

pub(crate) struct Table {
    /// By name, then origin, then location.
    pub(crate) witnesses: Vec<Witness>,
    pub(super) generic_rules: Vec<&'static GenericRule>,
    pub(super) conflicts: Vec<Problem>,
    groups: HashMap<Identity, Group>,
    /// What each declaration that has a witness stands for.
    identities: HashMap<TypeId, Identity>,
}

/// The witnesses that a function's calls use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    pub(crate) forward: &'static Witness,
    pub(crate) reverse: &'static Witness,
}

impl Table {
    fn build() -> Self {
        let (mut witnesses, mut generic_rules, mut unwitnessed) = (Vec::new(), Vec::new(), Vec::new());
        for submission in inventory::iter::<Submission> {
            match submission {
                Submission::Witness(describe) => witnesses.push(describe()),
                Submission::Library(describe) => witnesses.extend(describe()),
                Submission::GenericRule(rule) => generic_rules.push(rule),
                Submission::Unwitnessed { function, module } => {
                    unwitnessed.push((*function, crate_of(module)))
                }
                Submission::Trait(methods) => methods.iter().for_each(|&name| set_flag(name, OF_TRAIT)),
                Submission::Survey(_) | Submission::PairedKernel => {}
            }
        }
        witnesses.sort_by(|a, b| (&a.name, a.origin, a.location).cmp(&(&b.name, b.origin, b.location)));
        generic_rules.sort_by_key(|rule| rule.rule);

        let customs = witnesses.iter().filter(|witness| witness.origin == Origin::Custom);
        // The path of a marked function names its crate. A generic rule has no path to compare.
        let may_be_replaced = |&(function, home): &(&str, &str)| {
            let is_for =
                |rule: &Witness| last_name(rule.name()) == function && rule.callee.name.contains(home);
            customs.clone().any(is_for) || generic_rules.iter().any(|rule| rule.function == function)
        };
        IS_ANY_REPLACED.fetch_or(unwitnessed.iter().any(may_be_replaced), Ordering::Relaxed);
        let names = customs.map(|witness| last_name(witness.name()));
        for name in names.chain(generic_rules.iter().map(|rule| rule.function)) {
            set_flag(key(name), IN_TABLE);
        }

        let addressed = witnesses.iter().filter(|witness| witness.callee.address != 0);
        let mut identities: HashMap<_, _> =
            addressed.map(|witness| (witness.callee.id, Identity::Address(witness.callee.address))).collect();
        let mut groups = HashMap::<_, Group>::new();
        for (position, witness) in witnesses.iter().enumerate() {
            let identity = identities.entry(witness.callee.id).or_insert(Identity::Item(witness.callee.id));
            groups.entry(*identity).or_default().push(position);
        }
        let mut conflicts = Vec::new();
        for group in groups.values_mut() {
            group.sort_by_key(|&position| witnesses[position].origin);
            let has = |origin| group.iter().any(|&position| witnesses[position].origin == origin);
            IS_ANY_REPLACED.fetch_or(has(Origin::Custom) && has(Origin::Generated), Ordering::Relaxed);
            conflicts.extend(conflicts_in(
                &group.iter().map(|&position| &witnesses[position]).collect::<Vec<_>>(),
            ));
        }
        for rule in &generic_rules {
            if let Some(module) =
                (rule.marked_in)().filter(|module| crate_of(module) != crate_of(rule.module))
            {
                conflicts.push(Problem::marked_elsewhere(
                    rule.rule,
                    &format!("{module}::{}", rule.function),
                    module,
                ));
            }
        }
        conflicts.sort();
        Self { witnesses, generic_rules, conflicts, groups, identities }
    }

    /// A rule of either mode wins over any derivative of a later origin.
    pub(crate) fn choose(&'static self, callee: Callee) -> Option<Choice> {
        let identity = self.identities.get(&callee.id).copied().unwrap_or(Identity::Address(callee.address));
        let group = self.groups.get(&identity)?.iter().map(|&position| &self.witnesses[position]);
        let best = group.clone().next()?;
        let for_mode = |mode| {
            let mut peers = group.clone().filter(|witness| witness.origin == best.origin);
            peers.find(|witness| witness.modes.contains(&mode)).unwrap_or(best)
        };
        Some(Choice { forward: for_mode(Mode::Forward), reverse: for_mode(Mode::Reverse) })
    }
}

fn conflicts_in(group: &[&Witness]) -> Vec<Problem> {
    let of_origin = |origin| group.iter().copied().filter(move |witness| witness.origin == origin);
    let mut conflicts = Vec::new();
    for mode in [Mode::Reverse, Mode::Forward] {
        let rules: Vec<_> = of_origin(Origin::Custom).filter(|rule| rule.modes == [mode]).collect();
        if rules.len() > 1 {
            conflicts.push(Problem::duplicate(&rules, mode));
        }
    }
    for rule in of_origin(Origin::Custom) {
        if let Some(marked) =
            of_origin(Origin::Generated).find(|marked| crate_of(marked.module) != crate_of(rule.module))
        {
            conflicts.push(Problem::marked_elsewhere(rule.location, rule.name(), marked.module));
        } else if is_compiled_in(rule) {
            conflicts.push(Problem::primitive(rule));
        }
    }
    conflicts
}

/// Whether this is for one of std's methods of floats, or an operator of the types that this crate has rules for.
fn is_compiled_in(rule: &Witness) -> bool {
    let is_built_in = |name: &str| {
        let name = name.trim_start_matches("&mut ").trim_start_matches('&');
        let library = name.split_once("::").map(|(library, _)| library);
        matches!(name, "f32" | "f64")
            || matches!(library, Some("glam" | "nalgebra" | "ndarray" | "num_complex" | "wide"))
    };
    let name = rule.name();
    let is_method = ["core::f32::", "core::f64::", "std::f32::", "std::f64::"]
        .iter()
        .any(|module| name.starts_with(module));
    let parameters = &rule.entry.signature.parameters;
    is_method
        || (name.contains("core::ops::") && parameters.iter().all(|parameter| is_built_in(parameter.name)))
}

/// The last name in the path of a function item, without its generic arguments: `f` in `<a::B<f64> as a::C>::f<f32>`.
fn last_name(path: &str) -> &str {
    let (mut depth, mut start, mut end) = (0, 0, path.len());
    let bytes = path.as_bytes();
    for (i, byte) in bytes.iter().enumerate() {
        match byte {
            b'<' if depth == 0 => (depth, end) = (1, i),
            b'<' => depth += 1,
            b'>' if i > 0 && bytes[i - 1] != b'-' => depth -= 1,
            b':' if depth == 0 => (start, end) = (i + 1, path.len()),
            _ => {}
        }
    }
    &path[start..end]
}
