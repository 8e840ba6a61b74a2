//! The reverse of a function or closure, which is built beside its body. The runtime's `step` module has both halves
//! of each operation.
//!
//! Whatever emits an operation [records](Emitter::record) its reverse at once, and so operations must be emitted in
//! the order in which they run, and once each. The two share only *tags*, which carry types.

use super::Emitter;
use super::regions::Region;
use crate::analysis::types::Type;
use crate::ir::{Expr, LocalId};
use crate::optimise::registers::{Residence, may_be_flat};
use crate::syntax::names;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::collections::BTreeMap;

/// The reverse code so far.
#[derive(Default)]
pub(super) struct Reverse {
    tags: Vec<Ident>,
    /// The items that both halves name.
    items: TokenStream,
    /// The types whose kinds rustc chooses once it has seen the whole body.
    undecided: BTreeMap<Ident, Undecided>,
    /// The declarations of adjoints, for the unit and then for each loop that is open.
    pub scopes: Vec<TokenStream>,
    /// The adjoints that are outside every loop.
    pub outermost: Vec<Ident>,
    pub regions: Vec<Region>,
    /// Declarations that the body starts with.
    pub switches: TokenStream,
    variables: BTreeMap<LocalId, Root>,
    /// The variables of the loops around this point that the reverse code has too.
    pub replayed: Vec<LocalId>,
}

struct Undecided {
    kind: Ident,
    residence: Residence,
    /// The tags of kinds that must be in registers if it is to be.
    conditions: Vec<TokenStream>,
}

/// A variable of the reverse code, for the adjoint of a value that may be in registers.
#[derive(Clone)]
pub(super) struct Register {
    pub adjoint: Ident,
    /// The tag of its kind, unless it is a float.
    kind: Option<TokenStream>,
}

/// Where the adjoint of a value is. Without a register, the value has slots.
pub(super) type Held = Option<Register>;

pub(super) fn is_float(register: &Register) -> bool {
    register.kind.is_none()
}

/// A variable or temporary that may be in registers, with all its parts.
#[derive(Clone)]
pub(super) struct Root {
    pub register: Register,
    pub slot: Ident,
    /// The tag of its type, unless it is a float.
    pub ty: Option<Ident>,
}

impl Root {
    pub(super) fn of(held: &Held, slot: &Ident, ty: Option<Ident>) -> Option<Self> {
        Some(Self { register: held.clone()?, slot: slot.clone(), ty })
    }
}

/// A finished reverse.
pub(super) struct Finished {
    /// Statements that come before both halves.
    pub tags: TokenStream,
    pub statements: TokenStream,
}

pub(super) fn way_name() -> Ident {
    names::hygienic("way")
}

pub(super) fn back() -> Ident {
    names::hygienic("back")
}

/// A tag of the same type. Code that never runs is not borrow-checked, so this one has lifetimes of its own, which
/// need not last until the reverse.
pub(super) fn fresh(tag: &impl quote::ToTokens) -> TokenStream {
    let rt = names::private();
    quote!((if false { loop {} #tag } else { #rt::Tag }))
}

/// `dual`, whose type is that of this tag if there is one.
pub(super) fn typed(dual: TokenStream, ty: Option<&Ident>) -> TokenStream {
    let rt = names::private();
    ty.map(fresh).map_or(dual.clone(), |ty| quote!(#rt::Tag::expect(#ty, #dual)))
}

pub(super) fn kind_of(held: &Held) -> TokenStream {
    let rt = names::private();
    match held {
        None => quote!(#rt::Tag::<#rt::Slots>),
        Some(Register { kind: None, .. }) => quote!(#rt::Tag::<#rt::Real>),
        Some(Register { kind: Some(kind), .. }) => kind.clone(),
    }
}

/// The tag of a pair of kinds, for the body.
pub(super) fn kinds_of(first: &Held, second: &TokenStream) -> TokenStream {
    let (rt, first) = (names::private(), kind_of(first));
    quote!(if false { loop {} (#first, #second) } else { (#rt::Tag, #rt::Tag) })
}

/// A place expression for an adjoint.
pub(super) fn adjoint_of(held: &Held) -> TokenStream {
    let rt = names::private();
    held.as_ref().map_or(quote!({ #rt::NO_ADJOINT }), |Register { adjoint, .. }| quote!(#adjoint))
}

/// One kind for these conditions. It is a balanced tree, as a chain could pass rustc's recursion limit.
fn all_of(conditions: &[TokenStream]) -> Option<TokenStream> {
    if conditions.len() < 2 {
        return conditions.first().cloned();
    }
    let (first, second) = conditions.split_at(conditions.len() / 2);
    let (first, second) = (all_of(first), all_of(second));
    Some(quote!(#first.only_if(#second)))
}

impl Reverse {
    pub(super) fn new() -> Self {
        Self { scopes: vec![quote!()], ..Self::default() }
    }

    /// `statements` are those of its outermost region, and come after `seed`.
    pub(super) fn finish(self, seed: TokenStream, statements: TokenStream) -> Finished {
        let (rt, tags, items, adjoints) = (names::private(), &self.tags, &self.items, &self.scopes);
        let ties = self.undecided.iter().map(|(ty, Undecided { kind, residence, conditions })| {
            let (probe, condition) = match residence {
                Residence::IfFlat => (quote!((&&#ty).__kind), all_of(conditions)),
                Residence::Referent(words) => {
                    (quote!((&&&#ty).__kind_of_referent::<#words>), all_of(conditions))
                }
                Residence::IfFloat | Residence::Slots => (quote!((&&#ty).__kind_if_float), None),
            };
            let condition = condition.into_iter();
            quote!(#rt::tie(#kind, #probe() #(.only_if(#condition))*);)
        });
        Finished {
            tags: quote!(#items #(let #tags = #rt::Tag;)*),
            statements: quote!(use #rt::methods::*; #(#ties)* #(#adjoints)* #seed #statements),
        }
    }
}

impl Emitter<'_> {
    pub(super) fn is_compiled(&self) -> bool {
        self.reverse.is_some()
    }

    /// Emits code that leaves its reverse to the tape, or that never runs.
    pub(super) fn erased<R>(&mut self, emit: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.reverse.take();
        let code = emit(self);
        self.reverse = outer;
        code
    }

    /// Emits `part`, which is erased if that was chosen for it.
    pub(super) fn apart<R>(&mut self, part: &Expr, emit: impl FnOnce(&mut Self) -> R) -> R {
        if self.registers.is_erased(part) { self.erased(emit) } else { emit(self) }
    }

    /// A tag that both halves see.
    pub(super) fn shared_tag(&mut self, role: &str) -> Ident {
        let tag = self.temporary(role);
        self.reverse.iter_mut().for_each(|reverse| reverse.tags.push(tag.clone()));
        tag
    }

    /// Declares an item that both halves see. It is given back if there is only this one.
    pub(super) fn for_both_halves(&mut self, item: TokenStream) -> Option<TokenStream> {
        let Some(reverse) = &mut self.reverse else { return Some(item) };
        reverse.items.extend(item);
        None
    }

    /// An adjoint of this kind, or of a float, which has yet to be declared.
    pub(super) fn new_register(&mut self, kind: Option<TokenStream>) -> Register {
        let adjoint = self.temporary("adjoint");
        if let Some(reverse) = self.reverse.as_mut().filter(|reverse| reverse.scopes.len() == 1) {
            reverse.outermost.push(adjoint.clone());
        }
        Register { adjoint, kind }
    }

    /// Declares adjoints, which last for the unit or for an iteration of the innermost loop.
    pub(super) fn declare(&mut self, statement: TokenStream) -> Option<()> {
        self.reverse.as_mut()?.scopes.last_mut()?.extend(statement);
        Some(())
    }

    /// A new adjoint of this kind, or of a float.
    pub(super) fn register(&mut self, kind: Option<TokenStream>) -> Held {
        let rt = names::private();
        let zero = kind.as_ref().map_or(quote!(#rt::ZERO), |kind| quote!(#rt::Adjoint::zero(#kind)));
        let register = self.new_register(kind);
        let adjoint = &register.adjoint;
        self.declare(quote!(let mut #adjoint = #zero;))?;
        Some(register)
    }

    pub(super) fn register_like(&mut self, other: &Register) -> Held {
        self.register(other.kind.clone())
    }

    /// A new adjoint for a value of this type, and a tag that the body must give that type, unless it is a float.
    pub(super) fn register_for(&mut self, ty: &Type, residence: Residence) -> (Held, Option<Ident>) {
        if !self.is_compiled() || !may_be_flat(ty) || residence == Residence::Slots {
            return (None, None);
        } else if *ty == Type::Float {
            return (self.register(None), None);
        }
        let [tag, kind] = ["type", "kind"].map(|role| self.shared_tag(role));
        let held = self.register(Some(quote!(#kind)));
        let undecided = Undecided { kind, residence, conditions: Vec::new() };
        self.reverse.iter_mut().next().map(|reverse| reverse.undecided.insert(tag.clone(), undecided));
        (held, Some(tag))
    }

    /// Keeps the value whose type has this tag out of registers, unless one of the kind `condition` is in them.
    pub(super) fn only_if(&mut self, ty: Option<&Ident>, condition: TokenStream) {
        if let Some(undecided) = self.reverse.as_mut().zip(ty).and_then(|(it, ty)| it.undecided.get_mut(ty)) {
            undecided.conditions.push(condition);
        }
    }

    /// Whether [`Self::only_if`] has a say in where this root is. That of a call's result is the callee's choice.
    pub(super) fn is_undecided(&self, root: &Root) -> bool {
        self.reverse.as_ref().zip(root.ty.as_ref()).is_some_and(|(it, ty)| it.undecided.contains_key(ty))
    }

    /// Decides where a variable that is about to be declared keeps its adjoint.
    pub(super) fn house(&mut self, local: LocalId) -> Held {
        let residence = self.registers.residence(local);
        // The kind of a reference follows from its referent's type, even if that is a float.
        let ty = if self.is_by_referent(local) { &Type::Unknown } else { &self.facts.types[local] };
        let (held, ty) = self.register_for(ty, residence);
        self.settle(local, held, ty)
    }

    /// The same for one that never changes, and so can stay where its value was made.
    pub(super) fn adopt(&mut self, local: LocalId, held: Held) {
        let ty = held.as_ref().filter(|it| it.kind.is_some()).map(|_| self.shared_tag("type"));
        self.settle(local, held, ty);
    }

    fn settle(&mut self, local: LocalId, held: Held, ty: Option<Ident>) -> Held {
        let slot = if self.is_by_referent(local) { self.temporary("referent") } else { self.slot(local) };
        let root = Root { register: held.clone()?, slot, ty };
        self.reverse.as_mut()?.variables.insert(local, root);
        held
    }

    pub(super) fn root_of(&self, local: LocalId) -> Option<Root> {
        self.reverse.as_ref()?.variables.get(&local).cloned()
    }

    pub(super) fn held_in(&self, local: LocalId) -> Held {
        self.root_of(local).map(|root| root.register)
    }

    /// The statement that follows the declaration of a root's slot.
    pub(super) fn declared(root: Option<Root>) -> TokenStream {
        let Some(Root { slot, ty: Some(ty), .. }) = root else { return quote!() };
        let rt = names::private();
        quote!(if false { loop {} #rt::tie(#ty, #slot.tag()) };)
    }

    /// `dual`, which is held in one place, as a value that is held in another.
    pub(super) fn converted(&mut self, dual: TokenStream, from: &Held, to: &Held) -> TokenStream {
        if !self.is_compiled() || from.as_ref().map(|it| &it.adjoint) == to.as_ref().map(|it| &it.adjoint) {
            return dual;
        }
        let [source, target] = [from, to].map(adjoint_of);
        if [from, to].iter().all(|held| held.as_ref().is_some_and(is_float)) {
            self.record(quote!(#source.gain(&#target);));
            return dual;
        }
        let (rt, back, way, kinds) = (names::private(), back(), self.way(), kinds_of(from, &kind_of(to)));
        self.record(quote!(#back.convert(&mut #source, &#target);));
        quote!(#rt::convert(#dual, #kinds, #way))
    }

    /// Follows the assignment of a `value` to a variable. What that held before has an adjoint of its own.
    pub(super) fn carry(&mut self, variable: &Held, value: &Held) {
        if let (Some(Register { adjoint: variable, .. }), Some(Register { adjoint, .. })) = (variable, value)
        {
            self.record(quote!(#adjoint = #variable.take();));
        }
    }

    /// The statement after which code may read a variable through its shadow.
    pub(super) fn spill(&mut self, local: LocalId) -> TokenStream {
        self.transfer(local, "spill")
    }

    /// The statement that must follow any code that has written to it that way.
    pub(super) fn retake(&mut self, local: LocalId) -> TokenStream {
        self.transfer(local, "retake")
    }

    fn transfer(&mut self, local: LocalId, step: &str) -> TokenStream {
        let Some(Root { register, slot, .. }) = self.root_of(local) else { return quote!() };
        let (rt, back, step, way) = (names::private(), back(), quote::format_ident!("{step}"), self.way());
        let (adjoint, kind) = (register.adjoint.clone(), fresh(&kind_of(&Some(register))));
        self.record(quote!(#back.#step(&mut #adjoint);));
        quote!(#rt::#step(#slot.place_mut(), #kind, #way);)
    }
}
