//! Control flow in the reverse code.
//!
//! A *region* is code that runs from its start until it ends or an exit leaves it: a branch, a loop's body, a labelled
//! block or a whole unit. It then records how far it came, and the reverse runs only that much.

use super::fusion::Fusible;
use super::reverse::{back, way_name};
use super::{Emitter, then};
use crate::ir::{Expr, ExprKind, LocalId, Pattern};
use crate::optimise::registers::ROOM;
use crate::syntax::names;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};

pub(super) struct Region {
    /// Its position among the branches of which exactly one starts.
    number: usize,
    /// The labelled block or loop whose body it is.
    target: Option<LocalId>,
    /// The variable that counts a loop's iterations.
    count: Option<Ident>,
    /// The constants that tell its exits whether its progress and its count are recorded, once that is known.
    switches: [Ident; 2],
    /// The reverse of each operation, in the order of the body. An exit lies between two runs.
    runs: Vec<Vec<TokenStream>>,
    /// The expression being emitted has an exit that leaves it.
    is_left: bool,
}

impl Region {
    fn is_empty(&self) -> bool {
        self.runs.iter().all(Vec::is_empty)
    }

    /// Whether an exit can skip any of its operations.
    fn is_cut(&self) -> bool {
        self.runs[1..].iter().any(|run| !run.is_empty())
    }

    /// Its reverse, which expects to be told what it [`reached`] if it is cut.
    fn reversed(&self) -> TokenStream {
        let runs =
            self.runs.iter().enumerate().rev().filter(|(_, run)| !run.is_empty()).map(|(exits, run)| {
                let (run, reached, least) = (run.iter().rev(), reached(), Literal::usize_unsuffixed(exits));
                if exits == 0 { quote!(#(#run)*) } else { quote!(if #reached >= #least { #(#run)* }) }
            });
        runs.collect()
    }

    /// The expression that records that it has come this far.
    fn progress(&self) -> TokenStream {
        let (way, [number, exits]) =
            (way_name(), [self.number, self.runs.len() - 1].map(Literal::usize_unsuffixed));
        quote!(#way.progress(#number, #exits))
    }

    /// The reverse of a region that is sure to start.
    fn alone(&self) -> TokenStream {
        let (back, reached, reversed) = (back(), reached(), self.reversed());
        if self.is_cut() { quote!(let (_, #reached) = #back.progress(); #reversed) } else { reversed }
    }
}

fn reached() -> Ident {
    names::hygienic("reached")
}

/// The name that the reverse code has for the variable of a loop.
fn replayed_name(local: LocalId) -> Ident {
    names::hygienic(&format!("replayed_{}", local.0))
}

/// Its name for the item of the replayed loop that has this target.
pub(super) fn position(target: LocalId) -> Ident {
    replayed_name(target)
}

/// `value`, and then an effect if there is one.
pub(super) fn followed_by(value: TokenStream, effect: Option<TokenStream>) -> TokenStream {
    let rt = names::private();
    effect.map_or(value.clone(), |effect| quote!(#rt::first(#value, #effect)))
}

/// The code of a region, with its reverse if it is compiled.
pub(super) struct Branch(pub TokenStream, Option<Region>);

impl Emitter<'_> {
    fn regions(&mut self) -> &mut [Region] {
        self.reverse.as_mut().map_or(&mut [], |reverse| &mut reverse.regions)
    }

    /// The way of an operation here.
    pub(super) fn way(&self) -> TokenStream {
        let (rt, way) = (names::private(), way_name());
        if self.is_compiled() { quote!(#way) } else { quote!(#rt::Way::Dynamic) }
    }

    /// Adds the reverse of an operation, which must run after all that were recorded before it.
    pub(super) fn record(&mut self, reverse: TokenStream) {
        if let Some(run) = self.regions().last_mut().and_then(|region| region.runs.last_mut()) {
            run.push(reverse);
        }
    }

    /// The effect that an exit to this target must have, once its value has been made.
    pub(super) fn leave(&mut self, target: LocalId) -> Option<TokenStream> {
        let (way, mut effects) = (way_name(), Vec::new());
        for region in self.regions().iter_mut().rev() {
            let (is_last, [has_progress, has_count]) = (region.target == Some(target), &region.switches);
            let (progress, count) = (region.progress(), region.count.iter().filter(|_| !is_last));
            effects.push(quote!(if #has_progress { #progress } #(if #has_count { #way.count(#count) })*));
            region.is_left = true;
            if is_last {
                break;
            }
        }
        self.is_compiled().then(|| quote!({ #(#effects)* }))
    }

    /// Follows an expression that may have exits. What comes next runs only if none was taken.
    pub(super) fn pass_exits(&mut self) {
        if let Some(region) = self.regions().last_mut()
            && std::mem::take(&mut region.is_left)
        {
            region.runs.push(Vec::new());
        }
    }

    fn region(
        &mut self,
        (number, target, count): (usize, Option<LocalId>, Option<Ident>),
        emit: impl FnOnce(&mut Self) -> TokenStream,
    ) -> Branch {
        let (switches, runs) =
            (["has_progress", "has_count"].map(|role| self.temporary(role)), vec![Vec::new()]);
        if let Some(reverse) = &mut self.reverse {
            reverse.regions.push(Region { number, target, count, switches, runs, is_left: false });
        }
        Branch(emit(self), self.reverse.as_mut().and_then(|reverse| reverse.regions.pop()))
    }

    /// Decides what a region records, and gives the effect that its end must have.
    fn close_region(&mut self, region: &Region, has_progress: bool) -> Option<TokenStream> {
        let (switches, answers) = (&region.switches, [has_progress, !region.is_empty()]);
        if let Some(reverse) = self.reverse.as_mut().filter(|_| region.runs.len() > 1) {
            reverse.switches.extend(quote!(#(let #switches = #answers;)*));
        }
        has_progress.then(|| region.progress())
    }

    /// The branch with this position among its alternatives.
    pub(super) fn branch(&mut self, number: usize, emit: impl FnOnce(&mut Self) -> TokenStream) -> Branch {
        self.region((number, None, None), emit)
    }

    /// The effect that must end each of these branches, of which exactly one starts.
    pub(super) fn choose(&mut self, branches: &[&Branch]) -> Vec<Option<TokenStream>> {
        let regions: Vec<_> = branches.iter().filter_map(|branch| branch.1.as_ref()).collect();
        let is_recorded = regions.iter().any(|region| !region.is_empty());
        if is_recorded {
            let (back, reached) = (back(), reached());
            let numbers = regions.iter().map(|region| Literal::usize_unsuffixed(region.number));
            let reversed = regions.iter().map(|region| region.reversed());
            self.record(quote!(match #back.progress() { #((#numbers, #reached) => { #reversed })* _ => {} }));
        }
        branches.iter().map(|branch| self.close_region(branch.1.as_ref()?, is_recorded)).collect()
    }

    /// The blocks of branches, of which exactly one starts.
    pub(super) fn blocks(&mut self, branches: Vec<Branch>) -> Vec<TokenStream> {
        let effects = self.choose(&Vec::from_iter(&branches));
        let block = |(Branch(code, _), effect): (_, Option<_>)| match effect.is_some() {
            true => followed_by(quote!({ #code }), effect),
            false => code,
        };
        branches.into_iter().zip(effects).map(block).map(|code| quote!({ #code })).collect()
    }

    /// Statements that are sure to start, and that exits to `target` leave, with their reverse.
    pub(super) fn alone(
        &mut self,
        target: Option<LocalId>,
        count: Option<Ident>,
        emit: impl FnOnce(&mut Self) -> TokenStream,
    ) -> (TokenStream, TokenStream) {
        let Branch(code, region) = self.region((0, target, count), emit);
        let Some(region) = region else { return (code, quote!()) };
        match self.close_region(&region, region.is_cut()) {
            None => (code, region.alone()),
            // A block of the user's keeps its own edition, which says when its tail's temporaries end.
            effect if code.clone().into_iter().count() == 1 => (followed_by(code, effect), region.alone()),
            effect => (followed_by(quote!({ #code }), effect), region.alone()),
        }
    }

    /// The body of a loop, and its reverse. Each iteration has adjoints of its own.
    fn iteration(
        &mut self,
        target: Option<LocalId>,
        count: Option<Ident>,
        emit: impl FnOnce(&mut Self) -> TokenStream,
    ) -> (TokenStream, TokenStream) {
        self.reverse.iter_mut().for_each(|reverse| reverse.scopes.push(quote!()));
        let (body, reversed) = self.alone(target, count, emit);
        match self.reverse.as_mut().and_then(|reverse| reverse.scopes.pop()) {
            Some(adjoints) if !reversed.is_empty() => (body, quote!(#adjoints #reversed)),
            _ => (body, reversed),
        }
    }

    /// The same for a loop whose `pattern` runs through a `range` that the reverse code can compute.
    pub(super) fn replay(
        &mut self,
        (target, pattern, range): (LocalId, Option<&Pattern>, TokenStream),
        bytes: usize,
        emit: impl FnOnce(&mut Self) -> TokenStream,
        assemble: impl FnOnce(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let variable =
            pattern.and_then(Pattern::as_variable).filter(|&local| !self.body.local(local).is_mutable);
        let (back, way, outer) = (back(), way_name(), self.replayed().to_vec());
        self.reverse.iter_mut().for_each(|reverse| reverse.replayed.extend(variable));
        let (body, reversed) = self.iteration(Some(target), None, emit);
        self.reverse.iter_mut().for_each(|reverse| reverse.replayed.clone_from(&outer));
        if reversed.is_empty() {
            return assemble(quote!({ #body }));
        }
        let (index, position) = (variable.map(replayed_name).into_iter(), position(target));
        let (forward, backward) =
            outer.is_empty().then(|| (quote!(#way.expect(#ROOM);), quote!(#back.expect(#ROOM);))).unzip();
        self.record(quote! {
            #backward
            for #position in ::core::iter::Iterator::rev(#range) { #back.expect(#bytes); #(let #index = #position;)* #reversed }
        });
        then(forward.unwrap_or_default(), assemble(quote!({ #way.expect(#bytes); #body })))
    }

    pub(super) fn replayed(&self) -> &[LocalId] {
        self.reverse.as_ref().map_or(&[], |reverse| &reverse.replayed)
    }

    /// An index or a range, in the reverse code.
    pub(super) fn again(&self, value: &Expr) -> TokenStream {
        match &value.kind {
            ExprKind::Local(local) => replayed_name(*local).into_token_stream(),
            ExprKind::Length(arrays) => self.length_again(arrays),
            _ => self.as_written(value, value.children().into_iter().map(|it| self.again(it)).collect()),
        }
    }

    /// A loop, which `assemble` makes of its block. If its iterator `is_lent` the stack, that is before and after each iteration.
    pub(super) fn repeat(
        &mut self,
        target: Option<LocalId>,
        fusible: Option<Fusible>,
        is_lent: bool,
        emit: impl FnOnce(&mut Self) -> TokenStream,
        assemble: impl FnOnce(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let (back, way, count) = (back(), way_name(), self.temporary("count"));
        let (body, reversed) = self.iteration(target, Some(count.clone()), emit);
        self.hoisted.extend(self.is_compiled().then(|| quote!(let mut #count = 0_u64;)));
        if reversed.is_empty() && !is_lent {
            return assemble(quote!({ #body }));
        }
        let reclaim = is_lent.then(|| quote!(#back.reclaim();));
        if let Some(reclaim) = &reclaim {
            self.record(reclaim.clone());
        }
        let iteration = quote!(#reclaim #back.expect(#ROOM); #reversed);
        let look = match fusible {
            Some(fusible) => self.fuse(fusible, &count, iteration),
            None => {
                self.record(quote!(for _ in 0..#back.count() { #iteration }));
                quote!()
            }
        };
        let body = quote!({ #look #count += 1; #way.expect(#ROOM); #body });
        followed_by(assemble(body), Some(quote!(#way.count(#count))))
    }
}
