//! Method calls that may turn out to need no derivative. The runtime's module of this name says how.

use super::place::{Access, Located, after_locating};
use super::plain::parenthesised;
use super::reverse::{Held, fresh};
use super::route::Target;
use super::{Emitter, then};
use crate::analysis::aliases::written_receiver;
use crate::analysis::types::Type;
use crate::analysis::usefulness::may_smuggle;
use crate::ir::{Call, Callee, Expr, ExprKind, LocalId, LocalKind};
use crate::optimise::kernel::disturbs;
use crate::syntax::outline::Outline;
use crate::syntax::spelling::{last_name, referent};
use crate::syntax::tokens::{at, never_run, runtime_at};
use crate::syntax::{hints, known, names, surroundings};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;

/// The ways in which a call may turn out to take its receiver.
#[derive(Clone, Copy, PartialEq)]
enum Passing {
    Shared,
    Exclusive,
    Borrowed,
    Any,
}

impl Emitter<'_> {
    /// Whether the call may need no derivative, and can be taken apart without changing what it means.
    fn is_open_to_doubt(&self, expr: &Expr, call: &Call, receiver: &Expr, name: &Ident) -> bool {
        let (is_contested, name) = (self.is_contested(receiver, name), &name.to_string());
        let (ty, has_varying) =
            (self.type_of(receiver).peeled(), call.arguments.iter().any(|argument| self.varies(argument)));
        // A field's type is known in full, where a new collection's may wait on later statements.
        let is_field = receiver.bases().any(|base| matches!(base.kind, ExprKind::Field(..)));
        let is_query = hints::is_common_to_all_types(name)
            || (hints::only_reads(name) && name != "clone" && !self.facts.usefulness.useful[expr]);
        let is_std = match is_query {
            _ if is_contested => false,
            true => *ty != Type::Unknown,
            false if hints::is_of_slices(name) && *ty != Type::Unknown => true,
            false if (is_field || self.is_shared(receiver)) && !has_varying => hints::is_of_std(name),
            false => hints::is_of_library(name),
        };
        let can_be_named_again = match self.varies(receiver.root()) {
            true => receiver.is_place() || !has_varying,
            false => !receiver.root().any(&|part| {
                !part.is_place()
                    && !matches!(part.kind, ExprKind::Item(_) | ExprKind::Literal(_) | ExprKind::Binary(..))
            }),
        };
        // The arguments come first here, and a receiver that is copied must not see what they change.
        let is_awkward = |argument: &Expr| {
            *self.type_of(argument) == Type::Callable
                || receiver.root().any(&|part| {
                    part.is_place() && {
                        let copied = if part.id == receiver.root().id { receiver } else { part };
                        disturbs(argument, copied, self.body, self.facts)
                    }
                })
        };
        !matches!(ty, Type::Callable | Type::Tuple(_))
            && can_be_named_again
            && !(is_std || may_smuggle(call) || call.arguments.iter().any(is_awkward))
    }

    /// Whether the receiver may be a float, and a trait of this crate has a namesake of its method.
    fn is_contested(&self, receiver: &Expr, name: &Ident) -> bool {
        let text = name.to_string();
        (known::real_method_arity(&text).is_some() || known::lists("powi sin_cos", &text))
            && matches!(self.type_of(receiver).peeled(), Type::Unknown | Type::Float)
            // Other code does not have the crate read, unless its own file is a reason to.
            && (self.is_lenient || surroundings::declares_function(name))
            && Outline::around(name).is_some_and(|outline| outline.may_be_in_trait(&text))
    }

    fn is_shared(&self, receiver: &Expr) -> bool {
        let is_fixed = receiver.as_local().is_some_and(|local| !self.body.local(local).is_mutable);
        receiver.bases().skip(usize::from(!is_fixed)).any(|base| self.type_of(base).is_shared_reference())
    }

    /// Whether someone's `Index` or `Deref` may lead to a receiver that is only read. It runs before the arguments.
    fn is_reached_by_code(&self, receiver: &Expr, passing: Passing) -> bool {
        let is_fixed = |local| !self.body.local(local).is_mutable && !self.facts.aliases[local].may_lend();
        receiver.bases().skip(1).any(|base| *self.type_of(base).peeled() == Type::Unknown)
            && match passing {
                Passing::Shared => true,
                Passing::Borrowed => receiver.root().as_local().is_some_and(is_fixed),
                Passing::Exclusive | Passing::Any => false,
            }
    }

    /// Whether this parameter borrows a struct or enum of this crate, which may derive nothing.
    fn borrows_record(&self, local: LocalId) -> bool {
        let parameter = self.body.parameters.iter().find(|it| it.pattern.as_variable() == Some(local));
        let Some((syn::Type::Path(ty), _)) = parameter.and_then(|it| referent(it.ty.as_ref()?)) else {
            return false;
        };
        let name = last_name(&ty.path);
        self.facts.nominal[local]
            && Outline::around(name).is_some_and(|it| it.records.is_nominal(&name.to_string()))
    }

    /// Whether the receiver is such a parameter, or a variable that started as a constant and has only been lent.
    fn is_lent(&self, receiver: &Expr, name: &str) -> bool {
        receiver
            .as_local()
            .is_some_and(|local| !self.facts.activity.is_assigned[local] || self.borrows_record(local))
            && self.varies(receiver)
            && !hints::only_reads(name)
            && *self.type_of(receiver).peeled() == Type::Unknown
            && !self.is_shared(receiver)
    }

    fn passing(&self, expr: &Expr, call: &Call, receiver: &Expr, name: &str) -> Option<Passing> {
        let is_captured = receiver.root().as_local().is_some_and(|local| {
            self.captured.contains(&local) || self.body.local(local).kind == LocalKind::Capture
        });
        let is_lending =
            !written_receiver(call, self.body, &self.facts.types, &self.facts.aliases).is_empty();
        let is_wanted = self.facts.usefulness.useful[expr] && self.cast_operand != Some(expr.id);
        let is_query = !self.facts.discarded[expr]
            && ((hints::only_reads(name) && (!is_wanted || hints::is_query(name)))
                || (!is_wanted && !is_lending));
        match receiver.kind {
            _ if self.is_shared(receiver) => Some(Passing::Shared),
            // A closure captures for every gate, open or not. A referent may be unsized, or moved out of its box.
            _ if is_captured || matches!(receiver.kind, ExprKind::Deref(_)) => {
                let has_varying = call.arguments.iter().any(|argument| self.varies(argument));
                let is_lent = self.is_lent(receiver, name) && !has_varying;
                is_query.then_some(Passing::Shared).or(is_lent.then_some(Passing::Exclusive))
            }
            // An element cannot be moved, and may be unsized.
            ExprKind::Index(..) => Some(Passing::Borrowed),
            _ => Some(Passing::Any),
        }
    }

    /// The call behind its gates, if it is open to doubt.
    pub(super) fn gated_call(&mut self, expr: &Expr, call: &Call) -> Option<(TokenStream, Held)> {
        let Callee::Method { receiver, name, turbofish: None } = &call.callee else { return None };
        let text = name.to_string();
        let passing = self
            .passing(expr, call, receiver, &text)
            .filter(|_| self.is_open_to_doubt(expr, call, receiver, name))?;
        let (rt, span, derivative) =
            (runtime_at(name.span()), at(name.span()), names::method_derivative(name));
        let access = if self.may_write_receiver(call) || !receiver.is_place() {
            Access::MayWrite
        } else {
            Access::Read
        };
        let mut site = self.site_of(call, name, name.span());
        let held = self.operand_of(&mut site, receiver);
        let (Located { mut prelude, mut primal, shadow }, target) = match self.varies(receiver) {
            true => self.target(receiver, access),
            false => (self.pin(receiver, access), Target::in_memory()),
        };
        if self.is_reached_by_code(receiver, passing)
            && call.arguments.iter().any(|it| it.any(&Expr::may_act))
        {
            let reached = self.hoisted_variable("reached");
            prelude.extend(quote!(#reached = &(#primal);));
            primal = quote!(*#reached);
        }
        let primal = parenthesised(primal, span);

        let [verdict, place, shared, exclusive, owned] =
            ["verdict", "place", "shared", "exclusive", "owned"].map(|role| self.temporary(role));
        let [output, mode] = ["output", "mode"].map(|role| self.hoisted_tag(role));
        let tags: Vec<_> = call.arguments.iter().map(|_| self.hoisted_tag("parameter")).collect();
        let duals: Vec<_> = call.arguments.iter().map(|_| self.temporary("dual")).collect();
        let varying =
            tags.iter().zip(&call.arguments).filter(|(_, it)| self.is_passage(it)).map(|(tag, _)| tag);
        let varying = quote!(#rt::tags((#(#varying,)*)));
        let arguments = self.arguments(call, &mut site);
        let (found, [route, call_tag]) =
            (self.fetching(&target, &held), ["route", "call"].map(|it| self.temporary(it)));
        let approach =
            found.as_ref().map(|found| quote!(let #route = #found; let #place = #route.approach(#place);));

        let is_lent = self.is_lent(receiver, &text) && passing != Passing::Shared;
        let asked = if is_lent { quote!((&&&#rt::Lent(#place)).followed()) } else { quote!(#place) };
        let unchanged =
            is_lent.then(|| quote!(#rt::expect_unchanged(#primal.__exclusive(), #place, #asked, #text);));
        let (usage, lookup) = (self.usage(expr), self.lookup());
        let (result, form, tag) = (quote!(#usage.of(#output)), &lookup.form, &lookup.receiver);

        let received = |this: &mut Self, gate: &Ident| match this.varies(receiver) {
            true => {
                let form = Self::received(quote!(#gate.place(#place)), name);
                let form = this.told(receiver, quote!(passes), form);
                if found.is_some() { quote_spanned!(span=> #route.received(#form)) } else { form }
            }
            false => quote_spanned!(span=> #rt::constant_receiver()),
        };
        // An element may be unsized, so only one that is a `&mut` is passed by value.
        let moved =
            if passing == Passing::Borrowed { quote!(#primal.__exclusive()) } else { quote!(#primal) };
        let ways = [
            (&shared, quote_spanned!(span=> (*#shared.pass(&#primal)))),
            (&exclusive, quote_spanned!(span=> (*#exclusive.pass(#primal.__exclusive())))),
            (&owned, quote_spanned!(span=> #owned.pass(#moved))),
        ];
        let find = |can_move| find_mode(name, &quote!(#rt::tag_of(&#primal)), &tags, &output, can_move);
        let (ways, found) = match passing {
            Passing::Shared => (&ways[..1], quote!(#rt::mode::Reads)),
            Passing::Exclusive => (&ways[1..2], quote!(#rt::mode::Writes)),
            Passing::Borrowed => (&ways[..], find(false)),
            Passing::Any => (&ways[..], find(true)),
        };
        let (inherent, found) = match self.is_contested(receiver, name) && passing != Passing::Exclusive {
            true => (quote!(use #rt::inherent::*;), quote!((&&#rt::tag_of(&#primal)).unless_float(#found))),
            false => (quote!(), found),
        };
        let calls = ways.iter().map(|(gate, receiver)| {
            let received = received(self, gate);
            let received = self.lending(&site, vec![quote!(#gate.form(#form, #received))], Some(&call_tag));
            let passed = parenthesised(quote!(#(#received,)* #(#duals),*), name.span());
            let tag = site.tag.as_ref().map(|_| quote!(#gate.site(#call_tag)));
            self.invocation(&site, quote_spanned!(span=> #receiver.#derivative #passed), tag.as_ref())
        });
        let (calls, gates): (Vec<_>, _) =
            (calls.collect(), ways.iter().map(|(gate, _)| gate).collect::<Vec<_>>());
        let of_call = site.tag.as_ref().map_or(quote!(#rt::Tag::<#rt::Unneeded>), fresh);
        let witness = never_run(quote_spanned! {span=>
            #tag.note(&#primal);
            #output.note(&#primal.#name(#(#tags.conjure()),*));
        });
        let as_written = quote_spanned!(span=> #primal.#name(#(#verdict.value(#duals)),*));
        let taken_as_shared =
            Some(&**receiver).filter(|it| passing == Passing::Shared && !self.is_shared(it));
        let as_written = self.only_reading(taken_as_shared, as_written, name.span());
        let (search, decoys) =
            (never_run(quote!(#mode.note(&#found);)), module(&name.unraw().to_string(), tags.len()));
        self.gates.insert((name.unraw().to_string(), tags.len()));
        // No other call may be in the scope of `Missing`, as a namesake would tie.
        let gated = quote_spanned!(span=>
            match (#(#tags.expect(#arguments),)*) { (#(#duals,)*) => {
                use #decoys::Missing as _;
                #inherent
                #search
                let (#place, #call_tag) = (#shadow, #of_call);
                #approach
                let #verdict = (&&&&&&#rt::Question(#asked, #mode, #varying, #result)).verdict();
                let (#shared, #exclusive, #owned) = #verdict.gates(#form, #call_tag);
                #(if #gates.is_open() { #gates.enter(); #calls } else)* {
                    #unchanged
                    #verdict.constant(#output.given(#as_written))
                }
            } }
        );
        let gated = after_locating(prelude, then(witness, gated));
        Some((self.unhidden(gated, &lookup, name, call.arguments.len()), self.close(site)))
    }
}

fn module(name: &str, arity: usize) -> Ident {
    format_ident!("autodiff_gate_{name}_{arity}")
}

/// The decoys that follow a method's candidates by reference and by value, and the trait that gives the receiver
/// behind a shut gate its derivative.
pub(super) fn declare_gate((name, arity): &(String, usize)) -> TokenStream {
    let (rt, module, name) =
        (names::private(), module(name, *arity), Ident::new_raw(name, Span::call_site()));
    let types: Vec<_> = (0..*arity).map(|i| format_ident!("Argument{i}")).collect();
    let (derivative, parameters) = (names::method_derivative(&name), quote!(#(_: #types),*));
    quote! {
        #[doc(hidden)]
        mod #module {
            pub trait AfterShared { fn #name<#(#types),*>(&mut self, #parameters) -> #rt::mode::Elsewhere { loop {} } }
            impl<T: ?::core::marker::Sized> AfterShared for &T {}
            pub trait AfterOwned { fn #name<#(#types),*>(&self, #parameters) -> #rt::mode::Elsewhere { loop {} } }
            impl<T: ?::core::marker::Sized> AfterOwned for T {}
            pub trait Missing {
                fn #derivative<Output, #(#types),*>(&self, _: #rt::Missing, #parameters) -> #rt::Dual<Output> { loop {} }
            }
            impl Missing for #rt::Missing {}
        }
    }
}

/// A value of the mode in which the method `name` takes a receiver that has the tag `receiver`.
fn find_mode(
    name: &Ident,
    receiver: &TokenStream,
    tags: &[Ident],
    output: &Ident,
    can_move: bool,
) -> TokenStream {
    let (rt, span, search) = (runtime_at(name.span()), at(name.span()), names::hygienic("search"));
    let decoys = module(&name.unraw().to_string(), tags.len());
    let outcome = |decoy: TokenStream, subject: TokenStream| {
        quote_spanned!(span=> {
            use #decoys::#decoy as _;
            (&&&#rt::mode::Answer(#subject.#name(#(#tags.conjure()),*))).outcome()
        })
    };
    let ask = |outcome: TokenStream, mode: TokenStream| quote_spanned!(span=> let #search = #search.after(#outcome, #mode, #output););
    let shared =
        ask(outcome(quote!(AfterShared), quote!(#search.shared())), quote!(#rt::Tag::<#rt::mode::Reads>));
    let owned = ask(outcome(quote!(AfterOwned), quote!(#search.owned())), quote!(#search.mode_by_value()));
    let at_borrow = match can_move {
        true => outcome(quote!(AfterShared), quote!(#receiver.search().if_borrow().shared())),
        false => quote!(()),
    };
    let mode = quote!(#rt::mode::mode_and_receiver(#search.mode(), #receiver, #at_borrow).settled());
    quote_spanned!(span=> {
        use #rt::mode::fallbacks::*;
        let #search = #receiver.search().past_reference().past_reference();
        #shared
        #owned
        let #search = #search.inward();
        #shared
        #owned
        let #search = #search.inward();
        #shared
        #mode
    })
}
