//! The body of a derivative.
//!
//! Every expression can be emitted in two ways: [`Emitter::plain`] gives its primal alone, and
//! [`Emitter::dual`] gives it with its shadow. Both keep the source's nesting, so that rustc infers types,
//! coerces, orders effects and drops temporaries as it does in the original.

mod call;
mod captures;
mod chain;
mod closure;
mod construct;
mod dual;
mod flow;
mod formula;
mod fusion;
mod gate;
mod kernel;
mod lending;
mod length;
mod namesakes;
mod nested;
mod operation;
pub mod operator;
mod owners;
mod pattern;
mod place;
mod plain;
mod pointers;
mod real;
mod referent;
mod regions;
mod reverse;
mod route;
mod site;
mod spellings;
mod std_paths;
mod unaided;
mod unit;
mod watch;

pub use unit::Unit;
pub use watch::Watched;

use crate::analysis::Facts;
use crate::analysis::certainty::holds_floats;
use crate::analysis::types::Type;
use crate::ir::{Body, Expr, ExprId, LocalId, LocalKind, Parameter, Pattern};
use crate::optimise::owners::{self as ownership, Owners};
use crate::optimise::registers::{self, Registers, Residence};
use crate::optimise::replay::Replay;
use crate::resolve::bridge::Bridge;
use crate::resolve::hiding;
use crate::syntax::Errors;
use crate::syntax::macros;
use crate::syntax::names::{self};
use crate::syntax::spelling::mentions;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use reverse::{Held, Reverse, Root};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use syn::ext::IdentExt;
use unit::Entry;

pub struct Emitter<'a> {
    body: &'a Body,
    facts: &'a Facts,
    registers: Registers,
    replay: Replay,
    owners: Owners,
    errors: &'a mut Errors,
    /// The reverse of the unit being emitted, unless this code is left to the tape.
    reverse: Option<Reverse>,
    terms: formula::Terms,
    /// Declarations that must come before the statement being emitted, so that they outlive its temporaries.
    hoisted: TokenStream,
    /// The variables that stand for its temporaries, or for those of the block's tail being emitted.
    held: TokenStream,
    /// What each loop, block and closure around this point is to evaluate to.
    results: BTreeMap<LocalId, Want>,
    bridges: BTreeSet<Bridge>,
    /// The names and arities of the methods that are checked for namesakes.
    decoys: BTreeSet<(String, usize)>,
    /// Those of the methods that are called behind gates.
    gates: BTreeSet<(String, usize)>,
    temporaries: usize,
    /// A kernel's loop is being emitted, in which the calls that it takes for std's run as written.
    is_kernel: bool,
    /// What the first of a kernel's loops has assumed so far. The others have the same types.
    premises: Option<kernel::Premises>,
    /// The variables that index the way to that kernel's arrays. It names them again, and so must not move them.
    array_keys: Vec<LocalId>,
    /// This is the general path beside a kernel, whose inner loops need none of their own.
    is_fallback: bool,
    /// These are the calls beside a chain's loop, which run only for types other than std's.
    is_unlikely: bool,
    /// The variables that hold the duals of expressions which have been evaluated already.
    evaluated: HashMap<ExprId, Ident>,
    /// The code by which a kernel's loop names what it has borrowed or copied.
    loans: HashMap<ExprId, TokenStream>,
    /// The tags by which the reverse code knows the lengths of these arrays.
    lengths: HashMap<ExprId, Ident>,
    /// The tags that are to have the types of these closures.
    closure_types: HashMap<ExprId, Ident>,
    /// Some closure is differentiated, and names the ticket of this run.
    needs_ticket: bool,
    /// The function's result has a type that can hold a closure.
    returns_closures: bool,
    /// The variables that the closure being emitted takes from outside.
    captured: Vec<LocalId>,
    /// What stands for some of their parts.
    pins: HashMap<ExprId, captures::Pin>,
    /// The operand of the cast being emitted.
    cast_operand: Option<ExprId>,
    /// The callees that are resolved at link time.
    linked: &'a [syn::Path],
    /// Kernels get the loops that `hvp!` runs.
    is_twice: bool,
    /// What would be refused at compile time is checked as it runs, where that can be done.
    is_lenient: bool,
    /// The constructors that make an error, which may hold a varying value though it derives nothing.
    failures: HashSet<ExprId>,
    /// The functions and closures that become function pointers, each with its alternatives.
    pointers: HashMap<ExprId, Vec<&'a Expr>>,
    watched: Option<Watched>,
    /// The variables that hold the shadows of the body's varying captures.
    captured_shadows: Vec<Ident>,
}

/// What an expression is to evaluate to.
#[derive(Clone)]
enum Want {
    Plain,
    Dual(Held),
    /// The result of a differentiated closure, whose shadow leaves through this visit.
    Visit(Ident),
}

impl<'a> Emitter<'a> {
    pub fn new(body: &'a Body, facts: &'a Facts, errors: &'a mut Errors) -> Self {
        let results = BTreeMap::from([(body.result, Want::Dual(None))]);
        Self {
            body,
            facts,
            registers: registers::choose(body, facts),
            replay: Replay::of(body),
            owners: ownership::find(body, facts),
            reverse: None,
            terms: formula::Terms::default(),
            errors,
            hoisted: quote!(),
            held: quote!(),
            results,
            bridges: BTreeSet::new(),
            decoys: BTreeSet::new(),
            gates: BTreeSet::new(),
            temporaries: 0,
            is_kernel: false,
            premises: None,
            array_keys: Vec::new(),
            is_fallback: false,
            is_unlikely: false,
            evaluated: HashMap::new(),
            loans: HashMap::new(),
            lengths: HashMap::new(),
            closure_types: HashMap::new(),
            needs_ticket: false,
            returns_closures: false,
            captured: Vec::new(),
            pins: HashMap::new(),
            cast_operand: None,
            linked: &[],
            is_twice: false,
            is_lenient: false,
            failures: construct::failures(body),
            pointers: pointers::find(body),
            watched: None,
            captured_shadows: Vec::new(),
        }
    }

    pub fn linking(self, linked: &'a [syn::Path]) -> Self {
        Self { linked, ..self }
    }

    pub fn returning(self, output: &syn::Type) -> Self {
        Self { returns_closures: mentions(output, |word| word == "impl" || word == "dyn"), ..self }
    }

    pub fn twice(self, is_twice: bool) -> Self {
        Self { is_twice, ..self }
    }

    pub fn lenient(self, is_lenient: bool) -> Self {
        Self { is_lenient, ..self }
    }

    pub fn watched(self, watched: Option<Watched>) -> Self {
        Self { watched, ..self }
    }

    /// The statements that take the parameters apart and evaluate the body to a `Dual`, and their reverse if they
    /// are compiled.
    ///
    /// Each argument is a `Dual`, except for a receiver, of which it is only the shadow.
    pub fn function(
        mut self,
        name: &Ident,
        arguments: &[TokenStream],
        is_compiled: bool,
    ) -> (TokenStream, Option<Unit>) {
        if !is_compiled || self.registers.is_all_erased {
            let code = self.evaluation(arguments);
            return (self.with_items(code), None);
        }
        let (body, rt, mut parameters, mut result) = (self.body, names::private(), Vec::new(), None);
        let (code, reverse) = self.compiled(&body.value, |this| {
            let house = |parameter: &Parameter| parameter.pattern.as_variable().and_then(|it| this.house(it));
            parameters = body.parameters.iter().map(house).collect();
            let mut prologue = this.parameters(arguments, |_, argument, _| argument);
            let (held, ty) = this.register_for(this.type_of(&body.value), Residence::IfFlat);
            for local in body.parameters.iter().filter_map(|it| it.pattern.as_variable()) {
                // These kinds are a part of the derivative's type, and so must have the lifetimes of its signature.
                if let Some(Root { ty: Some(ty), slot, .. }) = this.own_root(local) {
                    prologue.extend(quote!(#rt::tie(#ty, #slot.tag());));
                }
                prologue.extend(this.copy_referent(local, &held));
            }
            this.results.insert(body.result, Want::Dual(held.clone()));
            let value = this.statement_scope(|this| {
                let value = this.coerced_into(&body.value, &held);
                this.leaving(
                    body.result,
                    ty.as_ref().map_or(value.clone(), |ty| quote!(#rt::Tag::expect(#ty, #value))),
                )
            });
            result.clone_from(&held);
            (quote!(#prologue #value), held)
        });
        (
            self.with_items(code),
            Some(Unit::new(reverse, parameters, result, registers::is_small(name, &body.value, self.facts))),
        )
    }

    /// The same statements for the closure of an operator, which runs its reverse itself.
    fn closure_of_operator(mut self, arguments: &[TokenStream], entry: Entry) -> operator::Expansion {
        let value = &self.body.value;
        let is_idle = entry == Entry::Complete && !registers::is_worth_compiling(value, self.facts);
        let code = self.activation(value, if is_idle { Entry::Interpret } else { entry }, |this| {
            this.evaluation(arguments)
        });
        let bridges = std::mem::take(&mut self.bridges);
        operator::Expansion { code: self.with_items(code), bridges }
    }

    /// The body, for arguments and a result that have slots.
    fn evaluation(&mut self, arguments: &[TokenStream]) -> TokenStream {
        let body = self.body;
        let prologue = self.parameters(arguments, |this, dual, pattern| this.housed(dual, pattern, &None));
        let value = self.statement_scope(|this| {
            let value = this.coerced(&body.value);
            this.leaving(body.result, value)
        });
        quote!(#prologue #value)
    }

    /// Binds each argument, once `house` has made it a `Dual` of the kind that its pattern has.
    fn parameters(
        &mut self,
        arguments: &[TokenStream],
        house: impl Fn(&mut Self, TokenStream, &Pattern) -> TokenStream,
    ) -> TokenStream {
        let (body, rt) = (self.body, names::private());
        let mut prologue = self.entering();
        for (parameter, argument) in body.parameters.iter().zip(arguments) {
            prologue.extend(match parameter.pattern.as_variable() {
                Some(receiver) if body.local(receiver).name == "self" => {
                    let (slot, declared) = (self.slot(receiver), Self::declared(self.own_root(receiver)));
                    if self.local_varies(receiver) {
                        quote!(let mut #slot = #rt::Slot::new(#argument); #declared)
                    } else {
                        quote!()
                    }
                }
                _ => {
                    let dual = house(self, argument.clone(), &parameter.pattern);
                    let bound = self.bind_dual(&parameter.pattern, dual, false, &None);
                    let owner = self.owned(parameter.pattern.as_variable());
                    quote!(#bound #owner)
                }
            });
        }
        for (id, local) in body.locals.iter().enumerate().map(|(i, local)| (LocalId(i), local)) {
            if local.kind == LocalKind::Capture && self.local_varies(id) {
                let (slot, name) = (self.slot(id), &local.name);
                let given = body
                    .varying_captures
                    .iter()
                    .position(|&it| it == id)
                    .map(|it| &self.captured_shadows[it]);
                let given = given.map(|shadow| quote!(#slot.set(#shadow);));
                prologue.extend(quote!(let #slot = #rt::Slot::beside(&#name); #given));
            }
        }
        prologue
    }

    /// `code`, after the items and checks that it has come to need.
    fn with_items(&mut self, code: TokenStream) -> TokenStream {
        let (body, rt) = (self.body, names::private());
        let ticket = self.needs_ticket.then(|| names::hygienic("ticket")).into_iter();
        let bridges = self.bridges.iter().map(Bridge::declare);
        let gates = self.gates.iter().map(gate::declare_gate);
        let decoys = self.decoys.iter().map(namesakes::declare_decoys).chain(gates);
        let spellings = self.expect_names_of_function();
        let outside = body.outside_macros.iter().map(|(name, rules)| macros::expect_rules(name, rules));
        let macros = hiding::expect_std_macros(&body.std_macros).into_iter().chain(outside);
        let numbers = (!self.facts.implied.types.is_empty()).then(|| quote!(use #rt::of_generic_code::*;));
        quote! {
            use #rt::methods::*;
            #numbers
            #(#macros)*
            #spellings
            #(#bridges)*
            #(#decoys)*
            #(let #ticket = #rt::Ticket::issue();)*
            #code
        }
    }

    /// Emits code that seldom runs, and so has no fast ways of its own.
    fn as_fallback(&mut self, emit: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let outer = (self.is_fallback, self.is_unlikely);
        (self.is_fallback, self.is_unlikely) = (true, true);
        let code = emit(self);
        (self.is_fallback, self.is_unlikely) = outer;
        code
    }

    fn varies(&self, expr: &Expr) -> bool {
        self.facts.activity.varies[expr]
    }

    /// Whether to refuse at compile time code that cannot take this value.
    fn has_varying_floats(&self, expr: &Expr) -> bool {
        !self.is_lenient && self.facts.certain[expr] && holds_floats(self.type_of(expr))
    }

    fn local_varies(&self, local: LocalId) -> bool {
        self.facts.activity.varies[local]
    }

    fn type_of(&self, expr: &Expr) -> &'a Type {
        &self.facts.types[expr]
    }

    /// It has its variable's hygiene, or rustc would blame the attribute for an error that involves it.
    fn slot(&self, local: LocalId) -> Ident {
        let name = &self.body.local(local).name;
        format_ident!("__shadow_{}_{}", local.0, name.unraw(), span = name.span())
    }

    fn temporary(&mut self, role: &str) -> Ident {
        self.temporaries += 1;
        names::hygienic(&format!("{role}_{}", self.temporaries))
    }

    /// A slot that outlives every temporary of the current statement.
    fn hoisted_slot(&mut self) -> Ident {
        let (slot, rt) = (self.temporary("slot"), names::private());
        self.hoisted.extend(quote!(let #slot = #rt::Slot::zero();));
        slot
    }

    /// A tag that is declared ahead of the statement. A block around its use would drop temporaries early.
    fn hoisted_tag(&mut self, role: &str) -> Ident {
        let (tag, rt) = (self.temporary(role), names::private());
        self.hoisted.extend(quote!(let #tag = #rt::Tag;));
        tag
    }

    /// A variable, assigned later, that lives as long as a temporary made here would.
    fn hoisted_variable(&mut self, role: &str) -> Ident {
        let variable = self.temporary(role);
        self.held.extend(quote!(let mut #variable;));
        variable
    }

    /// Emits code, with whatever it hoists in front of it.
    fn statement_scope(&mut self, emit: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let outer = std::mem::take(&mut self.hoisted);
        let code = self.temporary_scope(emit);
        let hoisted = std::mem::replace(&mut self.hoisted, outer);
        quote!(#hoisted #code)
    }

    fn temporary_scope(&mut self, emit: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let outer = std::mem::take(&mut self.held);
        let code = emit(self);
        let held = std::mem::replace(&mut self.held, outer);
        quote!(#held #code)
    }

    /// A value whose temporaries are dropped as soon as it is made.
    fn enclosed(&mut self, emit: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let outer = std::mem::take(&mut self.held);
        let code = emit(self);
        let held = std::mem::replace(&mut self.held, outer);
        // The block has this crate's edition, and so drops its tail's temporaries before its variables.
        if held.is_empty() { code } else { quote::quote_spanned!(Span::mixed_site()=> ({ #held #code })) }
    }

    /// The test of an `if` or a guard, or a side of `&&` or `||`.
    fn condition(&mut self, test: &Expr) -> TokenStream {
        self.enclosed(|this| this.plain(test))
    }

    /// The end of a block or arm. Its temporaries may borrow the variables there, and so are dropped first.
    fn tail(&mut self, expr: &Expr, want: &Want) -> TokenStream {
        match expr.extends_temporaries() {
            true => self.emit(expr, want),
            false => self.temporary_scope(|this| this.emit(expr, want)),
        }
    }

    fn emit(&mut self, expr: &Expr, want: &Want) -> TokenStream {
        match want {
            Want::Plain => self.plain(expr),
            Want::Dual(held) => self.coerced_into(expr, held),
            Want::Visit(visit) => {
                let result = self.coerced(expr);
                quote!(#visit.leave(#result))
            }
        }
    }
}

/// `value`, in a block after the statements of `prelude`. Its temporaries end with the block.
fn after(prelude: TokenStream, value: TokenStream) -> TokenStream {
    if prelude.is_empty() { value } else { quote!({ #prelude #value }) }
}

/// `value`, after statements that declare nothing for it. Its temporaries last as long as they would have.
fn then(statements: TokenStream, value: TokenStream) -> TokenStream {
    let rt = names::private();
    if statements.is_empty() { value } else { quote!(#rt::second({ #statements }, #value)) }
}
