//! Calls that are given a varying value. rustc finds each derivative as it found the original.

use super::closure::as_closure_literal;
use super::place::{Access, Located, after_locating};
use super::plain::{is_atom, parenthesised};
use super::reverse::{Held, back, is_float, typed};
use super::route::Target;
use super::site::Site;
use super::unit::inlined;
use super::{Emitter, after, then};
use crate::analysis::Facts;
use crate::analysis::aliases::written_receiver;
use crate::analysis::bits::gives_bits;
use crate::analysis::types::Type;
use crate::analysis::usefulness::doubted_receiver;
use crate::ir::{Call, Callee, Expr, ExprKind};
use crate::optimise::registers::Residence;
use crate::resolve::bridge::Bridge;
use crate::resolve::dispatch::{FreeCall, Tags, VALUE_PARAMETERS, is_linked, path_derivative};
use crate::syntax::spelling::{is_associated, is_item_of, last_name};
use crate::syntax::tokens::{at, never_run, runtime_at, standing_for};
use crate::syntax::{hints, known, names};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

impl Emitter<'_> {
    pub(super) fn call(&mut self, expr: &Expr, call: &Call) -> (TokenStream, Held) {
        let compiled = |this: &mut Self| {
            let looped = this.looped(expr, call, |this| this.general_call(expr, call).0);
            looped.unwrap_or_else(|| this.general_call(expr, call))
        };
        if !self.has_kernel(expr) {
            return compiled(self);
        }
        let (held, ty) = self.register_for(self.type_of(expr), Residence::IfFlat);
        let dual = self.with_kernel(expr, &held, |this| {
            let (dual, made) = compiled(this);
            this.converted(dual, &made, &held)
        });
        (typed(dual, ty.as_ref()), held)
    }

    fn general_call(&mut self, expr: &Expr, call: &Call) -> (TokenStream, Held) {
        if let Some(operation) = self.as_real(expr) {
            return self.real(&operation);
        }
        if let Some(conversion) = self.conversion(expr, call) {
            return (conversion, None);
        }
        match &call.callee {
            Callee::Function(path) => self.free_call(expr, path),
            Callee::Associated(path) if is_linked(self.linked, path) => self.free_call(expr, path),
            Callee::Associated(path) if clones_pointer(path) => {
                let (mut begin, arguments) = (path.clone(), self.arguments_with_slots(call));
                if let Some(last) = begin.path.segments.last_mut() {
                    last.ident = Ident::new("__begin_clone", last.ident.span());
                }
                (quote_spanned!(at(expr.span)=> #begin(#(#arguments),*).__finish_clone()), None)
            }
            Callee::Associated(path) => {
                if let Some(through_std) = self.call_through_std(path, call) {
                    let rt = runtime_at(expr.span);
                    return (standing_for(quote!(#rt::complete(#through_std)), expr.span), None);
                }
                self.bridges.insert(Bridge::path(last_name(&path.path), call.arguments.len()));
                let mut site = self.site_of(call, last_name(&path.path), expr.span);
                let (derivative, arguments) = (path_derivative(path), self.arguments(call, &mut site));
                let arguments = self.lending(&site, arguments, None);
                self.invoked(site, quote_spanned!(expr.span=> #derivative(#(#arguments),*)))
            }
            Callee::Method { receiver, .. } if self.is_lenient && gives_bits(call) => {
                (self.bits(expr, receiver), None)
            }
            Callee::Method { receiver, name, turbofish } => {
                self.method_call(expr, call, receiver, name, quote!(#turbofish))
            }
            Callee::Value(callee) => (self.value_call(expr, callee, &call.arguments), None),
            Callee::Operator(nested) => (self.nested(expr, call, nested), None),
        }
    }

    /// What the caller makes of a call's result, as the runtime's type for that.
    pub(super) fn usage(&self, call: &Expr) -> TokenStream {
        let rt = names::private();
        match (self.facts.discarded[call], self.facts.usefulness.useful[call]) {
            (true, _) => quote!(#rt::Discarded),
            (_, false) => quote!(#rt::Ignored),
            (_, true) => quote!(#rt::Followed),
        }
    }

    /// Whether a derivative may go into a call by this argument, or come out by it.
    pub(super) fn is_passage(&self, argument: &Expr) -> bool {
        self.varies(argument)
            || (self.facts.aliases[argument].may_lend() && *self.type_of(argument) != Type::Callable)
    }

    pub(super) fn tags_for(&mut self, call: &Expr) -> Tags {
        let parameters = call.operands().iter().map(|_| self.hoisted_tag("parameter")).collect();
        Tags { callee: self.hoisted_tag("callee"), parameters }
    }

    fn free_call(&mut self, expr: &Expr, path: &syn::ExprPath) -> (TokenStream, Held) {
        let (given, mut site, tags) = (expr.operands(), self.site(expr.span), self.tags_for(expr));
        let has_hook = known::takes_hook(&last_name(&path.path).to_string(), given.len());
        let argument = |(i, it): (usize, _)| match has_hook && i == 1 {
            true => {
                let (rt, callee) = (names::private(), &tags.callee);
                let (value, hook) = (&tags.parameters[0], self.plain(it));
                site.skip(false);
                (quote!(#rt::hook_for(#callee, #value, #hook)), false)
            }
            false => (self.argument(it, Some(tags.parameters[i].clone()), &mut site), self.is_passage(it)),
        };
        let arguments = given.iter().copied().enumerate().map(argument).collect();
        let residual = given.last().and_then(|it| as_closure_literal(it, self.facts)?.0.residual.as_ref());
        let root = residual.map(|residual| self.root(expr, residual));
        let call = self.call_by_path(expr, path, arguments, root).emit(&tags);
        self.invoked(site, call)
    }

    /// `otherwise` is the code for a path that is not a marked function's, if it may not be a function's at all.
    pub(super) fn call_by_path<'p>(
        &mut self,
        expr: &Expr,
        path: &'p syn::ExprPath,
        arguments: Vec<(TokenStream, bool)>,
        otherwise: Option<TokenStream>,
    ) -> FreeCall<'p> {
        let (rt, given) = (names::private(), expr.operands());
        let certainty = match (given.iter().any(|&argument| self.facts.certain[argument]), self.is_lenient) {
            (true, false) => quote!(#rt::Certainly),
            (true, true) => quote!(#rt::IfReached),
            (false, _) => quote!(#rt::Possibly),
        };
        FreeCall {
            path,
            arguments,
            is_linked: is_linked(self.linked, path),
            certainty,
            has_closure: given.iter().any(|it| as_closure_literal(it, self.facts).is_some()),
            usage: self.usage(expr),
            otherwise,
            alias: self.temporary("companion"),
        }
    }

    pub(super) fn arguments(&mut self, call: &Call, site: &mut Site) -> Vec<TokenStream> {
        call.arguments.iter().map(|argument| self.argument(argument, None, site)).collect()
    }

    /// The arguments of a callee that is not compiled.
    pub(super) fn arguments_with_slots(&mut self, call: &Call) -> Vec<TokenStream> {
        self.arguments(call, &mut Site::erased())
    }

    fn argument(&mut self, argument: &Expr, expected: Option<Ident>, site: &mut Site) -> TokenStream {
        let held = self.operand_of(site, argument);
        if !site.lends || !self.is_element(argument) {
            return self.argument_into(argument, expected, &held);
        }
        let dual = self.by_register(argument, &held);
        self.formed(argument, dual)
    }

    fn is_element(&self, argument: &Expr) -> bool {
        matches!(argument.kind, ExprKind::Index(..) | ExprKind::Deref(_)) && self.varies(argument)
    }

    /// A float of a lane gets a slot of its own by way of a register. The copy would otherwise be a node on the tape.
    fn by_register(&mut self, element: &Expr, held: &Held) -> TokenStream {
        let (own, ty) = self.register_for(self.type_of(element), Residence::IfFloat);
        let dual = typed(self.coerced_into(element, &own), ty.as_ref());
        self.converted(dual, &own, held)
    }

    /// The value of `expr`, which is about to be stored in memory. The same holds for a call's result there.
    pub(super) fn for_memory(
        &mut self,
        expr: &Expr,
        (dual, held): (TokenStream, Held),
    ) -> (TokenStream, Held) {
        if expr.as_call().is_none() || !self.varies(expr) || held.as_ref().is_some_and(is_float) {
            return (dual, held);
        }
        let (own, ty) = self.register_for(self.type_of(expr), Residence::IfFloat);
        (typed(self.converted(dual, &held, &own), ty.as_ref()), own)
    }

    /// A `Dual` whose shadow has whatever form the callee's signature asks for.
    pub(super) fn argument_into(
        &mut self,
        argument: &Expr,
        expected: Option<Ident>,
        held: &Held,
    ) -> TokenStream {
        let (rt, span) = (runtime_at(argument.span), at(argument.span));
        if let Some(closure) = self.closure_literal(argument, &quote!(#rt::argument), expected) {
            return closure;
        }
        if !self.varies(argument) {
            let primal = self.plain(argument);
            return quote_spanned!(span=> #rt::constant(#primal));
        }
        let dual = self.coerced_into(argument, held);
        self.formed(argument, dual)
    }

    fn formed(&self, argument: &Expr, dual: TokenStream) -> TokenStream {
        let (rt, span) = (runtime_at(argument.span), at(argument.span));
        match self.has_varying_floats(argument) {
            true => quote_spanned!(span=> #rt::varying_argument(#dual)),
            false => quote_spanned!(span=> #rt::argument(#dual)),
        }
    }

    fn method_call(
        &mut self,
        expr: &Expr,
        call: &Call,
        receiver: &Expr,
        name: &Ident,
        turbofish: TokenStream,
    ) -> (TokenStream, Held) {
        let (rt, span, derivative) =
            (runtime_at(name.span()), at(name.span()), names::method_derivative(name));
        let is_std = *self.type_of(receiver).peeled() == Type::Float
            && known::real_method_arity(&name.to_string()).is_some();
        if !is_std {
            self.bridges.insert(Bridge::method(name, call.arguments.len()));
        }
        if let Some(gated) = self.gated_call(expr, call) {
            return gated;
        }
        let lookup = self.lookup();
        let (form, tag) = (&lookup.form, &lookup.receiver);
        let (is_written, mut site) = (self.may_write_receiver(call), self.site_of(call, name, name.span()));
        let held = self.operand_of(&mut site, receiver);
        let (prelude, primal, shadow) = if !self.varies(receiver) {
            let (primal, shadow) = (self.plain(receiver), quote_spanned!(span=> #rt::constant_receiver()));
            match receiver.is_place() || matches!(receiver.kind, ExprKind::Item(_)) {
                true => (quote!(), primal.clone(), after(never_run(quote!(#tag.note(&(#primal));)), shadow)),
                false => (quote!(), quote!(#tag.given(#primal)), shadow),
            }
        } else if receiver.is_place() {
            let (Located { prelude, primal, shadow }, target) =
                self.target(receiver, if is_written { Access::MayWrite } else { Access::Read });
            let shadow = self.received_from(&target, &held, shadow, name);
            let shadow = self.told(receiver, quote!(passes), shadow);
            (prelude, primal.clone(), after(never_run(quote!(#tag.note(&(#primal));)), shadow))
        } else {
            let mut root = Some(None);
            let (value, slot, declared) = self.temporary_root(receiver, &mut root);
            let target = self.within(root.flatten(), receiver);
            let shadow = self.received_from(&target, &held, quote!(#slot.place_mut()), name);
            (quote!(), quote!(#tag.given(#slot.hold(#value))), after(declared, shadow))
        };
        let primal = if is_atom(receiver) { primal } else { parenthesised(primal, span) };
        let arguments = self.arguments(call, &mut site);
        let finish =
            (name == "clone" && arguments.is_empty()).then(|| quote_spanned!(span=> .__finish_clone()));
        let operands = self.lending(&site, [vec![quote!(#form.given(#shadow))], arguments].concat(), None);
        let arguments = parenthesised(quote!(#(#operands),*), name.span());
        let derivative = quote_spanned!(span=> #primal.#derivative #turbofish #arguments #finish);
        let (dual, held) = self.invoked(site, derivative);
        (after_locating(prelude, self.unhidden(dual, &lookup, name, call.arguments.len())), held)
    }

    /// A call that gives the bits of its receiver, which must turn out to be constant.
    fn bits(&mut self, expr: &Expr, receiver: &Expr) -> TokenStream {
        let (rt, Located { prelude, primal, shadow }) =
            (runtime_at(expr.span), self.locate(receiver, Access::Read));
        let is_discrete = quote!((&&#rt::tag_of(&(#primal))).holds_no_float());
        let check = quote!(#rt::expect_constant_bits(#is_discrete, #rt::borrow(&(#primal), #shadow)));
        let (check, call) = (standing_for(check, expr.span), self.as_written(expr, vec![primal]));
        after_locating(prelude, then(check, quote!(#rt::Dual::constant(#call))))
    }

    /// As [`Self::received`], for a receiver that the callee may want in registers.
    fn received_from(
        &mut self,
        target: &Target,
        held: &Held,
        place: TokenStream,
        method: &Ident,
    ) -> TokenStream {
        let Some(found) = self.fetching(target, held) else { return Self::received(place, method) };
        let route = names::hygienic("route");
        let form = Self::received(quote!(#route.approach(#place)), method);
        quote_spanned!(at(method.span())=> match #found { #route => #route.received(#form) })
    }

    pub(super) fn may_write_receiver(&self, call: &Call) -> bool {
        let Facts { types, aliases, usefulness, .. } = self.facts;
        !written_receiver(call, self.body, types, aliases).is_empty()
            || doubted_receiver(call, types, aliases, &usefulness.useful).is_some()
    }

    /// The shadow of the receiver at `place`, in whatever form the derivative of `method` asks for.
    pub(super) fn received(place: TokenStream, method: &Ident) -> TokenStream {
        let (rt, span, name) = (runtime_at(method.span()), at(method.span()), method.to_string());
        if hints::is_of_std(&name) && !hints::is_common_to_all_types(&name) {
            return quote_spanned!(span=> #rt::receiver(#place));
        }
        let key = names::key(&name);
        quote_spanned!(span=> #rt::receiver((&&&&#rt::Receiving::<#key, _>(#place)).stop()))
    }

    /// A call of a closure or function value.
    fn value_call(&mut self, expr: &Expr, callee: &Expr, arguments: &[Expr]) -> TokenStream {
        let (rt, span) = (runtime_at(expr.span), at(expr.span));
        let Located { prelude, primal, shadow } = self.pin(callee, Access::Read);
        let tags: Vec<_> = arguments.iter().map(|_| self.hoisted_tag("parameter")).collect();
        let values: Vec<_> = arguments.iter().map(|_| self.temporary("value")).collect();
        let dual = |it| if self.is_element(it) { self.by_register(it, &None) } else { self.coerced(it) };
        let duals: Vec<_> = arguments.iter().map(dual).collect();
        let witness = never_run(quote_spanned!(span=> (#primal)(#(#tags.conjure()),*);));
        let (way, back) = (self.way(), back());
        let invoke = inlined(quote_spanned!(span=> |(#(#values,)*)| (#primal)(#(#values),*)));
        self.record(quote!(#back.reclaim();));
        let call = quote_spanned!(span=> #rt::call_as(
            #rt::tags((#(#tags,)*)),
            (&&if false { loop {} #rt::tag_of(&#primal) } else { #rt::Tag }).called_item(),
            &(&&#rt::Called(#shadow)).called_shadow(),
            (#(#tags.expect(#duals),)*),
            #invoke,
            #way,
        ));
        after_locating(prelude, then(witness, call))
    }

    /// A function named as a value, with its derivative in its shadow. It may be a constant with a lower-case name.
    pub(super) fn function_value(&mut self, expr: &Expr, path: &syn::ExprPath) -> TokenStream {
        let span = last_name(&path.path).span();
        let (rt, [duals, given, output, item]) = (runtime_at(span), VALUE_PARAMETERS.map(names::hygienic));
        let derivative = if is_associated(path) {
            let derivative = path_derivative(path);
            let typed = never_run(
                quote!(#output.note(&#rt::Callable::call_with(&mut #item.callee(#path), #given.conjure()));),
            );
            quote_spanned!(at(span)=> { #typed #rt::complete(#rt::Callable::call_with(&mut #derivative, #rt::adapt(#duals))) })
        } else {
            let alias = self.temporary("companion");
            FreeCall {
                path,
                arguments: Vec::new(),
                is_linked: is_linked(self.linked, path),
                certainty: quote!(#rt::Possibly),
                has_closure: false,
                usage: quote!(#rt::Followed),
                otherwise: None,
                alias,
            }
            .emit_for_tuple()
        };
        let tag = self.hoisted_tag("function");
        let named = after(never_run(quote!(#tag.note(&#path);)), quote!((&&#tag).named()));
        let value = self.among_alternatives(expr, quote!(#path));
        quote_spanned!(at(span)=> (#named).function(#value, |#duals, #given, #output, #item| #derivative))
    }
}

/// `Rc::clone` or `Arc::clone`, which need nothing of the type pointed to.
fn clones_pointer(path: &syn::ExprPath) -> bool {
    is_item_of(&path.path, &["Rc", "Arc"], "clone")
}
