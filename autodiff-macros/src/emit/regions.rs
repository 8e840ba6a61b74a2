//! Control flow in the reverse code.
//!
//! A *region* is code that runs from its start until it ends or an exit leaves it: a branch, a loop's body, a labelled
//! block or a whole unit. A guard records how far it came, and the reverse runs only that much.

use super::Emitter;
use super::reverse::{back, way_name};
use crate::ir::{Expr, ExprKind, LocalId};
use crate::syntax::names;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

pub(super) struct Region {
    guard: Ident,
    /// The reverse of each operation, in the order of the body. A possible exit lies between two runs.
    runs: Vec<Vec<TokenStream>>,
    /// There has been a possible exit since the last operation.
    is_cut: bool,
}

impl Region {
    pub(super) fn new(guard: Ident) -> Self {
        Self { guard, runs: vec![Vec::new()], is_cut: false }
    }

    fn is_empty(&self) -> bool {
        self.runs.iter().all(Vec::is_empty)
    }

    /// Its reverse, which expects to be told what it [`reached`] if it has exits.
    fn reversed(&self) -> TokenStream {
        let runs = self.runs.iter().enumerate().rev().map(|(exits, run)| {
            let (run, reached, least) = (run.iter().rev(), reached(), Literal::usize_unsuffixed(exits));
            if exits == 0 { quote!(#(#run)*) } else { quote!(if #reached >= #least { #(#run)* }) }
        });
        runs.collect()
    }

    fn guarded(&self, branch: usize, way: &TokenStream) -> TokenStream {
        let (rt, guard, branch) = (names::private(), &self.guard, Literal::usize_unsuffixed(branch));
        quote!(let #guard = #rt::Progress::new(#branch, #way);)
    }

    /// For a region that is sure to start: the statement that opens it, if it needs one, and its reverse.
    pub(super) fn alone(&self) -> (TokenStream, TokenStream) {
        let (back, reached, way, reversed) = (back(), reached(), way_name(), self.reversed());
        match self.runs.len() {
            1 => (quote!(), reversed),
            _ => (self.guarded(0, &quote!(#way)), quote!(let (_, #reached) = #back.progress(); #reversed)),
        }
    }
}

fn reached() -> Ident {
    names::hygienic("reached")
}

/// The code of a region, with its reverse if it is compiled.
pub(super) struct Branch(TokenStream, Option<Region>);

impl Emitter<'_> {
    fn region(&mut self) -> Option<&mut Region> {
        self.reverse.as_mut()?.regions.last_mut()
    }

    /// The way of the next operation, which must be evaluated after its operands and before it records anything.
    pub(super) fn way(&mut self) -> TokenStream {
        let (rt, way) = (names::private(), way_name());
        let Some(region) = self.region() else { return quote!(#rt::Way::Dynamic) };
        if std::mem::take(&mut region.is_cut) {
            region.runs.push(Vec::new());
        }
        let (guard, exits) = (&region.guard, Literal::usize_unsuffixed(region.runs.len() - 1));
        if region.runs.len() == 1 { quote!(#way) } else { quote!(#guard.reach(#exits)) }
    }

    /// Whether an operation here must tell the region's guard that it was reached.
    pub(super) fn has_exits_behind(&mut self) -> bool {
        self.region().is_some_and(|region| region.is_cut || region.runs.len() > 1)
    }

    /// Adds the reverse of the operation whose [`Self::way`] was asked for last.
    pub(super) fn record(&mut self, reverse: TokenStream) {
        self.region()
            .and_then(|region| region.runs.last_mut())
            .into_iter()
            .for_each(|run| run.push(reverse.clone()));
    }

    /// Follows code that has just been emitted, and that may leave the region.
    pub(super) fn note_exits(&mut self, code: &Expr) {
        // A macro can only leave a loop or a labelled block.
        let has_targets = self.results.len() > 1;
        if let Some(region) = self.region() {
            region.is_cut |= leaves(code, &mut Vec::new(), has_targets);
        }
    }

    pub(super) fn branch(&mut self, emit: impl FnOnce(&mut Self) -> TokenStream) -> Branch {
        let region = Region::new(self.temporary("progress"));
        self.reverse.iter_mut().next().map(|reverse| reverse.regions.push(region));
        Branch(emit(self), self.reverse.as_mut().and_then(|reverse| reverse.regions.pop()))
    }

    /// The code of branches, of which exactly one starts. It is `None` for those that need no guard.
    pub(super) fn choose(&mut self, branches: &[&Branch]) -> Vec<TokenStream> {
        let regions: Vec<_> = branches.iter().filter_map(|branch| branch.1.as_ref()).collect();
        if regions.iter().all(|region| region.is_empty()) {
            return branches.iter().map(|_| quote!()).collect();
        }
        let (back, reached, way) = (back(), reached(), self.way());
        let (numbers, reversed) =
            ((0..regions.len()).map(Literal::usize_unsuffixed), regions.iter().map(|it| it.reversed()));
        self.record(quote!(match #back.progress() { #((#numbers, #reached) => { #reversed })* _ => {} }));
        regions.iter().enumerate().map(|(number, region)| region.guarded(number, &way)).collect()
    }

    /// The blocks of branches, of which exactly one starts.
    pub(super) fn blocks(&mut self, branches: Vec<Branch>) -> Vec<TokenStream> {
        let guards = self.choose(&Vec::from_iter(&branches));
        guards.into_iter().zip(branches).map(|(guard, Branch(code, _))| quote!({ #guard #code })).collect()
    }

    /// The block of a loop, and the statement that must come between its source and itself.
    pub(super) fn repeat(
        &mut self,
        emit: impl FnOnce(&mut Self) -> TokenStream,
    ) -> (TokenStream, TokenStream) {
        self.reverse.iter_mut().for_each(|reverse| reverse.scopes.push(quote!()));
        let Branch(body, region) = self.branch(emit);
        let adjoints = self.reverse.as_mut().and_then(|reverse| reverse.scopes.pop());
        let Some(region) = region.filter(|region| !region.is_empty()) else {
            return (quote!({ #body }), quote!());
        };
        let (rt, back, count, way) = (names::private(), back(), self.temporary("count"), self.way());
        let (guard, reversed) = region.alone();
        self.record(quote!(for _ in 0..#back.count() { #adjoints #reversed }));
        (quote!({ #count.begin(); #guard #body }), quote!(let mut #count = #rt::Count::new(#way);))
    }
}

impl Branch {
    pub(super) fn into_code(self) -> TokenStream {
        self.0
    }
}

/// Whether control may go from this code to a target that is not among those `within` it.
fn leaves(code: &Expr, within: &mut Vec<LocalId>, has_targets: bool) -> bool {
    match &code.kind {
        ExprKind::Closure(_) => return false,
        ExprKind::Opaque { .. } | ExprKind::Format { .. } if has_targets => return true,
        ExprKind::Try { .. } => return true,
        ExprKind::Exit(exit) if !within.contains(&exit.result) => return true,
        ExprKind::Block(Some(target), _) | ExprKind::Loop(target, _) => within.push(target.result),
        ExprKind::For(each) => within.push(each.target.result),
        _ => {}
    }
    code.children().into_iter().any(|child| leaves(child, within, has_targets))
}
