//! The reverse loop of a kernel.

use super::{Pass, has_rows, numbered, runs, saved_each_time, saved_once, whole};
use crate::ir::BinaryOp;
use crate::optimise::kernel::program::{
    AccessPattern, Count, Kernel, Loop, LoopForm, Operand, Operation, Origin, Rule, Sink, Slope,
};
use crate::syntax::names;
use crate::syntax::tokens::always_inline;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

/// The function of this `name` that pops what the forward loop saved.
///
/// It has three versions. `CAREFUL` lets a zero win over an infinity. Without `INPUTS`, every variable came
/// in as a constant, and the optimiser drops whatever only serves their adjoints.
///
/// For a paired loop, each adjoint and slope is a pair, and the runtime's `paired` stands in for its `kernel`.
pub fn function(name: &Ident, kernel: &Kernel, pass: Pass) -> TokenStream {
    let is_paired = pass == Pass::Paired;
    let reverse = Reverse { kernel, is_paired };
    let algebra = reverse.algebra();
    let (rt, [sweep, first, slots, result]) =
        (names::private(), ["sweep", "first_output", "input_slots", "result"].map(names::hygienic));
    let (mut declarations, mut inputs, mut outputs) = (quote!(), Vec::new(), 0_usize);
    for (id, variable) in kernel.variables.iter().enumerate() {
        let (adjoint, is_outside) = (numbered("adjoint", id), matches!(variable.origin, Origin::Outside(_)));
        let (initial, total) = match (is_outside, variable.is_written) {
            (true, true) => (quote!(#sweep.take(#first + #outputs)), quote!(#adjoint)),
            (true, false) => (quote!(#algebra::Reduction::EMPTY), quote!(#adjoint.total())),
            (false, _) => (quote!(#algebra::ZERO), quote!()),
        };
        declarations.extend(quote!(let mut #adjoint = #initial;));
        outputs += usize::from(is_outside && variable.is_written);
        inputs.extend(is_outside.then_some(total));
    }
    let (arrays, positions) = ((0..kernel.arrays.len()).map(|id| numbered("array", id)), 0..inputs.len());
    let seed = match kernel.nest.form {
        LoopForm::Map { is_collected: true, .. } | LoopForm::Fold { tuple: Some(_), .. } => {
            quote!(let #result = #first + #outputs;)
        }
        LoopForm::Map { .. } | LoopForm::Fold { .. } => quote!(let #result = #sweep.take(#first + #outputs);),
        LoopForm::For(_) | LoopForm::ForEach(_) => quote!(),
    };
    let (nest, count) = (reverse.repeat(&kernel.nest, &quote!(#result)), inputs.len());
    let [frame, len, is_careful] = ["frame", "len", "is_careful"].map(names::hygienic);
    let paired = is_paired.then(|| quote!(let mut #sweep = #algebra::Pairs::of(#sweep);));
    let lean = (count > 0)
        .then(|| quote!(else if #slots == [0; #count] { __run::<false, false>(#sweep, #first, #slots) }));
    let always = always_inline();
    quote! {
        fn #name(#frame: &#rt::kernel::Frame, #len: usize, #is_careful: bool) -> usize {
            #always
            fn __run<const CAREFUL: bool, const INPUTS: bool>(mut #sweep: #rt::kernel::Playback, #first: usize, #slots: [usize; #count]) -> usize {
                #paired
                let [#(#arrays),*] = #sweep.arrays();
                #declarations
                #seed
                #nest
                if INPUTS { #(#sweep.add(#slots[#positions], #inputs);)* }
                #sweep.finish()
            }
            #rt::kernel::vectorised(#frame, #len, #is_careful, #always |#frame, #len, #is_careful| {
                let (#sweep, #first, #slots) = #rt::kernel::Playback::start(#frame, #len);
                if #is_careful { __run::<true, true>(#sweep, #first, #slots) } #lean else { __run::<false, true>(#sweep, #first, #slots) }
            })
        }
    }
}

struct Reverse<'k, 'e> {
    kernel: &'k Kernel<'e>,
    is_paired: bool,
}

impl Reverse<'_, '_> {
    /// The runtime's module that has the arithmetic of adjoints.
    fn algebra(&self) -> TokenStream {
        let rt = names::private();
        if self.is_paired { quote!(#rt::paired) } else { quote!(#rt::kernel) }
    }

    fn at(&self, run: &Ident, position: &Ident) -> TokenStream {
        if self.is_paired { quote!(#run.at(#position)) } else { quote!(#run[#position]) }
    }

    /// `result` is the adjoint of the loop's value, or the first slot of its parts.
    fn repeat(&self, repeat: &Loop, result: &TokenStream) -> TokenStream {
        let (algebra, sweep) = (self.algebra(), names::hygienic("sweep"));
        let [count, position, iteration] =
            ["count", "position", "iteration"].map(|role| numbered(role, repeat.id));
        let [reals, words] = saved_once(repeat.id, self.kernel);
        let live = repeat.probe.as_ref().map(|_| numbered("live", repeat.id));
        let words = words.iter().chain(&live);
        let restore = match &repeat.count {
            Count::Saved => quote!(let ([#(#reals),*], [#(#words,)* #count]) = #sweep.restore();),
            Count::Replayed(replayed) => {
                let replayed = whole(replayed, None);
                quote!(let ([#(#reals),*], [#(#words),*]) = #sweep.restore(); let #count = #replayed;)
            }
        };
        let (mut before, mut after) = (quote!(), quote!());
        for (id, access) in
            self.kernel.accesses.iter().enumerate().rev().filter(|(_, access)| access.owner == repeat.id)
        {
            let (name, array, first) = (
                numbered("element", id),
                numbered("array", access.array),
                whole(&access.index, Some(repeat.id)),
            );
            match access.pattern {
                _ if !access.has_adjoint => {
                    before.extend(quote!(let #name = #sweep.held_values(#array, #first, #count);))
                }
                AccessPattern::Consecutive => {
                    before.extend(quote!(let #name = #sweep.lane(#array.slot(#first), #count);))
                }
                AccessPattern::Repeated => {
                    before.extend(quote!(let mut #name = #algebra::Reduction::EMPTY;));
                    after.extend(quote!(#sweep.add(#array.slot(#first), #name.total());));
                }
                AccessPattern::Scattered => {}
            }
        }
        let last = match &repeat.form {
            LoopForm::For(_) | LoopForm::ForEach(_) => quote!(),
            LoopForm::Map { item, is_collected: false, .. } => self.send(item.sink, result),
            LoopForm::Map { item, is_collected: true, .. } => {
                let collected = numbered("collected", repeat.id);
                before.extend(quote!(let #collected = #sweep.lane(#result, #count);));
                let (adjoint, send) = (
                    names::hygienic("adjoint"),
                    self.send(item.sink, &quote::ToTokens::into_token_stream(names::hygienic("adjoint"))),
                );
                let cell = self.at(&collected, &position);
                quote!(let #adjoint = #cell.take(); #send)
            }
            LoopForm::Fold { accumulators, tuple, .. } => {
                let (mut takes, mut sends) = (quote!(), quote!());
                for (position, (variable, next)) in accumulators.iter().enumerate() {
                    let (adjoint, carried) = (numbered("adjoint", *variable), numbered("carried", position));
                    let initial = if tuple.is_some() {
                        quote!(#sweep.take(#result + #position))
                    } else {
                        result.clone()
                    };
                    before.extend(quote!(#adjoint = #initial;));
                    takes.extend(quote!(let #carried = ::core::mem::replace(&mut #adjoint, #algebra::ZERO);));
                    sends.extend(self.send(next.sink, &quote!(#carried)));
                }
                quote!(#takes #sends)
            }
        };
        let mut row = quote!(#sweep.restore());
        if has_rows(repeat, self.kernel) {
            let rows = numbered("rows", repeat.id);
            before.extend(quote!(let #rows = #sweep.rows(#count);));
            row = quote!(#rows(#position));
        }
        let (body, skip) = (self.operations(&repeat.body, last, &row), self.skip(repeat, result));
        let popped = live.as_ref().map(|_| quote!(let #position = #sweep.word();));
        let recorded = live.as_ref().unwrap_or(&count);
        quote!({
            #restore
            if #recorded > 0 {
                let #count = #count as usize;
                #before
                #skip {
                    for #position in (0..#recorded).rev() {
                        #popped
                        let #iteration = #position as isize;
                        #body
                    }
                }
                #after
            }
        })
    }

    /// The condition that passes over a loop whose few results all have zero adjoints, as the losers of a `min` have.
    fn skip(&self, repeat: &Loop, result: &TokenStream) -> Option<TokenStream> {
        repeat.is_straight().then_some(())?;
        let mut adjoints = match &repeat.form {
            LoopForm::For(_) | LoopForm::ForEach(_) => Vec::new(),
            LoopForm::Map { is_collected, .. } => (!is_collected).then(|| vec![result.clone()])?,
            LoopForm::Fold { accumulators, .. } => {
                accumulators.iter().map(|&(variable, _)| self.read(Sink::Variable(variable))).collect()
            }
        };
        for operation in &repeat.body {
            match operation {
                Operation::Store { place: Operand { sink: sink @ Sink::Variable(_), .. }, .. } => {
                    adjoints.push(self.read(*sink))
                }
                Operation::Store { .. } => return None,
                _ => {}
            }
        }
        let algebra = self.algebra();
        Some(quote!(if false #(|| !#algebra::is_zero(#adjoints))*))
    }

    /// `result` sends on the adjoint of the block's value, whose index may be among the last saves. `row` finds a run's saves.
    fn operations(&self, operations: &[Operation], result: TokenStream, row: &TokenStream) -> TokenStream {
        let (mut code, mut result) = (TokenStream::new(), Some(result));
        for (straight, control) in runs(operations).rev() {
            code.extend(result.take_if(|_| control.is_some()));
            code.extend(control.map(|operation| self.operation(operation)));
            let [reals, words] = saved_each_time(straight, self.kernel);
            if !reals.is_empty() || !words.is_empty() {
                code.extend(quote!(let ([#(#reals),*], [#(#words),*]) = #row;));
            }
            code.extend(result.take());
            code.extend(straight.iter().rev().map(|operation| self.operation(operation)));
        }
        code.extend(result);
        code
    }

    fn operation(&self, operation: &Operation) -> TokenStream {
        let sweep = names::hygienic("sweep");
        let adjoint_of =
            |temporary: usize| quote::ToTokens::into_token_stream(numbered("term_adjoint", temporary));
        match operation {
            Operation::Plain(_)
            | Operation::PlainTail(_)
            | Operation::AssumeFields(_)
            | Operation::Constant { .. }
            | Operation::SaveWhole { .. } => quote!(),
            Operation::Apply { temporary, operands, rule, .. } => {
                self.distribute(&adjoint_of(*temporary), operands.iter(), rule)
            }
            Operation::Define { variable, value, .. } => {
                self.assignment(&self.take(Sink::Variable(*variable)), value)
            }
            Operation::Store { place, value, rule: None, .. } => {
                self.assignment(&self.take(place.sink), value)
            }
            Operation::Store { place, value, rule: Some(rule), .. } => {
                let adjoint = names::hygienic("adjoint");
                // `place += value` leaves the adjoint of the place as it is.
                let is_kept = matches!(rule.slopes[0], Some(Slope::Literal(1.0)));
                let current = if is_kept { self.read(place.sink) } else { self.take(place.sink) };
                let operands = [
                    &Operand { sink: if is_kept { Sink::Constant } else { place.sink }, ..place.clone() },
                    value,
                ];
                let distribute = self.distribute(&quote!(#adjoint), operands.into_iter(), rule);
                quote!(let #adjoint = #current; #distribute)
            }
            Operation::If { temporary, branches, .. } => {
                let [then, otherwise] = branches.each_ref().map(|branch| {
                    let value = branch
                        .value
                        .as_ref()
                        .zip(*temporary)
                        .map(|(value, it)| self.send(value.sink, &adjoint_of(it)));
                    let body =
                        self.operations(&branch.body, value.unwrap_or_default(), &quote!(#sweep.restore()));
                    quote!({ #body })
                });
                quote!(if #sweep.word() != 0 #then else #otherwise;)
            }
            Operation::Loop(temporary, repeat) => {
                let repeat = self.repeat(repeat, &adjoint_of(*temporary));
                quote!(#repeat;)
            }
        }
    }

    fn assignment(&self, taken: &TokenStream, value: &Operand) -> TokenStream {
        let adjoint = names::hygienic("adjoint");
        let send = self.send(value.sink, &quote!(#adjoint));
        quote!(let #adjoint = #taken; #send)
    }

    fn distribute<'o>(
        &self,
        adjoint: &TokenStream,
        operands: impl Iterator<Item = &'o Operand<'o>>,
        rule: &Rule,
    ) -> TokenStream {
        let algebra = self.algebra();
        let each = operands.zip(&rule.slopes).filter_map(|(operand, slope)| {
            let share = match slope.as_ref()? {
                Slope::Literal(1.0) => adjoint.clone(),
                Slope::Literal(-1.0) => quote!(-#adjoint),
                slope => {
                    let slope = self.slope(slope);
                    quote!(#algebra::times::<CAREFUL>(#adjoint, #slope))
                }
            };
            Some(self.send(operand.sink, &share))
        });
        each.collect()
    }

    fn slope(&self, slope: &Slope) -> TokenStream {
        match slope {
            Slope::Literal(value) => quote::ToTokens::into_token_stream(Literal::f64_suffixed(*value)),
            Slope::Saved(save) => quote::ToTokens::into_token_stream(numbered("saved", *save)),
            Slope::Held(access) => self.sliced(*access),
            Slope::Complement(slope) => {
                let slope = self.slope(slope);
                quote!(1.0 - #slope)
            }
            Slope::Combined(op, terms) => {
                let [left, right] = terms.each_ref().map(|term| self.slope(term));
                if *op == BinaryOp::Add { quote!((#left + #right)) } else { quote!((#left - #right)) }
            }
            Slope::Reciprocal(slope) => {
                let slope = self.slope(slope);
                quote!(1.0 / #slope)
            }
        }
    }

    /// This iteration's entry in the slice of a consecutive access.
    fn sliced(&self, access: usize) -> TokenStream {
        self.at(&numbered("element", access), &numbered("position", self.kernel.accesses[access].owner))
    }

    /// The `Cell` that holds an element's adjoint.
    fn cell(&self, id: usize) -> TokenStream {
        let (access, sweep) = (&self.kernel.accesses[id], names::hygienic("sweep"));
        let (array, index) = (numbered("array", access.array), whole(&access.index, None));
        if access.pattern == AccessPattern::Consecutive {
            self.sliced(id)
        } else {
            quote!(#sweep.cell(#array.slot(#index)))
        }
    }

    /// Adds to an adjoint. A temporary has one use, so its adjoint is declared here.
    fn send(&self, sink: Sink, share: &TokenStream) -> TokenStream {
        let (algebra, name) = (self.algebra(), |role, id| numbered(role, id));
        let add_to = |variable: Ident| quote!(#variable += #share;);
        match sink {
            Sink::Constant => quote!(),
            Sink::Temporary(id) => {
                let adjoint = name("term_adjoint", id);
                quote!(let #adjoint = #share;)
            }
            Sink::Variable(id) => add_to(name("adjoint", id)),
            Sink::Element(id) if self.kernel.accesses[id].pattern == AccessPattern::Repeated => {
                add_to(name("element", id))
            }
            Sink::Element(id) => {
                let cell = self.cell(id);
                quote!(#algebra::add(&#cell, #share);)
            }
        }
    }

    fn read(&self, place: Sink) -> TokenStream {
        match place {
            Sink::Element(id) => {
                let cell = self.cell(id);
                quote!(#cell.get())
            }
            Sink::Variable(id) | Sink::Temporary(id) => {
                quote::ToTokens::into_token_stream(numbered("adjoint", id))
            }
            Sink::Constant => quote!(0.0),
        }
    }

    /// The adjoint of a place that is overwritten here, which the value before starts without.
    fn take(&self, place: Sink) -> TokenStream {
        match place {
            Sink::Element(id) => {
                let cell = self.cell(id);
                quote!(#cell.take())
            }
            _ => {
                let (algebra, adjoint) = (self.algebra(), self.read(place));
                quote!(::core::mem::replace(&mut #adjoint, #algebra::ZERO))
            }
        }
    }
}
