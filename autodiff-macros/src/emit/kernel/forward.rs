//! The forward loop of a kernel: the user's, with saves, tangents or both added.

use super::loans::Loans;
use super::tangents::{self, Tangents};
use super::{Pass, has_rows, numbered, probe, runs, saved_each_time, saved_once, whole};
use crate::analysis::types::{Shape, Type};
use crate::emit::Emitter;
use crate::emit::unit::inlined;
use crate::ir::{Closure, Expr};
use crate::optimise::kernel::is_followed;
use crate::optimise::kernel::premises::of_receiver;
use crate::optimise::kernel::program::{Count, Kernel, Loop, LoopForm, Operand, Operation, Origin, Sink};
use crate::syntax::names;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

pub struct Forward<'f, 'a, 'e> {
    pub(super) emitter: &'f mut Emitter<'a>,
    pub(super) kernel: &'f Kernel<'e>,
    pub(super) pass: Pass,
    /// The loop is innermost, and carries no variable from one iteration to the next.
    pub(super) may_vectorise: bool,
}

impl<'f, 'a, 'e> Forward<'f, 'a, 'e> {
    pub fn new(emitter: &'f mut Emitter<'a>, kernel: &'f Kernel<'e>, pass: Pass) -> Self {
        Self { emitter, kernel, pass, may_vectorise: false }
    }

    /// Code that a loop has only if it carries tangents.
    pub(super) fn tangent<T: Default>(&self, code: impl FnOnce(&Tangents) -> T) -> T {
        if self.pass.has_tangents() { code(&Tangents(self.kernel)) } else { T::default() }
    }

    /// The floats that this loop saves for these slopes.
    fn reals(&self, slopes: Vec<Ident>) -> Vec<Ident> {
        match self.pass {
            Pass::Saving => slopes,
            Pass::Tangents | Pass::Primal => Vec::new(),
            Pass::Paired => slopes.iter().cloned().chain(slopes.iter().map(tangents::of_save)).collect(),
        }
    }

    /// The statements of a loop, which leave its result in `__kernel_value`.
    pub fn repeat(&mut self, repeat: &Loop<'e>) -> TokenStream {
        let [log, value] = ["log", "kernel_value"].map(names::hygienic);
        let (iteration, [reals, words]) =
            (numbered("iteration", repeat.id), saved_once(repeat.id, self.kernel));
        let before = self.operations(&repeat.before);
        let loans = Loans::of(if repeat.id == self.kernel.nest.id { &self.kernel.loans } else { &[] });
        self.emitter.loans.extend(loans.mentions());
        let probe = repeat.probe.as_ref().filter(|_| self.pass != Pass::Primal);
        let (is_live, live) = (probe.map(|probe| self.is_live(repeat, probe)), numbered("live", repeat.id));
        let is_reduction = matches!(repeat.form, LoopForm::Map { .. } | LoopForm::Fold { .. });
        self.may_vectorise = is_innermost(&repeat.body)
            && probe.is_none()
            && !is_reduction
            && carried_places(&repeat.body).is_empty();
        let body = self.operations(&repeat.body);
        self.may_vectorise = false;
        let (mut items, source) = (self.source(repeat.source), names::hygienic("items").into_token_stream());
        let mut given = source.clone();
        if self.pass.saves() && has_rows(repeat, self.kernel) {
            (items, given) = (quote!(#log.rows_for(#items)), quote!((#source, mut #log)));
        }
        let [start, step, end] = self.tangent(|it| it.around(repeat));
        let position = probe.and_then(|_| self.save(&[], &[&iteration]));
        let iterate = |result: TokenStream, idle: TokenStream| match &is_live {
            None => quote!({ #body #step #iteration += 1; #result }),
            Some(is_live) => quote!({
                if #is_live { #body #step #position #live += 1; #iteration += 1; #result } else { #iteration += 1; #idle }
            }),
        };
        let mut assumed = quote!();
        let code = match &repeat.form {
            LoopForm::For(each) => {
                let (pattern, body) = (&each.pattern.written, iterate(quote!(), quote!()));
                quote_spanned!(repeat.expr.span=> for #pattern in (#source) #body)
            }
            LoopForm::ForEach(closure) => {
                self.adaptor(repeat.expr, vec![source.clone()], closure, &iterate(quote!(), quote!()))
            }
            LoopForm::Map { map, closure, item, is_collected } => {
                let (check, item) = self.checked(item);
                assumed = self
                    .emitter
                    .assume(if *is_collected { "is_real_vec" } else { "is_plain_real" }, &quote!(#value));
                let mapped = self.adaptor(
                    map,
                    vec![source.clone()],
                    closure,
                    &iterate(quote!(#check #item), quote!()),
                );
                self.emitter.as_written(repeat.expr, vec![mapped])
            }
            LoopForm::Fold { closure, accumulators, tuple } => {
                let (checks, next): (Vec<_>, Vec<_>) =
                    accumulators.iter().map(|(_, next)| self.checked(next)).unzip();
                let next = tuple
                    .map_or_else(|| quote!(#(#next)*), |tuple| self.emitter.as_written(tuple, next.clone()));
                let initial = self.emitter.plain(repeat.expr.children()[1]);
                for position in (0..accumulators.len()).map(syn::Index::from) {
                    let field = tuple.map(|_| quote!(.#position));
                    assumed.extend(self.emitter.assume("is_plain_real", &quote!(#value #field)));
                }
                let kept = closure.parameters[0].0.as_variable().map(|it| &self.emitter.body.local(it).name);
                let body = iterate(quote!(#(#checks)* #next), quote!(#kept));
                self.adaptor(repeat.expr, vec![source.clone(), initial], closure, &body)
            }
        };
        let code = loans.around(code, self.emitter);
        let mut carried = Vec::new();
        for place in
            carried_places(&repeat.body).into_iter().filter(|_| !matches!(repeat.form, LoopForm::Fold { .. }))
        {
            carried.push(self.emitter.plain(place.expr));
            carried.extend(self.tangent(|it| Some(it.read(place))));
        }
        let before_loop = settled(repeat, &carried);
        let live = Vec::from_iter(probe.map(|_| &live));
        let run = quote! {
            #(let mut #words = 0_isize;)*
            #(let mut #live = 0_isize;)*
            let mut #iteration = 0_isize;
            #before
            #start
            #before_loop
            let mut #value = match #items { #given => #code };
            #end
        };
        carried.extend(match &repeat.form {
            LoopForm::Fold { accumulators, tuple: Some(_), .. } => {
                (0..accumulators.len()).map(syn::Index::from).map(|field| quote!(#value.#field)).collect()
            }
            _ => vec![quote!(#value)],
        });
        let after_loop = settled(repeat, &carried);
        let run = quote!(#run #after_loop);
        if !self.pass.saves() {
            return run;
        }
        let (holds, reals) = (self.holds(repeat), self.reals(reals));
        let count = matches!(repeat.count, Count::Saved).then_some(&iteration).into_iter();
        let recorded = live.first().copied().unwrap_or(&iteration);
        quote! {
            #(let mut #reals = 0.0_f64;)*
            #run
            #assumed
            if #recorded > 0 { #holds }
            #log.save([#(#reals),*], [#(#words,)* #(#live,)* #(#count)*]);
        }
    }

    /// Keeps the runs of arrays that are slopes in this loop.
    fn holds(&mut self, repeat: &Loop<'e>) -> TokenStream {
        let (log, iteration) = (names::hygienic("log"), numbered("iteration", repeat.id));
        let mut holds = TokenStream::new();
        for access in self.kernel.accesses.iter().filter(|access| access.owner == repeat.id) {
            let Some(receiver) = access.held_for else { continue };
            let is_wanted = match receiver {
                Sink::Element(other) => {
                    let array = numbered("array", self.kernel.accesses[other].array);
                    quote!(#array.varies())
                }
                Sink::Variable(id)
                    if matches!(self.kernel.variables[id].origin, Origin::Outside(_))
                        && !self.kernel.variables[id].is_written =>
                {
                    let input = numbered("input", id);
                    quote!(#input.slot != 0)
                }
                _ => quote!(true),
            };
            let source = &self.kernel.arrays[access.array];
            let (array, base, may_change) =
                (numbered("array", access.array), self.emitter.plain(source.base), source.is_written);
            let first = whole(&access.index, Some(repeat.id));
            let (run, base) = (quote!(#first, #iteration, #may_change), probe(source.key, &base));
            holds.extend(quote!(#log.hold(#is_wanted, &mut #array, #base.elements(), #run);));
            holds.extend(self.tangent(|_| quote!(#log.hold_tangents(#is_wanted, &mut #array, #run);)));
        }
        holds
    }

    /// An iterator as written. Its shadow is not needed, whatever it borrows.
    fn source(&mut self, source: &Expr) -> TokenStream {
        let Some((receiver, name)) =
            source.as_call().and_then(|it| it.as_method()).filter(|_| is_followed(source))
        else {
            return self.emitter.plain(source);
        };
        let part = |(position, part): (usize, &Expr)| match position == 0 || name == "zip" {
            true => self.source(part),
            false => self.emitter.plain(part),
        };
        let parts = source.children().into_iter().enumerate().map(part).collect();
        let (rt, iterator) = (names::private(), self.emitter.as_written(source, parts));
        let mut check = quote!();
        if receiver.is_place()
            && !matches!(self.emitter.type_of(receiver).peeled(), Type::Sequence(_, Shape::Slice))
        {
            self.emitter.assume_uncontested(source);
            // For a receiver that varies, the general loop has made sure of this.
            if !self.emitter.varies(receiver) && of_receiver(source).is_some() {
                let found = self.emitter.before_slices(receiver, &name, source.children().len() - 1);
                check = self.emitter.assume("are_decoys", &found);
            }
        }
        let kept = names::hygienic("iterator");
        check.extend(self.emitter.assume("is_known", &quote!((&&#rt::kernel::Made(&#kept)).kind())));
        quote!((match #iterator { #kept => { #check #kept } }))
    }

    /// A call whose receiver and first arguments are `parts`, and whose closure has this body.
    fn adaptor(
        &mut self,
        call: &Expr,
        mut parts: Vec<TokenStream>,
        closure: &Closure,
        body: &TokenStream,
    ) -> TokenStream {
        let parameters = closure.parameters.iter().map(|(pattern, ty)| {
            let (pattern, ty) = (&pattern.written, ty.iter());
            quote!(#pattern #(: #ty)*)
        });
        let output = closure.output.iter();
        let (rt, source, iterator) = (names::private(), &parts[0], names::hygienic("iterator"));
        parts[0] = quote!((match #source { #iterator => (&&#rt::tag_of(&#iterator)).__stepped(#iterator) }));
        parts.push(inlined(quote!(|#(#parameters),*| #(-> #output)* #body)));
        self.emitter.as_written(call, parts)
    }

    pub(super) fn save(&self, reals: &[Ident], words: &[impl ToTokens]) -> Option<TokenStream> {
        let log = names::hygienic("log");
        self.pass.saves().then(|| quote!(#log.save([#(#reals),*], [#(#words),*]);))
    }

    /// An operation, with what it hoists in front of it. A tag outside the loop would outlive the loop's variables.
    pub(super) fn statement(&mut self, operation: &Operation<'e>) -> TokenStream {
        let Self { kernel, pass, may_vectorise, .. } = *self;
        self.emitter
            .statement_scope(|emitter| Forward { emitter, kernel, pass, may_vectorise }.operation(operation))
    }

    pub(super) fn operations(&mut self, operations: &[Operation<'e>]) -> TokenStream {
        let mut code = TokenStream::new();
        for (straight, control) in runs(operations) {
            let [reals, words] = saved_each_time(straight, self.kernel);
            let (reals, words) =
                (self.reals(reals), if self.pass == Pass::Primal { Vec::new() } else { words });
            code.extend(quote!(#(let #reals;)* #(let #words;)*));
            straight.iter().for_each(|operation| code.extend(self.statement(operation)));
            if !reals.is_empty() || !words.is_empty() {
                code.extend(self.save(&reals, &words));
            }
            code.extend(control.map(|operation| self.statement(operation)));
        }
        code
    }
}

/// Frees the floats that a loop carries to have registers there. Across a call they have none anyway.
pub(super) fn settled(repeat: &Loop, carried: &[impl ToTokens]) -> TokenStream {
    let is_call = |operation: &Operation| matches!(operation, Operation::Apply { rule, .. } if rule.function.is_called());
    let rt = names::private();
    if repeat.body.iter().any(is_call) { quote!() } else { quote!(#(#rt::kernel::settle(&mut #carried);)*) }
}

pub(super) fn is_innermost(body: &[Operation]) -> bool {
    body.iter().all(|operation| match operation {
        Operation::Loop(..) => false,
        Operation::If { branches, .. } => branches.iter().all(|branch| is_innermost(&branch.body)),
        _ => true,
    })
}

/// The variables that an innermost loop carries from one iteration to the next.
fn carried_places<'k, 'e>(body: &'k [Operation<'e>]) -> Vec<&'k Operand<'e>> {
    let is_declared = |sink| {
        body.iter()
            .any(|it| matches!(it, Operation::Define { variable, .. } if sink == Sink::Variable(*variable)))
    };
    let stored = body.iter().filter_map(|operation| match operation {
        Operation::Store { place: place @ Operand { sink: sink @ Sink::Variable(_), .. }, .. }
            if !is_declared(*sink) =>
        {
            Some(place)
        }
        _ => None,
    });
    stored.filter(|_| is_innermost(body)).collect()
}
