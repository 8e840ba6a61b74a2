//! Places, and what is done to them: loads, borrows and assignments.

use super::captures::Pin;
use super::plain::{parenthesised, symbol};
use super::real::Real;
use super::referent::own_referent;
use super::reverse::{Held, Root, back, is_float};
use super::route::Target;
use super::{Emitter, after, then};
use crate::analysis::nominal::constructed;
use crate::analysis::types::Type;
use crate::ir::{BinaryOp, Expr, ExprKind, LocalId, LocalKind, member_name};
use crate::optimise::registers::may_be_flat;
use crate::syntax::names;
use crate::syntax::tokens::{at, never_run, runtime_at, standing_for};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};

/// A place whose indices have been evaluated, so that it can be named again without effects.
pub(super) struct Located {
    pub prelude: TokenStream,
    pub primal: TokenStream,
    /// A `Place`.
    pub shadow: TokenStream,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Read,
    /// The types decide: a receiver, a scrutinee, or a value that may be a `&mut`.
    MayWrite,
    Write,
}

impl Emitter<'_> {
    /// A place that is about to be used through its shadow.
    pub(super) fn locate(&mut self, expr: &Expr, access: Access) -> Located {
        let mut located = self.locate_from(expr, access, &mut None);
        if let Some(local) = expr.root().as_local().filter(|_| !self.is_behind_pointer(expr)) {
            located.prelude.extend(self.spill(local));
        }
        located
    }

    /// A place that is about to be used by a route, and so may stay in registers.
    pub(super) fn target(&mut self, expr: &Expr, access: Access) -> (Located, Target) {
        let mut root = Some(expr.root().as_local().and_then(|local| self.root_of(local)));
        let mut located = self.locate_from(expr, access, &mut root);
        let target = self.within(root.flatten(), expr);
        let needs_arrays = access == Access::Write || self.is_replayed(target.root.as_ref(), expr);
        for step in expr.bases().filter(|_| needs_arrays) {
            if let (ExprKind::Index(base, _), Some(root)) = (&step.kind, &target.root)
                && !self.is_array(base)
            {
                let deref = self.referent_of(base).map(|_| quote!(*));
                let (tag, base) = (self.shared_tag("base"), self.erased(|this| this.plain(base)));
                let noted = never_run(quote!(#tag.note(&#deref (#base));));
                located.prelude.extend(quote!(#noted;));
                self.only_if(root.ty.as_ref(), quote!((&&#tag).__is_array()));
            }
        }
        (located, target)
    }

    /// If a `root` is wanted, a temporary one is put there.
    fn locate_from(&mut self, expr: &Expr, access: Access, root: &mut Option<Option<Root>>) -> Located {
        let located = self.locate_step(expr, access, root);
        let Some(Pin::Written(pin)) = self.pins.get(&expr.id) else { return located };
        let live = &located.shadow;
        Located { shadow: quote!(#pin.__or_live(#live)), ..located }
    }

    fn locate_step(&mut self, expr: &Expr, access: Access, root: &mut Option<Option<Root>>) -> Located {
        let (rt, span) = (runtime_at(expr.span), at(expr.span));
        let place = if access == Access::Read { quote!(place) } else { quote!(place_mut) };
        if !self.varies(expr.root()) {
            return Located {
                prelude: quote!(),
                primal: self.plain(expr),
                shadow: quote!(#rt::constant_place()),
            };
        }
        let pin = if let Some(Pin::Read(slot)) = self.pins.get(&expr.id) { Some(slot.clone()) } else { None };
        let Some(base) = expr.base().filter(|_| pin.is_none()) else {
            if let Some(slot) = expr.as_local().map(|local| self.slot(local)).or(pin) {
                return Located {
                    prelude: quote!(),
                    primal: self.plain(expr),
                    shadow: quote_spanned!(span=> #slot.#place()),
                };
            }
            let (value, slot, declared) = self.temporary_root(expr, root);
            let variable = self.hoisted_variable("temporary");
            let prelude = quote!(#variable = #slot.hold(#value); #declared);
            return Located {
                prelude,
                primal: quote!(#variable),
                shadow: quote_spanned!(span=> #slot.#place()),
            };
        };

        let Located { mut prelude, primal, shadow } = self.locate_from(base, access, root);
        let (shadow, referent) = (standing_for(shadow, expr.span), self.referent_of(base));
        let behind = |shadow| match referent.clone() {
            Some(root) => own_referent(shadow, root),
            None => quote_spanned!(span=> #rt::referent(#shadow)),
        };
        let (parts, shadow) = match &expr.kind {
            ExprKind::Field(_, member) => {
                let shadow = if referent.is_some() { behind(shadow) } else { shadow };
                let is_tuple = matches!(self.type_of(base).peeled(), Type::Tuple(_));
                let field = match is_tuple {
                    true => field_place(shadow, "", &member_name(member), true, expr.span),
                    false => {
                        let (variant, name) = (names::key(""), names::key(&member_name(member)));
                        let access = quote_spanned!(expr.span=> .access(#rt::std::module_path!()));
                        quote_spanned!(span=> (&&&#rt::Member::<_, #variant, #name>(#shadow)) #access)
                    }
                };
                (vec![primal], field)
            }
            ExprKind::Index(_, index) => {
                let (value, variable, element) =
                    (self.key(index), self.hoisted_variable("index"), self.hoisted_variable("place"));
                // A closure borrows only what a shared reference points to, which leaves the variable free.
                let is_captured = self.type_of(base).is_shared_reference() && !self.captured.is_empty();
                let (base, shadow) = match is_captured || referent.is_some() {
                    true => (quote_spanned!(span=> (*#primal)), behind(shadow)),
                    false => (parenthesised(primal.clone(), span), shadow),
                };
                prelude.extend(quote!(#variable = #value;));
                let subscript = match access {
                    Access::Write => {
                        quote_spanned!(span=> #rt::subscript_mut(#shadow, #base.__exclusive(), &#variable))
                    }
                    _ => quote_spanned!(span=> #rt::subscript(#shadow, &#base, &#variable)),
                };
                let subscript = standing_for(subscript, expr.span);
                prelude.extend(quote!(#element = #subscript;));
                (
                    vec![primal, quote_spanned!(span=> ::core::clone::Clone::clone(&#variable))],
                    quote!(#element),
                )
            }
            _ => (vec![primal], behind(shadow)),
        };
        Located { prelude, primal: self.as_written(expr, parts), shadow }
    }

    /// The `Dual` of a temporary, the slot that is to hold it, and the statement that must follow that.
    pub(super) fn temporary_root(
        &mut self,
        expr: &Expr,
        root: &mut Option<Option<Root>>,
    ) -> (TokenStream, Ident, TokenStream) {
        let (value, held) = if root.is_some() { self.natural(expr, false) } else { (self.dual(expr), None) };
        let slot = self.hoisted_slot();
        self.own_temporary(expr, &slot);
        let found =
            held.map(|register| Root { register, slot: slot.clone(), ty: Some(self.shared_tag("type")) });
        root.iter_mut().for_each(|root| root.clone_from(&found));
        (value, slot, Self::declared(found))
    }

    /// As [`Self::locate`], for a place that is used only after other code has run: a constant's indices and
    /// operators are evaluated now too.
    pub(super) fn pin(&mut self, expr: &Expr, access: Access) -> Located {
        if self.varies(expr.root()) {
            return self.locate(expr, access);
        }
        let Some(base) = expr.base() else {
            let mut root = self.locate(expr, access);
            if !matches!(expr.kind, ExprKind::Local(_) | ExprKind::Item(_) | ExprKind::Literal(_)) {
                let (value, variable) = (root.primal, self.hoisted_variable("temporary"));
                (root.prelude, root.primal) = (quote!(#variable = #value;), quote!(#variable));
            }
            return root;
        };
        let Located { mut prelude, primal, shadow } = self.pin(base, access);
        let mut parts = vec![primal];
        if let ExprKind::Index(_, index) = &expr.kind {
            let (value, variable) = (self.key(index), self.hoisted_variable("index"));
            prelude.extend(quote!(#variable = #value;));
            parts.push(quote_spanned!(at(expr.span)=> ::core::clone::Clone::clone(&#variable)));
        }
        Located { prelude, primal: self.as_written(expr, parts), shadow }
    }

    /// How a place is reached when its value may be a `&mut`, or may be borrowed by a pattern.
    pub(super) fn access_through(&self, place: &Expr) -> Access {
        let is_indexed = place.bases().any(|base| matches!(base.kind, ExprKind::Index(..)));
        if is_indexed && !self.facts.aliases[place].may_lend() { Access::Read } else { Access::MayWrite }
    }

    pub(super) fn load(&mut self, expr: &Expr, may_coerce: bool, wanted: &Held) -> TokenStream {
        let (rt, span) = (runtime_at(expr.span), at(expr.span));
        let variable = expr.as_local().filter(|_| self.referent_of(expr).is_none());
        if let Some(local) = variable.filter(|_| !may_coerce || *self.type_of(expr) == Type::Callable) {
            let (primal, slot) = (self.plain(expr), self.slot(local));
            let dual = match may_coerce {
                true => quote_spanned!(span=> #rt::pass_callable(#primal, #slot.get())),
                false => quote_spanned!(span=> #slot.with(#primal)),
            };
            return self.converted(self.told(expr, quote!(gives), dual), &self.held_in(local), wanted);
        }
        let access = if may_coerce { self.access_through(expr) } else { Access::Read };
        let (Located { prelude, primal, shadow }, target) = self.target(expr, access);
        let shadow = self.unless_opaque(expr, shadow);
        let load = if may_coerce { quote_spanned!(span=> pass) } else { quote_spanned!(span=> load) };
        if let Some(local) = variable {
            let dual = self.told(expr, quote!(gives), quote_spanned!(span=> #rt::#load(#primal, #shadow)));
            return self.converted(dual, &self.held_in(local), wanted);
        }
        let load = match self.fetching(&target, wanted) {
            Some(route) => quote_spanned!(span=> #route.#load),
            None => quote_spanned!(span=> #rt::#load),
        };
        after_locating(prelude, quote_spanned!(span=> #load(#primal, #shadow)))
    }

    /// A callee may want the referent of a shared borrow in registers. One that may be there already goes by a route.
    pub(super) fn borrow(
        &mut self,
        expr: &Expr,
        is_mutable: bool,
        place: &Expr,
        wanted: &Held,
    ) -> TokenStream {
        let (rt, span) = (runtime_at(expr.span), at(expr.span));
        if let Some(pointer) = self.point_to_callable(expr, place) {
            return self.converted(pointer, &None, wanted);
        }
        if let ExprKind::Lent(_, value) = &place.kind
            && !self.varies(value)
            && constructed(value).is_some()
        {
            let (value, variable) = (self.plain(value), self.hoisted_variable("temporary"));
            let reference = self.as_written(expr, vec![quote!(#variable)]);
            let lending = quote_spanned!(span=> (&&&&&#rt::tag_of(&#variable)).lending());
            let dual = quote_spanned!(span=> #rt::borrow_new(#lending.is_guard(), #reference));
            return self.converted(after(quote!(#variable = #value;), dual), &None, wanted);
        }
        let is_routed = !is_mutable
            && wanted.is_some()
            && may_be_flat(self.type_of(place))
            && place.root().as_local().is_none_or(|local| self.root_of(local).is_some());
        let (Located { prelude, primal, shadow }, route) = if is_routed {
            let (located, target) = self.target(place, Access::Read);
            (located, self.fetching(&target, wanted))
        } else {
            (self.locate(place, if is_mutable { Access::Write } else { Access::Read }), None)
        };
        let (reference, shadow) = (self.as_written(expr, vec![primal]), self.unless_opaque(place, shadow));
        let borrow = |by| after_locating(prelude, quote_spanned!(span=> #by(#reference, #shadow)));
        match route {
            Some(route) => borrow(quote_spanned!(span=> #route.borrow)),
            None => self.converted(borrow(quote_spanned!(span=> #rt::borrow)), &None, wanted),
        }
    }

    /// The place of a variable that is only lent, or that of a constant if its type turns out to derive nothing.
    fn unless_opaque(&self, variable: &Expr, place: TokenStream) -> TokenStream {
        let rt = runtime_at(variable.span);
        match variable
            .as_local()
            .is_some_and(|it| self.facts.nominal[it] && !self.facts.activity.is_assigned[it])
        {
            true => quote_spanned!(at(variable.span)=> (&&&#rt::Lent(#place)).followed()),
            false => place,
        }
    }

    pub(super) fn assign(
        &mut self,
        expr: &Expr,
        op: Option<BinaryOp>,
        place: &Expr,
        value: &Expr,
    ) -> TokenStream {
        let (rt, span) = (runtime_at(expr.span), at(expr.span));
        if !self.varies(place.root()) {
            let message = "a derivative cannot follow a varying value into a global, cell, lock or raw pointer; keep it \
                           in a local variable, or wrap it in `without_derivative(..)`";
            self.errors.at(expr.span, message);
        }
        let right = self.temporary("right");
        let Some(op) = op else { return self.store(expr, place, value, &right) };

        let is_real = self.are_floats(&[place, value]);
        // Nothing but an assignment changes a variable that is in registers, so it may be read first.
        if let Some(local) = place.as_local().filter(|_| is_real && self.varies(place) && !value.assigns())
            && self.held_in(local).as_ref().is_some_and(is_float)
            && let Some(operation) = Real::arithmetic(op, place, value, expr)
        {
            return self.replace(expr, local, value.span, |this, held| this.real_into(&operation, held));
        }
        let mut site = self.site(expr.span);
        site.skip(true);
        let (held, mut role) = (self.operand_of(&mut site, value), self.role(expr));
        role.add(1, false);
        let operand = self.term(&mut role, value, site.tag.as_ref(), |this| this.dual_into(value, &held));
        let (Located { prelude, primal, shadow }, target) = self.target(place, Access::Write);
        let role = self.played(role).unwrap_or(quote!(0));
        let (name, symbol) = (format_ident!("{op:?}", span = expr.span), symbol(op, true, expr.span));
        let [route, located] = ["route", "located"].map(names::hygienic);
        let left = match site.tag {
            Some(_) => quote_spanned!(span=> #route.lend(&mut (#primal), #located)),
            None => quote_spanned!(span=> #rt::borrow_exactly(&mut (#primal), #shadow)),
        };
        let call = match is_real {
            true => quote_spanned!(span=> #rt::real_assigning::<#rt::op::#name, _>(#left, #right)),
            false => self.operation(
                "assigning",
                &name,
                &[left, quote!(#right)],
                quote_spanned!(expr.span=> *__a #symbol __b),
            ),
        };
        let call = standing_for(call, expr.span);
        let operation = match &site.tag {
            Some(tag) => {
                let (found, back, varying) =
                    (self.route(&target, &quote!(#tag.updated())), back(), site.varying);
                let (place, adjoint, way) =
                    (target.arguments(), held.iter().map(|it| &it.adjoint), self.way());
                self.declare_adjoints(&site);
                self.record(quote!(#(#adjoint =)* #back.update::<#varying, _, _>(#place, #tag);));
                let update =
                    quote_spanned!(expr.span=> #route.update::<#varying, _>(#call, #located, #way, #role));
                quote_spanned!(span=> match (#found, #shadow) { (#route, #located) => #update })
            }
            None => {
                let completed = standing_for(quote_spanned!(span=> #rt::complete(#call)), expr.span);
                quote_spanned!(span=> #completed.value)
            }
        };
        // An operator of someone's own can only be seen to act if the other side has one too, or a call.
        let may_be_overloaded =
            |part: &Expr| !part.operands().is_empty() && !self.type_of(part).is_plain_data();
        let may_act = place.any(&|it| it.may_act() || may_be_overloaded(it)) || value.any(&Expr::may_act);
        if is_real || prelude.is_empty() || !may_act {
            let operation = after_locating(prelude, operation);
            return quote_spanned!(span=> match #operand { #right => #operation });
        }
        // Numbers have their right side evaluated first, and other types their left. Stand-ins let rustc choose.
        let (left, held) = (self.temporary("left"), self.hoisted_variable("right"));
        let noted = never_run(quote!(#left.note(&(#primal));));
        let located = after_locating(
            prelude,
            quote_spanned!(span=> { let #left = #rt::Tag; #noted (&&#left).stand_in() }),
        );
        quote_spanned!(span=> match *&mut (#located)
            += (#held = #operand, (&&#rt::tag_of(&#held.value)).stand_in()).1
        {
            () => match #held { #right => #operation },
        })
    }

    /// The `assignment` to a whole variable of a `Dual`, which `make` puts in a register like the variable's.
    fn replace(
        &mut self,
        assignment: &Expr,
        local: LocalId,
        of_value: Span,
        make: impl FnOnce(&mut Self, &Held) -> TokenStream,
    ) -> TokenStream {
        let (variable, place, span) = (self.held_in(local), assignment.children()[0], at(assignment.span));
        let held = variable.as_ref().and_then(|it| self.register_like(it));
        let dual = make(self, &held);
        self.carry(&variable, &held);
        let dual = self.told(place, quote!(takes), dual);
        let (primal, slot) = (self.plain(place), self.slot(local));
        // An owner keeps a pointer to the slot, and no closure takes a variable that has one.
        let is_own = !self.captured.contains(&local)
            && self.body.local(local).kind == LocalKind::Variable
            && self.owner(Some(local)).is_none();
        let hold = if is_own { quote_spanned!(span=> replace) } else { quote_spanned!(span=> hold) };
        // A receiver is borrowed first, and the value may assign to this variable too.
        let held = match assignment.children()[1].assigns() {
            true => {
                let value = self.temporary("value");
                quote_spanned!(span=> match #slot.tag().expect(#dual) { #value => #slot.#hold(#value) })
            }
            false => quote_spanned!(span=> #slot.#hold(#dual)),
        };
        let held = standing_for(held, of_value);
        quote_spanned!(span=> #primal = #held)
    }

    /// `place = value`. The value comes first, and is expected to have the type of the place.
    fn store(&mut self, expr: &Expr, place: &Expr, value: &Expr, right: &Ident) -> TokenStream {
        let (rt, span) = (runtime_at(expr.span), at(expr.span));
        if let Some(local) = place.as_local().filter(|&local| self.local_varies(local)) {
            return self.replace(expr, local, value.span, |this, held| this.coerced_into(value, held));
        }
        let (made, expected) = (self.natural(value, true), self.hoisted_tag("expected"));
        let is_in_memory = place.root().as_local().is_some_and(|root| self.root_of(root).is_none());
        let (dual, held) = if is_in_memory { self.for_memory(value, made) } else { made };
        let witness = match self.type_of(place).is_plain_data() || !place.root().is_place() {
            true => quote!(),
            false => {
                let primal = self.erased(|this| this.plain(place));
                never_run(quote!(#expected.note(&(#primal));))
            }
        };
        let (Located { prelude, primal, shadow }, target) = self.target(place, Access::Write);
        let next = self.overwriting([place, value], &shadow, quote!(#right));
        let assigned = match self.putting(&target, &held) {
            Some(route) => quote_spanned!(span=> #route.assign(#shadow, #next)),
            None => quote_spanned!(span=> #rt::assign(#shadow, #next)),
        };
        let assigned = standing_for(assigned, expr.span);
        let followed = (!self.facts.aliases[value].evident.is_empty()).then(|| {
            quote_spanned!(span=> #rt::expect_followed(#shadow, (&&&&&#expected).lending().reaches_varying(&#right));)
        });
        let stored = after_locating(prelude, quote_spanned!(span=> { #followed #primal = #assigned; }));
        let stored = quote_spanned!(span=> match #expected.expect(#dual) { #right => #stored });
        then(witness, stored)
    }

    /// `without_derivative(&mut x)`. Whoever gets it could change `x` behind its shadow's back.
    pub(super) fn detach_loan(&mut self, expr: &Expr, value: &Expr) -> TokenStream {
        let (rt, dual, loan) = (runtime_at(expr.span), self.dual(value), names::hygienic("loan"));
        let reaches = quote!((&&&&&#rt::tag_of(&#loan.value)).lending().reaches_varying(&#loan));
        let detached = quote_spanned!(expr.span=> #rt::lend_constant(#reaches, #loan));
        self.as_written(expr, vec![quote_spanned!(at(expr.span)=> match #dual { #loan => #detached })])
    }
}

/// `value`, after the prelude of a [`Located`], whose statements are all assignments.
///
/// A place may borrow temporaries, as `a.row(0).t()[1]` does. Those of an argument last as long as they would have.
pub(super) fn after_locating(prelude: TokenStream, value: TokenStream) -> TokenStream {
    if prelude.is_empty() {
        return value;
    }
    let assignments = prelude.into_iter().map(|token| match token {
        TokenTree::Punct(mark) if mark.as_char() == ';' => quote!(,),
        token => token.into(),
    });
    let rt = names::private();
    quote!(#rt::second((#(#assignments)*), #value))
}

/// The place of a field. Unless the base is known to have shadowed fields, it may turn out to be constant.
pub(super) fn field_place(
    base: TokenStream,
    variant: &str,
    name: &str,
    is_known: bool,
    span: Span,
) -> TokenStream {
    let (rt, variant, name) = (runtime_at(span), names::key(variant), names::key(name));
    match is_known {
        true => quote_spanned!(at(span)=> #rt::field::<#variant, #name, _, _>(#base)),
        false => quote_spanned!(at(span)=> (&&&#rt::Member::<_, #variant, #name>(#base)).project()),
    }
}
