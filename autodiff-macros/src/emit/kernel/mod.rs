//! A kernel: its guard, a forward loop for each mode, and the function that runs it backwards.
//!
//! The reverse function sees only `f64`s and integers, so it captures nothing and is generic over nothing of
//! the user's.

mod forward;
mod loans;
mod modes;
mod operations;
mod premises;
mod probe;
mod reverse;
mod tangents;

pub use premises::Premises;

use super::Emitter;
use super::place::{Access, Located};
use super::reverse::{Held, back, fresh, kind_of};
use super::unit::list;
use crate::ir::{Expr, ExprKind};
use crate::optimise::kernel::kernel_of;
use crate::optimise::kernel::premises::is_pure;
use crate::optimise::kernel::program::{Array, Kernel, Key, Loop, Operation, Origin, Whole};
use crate::syntax::names;
use forward::Forward;
use modes::{Outside, arrays, carried, recorded};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use std::collections::BTreeSet;

/// Which of a kernel's loops.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// Reverse mode, which saves slopes.
    Saving,
    /// Forward mode.
    Tangents,
    /// A Hessian-vector product, which does both, and saves the tangents of the slopes too.
    Paired,
    /// A probe, which does neither.
    Primal,
}

impl Pass {
    fn saves(self) -> bool {
        matches!(self, Self::Saving | Self::Paired)
    }

    fn has_tangents(self) -> bool {
        matches!(self, Self::Tangents | Self::Paired)
    }
}

impl Emitter<'_> {
    pub(super) fn has_kernel(&self, expr: &Expr) -> bool {
        !self.is_fallback && !self.is_kernel && kernel_of(expr, self.body, self.facts).is_some()
    }

    /// `general`, the code for a loop, behind the kernel for it if it has one.
    pub(super) fn with_kernel(
        &mut self,
        expr: &Expr,
        held: &Held,
        general: impl FnOnce(&mut Self) -> TokenStream,
    ) -> TokenStream {
        let (body, facts) = (self.body, self.facts);
        let Some(kernel) = kernel_of(expr, body, facts).filter(|_| !self.is_fallback && !self.is_kernel)
        else {
            return general(self);
        };
        self.is_fallback = true;
        let general = self.branch(1, general);
        let steps = kernel.arrays.iter().flat_map(|array| array.base.bases());
        let keys = steps.filter_map(|step| step.children().get(1).copied()).filter(|key| key.is_place());
        self.array_keys = keys.filter_map(|key| key.root().as_local()).collect();
        self.is_kernel = true;
        let (mut search, reverse) = (quote!(), self.temporary("autodiff_reverse"));
        let item = self.for_both_halves(reverse::function(&reverse, &kernel, Pass::Saving));
        let fast = self.branch(0, |this| {
            let (spills, way) = (this.transfers(&kernel, false), this.way());
            let root = |array: &Array| array.base.root().as_local().and_then(|local| this.held_in(local));
            let kinds = Vec::from_iter(kernel.arrays.iter().map(|array| fresh(&kind_of(&root(array)))));
            let (found, run) = this.erased(|this| this.kernel(&kernel, &kinds, &reverse, &way));
            let back = back();
            this.record(quote!(#back.run(#reverse);));
            let (retakes, value) = (this.transfers(&kernel, true), names::hygienic("kernel_result"));
            search = found;
            let result = this.converted(quote!(#value), &None, held);
            quote!(#spills let #value = { #run }; #retakes #result)
        });
        self.array_keys.clear();
        (self.is_kernel, self.is_fallback) = (false, false);
        let arrays = list(arrays(&kernel).into_iter().map(|array| quote!(mut #array)), quote!(()));
        let blocks = self.blocks(vec![fast, general]);
        let (fast, general) = (&blocks[0], &blocks[1]);
        let (done, attempt) = (label("done"), attempt());
        quote!((#done: {
            #item
            #attempt: {
                #search {
                    ::core::option::Option::Some(#arrays) => break #done (#fast),
                    ::core::option::Option::None => {}
                }
            }
            #general
        }))
    }

    /// A kernel takes its variables by their slots, and leaves new slots in those that it writes.
    fn transfers(&mut self, kernel: &Kernel, is_after: bool) -> TokenStream {
        let variables = kernel.variables.iter().filter(|variable| variable.is_written || !is_after);
        let roots = variables.filter_map(|variable| match variable.origin {
            Origin::Outside(place) => place.root().as_local(),
            Origin::Inside(_) => None,
        });
        let roots: BTreeSet<_> = roots.collect();
        roots.into_iter().map(|root| if is_after { self.retake(root) } else { self.spill(root) }).collect()
    }

    fn nest(&mut self, kernel: &Kernel, pass: Pass) -> TokenStream {
        Forward::new(self, kernel, pass).repeat(&kernel.nest)
    }

    /// The start of a `match` that finds its arrays if it may run, and the statements that then run it. `kinds` has
    /// that of each array's variable.
    fn kernel(
        &mut self,
        kernel: &Kernel,
        kinds: &[TokenStream],
        reverse: &Ident,
        way: &TokenStream,
    ) -> (TokenStream, TokenStream) {
        let rt = names::private();
        self.premises = Some(Premises::default());
        let nest = self.nest(kernel, Pass::Saving);
        let (tags, mut conditions) = self.premises.take().unwrap_or_default().of(&nest);
        let mut outside = Vec::new();
        for (id, variable) in kernel.variables.iter().enumerate() {
            let Origin::Outside(place) = variable.origin else { continue };
            let access = if variable.is_written { Access::Write } else { Access::Read };
            let Located { primal, shadow, .. } = self.locate(place, access);
            let (is_written, is_only_cast) = (variable.is_written, variable.is_only_cast);
            conditions.push(quote!(#rt::kernel::is_scalar(&#primal, #is_written, #is_only_cast)));
            outside.push(Outside { id, is_written, primal, shadow });
        }
        if let Some(range) = kernel.needs_iterations {
            let range = self.plain(range);
            conditions.push(quote!(!(#range).is_empty()));
        }
        let found = kernel.arrays.iter().zip(kinds).map(|(array, kind)| {
            let Located { prelude, primal, shadow } =
                self.locate(array.base, if array.is_written { Access::MayWrite } else { Access::Read });
            let (varies, is_written) = (array.varies, array.is_written && array.varies);
            let base = probe(array.key, &primal);
            let filter = array.is_in_rows.then(|| quote!(.filter(#rt::kernel::Found::is_in_rows)));
            let read = (varies && !is_written).then(|| quote!(.map(|found| found.read_in(#kind))));
            quote!({ #prelude #base.array(#shadow, #varies, #is_written) #filter #read })
        });
        let found = list(Vec::from_iter(found).into_iter(), quote!(()));
        let inputs = outside.iter().map(|Outside { id, primal, shadow, .. }| {
            let input = numbered("input", *id);
            quote!(let #input = #rt::kernel::input(&#primal, #shadow);)
        });
        let recorded = recorded(kernel, &outside, &nest, (Pass::Saving, reverse), way);
        let carried = carried(kernel, &outside, &self.nest(kernel, Pass::Tangents));
        let (mut is_allowed, mut paired) = (quote!(#rt::kernel::is_allowed(#way)), quote!());
        if self.is_twice && (kernel.is_repeatable || !kernel.may_be_singular) {
            let nest = self.nest(kernel, Pass::Paired);
            let recorded = modes::recorded(kernel, &outside, &nest, (Pass::Paired, reverse), way);
            let item = reverse::function(reverse, kernel, Pass::Paired);
            is_allowed = quote!((#is_allowed || #rt::paired::is_paired()));
            paired = quote!(if #rt::paired::is_paired() { #rt::submit!(#rt::Submission::PairedKernel); #item #recorded } else);
        }
        let trips = match &kernel.nest.source.kind {
            _ if !forward::is_innermost(&kernel.nest.body) => quote!(|_| usize::MAX),
            ExprKind::Range(..) if is_pure(kernel.nest.source) => {
                let range = self.plain(kernel.nest.source);
                quote!(|_| ::core::iter::Iterator::size_hint(&(#range)).0)
            }
            _ if kernel.arrays.is_empty() => quote!(|_| usize::MAX),
            _ => quote!(|longest| longest),
        };
        let search = quote! {
            #(let #tags = #rt::Tag;)*
            match if #is_allowed #(&& #conditions)* { #rt::kernel::all(#found, #way, #trips) } else { ::core::option::Option::None }
        };
        (search, quote!(#(#inputs)* #paired if #way.is_recording() { #recorded } else { #carried }))
    }
}

/// The receiver of the methods that find out whether a value is an array with this key.
fn probe(key: Key, value: &TokenStream) -> TokenStream {
    let (rt, whole) = (names::private(), quote!(::core::primitive::usize));
    match key {
        Key::Position => quote!((&&#rt::kernel::Base(&#value))),
        Key::Tuple => quote!((&&#rt::kernel::Grid(&#value, #rt::Tag::<(#whole, #whole)>))),
        Key::Array => quote!((&&#rt::kernel::Grid(&#value, #rt::Tag::<[#whole; 2]>))),
    }
}

/// The block that a kernel leaves to give way to the general loop.
fn attempt() -> syn::Lifetime {
    label("attempt")
}

fn label(name: &str) -> syn::Lifetime {
    syn::Lifetime::new(&format!("'{name}"), proc_macro2::Span::mixed_site())
}

fn numbered(role: &str, id: usize) -> Ident {
    names::hygienic(&format!("{role}_{id}"))
}

/// An `isize` expression. With `at_start`, that loop is at its first iteration.
fn whole(value: &Whole, at_start: Option<usize>) -> TokenStream {
    match value {
        Whole::Literal(value) => {
            let value = Literal::isize_suffixed(*value);
            quote!(#value)
        }
        Whole::Iteration(id) if at_start == Some(*id) => quote!(0_isize),
        Whole::Iteration(id) => {
            let iteration = numbered("iteration", *id);
            quote!(#iteration)
        }
        Whole::Saved(save) => {
            let save = numbered("saved", *save);
            quote!(#save)
        }
        Whole::Least(left, right) => {
            let (left, right) = (whole(left, at_start), whole(right, at_start));
            quote!((usize::min(#left as usize, #right as usize) as isize))
        }
        Whole::Binary(op, left, right) => {
            let method = quote::format_ident!("wrapping_{}", format!("{op:?}").to_lowercase());
            let (left, right) = (whole(left, at_start), whole(right, at_start));
            quote!(isize::#method(#left, #right))
        }
    }
}

/// The saves that some straight-line operations make each time they run, as reals and as words.
fn saved_each_time(operations: &[Operation], kernel: &Kernel) -> [Vec<Ident>; 2] {
    let of_operation = |operation: &Operation| match operation {
        Operation::SaveWhole { save, .. } => vec![*save],
        Operation::Apply { rule, .. } | Operation::Store { rule: Some(rule), .. } => {
            rule.saved_operands.iter().chain(&rule.saved_partials).map(|(_, save)| *save).collect()
        }
        _ => Vec::new(),
    };
    saved(operations.iter().flat_map(of_operation), None, kernel)
}

/// Whether a loop saves one row in each iteration, and so pushes and pops them all as a block.
fn has_rows(repeat: &Loop, kernel: &Kernel) -> bool {
    repeat.is_straight() && saved_each_time(&repeat.body, kernel).iter().any(|saves| !saves.is_empty())
}

/// The saves that a loop makes once, as reals and as words.
fn saved_once(id: usize, kernel: &Kernel) -> [Vec<Ident>; 2] {
    saved(0..kernel.saves.len(), Some(id), kernel)
}

fn saved(saves: impl Iterator<Item = usize>, once_for: Option<usize>, kernel: &Kernel) -> [Vec<Ident>; 2] {
    let wanted = saves.filter(|&save| kernel.saves[save].is_used && kernel.saves[save].once_for == once_for);
    let (reals, words): (Vec<_>, Vec<_>) = wanted.partition(|&save| kernel.saves[save].is_real);
    [reals, words].map(|saves| saves.into_iter().map(|save| numbered("saved", save)).collect())
}

/// Runs of straight-line operations, each with the branch or loop that ends it.
fn runs<'k, 'e>(
    operations: &'k [Operation<'e>],
) -> impl DoubleEndedIterator<Item = (&'k [Operation<'e>], Option<&'k Operation<'e>>)> {
    operations.split_inclusive(Operation::is_control).map(|run| match run.split_last() {
        Some((last, straight)) if last.is_control() => (straight, Some(last)),
        _ => (run, None),
    })
}
