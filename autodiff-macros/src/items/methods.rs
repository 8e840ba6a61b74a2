//! `#[differentiable]` on an impl. Each method gets two hidden siblings: one with the same receiver, which
//! holds the derivative, and one that is called by path.

use super::derivative::Calling;
use super::signature::{Bounding, Signature, scalars, turbofish};
use super::{as_written, derivative, std_traits, traits};
use crate::analysis::demand::is_function_reached;
use crate::optimise::accessors::{self, Accessor};
use crate::resolve::hiding;
use crate::resolve::hiding::Hiding;
use crate::syntax::bounds::Bounds;
use crate::syntax::function::{Function, Home};
use crate::syntax::options::{Options, has_mark, take_attribute};
use crate::syntax::outline::Header;
use crate::syntax::spelling::last_name;
use crate::syntax::tokens::{always_inline, quiet};
use crate::syntax::{Errors, names};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, ImplItem, ItemImpl, Visibility, parse_quote};

/// The methods that a marked `next` gives their derivatives.
const OF_ITERATORS: &str = "all any for_each position by_ref chain cloned cmp collect copied count cycle enumerate filter filter_map find \
    find_map flat_map flatten fold fuse inspect into_iter is_sorted is_sorted_by \
    is_sorted_by_key last map map_while max max_by max_by_key min min_by min_by_key \
    next_back nth nth_back partition peekable product reduce rev rfind rfold rposition \
    scan skip skip_while step_by sum take take_while try_fold try_for_each try_rfold \
    unzip zip";

/// A method of a marked impl or trait.
pub struct Method {
    pub function: Function,
    /// It is `#[no_derivative]`.
    pub is_constant: bool,
}

impl Method {
    /// Takes this macro's attributes off the method. `outer` is what its impl or trait declares.
    ///
    /// An `async` one has no derivative, which is an error only if it has an attribute of its own.
    pub fn parse(
        attributes: &mut Vec<Attribute>,
        signature: &mut syn::Signature,
        outer: (&Options, &Bounds, &Home),
        errors: &mut Errors,
    ) -> Option<Self> {
        let is_constant = take_attribute(attributes, "no_derivative").is_some();
        let mut options = match take_attribute(attributes, "differentiable").map(|attribute| attribute.meta) {
            Some(syn::Meta::List(list)) => list.parse_args().unwrap_or_else(|error| {
                errors.push(error);
                Options::default()
            }),
            own => Options { is_lenient: own.is_none(), ..Options::default() },
        };
        if signature.asyncness.is_some() && options.is_lenient {
            return None;
        }
        options.is_twice |= outer.0.is_twice;
        options.linked.extend(outer.0.linked.iter().cloned());
        options.bounds.extend(outer.0.bounds.iter().cloned());
        let mut unreported = Errors::default();
        let function =
            Function::parse(signature, options, outer.1, if is_constant { &mut unreported } else { errors });
        let function = Function { home: Some(outer.2.clone()), is_associated: true, ..function };
        Some(Self { function, is_constant })
    }
}

/// A method keeps its derivative's name, since rustc checks that no other method hides one.
pub fn spare_if_unreached(attributes: &mut Vec<Attribute>, signature: &syn::Signature, header: &Header) {
    if signature.asyncness.is_none()
        && !has_mark(attributes)
        && !is_function_reached(&signature.ident, Some(header))
    {
        attributes.push(parse_quote!(#[differentiable(__unreached)]));
    }
}

pub fn expect_no_wrt(options: &Options, errors: &mut Errors) {
    if let Some((word, _)) = &options.wrt {
        errors.on(word, "`wrt` belongs on a method: `#[differentiable(wrt(..))] fn ..`");
    }
}

pub fn expand(mut options: Options, mut item: ItemImpl, errors: &mut Errors) -> TokenStream {
    expect_no_wrt(&options, errors);
    let is_of_marked_trait = item.trait_.as_ref().is_some_and(|(path, _)| !std_traits::is_known(path));
    if is_of_marked_trait && let Some(bound) = std::mem::take(&mut options.bounds).first() {
        errors
            .on(bound, "a trait's derivatives cannot have bounds of their own; put this on the impl itself");
    }
    if let Some((of_trait, _)) = item.trait_.as_ref().filter(|_| item.generics.type_params().count() > 0) {
        options.bounds.extend(scalars(&parse_quote!(Self), of_trait));
    }
    let (bounds, mut methods) = (Bounds::default().with(&item.generics), Vec::new());
    let output = item.items.iter().find_map(|member| match member {
        ImplItem::Type(associated) if associated.ident == "Output" => Some(associated.ty.clone()),
        _ => None,
    });
    let mut of_trait = item.trait_.as_ref().map(|(path, _)| path.clone());
    of_trait.iter_mut().for_each(|path| SelfAs(&item.self_ty).visit_path_mut(path));
    let home = Home { ty: (*item.self_ty).clone(), of_trait, generics: item.generics.clone(), output };
    let header = item.trait_.is_none().then(|| Header::of(&item));
    for member in &mut item.items {
        let ImplItem::Fn(member) = member else { continue };
        header.iter().for_each(|header| spare_if_unreached(&mut member.attrs, &member.sig, header));
        if let Some(method) =
            Method::parse(&mut member.attrs, &mut member.sig, (&options, &bounds, &home), errors)
        {
            methods.push((method, member.vis.clone(), member.block.clone()));
        }
    }
    // A macro may replace any of a trait's provided methods, unseen.
    let is_in_sight = !item.items.iter().any(|member| matches!(member, ImplItem::Macro(_)));
    if let Some((of_trait, _)) = item.trait_.as_ref().filter(|_| is_of_marked_trait) {
        let (identity, checks) = (traits::identity_of(of_trait), traits::checks_of_impl(&item, of_trait));
        item.items.push(ImplItem::Verbatim(traits::marks_of_impl(is_in_sight)));
        for (method, _, block) in &methods {
            let siblings = Siblings::of_trait(&method.function, identity.clone());
            let body = siblings.body((!method.is_constant).then_some(block), errors);
            item.items.push(ImplItem::Verbatim(siblings.method_form(&Visibility::Inherited, &body)));
        }
        return quote!(#item #checks);
    }
    let has_derivative =
        |method: &Method| !method.is_constant && !std_traits::is_reached_by_name(method.function.name());
    let accessors = methods.iter().filter(|(method, ..)| has_derivative(method));
    let accessors: Vec<_> =
        accessors.filter_map(|(method, _, block)| Accessor::of(&method.function, block)).collect();
    let derivatives = methods.iter().map(|(method, visibility, block)| {
        if item.trait_.is_some() {
            return std_traits::implement(&item, method, block, errors);
        }
        let block = (!method.is_constant).then(|| accessors::write_out(block, &accessors));
        let siblings = inherent(&method.function, visibility, block.as_ref(), errors);
        let ((generics, _, bounds), target, quiet) = (item.generics.split_for_impl(), &item.self_ty, quiet());
        quote!(#quiet impl #generics #target #bounds { #siblings })
    });
    let derivatives: Vec<_> = derivatives.collect();
    let unhidden = item.trait_.as_ref().and_then(|_| hiding::instance(&item)).map(|owner| {
        let operators = methods.iter().map(|(method, ..)| &method.function);
        let operators = operators.filter(|it| std_traits::is_reached_by_name(it.name()));
        let (quiet, checks) =
            (quiet(), hiding::expect_unhidden(&names::private().to_token_stream(), &owner, operators));
        quote!(#quiet const _: () = { #checks };)
    });
    let is_iterator = home.of_trait.as_ref().is_some_and(|path| last_name(path) == "Iterator");
    let hidden = is_iterator.then(|| {
        // The derivative of `nth` or `count` follows from the trait's contract, whatever the impl's own code.
        let overridden = methods.iter().map(|(method, ..)| method.function.name());
        let overridden: Vec<_> = overridden.filter(|name| *name != "nth" && *name != "count").collect();
        let may_be_overridden = |name| !is_in_sight || overridden.iter().any(|it| *it == name);
        let of_iterators = OF_ITERATORS.split_whitespace().map(|name| match may_be_overridden(name) {
            true => (name, Hiding::Always),
            false => (name, Hiding::IfInherent),
        });
        hiding::record_hidden(&item, &Vec::from_iter(of_iterators))
    });
    quote!(#item #unhidden #hidden #(#derivatives)*)
}

/// Both siblings of an inherent method. Without a `block`, its result is a constant.
pub fn inherent(
    function: &Function,
    visibility: &Visibility,
    block: Option<&Block>,
    errors: &mut Errors,
) -> TokenStream {
    let siblings = Siblings::of_type(function);
    let (method, path) = (
        siblings.method_form(visibility, &siblings.body(block, errors)),
        siblings.path_form(visibility, &quote!(Self)),
    );
    let mark = hiding::mark(function, visibility);
    quote!(#method #path #mark)
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Type,
    /// A marked trait, which must stay `dyn`-compatible.
    Trait,
}

pub struct Siblings<'f> {
    function: &'f Function,
    signature: Signature,
    owner: Owner,
    /// The constant that stands for its trait.
    identity: TokenStream,
}

impl<'f> Siblings<'f> {
    pub fn of_type(function: &'f Function) -> Self {
        // Further parameters would not fit a call's turbofish.
        let generics = &function.signature.generics;
        let takes_turbofish = generics.lifetimes().count() < generics.params.len();
        let mut signature =
            Signature::new(function, if takes_turbofish { Bounding::Free } else { Bounding::WithMarkers });
        let markers = signature.markers.iter().map(|marker| syn::GenericParam::Type(marker.clone().into()));
        signature.generics.params.extend(markers);
        Self { function, signature, owner: Owner::Type, identity: quote!() }
    }

    pub fn of_trait(function: &'f Function, identity: TokenStream) -> Self {
        Self {
            function,
            signature: Signature::new(function, Bounding::OwnOnly),
            owner: Owner::Trait,
            identity,
        }
    }

    /// A vtable cannot hold a function whose result is opaque, and a call of `clone` expects a `Dual`.
    fn calling(&self) -> Calling {
        match self.owner == Owner::Trait || self.function.name() == "clone" {
            true => Calling::Completed,
            false => Calling::Deferred,
        }
    }

    fn output(&self, signature: &Signature) -> TokenStream {
        if self.calling() == Calling::Deferred {
            signature.invocation()
        } else {
            signature.output.to_token_stream()
        }
    }

    /// Whether the receiver is `&self` or `&mut self`.
    pub fn borrows_receiver(&self) -> bool {
        self.function.borrows_self().is_some()
    }

    /// `fn autodiff_derivative_of_m(&self, shadow of self, duals..)`.
    pub fn method_form(&self, visibility: &Visibility, body: &TokenStream) -> TokenStream {
        let (rt, function, signature) = (names::private(), self.function, &self.signature);
        let (mut generics, mut inputs, mut prologue) = (signature.generics.clone(), Vec::new(), quote!());
        if let Some(receiver) = function.receiver() {
            let (mut written, shadow, mut ty) = (
                function.signature.inputs.first().to_token_stream(),
                &signature.names[0],
                receiver.ty.clone(),
            );
            // A receiver such as `&Rc<Self>` is named twice, and must have one lifetime.
            if !self.borrows_receiver() && quote!(#ty).to_string().contains('&') {
                let pattern = &receiver.pattern;
                generics.params.insert(0, parse_quote!('__self));
                Elided(&parse_quote!('__self)).visit_type_mut(&mut ty);
                written = quote!(#pattern: #ty);
            }
            let (this, key, identity) =
                (receiver.name(), names::key(&function.name().to_string()), &self.identity);
            let (form, place) = match (function.borrows_self(), self.owner) {
                (Some(false), Owner::Type) => (quote!(#rt::Place<Self>), quote!(#shadow)),
                (Some(true), Owner::Type) => (quote!(#rt::PlaceMut<Self>), quote!(#shadow.0)),
                (Some(_), Owner::Trait) => (quote!(#rt::Erased<#key, #identity>), quote!(#shadow)),
                (None, _) => (quote!(#rt::Shadow<#ty>), quote!()),
            };
            if self.borrows_receiver() {
                prologue = quote!(let #shadow: #rt::Shadow<#ty> = #place.pointer_to(&*#this););
            }
            inputs.push(quote!(#written, #shadow: #form));
        }
        if self.owner == Owner::Trait && !self.borrows_receiver() && !function.is_static() {
            generics.make_where_clause().predicates.push(parse_quote!(Self: ::core::marker::Sized));
        }
        for (position, name) in signature.names.iter().enumerate().skip(inputs.len()) {
            // An impl of a trait may have another `wrt` than the trait declares, and must match its signature.
            inputs.push(signature.input(position, self.owner == Owner::Type));
            if self.owner == Owner::Type {
                let plain = signature.without_wrt(position);
                prologue.extend(quote!(let #name = #plain;));
            }
        }
        let name = match self.owner == Owner::Trait && self.borrows_receiver() {
            true => names::impl_derivative(function.name()),
            false => names::method_derivative(function.name()),
        };
        self.declared(visibility, &name, &generics, &inputs, signature, quote!(#prologue #body))
    }

    /// The method form that callers see in a trait with these `parameters`, if impls define another.
    pub fn entry_form(&self, of_trait: &TokenStream, parameters: &TokenStream) -> Option<TokenStream> {
        let (rt, function, signature, identity) =
            (names::private(), self.function, &self.signature, &self.identity);
        let this = function.receiver().filter(|_| self.borrows_receiver())?.name();
        let ((shadow, others), key) =
            (signature.names.split_first()?, names::key(&function.name().to_string()));
        let receiver = function.signature.inputs.first();
        let mut inputs = vec![quote!(#receiver, #shadow: #rt::Erased<#key, #identity, #parameters>)];
        inputs.extend((1..signature.names.len()).map(|position| signature.input(position, false)));
        let (name, inner) =
            (names::method_derivative(function.name()), names::impl_derivative(function.name()));
        let (safety, turbofish) = (&function.signature.safety, turbofish(&signature.generics));
        let body = quote!(#safety { #of_trait::#inner #turbofish(#this, #shadow.for_impl(), #(#others),*) });
        Some(self.declared(&Visibility::Inherited, &name, &signature.generics, &inputs, signature, body))
    }

    fn declared(
        &self,
        visibility: &Visibility,
        name: &syn::Ident,
        generics: &syn::Generics,
        inputs: &[TokenStream],
        signature: &Signature,
        body: TokenStream,
    ) -> TokenStream {
        let inline = always_inline();
        let (quiet, output) = (quiet(), self.output(signature));
        let (safety, bounds) = (&self.function.signature.safety, &generics.where_clause);
        quote!(#[doc(hidden)] #inline #quiet #visibility #safety fn #name #generics(#(#inputs),*) -> #output #bounds { #body })
    }

    /// `fn autodiff_path_derivative_of_m(duals..)`, whose signature shows `wrt`.
    pub fn path_form(&self, visibility: &Visibility, owner: &TokenStream) -> TokenStream {
        let (rt, function, mut signature) = (names::private(), self.function, self.signature.clone());
        let forwarded = |(position, name): (usize, &syn::Ident)| {
            let is_receiver = position == 0 && function.receiver().is_some();
            if self.owner == Owner::Trait || is_receiver {
                signature.without_wrt(position)
            } else {
                quote!(#name)
            }
        };
        let mut arguments: Vec<_> = signature.names.iter().enumerate().map(forwarded).collect();
        let mut prologue = quote!();
        if function.receiver().is_some() {
            let (this, dual) = (&signature.names[0], &arguments[0]);
            let shadow = match (function.borrows_self(), self.owner) {
                (Some(false), Owner::Type) => quote!(#this.place()),
                (Some(true), Owner::Type) => quote!(#rt::PlaceMut(#this.place())),
                (Some(_), Owner::Trait) => quote!(#rt::Erased::new(#this.place())),
                (None, _) => quote!(#this.shadow),
            };
            prologue = quote!(let #this = #dual; let __shadow = #shadow;);
            arguments[0] = quote!(#this.value, __shadow);
        }
        // Without `&self`, elision no longer ties the result to the receiver.
        if let Some(syn::Type::Reference(receiver)) =
            signature.primals.first_mut().filter(|_| self.borrows_receiver())
        {
            if receiver.lifetime.as_ref().is_none_or(|lifetime| lifetime.ident == "_") {
                signature.generics.params.insert(0, parse_quote!('__self));
                receiver.lifetime = Some(parse_quote!('__self));
            }
            receiver
                .lifetime
                .iter()
                .for_each(|lifetime| Elided(lifetime).visit_type_mut(&mut signature.output));
        }
        if self.owner == Owner::Trait && !function.is_static() {
            signature.generics.make_where_clause().predicates.push(parse_quote!(Self: ::core::marker::Sized));
        }
        let inputs = (0..signature.names.len()).map(|position| signature.input(position, true));
        let (name, method) =
            (names::path_derivative(function.name()), names::method_derivative(function.name()));
        let (safety, turbofish) = (&function.signature.safety, turbofish(&signature.generics));
        let body = quote!(#prologue #safety { #owner::#method #turbofish(#(#arguments),*) });
        self.declared(visibility, &name, &signature.generics, &Vec::from_iter(inputs), &signature, body)
    }

    /// The derivative of `block`, or without one, a constant.
    pub fn body(&self, block: Option<&Block>, errors: &mut Errors) -> TokenStream {
        match block {
            Some(block) => {
                derivative::statements(self.function, &self.signature, block, self.calling(), errors)
            }
            None => as_written::constant(self.function, &self.signature),
        }
    }

    /// The body for an impl that is not marked.
    pub fn unmarked_body(&self) -> TokenStream {
        as_written::unmarked(self.function, &self.signature)
    }
}

/// Spells out `Self`, for use outside the impl.
struct SelfAs<'t>(&'t syn::Type);

impl VisitMut for SelfAs<'_> {
    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        match ty {
            syn::Type::Path(it) if it.qself.is_none() && it.path.is_ident("Self") => *ty = self.0.clone(),
            _ => syn::visit_mut::visit_type_mut(self, ty),
        }
    }
}

/// Gives the elided lifetimes of a type this name.
struct Elided<'l>(&'l syn::Lifetime);

impl VisitMut for Elided<'_> {
    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime.get_or_insert_with(|| self.0.clone());
        syn::visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = self.0.clone();
        }
    }

    /// `Fn(&T)` has lifetimes of its own.
    fn visit_parenthesized_generic_arguments_mut(&mut self, _: &mut syn::ParenthesizedGenericArguments) {}
}
