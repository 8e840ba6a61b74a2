//! `#[differentiable]` on a trait. It gains hidden provided methods and nothing else, so every impl of it
//! still compiles, and it stays `dyn`-compatible if it was.

use super::methods::{Method, Siblings, expect_no_wrt};
use super::{overriding, signature};
use crate::resolve::{companion, hiding};
use crate::syntax::bounds::{Bounds, traits};
use crate::syntax::function::{Function, Home};
use crate::syntax::options::Options;
use crate::syntax::spelling::{last_name, mentions, names_self};
use crate::syntax::tokens::{quiet, standing_for};
use crate::syntax::{Errors, known, names};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Generics, ItemImpl, ItemTrait, TraitItem, Visibility, parse_quote};

pub fn expand(options: Options, mut item: ItemTrait, errors: &mut Errors) -> TokenStream {
    expect_no_wrt(&options, errors);
    let (rt, bounds) = (names::private(), Bounds::default().with(&item.generics).within(&item));
    let (name, (_, arguments, _)) = (&item.ident, item.generics.split_for_impl());
    let (this, parameters) = (quote!(<Self as #name #arguments>), parameters(&item.generics));
    let of_trait = Some(parse_quote!(#name #arguments));
    let implied =
        Vec::from_iter(of_trait.iter().flat_map(|path| signature::scalars(&parse_quote!(Self), path)));
    let home = Home { ty: parse_quote!(Self), of_trait, generics: item.generics.clone(), output: None };
    let identity = if can_have_companion(name) { names::key(&item.to_token_stream().to_string()) } else { 0 };
    let (mut hidden, mut functions, scalars) = (quote!(), Vec::new(), scalars(&item));
    for member in &mut item.items {
        let TraitItem::Fn(member) = member else { continue };
        let outer = (&options, &bounds, &home);
        let Some(mut method) = Method::parse(&mut member.attrs, &mut member.sig, outer, errors) else {
            continue;
        };
        method.function.options.bounds.extend(scalars.iter().filter(|_| member.default.is_some()).cloned());
        method.function.options.bounds.extend(implied.iter().cloned());
        let siblings = Siblings::of_trait(&method.function, quote!(#identity));
        let unmarked = siblings.unmarked_body();
        let body = match &member.default {
            _ if method.is_constant => siblings.body(None, errors),
            None => unmarked,
            // An impl without the attribute may have replaced the provided method.
            Some(block) => {
                let is_marked = match method.function.receiver().filter(|_| siblings.borrows_receiver()) {
                    Some(receiver) => receiver.name().map(|receiver| quote!(#this::__is_marked(#receiver))),
                    None => Some(quote!(#this::__is_marked_type())),
                };
                let (derivative, name) =
                    (siblings.body(Some(block), errors), method.function.name().to_string());
                match mentions(method.function.output(), |word| word == "impl") {
                    true => quote!(#rt::expect_marked::<Self>(#is_marked, #name); #derivative),
                    false => quote!(if !#is_marked { return { #unmarked }; } #derivative),
                }
            }
        };
        let visibility = Visibility::Inherited;
        let (method_form, path_form) =
            (siblings.method_form(&visibility, &body), siblings.path_form(&visibility, &this));
        let entry_form = siblings.entry_form(&this, &parameters);
        hidden.extend(quote!(#method_form #entry_form #path_form));
        functions.push(method.function);
    }
    hidden.extend(marks_of_trait(&functions));
    let dispatch = dispatch(&item, &functions, identity);
    let (objects, is_plain) = match unknown_supertraits(&item).as_slice() {
        _ if options.is_dyn => (objects(&item), false),
        _ if !has_dyn_members(&item, &functions) => (quote!(), false),
        [] => (objects(&item), item.items.iter().all(|member| matches!(member, TraitItem::Fn(_)))),
        unknown => (unknown.iter().fold(objects(&item), if_plain), false),
    };
    let companion = can_have_companion(&item.ident).then(|| companion(&item, identity, is_plain, &functions));
    item.items.push(TraitItem::Verbatim(hidden));
    let quiet = quiet();
    quote!(#item #companion #quiet const _: () = { #dispatch #objects };)
}

/// The bounds by which provided methods can use the float methods of a parameter that is a `Float`. They would
/// bind every caller, and so are left out where no such method is named.
fn scalars(item: &ItemTrait) -> Vec<syn::WherePredicate> {
    let is_real = |word: &Ident| known::is_method_of_floats(&word.to_string());
    let uses_floats =
        |member: &TraitItem| matches!(member, TraitItem::Fn(it) if mentions(&it.default, is_real));
    let (rt, bounds) = (names::private(), Bounds::default().with(&item.generics));
    let floats = bounds.all.iter().filter(|(.., bound)| last_name(&bound.path) == "Float");
    floats
        .filter(|_| item.items.iter().any(uses_floats))
        .map(|(_, ty, _)| parse_quote!(#ty: #rt::Scalar))
        .collect()
}

/// These have derive macros of their names, which must not be taken for companions.
const DERIVABLE: &str =
    "Clone Copy Debug Default PartialEq Eq PartialOrd Ord Hash Differentiable Serialize Deserialize Error";

pub fn can_have_companion(name: &Ident) -> bool {
    !DERIVABLE.split(' ').any(|it| name == it)
}

/// A macro under the trait's name. It tells a subtrait whether this one `is_plain`, or `dyn`-compatible as it
/// stands; and it tells an impl that the trait is marked, its identity, and the methods that must not be hidden.
fn companion(item: &ItemTrait, identity: u64, is_plain: bool, functions: &[Function]) -> TokenStream {
    let items = if is_plain { quote!($($items)*) } else { quote!() };
    let unhidden = hiding::expect_unhidden(&quote!($($runtime)*), &quote!($owner), functions);
    let in_general = hiding::expect_unhidden_in_general(&quote!($($runtime)*), &quote!($of_trait), functions);
    let rules = quote! {
        ({ plain $($items:tt)* } $unmarked:tt) => { { #items } };
        ({ marked $($code:tt)* } $unmarked:tt) => { $($code)* };
        ({ identity } $unmarked:tt) => { #identity };
        ({ implemented } $unmarked:tt) => { () };
        ({ implemented by [$($runtime:tt)*] $owner:ty } $unmarked:tt) => { { #unhidden } };
        ({ implemented [$($runtime:tt)*] [$($header:tt)*] $of_trait:path } $unmarked:tt) => { {
            trait __Unhidden<Parameters> { fn check(); }
            $($header)* { fn check() { #in_general } }
        } };
    };
    companion::declare(&item.ident, companion::identity(&item.ident), &item.vis, &rules)
}

/// Items that are only declared if a supertrait is marked and plain.
fn if_plain(items: TokenStream, supertrait: &&syn::Path) -> TokenStream {
    let answer = companion::ask_trait(supertrait, quote!(plain #items), quote!(()));
    quote!(#answer;)
}

/// The constant that tells this trait from others with a method of the same name, as its impls spell it.
pub fn identity_of(of_trait: &syn::Path) -> TokenStream {
    if can_have_companion(last_name(of_trait)) {
        companion::ask_trait(of_trait, quote!(identity), quote!(0))
    } else {
        quote!(0)
    }
}

/// What a marked impl must meet: its trait is marked too, and none of the trait's methods is hidden.
pub fn checks_of_impl(item: &ItemImpl, of_trait: &syn::Path) -> Option<TokenStream> {
    let (rt, quiet, name) = (names::private(), quiet(), last_name(of_trait));
    let message = format!(
        "this impl is `#[differentiable]`, but the trait `{name}` is not; mark the trait too, or if it is another \
         crate's, give each method a `#[derivative(of = ..)]`"
    );
    // A glob import that fails keeps rustc from reporting each hidden method as a stranger to the trait.
    let error = standing_for(quote!(::core::compile_error), name.span());
    let unmarked = quote_spanned!(name.span()=> {
        #error!(#message);
        use self::the_derivatives_of_an_unmarked_trait::*;
    });
    let owner = hiding::instance(item).map(|owner| quote!(by [#rt] #owner)).or_else(|| {
        let ((generics, _, bounds), ty) = (item.generics.split_for_impl(), &item.self_ty);
        let parameters = parameters(&item.generics);
        hiding::is_bounded_and_own(item)
            .then(|| quote!([#rt] [impl #generics __Unhidden<#parameters> for #ty #bounds] #of_trait))
    });
    let answer = companion::ask_trait(of_trait, quote!(implemented #owner), unmarked);
    can_have_companion(name).then(|| quote!(#quiet const _: () = #answer;))
}

/// The supertraits that are not among the `dyn`-compatible ones of std.
fn unknown_supertraits(item: &ItemTrait) -> Vec<&syn::Path> {
    let is_known = |path: &&syn::Path| {
        ["Send", "Sync", "Debug", "Display", "Any", "Unpin"].iter().any(|name| last_name(path) == name)
    };
    traits(&item.supertraits).map(|bound| &bound.path).filter(|path| !is_known(path)).collect()
}

fn marks(is_marked: bool, needs_size: bool, shared: &TokenStream, exclusive: &TokenStream) -> TokenStream {
    let (rt, quiet) = (names::private(), quiet());
    let attributes = quote!(#[doc(hidden)] #[inline] #quiet);
    let sized = needs_size.then(|| quote!(where Self: ::core::marker::Sized));
    quote! {
        #attributes fn __is_marked(&self) -> bool { #is_marked }
        #attributes fn __is_marked_type() -> bool #sized { #is_marked }
        #attributes fn __contents(&self) -> ::core::option::Option<&dyn #rt::DynDifferentiable> { #shared }
        #attributes fn __contents_mut(&mut self) -> ::core::option::Option<&mut dyn #rt::DynDifferentiable> { #exclusive }
    }
}

fn marks_of_trait(functions: &[Function]) -> TokenStream {
    let rules_out_objects = |it: &Function| it.is_static() && it.signature.generics.where_clause.is_none();
    marks(
        false,
        !functions.iter().any(rules_out_objects),
        &quote!(::core::option::Option::None),
        &quote!(::core::option::Option::None),
    )
}

/// The hidden methods by which an impl says whether all its methods are marked, and whether its type is differentiable.
pub fn marks_of_impl(is_marked: bool) -> TokenStream {
    let rt = names::private();
    let probe = quote!(use #rt::methods::*; (&&#rt::Tag::<Self>));
    marks(is_marked, false, &quote!(#probe.contents(self)), &quote!(#probe.contents_mut(self)))
}

/// A trait's parameters, with one more for an implementor.
fn with_implementor(generics: &Generics, bound: &TokenStream) -> Generics {
    let mut generics = generics.clone();
    generics.params.push(parse_quote!(__Implementor: #bound));
    AsImplementor.visit_generics_mut(&mut generics);
    generics
}

/// Replaces `Self` by that parameter.
struct AsImplementor;

impl VisitMut for AsImplementor {
    fn visit_ident_mut(&mut self, name: &mut Ident) {
        if name == "Self" {
            *name = format_ident!("__Implementor");
        }
    }
}

/// One type that has a trait's types and lengths.
fn parameters(generics: &Generics) -> TokenStream {
    let types = generics.type_params().map(|parameter| &parameter.ident);
    let lengths =
        generics.const_params().filter(|it| mentions(&it.ty, |word| word == "usize")).map(|it| &it.ident);
    quote!((#(*const #types,)* #([(); #lengths],)*))
}

/// Tells call sites at which type autoderef finds each method.
fn dispatch(item: &ItemTrait, functions: &[Function], identity: u64) -> TokenStream {
    let (rt, name, (_, arguments, _)) = (names::private(), &item.ident, item.generics.split_for_impl());
    let generics = with_implementor(&item.generics, &quote!(?Sized + #name #arguments));
    let (generics, _, bounds) = generics.split_for_impl();
    let parameters = parameters(&item.generics);
    let constants = item.generics.const_params().map(|parameter| &parameter.ident);
    let declared =
        item.generics.const_params().map(|syn::ConstParam { ident, ty, .. }| quote!(const #ident: #ty));
    let marker = quote!(__Marker<#(#constants),*>);
    let borrows = |function: &Function| {
        let mode = if function.borrows_self()? { quote!(Writes) } else { quote!(Reads) };
        Some((names::key(&function.name().to_string()), mode))
    };
    let (keys, modes): (Vec<_>, Vec<_>) = functions.iter().filter_map(borrows).unzip();
    let declarations = overriding::declarations(name, functions);
    quote! {
        #declarations
        pub struct __Marker<#(#declared),*>;
        #(impl #generics #rt::Dispatches<#marker, __Implementor, #rt::mode::#modes> for #rt::Erased<#keys, #identity, #parameters>
        #bounds {})*
    }
}

/// Naming `dyn Trait` is an error if the trait is not `dyn`-compatible, so this must be sure.
fn has_dyn_members(item: &ItemTrait, functions: &[Function]) -> bool {
    let is_sized = |bound: &syn::TraitBound| {
        let name = last_name(&bound.path);
        name == "Sized" || (!can_have_companion(name) && name != "Debug")
    };
    let is_dispatchable = |function: &Function| {
        let generics = &function.signature.generics;
        let mut types = function.parameters.iter().skip(1).map(|it| it.ty.clone()).chain([function.output()]);
        let is_unnameable = |ty: syn::Type| names_self(&ty) || mentions(ty, |word| word == "impl");
        function.receiver().is_some()
            && generics.params.len() == generics.lifetimes().count()
            && generics.where_clause.is_none()
            && function.signature.asyncness.is_none()
            && !types.any(is_unnameable)
    };
    let is_opted_out = |function: &Function| function.bounds.has_any(&parse_quote!(Self), &["Sized"]);
    let has_plain_members = item.items.iter().all(|member| match member {
        TraitItem::Fn(_) => true,
        TraitItem::Type(associated) => {
            associated.generics.params.is_empty() && associated.generics.where_clause.is_none()
        }
        _ => false,
    });
    !traits(&item.supertraits).any(is_sized)
        && item.generics.where_clause.as_ref().is_none_or(|clause| !mentions(clause, |word| word == "Self"))
        && has_plain_members
        && functions.iter().all(|function| is_dispatchable(function) || is_opted_out(function))
}

/// The coercions to the trait's objects, and their tangents.
fn objects(item: &ItemTrait) -> TokenStream {
    let (rt, name, mut generics) = (names::private(), &item.ident, item.generics.clone());
    let argument = |parameter: &syn::GenericParam| match parameter {
        syn::GenericParam::Lifetime(parameter) => parameter.lifetime.to_token_stream(),
        syn::GenericParam::Type(parameter) => parameter.ident.to_token_stream(),
        syn::GenericParam::Const(parameter) => parameter.ident.to_token_stream(),
    };
    let mut arguments: Vec<_> = item.generics.params.iter().map(argument).collect();
    for member in &item.items {
        if let TraitItem::Type(syn::TraitItemType { ident, bounds, .. }) = member {
            let (parameter, mut bounds) = (format_ident!("__{ident}"), bounds.clone());
            bounds.iter_mut().for_each(|bound| AsParameters.visit_type_param_bound_mut(bound));
            let bounds = bounds.iter().filter(|it| !mentions(it, |word| word == "Self"));
            generics.params.push(parse_quote!(#parameter: #(#bounds)+*));
            arguments.push(quote!(#ident = #parameter));
        }
    }
    generics.type_params_mut().for_each(|parameter| parameter.default = None);
    let bound = quote!(#name<#(#arguments),*>);
    let coercion = with_implementor(&generics, &bound);
    let ((coercion, _, bounds), parameters) = (coercion.split_for_impl(), &generics.params);
    let predicates = bounds.map(|clause| &clause.predicates);
    // A marked supertrait has methods of the same names.
    let (_, own_arguments, _) = item.generics.split_for_impl();
    let this = quote!(<Self as #name #own_arguments>);
    let with_markers = |markers: TokenStream| {
        quote! {
            impl #coercion #rt::Erases<__Implementor> for dyn #bound #markers + '_ #bounds {}
            #rt::differentiable_dyn!([#parameters] [dyn #bound #markers + '_] [#predicates] #this::__contents, #this::__contents_mut);
        }
    };
    [quote!(), quote!(+ Send), quote!(+ Sync), quote!(+ Send + Sync)].into_iter().map(with_markers).collect()
}

/// Replaces each `Self::Name` by the parameter that stands for it in an object's type.
struct AsParameters;

impl VisitMut for AsParameters {
    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        if let [owner, name] = path.segments.iter().collect::<Vec<_>>()[..]
            && owner.ident == "Self"
        {
            *path = format_ident!("__{}", name.ident).into();
        }
        syn::visit_mut::visit_path_mut(self, path);
    }
}
