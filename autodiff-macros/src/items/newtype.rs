//! A marked `Deref` that only lends a field. Autoderef runs no derivative, so it is followed as a step to that field.

use crate::syntax::names;
use crate::syntax::outline::Outline;
use crate::syntax::spelling::{last_name, named, ungrouped};
use crate::syntax::tokens::{always_inline, quiet};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Block, Expr, ImplItem, ItemImpl, Stmt, Type, parse_quote};

/// The impls for `Deref` or `DerefMut`, whose method has this body. Any other gets none, and is refused where it is used.
pub fn implement(item: &ItemImpl, block: &Block) -> TokenStream {
    let (rt, target) = (names::private(), item.items.iter().find_map(target));
    let field = if let [Stmt::Expr(value, None)] = &block.stmts[..] { lent(value) } else { None };
    let Some((field, is_sliced)) = field else { return quote!() };
    let key = names::key(&field);
    let Some(target) = target else {
        return implemented(item, quote!(), quote!(#rt::LendsMutably<#key>), quote!(), quote!());
    };

    let (always, [place, inner]) = (always_inline(), ["place", "inner"].map(names::hygienic));
    let sliced = is_sliced.then(|| quote!(let #inner = (&&#rt::Lending(#inner)).sliced();));
    let referent = quote! {
        type Referent = #target;
        #always
        #[track_caller]
        fn referent(#place: #rt::Place<Self>) -> #rt::Place<#target> {
            use #rt::{OfAnyOrigin as _, methods::*, newtype::*};
            let is_followed = !#rt::Origins::<Self>::DEREFERENCES_MUTABLY || #rt::Loan::<Self, #key>::IS_MARKED;
            #rt::expect_newtype::<Self>(is_followed, (&&#rt::Tag::<Self>).has_slots());
            let #inner = (&&&#rt::Member::<_, 0, #key>(#place)).project();
            #sliced
            (&&#rt::Reaching(#inner, #rt::Tag::<#target>)).reached()
        }
    };
    let (followed, pointer) = (
        quote!(#rt::referent(#place)),
        implemented(item, quote!(), quote!(#rt::Pointer), quote!(), referent),
    );
    let beyond = implemented(
        item,
        quote!(__To: ?::core::marker::Sized, __Via),
        quote!(#rt::Beyond<__To, #rt::Step<__Via>>),
        quote!(#target: #rt::Autoderef<__To, __Via>),
        quote!(#always fn step(#place: #rt::Place<Self>) -> #rt::Place<__To> { #rt::Autoderef::reach(#followed) }),
    );
    let (own, span) = (
        named(&item.self_ty).map(|it| it.0),
        last_name(&item.trait_.as_ref().expect("it is `Deref`").0).span(),
    );
    let Some((own, outline)) = own.zip(Outline::around(&Ident::new("Deref", span))) else {
        return quote!(#pointer #beyond);
    };
    let inherited =
        named(target).map(|(name, _)| outline.declarations.fields_behind(&own, &name)).unwrap_or_default();
    let fields = inherited.iter().map(|name| {
        let key = names::key(name);
        let field = quote!(#rt::Field<__VARIANT, #key, __Field>);
        let members = quote! {
            const SCOPE: #rt::Scope = <#target as #field>::SCOPE;
            #always
            fn field(#place: #rt::Place<Self>) -> #rt::Place<__Field> { <#target as #field>::field(#followed) }
        };
        implemented(item, quote!(__Field, const __VARIANT: u64), field.clone(), quote!(#target: #field), members)
    });
    let subscript = (!outline.may_index(&own)).then(|| subscript(item, target));
    quote!(#pointer #beyond #(#fields)* #subscript)
}

/// Indexing goes on to the target only if the type has no `Index` of its own. rustc checks that.
fn subscript(item: &ItemImpl, target: &Type) -> TokenStream {
    let (rt, always) = (names::private(), always_inline());
    let [place, primal, index] = ["place", "primal", "index"].map(names::hygienic);
    let inner = quote!(#rt::Subscript<#target, __Index>);
    let members = quote! {
        type Output = <#target as #inner>::Output;
        #always
        fn subscript(#place: #rt::Place<Self>, #primal: &Self, #index: &__Index) -> #rt::Place<<#target as #inner>::Output> {
            <Self as #rt::PutNoDerivativeOnTheDerefOfATypeWithIndex<_>>::check();
            <#target as #inner>::subscript(#rt::referent(#place), &**#primal, #index)
        }
        #always
        fn subscript_mut(#place: #rt::Place<Self>, #primal: &mut Self, #index: &__Index) -> #rt::Place<<#target as #inner>::Output> {
            use #rt::newtype::*;
            let #primal = (&&#rt::Tag::<Self>).target(#primal);
            <#target as #inner>::subscript_mut(#rt::referent(#place), #primal, #index)
        }
    };
    implemented(
        item,
        quote!(__Index),
        quote!(#rt::Subscript<Self, __Index>),
        quote!(#target: #inner),
        members,
    )
}

/// An impl for the type of `item`, with more `parameters` and one more `bound`.
fn implemented(
    item: &ItemImpl,
    parameters: TokenStream,
    of_trait: TokenStream,
    bound: TokenStream,
    members: TokenStream,
) -> TokenStream {
    let (quiet, own, mut generics) = (quiet(), &item.self_ty, item.generics.clone());
    let (added, clause): (syn::Generics, syn::WhereClause) =
        (parse_quote!(<#parameters>), parse_quote!(where #bound));
    generics.params.extend(added.params);
    generics.make_where_clause().predicates.extend(clause.predicates);
    let (generics, _, bounds) = generics.split_for_impl();
    quote!(#quiet impl #generics #of_trait for #own #bounds { #members })
}

fn target(member: &ImplItem) -> Option<&Type> {
    if let ImplItem::Type(it) = member { Some(&it.ty) } else { None }
}

/// The field of `self` that this leads to, and whether it is then taken as a slice. The target's type tells the rest.
fn lent(value: &Expr) -> Option<(String, bool)> {
    let sliced = |whole| Some((lent(whole)?.0, true));
    match ungrouped(value) {
        Expr::Field(it) if it.base.to_token_stream().to_string() == "self" => {
            Some((crate::ir::member_name(&it.member), false))
        }
        Expr::Reference(it) => lent(&it.expr),
        Expr::Unary(it) if matches!(it.op, syn::UnOp::Deref(_)) => lent(&it.expr),
        Expr::Index(it) if it.index.to_token_stream().to_string() == ".." => sliced(&it.expr),
        Expr::MethodCall(it) if it.method == "as_slice" || it.method == "as_mut_slice" => {
            sliced(&it.receiver)
        }
        _ => None,
    }
}
