//! Patterns run on the primal as written. Each varying binding then gets its shadow, by its path.

use super::closure::as_closure_literal;
use super::place::{Access, Located, field_place};
use super::reverse::{Held, Root};
use super::route::Target;
use super::{Emitter, Want};
use crate::ir::{Expr, ExprKind, Let, LocalId, Pattern, Step};
use crate::optimise::registers::Residence;
use crate::syntax::names;
use crate::syntax::tokens::{at, never_run, runtime_at};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

/// What a pattern is matched against.
pub(super) struct Matched {
    place: TokenStream,
    target: Target,
}

impl Emitter<'_> {
    /// Whether the shadow of a pattern's scrutinee is needed.
    pub(super) fn needs_shadow(&self, pattern: &Pattern) -> bool {
        pattern.locals().any(|local| self.facts.usefulness.useful[local])
    }

    /// The prelude, primal and place of a scrutinee. It has no place unless it varies and a pattern needs it.
    ///
    /// It may stay in registers if it `is_bound` at once, and whatever happens.
    pub(super) fn scrutinee<'p>(
        &mut self,
        expr: &Expr,
        patterns: impl Iterator<Item = &'p Pattern> + Clone,
        is_bound: bool,
    ) -> (TokenStream, TokenStream, Option<Matched>) {
        if !self.varies(expr) || !patterns.clone().any(|pattern| self.needs_shadow(pattern)) {
            return (quote!(), self.plain(expr), None);
        }
        if !expr.is_place() {
            let mut root = is_bound.then_some(None);
            let (value, slot, declared) = self.temporary_root(expr, &mut root);
            let matched = Matched { place: quote!(#slot.place_mut()), target: Target::of(root.flatten()) };
            return (declared, quote!(#slot.hold(#value)), Some(matched));
        }
        let lends = patterns.flat_map(|pattern| &pattern.bindings).any(|it| it.by_reference == Some(true));
        let access = if lends { Access::MayWrite } else { self.access_through(expr) };
        let (Located { prelude, primal, shadow }, target) = match is_bound && self.referent_of(expr).is_none()
        {
            true => self.target(expr, access),
            false => (self.locate(expr, access), Target::in_memory()),
        };
        (prelude, primal, Some(Matched { place: shadow, target }))
    }

    /// The statements that follow a successful match against the primal of `place`.
    ///
    /// `declare` makes the statement that gives a slot its first shadow.
    pub(super) fn bindings_with(
        &mut self,
        pattern: &Pattern,
        place: Option<&Matched>,
        mut declare: impl FnMut(&mut Self, syn::Ident, TokenStream) -> TokenStream,
    ) -> TokenStream {
        let mut statements = TokenStream::new();
        for binding in &pattern.bindings {
            let is_unread = binding.may_be_constant && !self.body.local(binding.local).is_mentioned;
            if is_unread || !self.facts.usefulness.useful[binding.local] {
                continue;
            }
            let name = &self.body.local(binding.local).name;
            let (rt, span) = (runtime_at(name.span()), at(name.span()));
            let held = self.house(binding.local);
            let shadow = match (place, &binding.path) {
                (None, _) => quote_spanned!(span=> #rt::Shadow::beside(&#name)),
                (Some(Matched { place, target }), Some(path)) => {
                    let reach =
                        |place| path.iter().fold(place, |place, step| follow(place, step, name.span()));
                    let (part, target) = (reach(place.clone()), target.clone().part(reach));
                    let kind = names::hygienic("kind");
                    // Matching a constant gives the tag its type, and binding a variable leaves it open.
                    let probe = never_run(quote!(match #kind.conjure() { #name => {} _ => {} }));
                    match binding.may_be_constant {
                        true => {
                            quote_spanned!(span=> { let #kind = #rt::Tag; #probe (&&#kind).bind_name(&#name, #part) })
                        }
                        false => match self.fetching(&target, &held) {
                            Some(route) => quote_spanned!(span=> #route.bind(&#name, #part)),
                            None => quote_spanned!(span=> #rt::bind(&#name, #part)),
                        },
                    }
                }
                (Some(_), None) => {
                    let message = format!(
                        "a derivative cannot tell which part `{name}` is; give each alternative its own arm, and \
                         write out the fields that `..` stands for"
                    );
                    self.errors.on(name, message);
                    continue;
                }
            };
            if self.local_varies(binding.local) {
                statements.extend(declare(self, self.slot(binding.local), shadow));
                statements.extend(Self::declared(self.root_of(binding.local)));
            } else if place.is_some() {
                // Activity took this part to be constant from the names of std's adaptors.
                let text = name.to_string();
                statements.extend(quote_spanned!(span=> #rt::expect_constant_item(&#shadow, #text);));
            }
        }
        statements
    }

    pub(super) fn bindings(&mut self, pattern: &Pattern, place: Option<&Matched>) -> TokenStream {
        let rt = names::private();
        self.bindings_with(pattern, place, |_, slot, shadow| quote!(let mut #slot = #rt::Slot::new(#shadow);))
    }

    /// Binds an item, or a closure's parameter, to `dual`, which is held there.
    pub(super) fn parameter(&mut self, pattern: &Pattern, dual: TokenStream, held: &Held) -> TokenStream {
        if pattern.as_variable().is_none() {
            return self.bind_dual(pattern, dual, true, held);
        }
        let dual = self.housed(dual, pattern, held);
        self.bind_dual(pattern, dual, true, &None)
    }

    /// `dual`, which is held there, as a value of the kind that [`Self::bind_dual`] takes for this pattern.
    pub(super) fn housed(&mut self, dual: TokenStream, pattern: &Pattern, held: &Held) -> TokenStream {
        let own = pattern.as_variable().and_then(|local| self.house(local));
        self.converted(dual, held, &own)
    }

    /// Binds a parameter or an item, whose unbound parts live to the end of the scope. With `checks_constants`, the
    /// parts that are taken to be constant are checked. A value that is taken apart is `held` there.
    pub(super) fn bind_dual(
        &mut self,
        pattern: &Pattern,
        dual: TokenStream,
        checks_constants: bool,
        held: &Held,
    ) -> TokenStream {
        let (rt, written) = (names::private(), &pattern.written);
        let varies = pattern.locals().any(|local| self.local_varies(local));
        let is_needed = varies || (checks_constants && self.needs_shadow(pattern));
        match pattern.as_variable() {
            Some(_) if !is_needed => quote!(let #written = (#dual).value;),
            None if !is_needed => {
                let value = self.temporary("value");
                quote!(let mut #value = (#dual).value; let #written = #value;)
            }
            Some(local) if varies => {
                let (slot, declared) = (self.slot(local), Self::declared(self.own_root(local)));
                quote!(let (#written, mut #slot) = #rt::Dual::split(#dual); #declared)
            }
            _ => {
                let (value, slot) = (self.temporary("value"), self.temporary("slot"));
                let root = Root::of(held, &slot, held.as_ref().map(|_| self.shared_tag("type")));
                let (declared, target) = (Self::declared(root.clone()), Target::of(root));
                let bindings =
                    self.bindings(pattern, Some(&Matched { place: quote!(#slot.place_mut()), target }));
                quote! {
                    let (mut #value, #slot) = #rt::Dual::split(#dual);
                    #declared
                    let #written = #value;
                    #bindings
                }
            }
        }
    }

    /// The value of a `let`, whose temporaries end with the statement unless Rust extends them.
    fn initial(
        &mut self,
        value: &Expr,
        pattern: &Pattern,
        emit: impl FnOnce(&mut Self, &Expr) -> TokenStream,
    ) -> TokenStream {
        match value.extends_temporaries() || pattern.bindings.iter().any(|it| it.by_reference.is_some()) {
            true => emit(self, value),
            false => self.enclosed(|this| emit(this, value)),
        }
    }

    /// The value of a `let` of one variable, in the place that this decides for it.
    fn first_value(&mut self, local: LocalId, value: &Expr, is_coerced: bool) -> TokenStream {
        let is_produced =
            matches!(value.kind, ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Call(_));
        if is_produced
            && !self.are_floats(&[value])
            && !self.body.local(local).is_mutable
            && self.registers.residence(local) == Residence::IfFlat
        {
            let (dual, held) = self.natural(value, is_coerced);
            self.adopt(local, held);
            return dual;
        }
        let held = self.house(local);
        if is_coerced { self.coerced_into(value, &held) } else { self.dual_into(value, &held) }
    }

    pub(super) fn let_statement(&mut self, binding: &Let) -> TokenStream {
        let Let { pattern, ty, value, otherwise } = binding;
        let (rt, written) = (names::private(), &pattern.written);
        let annotation = ty.as_ref().map(|ty| quote!(: #ty));
        let Some(value) = value else {
            let slots =
                pattern.locals().filter(|&local| self.local_varies(local)).map(|local| self.slot(local));
            let typed = ty.as_ref().filter(|_| pattern.as_variable().is_some()).map(|ty| quote!(::<#ty>));
            return quote!(let #written #annotation; #(let mut #slots = #rt::Slot #typed::zero();)*);
        };

        let is_wanted = self.varies(value) && self.needs_shadow(pattern);
        if let (ExprKind::Borrow { .. }, Some(literal), Some(_)) =
            (&value.kind, as_closure_literal(value, self.facts).filter(|_| is_wanted), pattern.as_variable())
        {
            // Only a `let` of the borrow itself keeps the closure alive.
            let (closure, borrow) = (self.closure(value, literal.0), self.temporary("borrow"));
            let (borrowed, dual) = (
                self.as_written(value, vec![closure]),
                self.dual_of_closure(value, literal, quote!(#borrow)),
            );
            let bound = self.bind_dual(pattern, dual, true, &None);
            return quote!(let #borrow #annotation = #borrowed; #bound);
        }
        let (prelude, primal, place) = match (ty, pattern.as_variable()) {
            (None, Some(local)) if is_wanted && otherwise.is_none() => {
                let dual = self.initial(value, pattern, |this, value| this.first_value(local, value, false));
                return self.bind_dual(pattern, dual, true, &None);
            }
            (Some(ty), variable) if is_wanted && (variable.is_some() || !value.is_place()) => {
                let variable = variable.filter(|_| otherwise.is_none());
                let dual = self.initial(value, pattern, |this, value| match variable {
                    Some(local) => this.first_value(local, value, true),
                    None => this.coerced(value),
                });
                let dual = quote!(::core::convert::identity::<#rt::Dual<#ty>>(#dual));
                if variable.is_some() {
                    return self.bind_dual(pattern, dual, true, &None);
                }
                let slot = self.hoisted_slot();
                (
                    quote!(),
                    quote!(#slot.hold(#dual)),
                    Some(Matched { place: quote!(#slot.place_mut()), target: Target::in_memory() }),
                )
            }
            _ if !is_wanted && !value.is_place() => {
                (quote!(), self.initial(value, pattern, Self::plain), None)
            }
            _ => self.scrutinee(value, [pattern].into_iter(), otherwise.is_none()),
        };
        let otherwise = otherwise.as_ref().map(|block| {
            let matched = self.branch(0, |_| quote!());
            let failed = self.branch(1, |this| this.block(block, &Want::Plain, quote!()));
            let matched = self.choose(&[&matched, &failed]).swap_remove(0);
            self.pass_exits();
            (failed.0, matched)
        });
        let bindings = self.bindings(pattern, place.as_ref());
        match otherwise {
            None => quote!(#prelude let #written #annotation = #primal; #bindings),
            Some((otherwise, matched)) => {
                quote!(#prelude let #written #annotation = (#primal) else #otherwise; { #matched } #bindings)
            }
        }
    }
}

fn follow(place: TokenStream, step: &Step, span: proc_macro2::Span) -> TokenStream {
    let (rt, located) = (runtime_at(span), at(span));
    match step {
        Step::Deref => quote_spanned!(located=> #rt::referent(#place)),
        Step::Field { variant, name } => field_place(place, variant, name, variant.is_empty(), span),
        Step::FromStart(before) => quote_spanned!(located=> #rt::from_start(#place, #before)),
        Step::FromEnd(after) => quote_spanned!(located=> #rt::from_end(#place, #after)),
        Step::Between(before, after) => quote_spanned!(located=> #rt::between(#place, #before, #after)),
    }
}
