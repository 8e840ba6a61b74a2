//! Tuples, arrays, structs and variants: the primal is built as written, and its shadow part by part.

use super::Emitter;
use super::place::{Access, Located, after_locating, field_place};
use super::plain::constructor;
use super::reverse::{Held, Root, fresh, typed, way_name};
use super::route::Target;
use super::unit::inlined;
use crate::analysis::types::Type;
use crate::ir::{Body, Construct, Expr, ExprId, ExprKind, Form, member_name};
use crate::optimise::registers::{Residence, may_be_flat};
use crate::syntax::spelling::{is_associated, last_name};
use crate::syntax::tokens::{at, runtime_at, standing_for};
use crate::syntax::{known, names};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use std::collections::HashSet;

/// A field that is to be stored in the value that is being assembled.
struct Put {
    span: Span,
    /// Its place, from the variable `whole`.
    place: TokenStream,
    /// What holds its shadow meanwhile.
    slot: Ident,
    held: Held,
}

/// The constructors that are given to `Err` or `ok_or`, or to one another there.
pub(super) fn failures(body: &Body) -> HashSet<ExprId> {
    let mut failures = HashSet::new();
    body.value.walk(&mut |expr| {
        let parts = match &expr.kind {
            ExprKind::Construct(Construct { form: Form::Named { path, .. }, .. })
                if path.path.is_ident("Err") || failures.contains(&expr.id) =>
            {
                expr.children()
            }
            ExprKind::Call(call) if call.as_method().is_some_and(|(_, name)| name == "ok_or") => {
                call.arguments.iter().collect()
            }
            _ => Vec::new(),
        };
        let is_named = |part: &&Expr| {
            matches!(part.kind, ExprKind::Construct(Construct { form: Form::Named { .. }, .. }))
        };
        failures.extend(parts.into_iter().filter(is_named).map(|part| part.id));
    });
    failures
}

impl Emitter<'_> {
    pub(super) fn construct(&mut self, expr: &Expr, construct: &Construct, wanted: &Held) -> TokenStream {
        let has_slots = match &construct.form {
            Form::Named { path, is_call: true } if !is_associated(path) && !path.path.is_ident("Self") => {
                let (dual, held) = self.construct_or_call(expr, path, construct);
                return self.converted(dual, &held, wanted);
            }
            Form::Named { path, .. } => known::is_variant(&last_name(&path.path).to_string()),
            form => matches!(form, Form::Vec),
        };
        if has_slots || construct.base.is_some() {
            let dual = self.assembled(expr, construct, &None);
            return self.converted(dual, &None, wanted);
        }
        self.assembled(expr, construct, wanted)
    }

    fn assembled(&mut self, expr: &Expr, construct: &Construct, wanted: &Held) -> TokenStream {
        let (rt, span, whole) = (runtime_at(expr.span), at(expr.span), names::hygienic("whole"));
        let (mut parts, mut stores, mut puts) = (Vec::new(), Vec::new(), Vec::new());
        for (position, (member, field)) in construct.fields.iter().enumerate() {
            // A constant still replaces the field of a varying `..base`.
            if !self.varies(field) && !construct.base.as_ref().is_some_and(|base| self.varies(base)) {
                parts.push(self.plain(field));
                continue;
            }
            let (value, held) =
                if wanted.is_some() { self.natural(field, true) } else { (self.coerced(field), None) };
            let place = match &construct.form {
                Form::Array | Form::Vec => quote!(#rt::from_start(#whole, #position)),
                Form::Tuple => field_place(quote!(#whole), "", &member_name(member), true, field.span),
                Form::Named { path, .. } => self.named_place(expr, path, member, field),
            };
            let value = match &construct.form {
                Form::Named { path, .. } => self.stored(path, field, value, &place, &mut stores),
                _ => value,
            };
            let slot = self.hoisted_slot();
            parts.push(quote!(#slot.hold(#value)));
            puts.push(Put { span: field.span, place, slot, held });
        }
        let mut prelude = TokenStream::new();
        if let Some(base) = &construct.base {
            let place = self.base(base, &mut prelude, &mut stores);
            // The base must stay a place, for fields to be moved out of it. So what locates it follows the last field.
            if let Some(last) = parts.last_mut().filter(|_| !prelude.is_empty()) {
                let prelude = std::mem::take(&mut prelude);
                *last = quote_spanned!(span=> #rt::first(#last, { #prelude }));
            }
            parts.push(place);
        }
        let ty = wanted.as_ref().map(|_| self.shared_tag("type"));
        let fill = self.filled(expr, stores, puts, Root::of(wanted, &whole, ty.clone()));
        let value = match &construct.form {
            Form::Vec => quote_spanned!(span=> [#(#parts),*]),
            // A capitalised function is not a constructor, and this form refuses it.
            Form::Named { path, is_call: true } => {
                let members = construct.fields.iter().map(|(member, _)| member);
                quote_spanned!(span=> #path { #(#members: #parts),* })
            }
            _ => constructor(construct, &parts, expr.span),
        };
        let assembled = after_locating(prelude, quote_spanned!(span=> #rt::assemble_in(#value, #fill)));
        match construct.form {
            Form::Vec => quote_spanned!(span=> #rt::vec_from_array(#assembled)),
            _ => typed(assembled, ty.as_ref()),
        }
    }

    /// The last arguments of the runtime's `assemble_in`, which run `stores` and then put each field in its place.
    fn filled(
        &mut self,
        expr: &Expr,
        mut stores: Vec<TokenStream>,
        puts: Vec<Put>,
        root: Option<Root>,
    ) -> TokenStream {
        let (whole, way, name) = (names::hygienic("whole"), self.way(), way_name());
        let (rt, hidden, is_failure) =
            (names::private(), names::hygienic("hidden"), self.failures.contains(&expr.id));
        for Put { span, place, slot, held } in puts {
            let target = root.clone().map_or(Target::in_memory(), |root| Target::at(root, quote!(#whole)));
            let put =
                self.storing(&target.part(|origin| quote!({ let #whole = #origin; #place })), &held, span);
            let place =
                if is_failure { quote!(#hidden.unless_shadowed(#place, &#slot.get())) } else { place };
            stores.push(quote_spanned!(at(span)=> #put(#place, #slot.get());));
        }
        if is_failure {
            stores.insert(0, quote!(let #hidden = #rt::Hiding::default();));
            stores.push(quote_spanned!(expr.span=> if #hidden.seal(#whole) { (&&#whole.tag()).dropping().expect_quiet(); }));
        }
        let fill = inlined(quote!(|#whole, #name| { #(#stores)* }));
        quote!(#way, #fill)
    }

    /// `Path(a, b)`, as a call if `Path` is a marked function, and otherwise as a constructor. Only a constructor
    /// has its values in registers.
    fn construct_or_call(
        &mut self,
        expr: &Expr,
        path: &syn::ExprPath,
        construct: &Construct,
    ) -> (TokenStream, Held) {
        let (rt, span, call) =
            (runtime_at(expr.span), at(expr.span), self.is_compiled().then(|| self.shared_tag("call")));
        let [whole, duals, callee, output] =
            ["__whole", "__duals", "__callee", "__output"].map(|name| Ident::new(name, span));
        let register = |this: &mut Self, value: &Expr| {
            let may_be_held = this.varies(value) && may_be_flat(this.type_of(value));
            let (held, ty) = this
                .register_for(&Type::Unknown, if may_be_held { Residence::IfFlat } else { Residence::Slots });
            this.only_if(ty.as_ref(), quote!((&&#call).__constructed().0));
            (held, ty)
        };
        let (tags, mut arguments, mut parts) = (self.tags_for(expr), Vec::new(), Vec::new());
        let (mut stores, mut puts) = (Vec::new(), Vec::new());
        for ((member, field), tag) in construct.fields.iter().zip(&tags.parameters) {
            let (held, ty) = register(self, field);
            arguments.push((
                typed(self.argument_into(field, Some(tag.clone()), &held), ty.as_ref()),
                self.is_passage(field),
            ));
            let (slot, place) = (self.temporary("slot"), self.named_place(expr, path, member, field));
            let value = self.stored(path, field, quote!(#duals.#member), &place, &mut stores);
            parts.push(quote!(#slot.hold(#value)));
            puts.push(Put { span: field.span, place, slot, held });
        }
        let (slots, (held, ty)) =
            (Vec::from_iter(puts.iter().map(|put| put.slot.clone())), register(self, expr));
        let made = self.temporary("made");
        let fill = self.filled(expr, stores, puts, Root::of(&held, &whole, Some(made.clone())));
        self.record(quote!(let #made = (&&#call).__constructed().1;));
        let checked = standing_for(quote!(.expect_constructor(&#callee)), expr.span);
        let constructed = quote_spanned!(span=> {
            (&&&#output) #checked;
            #(let #slots = #rt::Slot::zero();)*
            #rt::assemble_in(#callee(#(#parts),*), #fill)
        });
        let mut code = self.call_by_path(expr, path, arguments, Some(constructed)).emit(&tags);
        if let Some(call) = call.as_ref().map(fresh) {
            code = quote_spanned!(span=> #rt::Tag::given(#call, #code));
        }
        (typed(standing_for(quote_spanned!(span=> #rt::complete(#code)), expr.span), ty.as_ref()), held)
    }

    fn named_place(
        &self,
        expr: &Expr,
        path: &syn::ExprPath,
        member: &syn::Member,
        field: &Expr,
    ) -> TokenStream {
        // With a float that certainly varies, a type without the derive is refused at once.
        let is_certain = self.has_varying_floats(field) && !self.failures.contains(&expr.id);
        let (whole, variant) = (names::hygienic("whole"), last_name(&path.path).to_string());
        if is_certain {
            return field_place(quote!(#whole), &variant, &member_name(member), true, expr.span);
        }
        let (rt, variant, name) =
            (runtime_at(expr.span), names::key(&variant), names::key(&member_name(member)));
        quote_spanned!(at(expr.span)=> (&&&#rt::Member::<_, #variant, #name>(#whole)).build())
    }

    /// A field's value. If the field turns out to have no shadow, it must not borrow what varies.
    fn stored(
        &mut self,
        path: &syn::ExprPath,
        field: &Expr,
        value: TokenStream,
        place: &TokenStream,
        stores: &mut Vec<TokenStream>,
    ) -> TokenStream {
        if self.facts.aliases[field].possible.is_empty() {
            return value;
        }
        // The type of `Err(e.into())` is not known yet, so it cannot be asked. It need not be, if this is std's `Err`.
        if let Some(name) = path.path.get_ident().filter(|name| known::is_variant(&name.to_string())) {
            let ty = if name == "Some" { quote!(option::Option<()>) } else { quote!(result::Result<(), ()>) };
            stores.push(quote_spanned!(at(name.span())=> let _: ::core::#ty = #name(());));
            return value;
        }
        let (rt, reaches) = (runtime_at(field.span), self.temporary("reaches"));
        self.hoisted.extend(quote!(let mut #reaches = false;));
        stores.push(quote_spanned!(field.span=> #rt::expect_followed(#place, #reaches);));
        let dual = names::hygienic("dual");
        quote_spanned!(at(field.span)=> #rt::inspected(#value, |#dual| {
            #reaches = (&&&&&#rt::tag_of(&#dual.value)).lending().reaches_varying(#dual);
        }))
    }

    /// The `..base` of a struct, whose whole shadow is stored before any field's.
    fn base(&mut self, base: &Expr, prelude: &mut TokenStream, stores: &mut Vec<TokenStream>) -> TokenStream {
        if !self.varies(base) {
            return self.plain(base);
        }
        let (rt, whole) = (runtime_at(base.span), names::hygienic("whole"));
        if !base.is_place() {
            let (value, slot) = (self.dual(base), self.hoisted_slot());
            stores.insert(0, quote!(#whole.store(#slot.get());));
            return quote!(#slot.hold(#value));
        }
        let Located { prelude: locating, primal, shadow } = self.locate(base, Access::Read);
        *prelude = locating;
        stores.insert(0, quote!(#rt::put_from(#whole, #shadow);));
        primal
    }
}
