//! A marked `Deref` that only lends a field. Autoderef runs no derivative, so it is followed as a step to that field.

use crate::ir::member_name;
use crate::syntax::names;
use crate::syntax::outline::Outline;
use crate::syntax::spelling::{named, ungrouped};
use crate::syntax::tokens::{always_inline, quiet};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Block, Expr, ImplItem, ItemImpl, Stmt, Type, parse_quote};

/// The impls for a `DerefMut` whose method has this body. One that does more gets none, and is refused where it is used.
pub fn deref_mut(item: &ItemImpl, block: &Block) -> TokenStream {
    let Some(Loan { key, is_sliced }) = Loan::of(block) else { return quote!() };
    let rt = names::private();
    implemented(
        item,
        quote!(),
        quote!(#rt::LendsMutably<#key>),
        quote!(),
        quote!(const IS_SLICED: bool = #is_sliced;),
    )
}

/// The same for a `Deref`, whose `method` has it.
pub fn deref(item: &ItemImpl, method: &Ident, block: &Block) -> TokenStream {
    let Some((Loan { key, is_sliced }, target)) = Loan::of(block).zip(item.items.iter().find_map(target))
    else {
        return quote!();
    };
    let (rt, always, [place, inner]) =
        (names::private(), always_inline(), ["place", "inner"].map(names::hygienic));
    let known = named(&item.self_ty).map(|it| it.0).zip(Outline::around(method));
    let lacks = |of_trait| known.as_ref().is_some_and(|(own, outline)| !outline.may_implement(own, of_trait));
    // The orphan rules prove that there is none, for any arguments.
    let is_read_only = lacks("DerefMut");
    let proof = is_read_only.then(|| {
        implemented(item, quote!(), quote!(#rt::PutNoDerivativeOnDerefOrMarkDerefMut), quote!(), quote!())
    });
    let referent = quote! {
        type Referent = #target;
        #always
        #[track_caller]
        fn referent(#place: #rt::Place<Self>) -> #rt::Place<#target> {
            use #rt::{methods::*, newtype::*};
            let __mutably = #rt::Loan::<Self, #key>::IS_SLICED;
            #rt::expect_newtype::<Self>(#is_read_only || __mutably.is_some(), (&&#rt::Tag::<Self>).has_marked_deref());
            let #inner = (&&&#rt::Member::<_, 0, #key>(#place)).project();
            if #is_sliced || __mutably == ::core::option::Option::Some(true) {
                (&&#rt::Lending(#inner)).expect_sequence();
            }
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
    let inherited = known.as_ref().zip(named(target));
    let inherited = inherited
        .map(|((own, outline), (inner, _))| outline.records.fields_behind(own, &inner))
        .unwrap_or_default();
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
    let subscript = lacks("Index").then(|| subscript(item, target));
    quote!(#proof #pointer #beyond #(#fields)* #subscript)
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

/// The field of `self` that a body lends. The target's type tells how far it goes from there.
struct Loan {
    key: u64,
    /// It calls `as_slice`, or indexes by `..`.
    is_sliced: bool,
}

impl Loan {
    fn of(block: &Block) -> Option<Self> {
        let [Stmt::Expr(value, None)] = &block.stmts[..] else { return None };
        let mut place = ungrouped(value);
        while let Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. }) = place
        {
            place = ungrouped(expr);
        }
        let (place, is_sliced) = match place {
            Expr::Index(it) if it.index.to_token_stream().to_string() == ".." => (&*it.expr, true),
            Expr::MethodCall(it) if it.method == "as_slice" || it.method == "as_mut_slice" => {
                (&*it.receiver, true)
            }
            _ => (place, false),
        };
        let Expr::Field(field) = place else { return None };
        (field.base.to_token_stream().to_string() == "self")
            .then(|| Self { key: names::key(&member_name(&field.member)), is_sliced })
    }
}
