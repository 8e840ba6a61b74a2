//! The signature of a derivative: the original's, with each type `T` as a `Dual<T>`.

use crate::syntax::bounds::{self, Bounds, traits};
use crate::syntax::function::{Function, Parameter};
use crate::syntax::lifetimes;
use crate::syntax::names::{self, private};
use crate::syntax::outline::Outline;
use crate::syntax::spelling::{
    bare, is_float, is_plainly_discrete, last_arguments, last_name, mentions, names_self, referent,
    type_arguments,
};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::collections::BTreeMap;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Generics, TraitBound, Type, WherePredicate, parse_quote};

#[derive(Clone)]
pub struct Signature {
    pub generics: Generics,
    /// One name for each parameter, the receiver included.
    pub names: Vec<Ident>,
    /// The types of the primals, with any `impl Iterator` named.
    pub primals: Vec<Type>,
    pub forms: Vec<Form>,
    pub output: Type,
    /// Type parameters that it also needs, from outside: one for the marker of each operator bound's rule.
    pub markers: Vec<Ident>,
}

/// How a shadow is passed; see the runtime's `parameter` module.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Shadow,
    Fixed,
    Scratch,
    Items,
}

/// Whether a derivative may ask more of its type parameters than the original does.
#[derive(Clone, Copy, PartialEq)]
pub enum Bounding {
    Free,
    /// As `Free`, and a `#[derivative]` may meet an operator's bound.
    WithMarkers,
    /// It belongs to a trait, and can only bound the method's own parameters.
    OwnOnly,
}

impl Signature {
    pub fn new(function: &Function, bounding: Bounding) -> Self {
        let rt = private();
        let mut generics = function.signature.generics.clone();
        let (mut predicates, markers) = derived_bounds(function, bounding);
        let (mut primals, mut forms) = (Vec::new(), Vec::new());
        for (i, parameter) in function.parameters.iter().enumerate() {
            let (mut primal, form) = (parameter.ty.clone(), form(function, parameter));
            if parameter.is_wrt {
                Conversions.visit_type_mut(&mut primal);
            }
            if !function.bounds.is_callable(&primal) {
                widen_object(&mut primal, function);
            }
            if function.bounds.is_iterable(&primal) && parameter.is_wrt && !is_held(function, &primal) {
                let iterable =
                    if let Type::Reference(to) = &mut primal { &mut *to.elem } else { &mut primal };
                if let Type::ImplTrait(opaque) = bare(iterable) {
                    let (name, bounds) = (format_ident!("__Iterable{i}"), &opaque.bounds);
                    generics.params.push(parse_quote!(#name: #bounds));
                    *iterable = parse_quote!(#name);
                }
                if form != Form::Items && !matches!(bare(iterable), Type::TraitObject(_)) {
                    predicates.push(parse_quote!(#iterable: #rt::Borrowed));
                }
            }
            primals.push(primal);
            forms.push(form);
        }
        generics.make_where_clause().predicates.extend(predicates);

        let mut output = function.output();
        if let Type::ImplTrait(opaque) = &mut output
            && traits(&opaque.bounds).any(|bound| last_name(&bound.path).to_string().ends_with("Iterator"))
        {
            opaque.bounds.push(parse_quote!(#rt::Source));
        }
        let names = (0..forms.len()).map(|i| names::hygienic(&format!("input_{i}"))).collect();
        Self { generics, names, primals, forms, output: parse_quote!(#rt::Dual<#output>), markers }
    }

    /// The result of a derivative that its caller runs. It is a `Dual` if the original's type cannot be named.
    pub fn invocation(&self) -> TokenStream {
        let (rt, output, primal) = (private(), &self.output, self.primal_output());
        // In this crate's edition, an opaque type may use every lifetime.
        let opaque = Ident::new("impl", proc_macro2::Span::mixed_site());
        if mentions(output, |word| word == "impl") {
            quote!(#output)
        } else {
            quote!(#opaque #rt::Invocation<Out = #primal>)
        }
    }

    pub fn primal_output(&self) -> &Type {
        let Type::Path(dual) = &self.output else { unreachable!("it is a `Dual`") };
        dual.path.segments.iter().flat_map(type_arguments).next().expect("a `Dual` has a primal")
    }

    /// The type of a parameter. With `shows_wrt`, its form tells a caller whether it is in `wrt`.
    pub fn parameter_type(&self, position: usize, shows_wrt: bool) -> TokenStream {
        let (rt, primal) = (private(), &self.primals[position]);
        match self.forms[position] {
            Form::Items => quote!(#rt::Dual<#primal, #rt::Items<#primal, impl #rt::Variation<#primal>>>),
            Form::Fixed if shows_wrt => quote!(#rt::FixedDual<#primal>),
            Form::Scratch if shows_wrt => quote!(#rt::ScratchDual<#primal>),
            _ => quote!(#rt::Dual<#primal>),
        }
    }

    /// A parameter with its type, as [`Self::parameter_type`] gives that.
    pub fn input(&self, position: usize, shows_wrt: bool) -> TokenStream {
        let (name, ty) = (&self.names[position], self.parameter_type(position, shows_wrt));
        quote!(#name: #ty)
    }

    /// The parameter, as the type that [`Self::parameter_type`] gives without `shows_wrt`.
    pub fn without_wrt(&self, position: usize) -> TokenStream {
        let name = &self.names[position];
        if let Form::Fixed | Form::Scratch = self.forms[position] {
            quote!(#name.into_plain())
        } else {
            quote!(#name)
        }
    }
}

/// Lets the object of a `&dyn Trait` outlive the reference. Rust shortens an object's lifetime at a call, but a shadow
/// is invariant. The new lifetime must not leave the result's in doubt.
fn widen_object(parameter: &mut Type, function: &Function) {
    let lenders = function.parameters.iter().filter(|it| referent(&it.ty).is_some()).count();
    if let Type::Reference(syn::TypeReference { lifetime: None, elem, .. }) = parameter
        && let Type::TraitObject(syn::TypeTraitObject { bounds, .. }) = bare(elem)
        && bounds.iter().all(|bound| matches!(bound, syn::TypeParamBound::Trait(_)))
        && (lenders > 1 || !lifetimes::is_any_elided(&function.output()))
    {
        *elem = parse_quote!((dyn #bounds + '_));
    }
}

fn form(function: &Function, parameter: &Parameter) -> Form {
    match parameter.is_wrt {
        true if function.bounds.is_iterable(&parameter.ty)
            && referent(&parameter.ty).is_none()
            && !is_held(function, &parameter.ty) =>
        {
            Form::Items
        }
        true => Form::Shadow,
        false if parameter.is_scratch() => Form::Scratch,
        false => Form::Fixed,
    }
}

/// Whether this is the iterator of an adaptor: a type of the crate that is in the signature, and holds it in a field.
/// It keeps its type there, and is advanced through a borrow.
fn is_held(function: &Function, iterator: &Type) -> bool {
    struct Holders<'t>(&'t Type, bool);
    impl Visit<'_> for Holders<'_> {
        fn visit_path_segment(&mut self, segment: &syn::PathSegment) {
            let is_it = |ty: &&Type| quote!(#ty).to_string() == self.0.to_token_stream().to_string();
            let holds = |position| {
                Outline::around(&segment.ident)
                    .is_some_and(|it| it.records.holds(&segment.ident.to_string(), position))
            };
            self.1 |= type_arguments(segment).iter().position(is_it).is_some_and(holds);
            syn::visit::visit_path_segment(self, segment);
        }
    }
    let (mut holders, output) = (Holders(iterator, false), function.output());
    let wanted = function.parameters.iter().filter(|it| it.is_wrt).map(|it| &it.ty);
    for ty in wanted.chain([&output]) {
        holders.visit_type(function.home.as_ref().filter(|_| names_self(ty)).map_or(ty, |home| &home.ty));
    }
    holders.1 && function.bounds.has_any(iterator, &["Iterator"])
}

/// `::<T, N>`, for the type and const parameters.
pub fn turbofish(generics: &Generics) -> TokenStream {
    let names = generics.params.iter().filter_map(|parameter| match parameter {
        syn::GenericParam::Lifetime(_) => None,
        syn::GenericParam::Type(parameter) => Some(&parameter.ident),
        syn::GenericParam::Const(parameter) => Some(&parameter.ident),
    });
    quote!(::<#(#names),*>)
}

/// What the derivative needs of the type parameters, given what the original uses them for, and the markers
/// that this names.
pub fn derived_bounds(function: &Function, bounding: Bounding) -> (Vec<WherePredicate>, Vec<Ident>) {
    let (rt, own) = (private(), Bounds::default().with(&function.signature.generics));
    let bounds = if bounding == Bounding::OwnOnly { &own } else { &function.bounds };
    let mut predicates = function.options.bounds.clone();
    let mut markers = BTreeMap::new();
    for (lifetimes, ty, bound) in &bounds.all {
        let (name, path) = (last_name(&bound.path).to_string(), &bound.path);
        let right = last_arguments(path).first().copied().unwrap_or(ty);
        let operator =
            format_ident!("{}", name.strip_suffix("Assign").filter(|it| !it.is_empty()).unwrap_or(&name));
        let is_data = !function.bounds.is_callable(ty) && !function.bounds.is_iterable(ty);
        let binder = lifetimes.as_ref().or(bound.lifetimes.as_ref());
        let mut marker = || {
            let (operation, count) = (quote!(#ty #name #right).to_string(), markers.len());
            let marker = (bounding == Bounding::WithMarkers && binder.is_none())
                .then(|| markers.entry(operation).or_insert_with(|| format_ident!("__Marker{count}")));
            marker.map_or(quote!(()), |marker| quote!(#marker))
        };
        if binder.is_none() {
            predicates.extend(scalars(ty, path));
        }
        let needed = match name.as_str() {
            "Add" | "Sub" | "Mul" | "Div" | "Rem" => {
                let marker = marker();
                quote!(#rt::Binary<#rt::op::#operator, #right, <#ty as ::core::ops::#operator<#right>>::Output, #marker>)
            }
            "AddAssign" | "SubAssign" | "MulAssign" | "DivAssign" | "RemAssign" => {
                let marker = marker();
                quote!(#rt::Assigning<#rt::op::#operator, #right, #marker>)
            }
            "Neg" => {
                let marker = marker();
                quote!(#rt::Unary<#rt::op::Neg, <#ty as ::core::ops::Neg>::Output, #marker>)
            }
            "Iterator" if is_held(function, ty) => {
                quote!(#rt::Borrowed + #rt::IntoSource<Item = <#ty as ::core::iter::Iterator>::Item, IntoIter = #ty>)
            }
            "Sum" => quote!(#rt::Total<#rt::op::Add, #right>),
            "Product" => quote!(#rt::Total<#rt::op::Mul, #right>),
            "Float" | "FloatCore" => quote!(#rt::Scalar),
            "Clone" | "Copy" if is_data && is_in_wrt(function, ty) => quote!(#rt::Differentiable),
            // `T: From<f64>` is mostly there to make constants, which need no rule.
            "From" if !is_float(right) && is_in_wrt(function, right) && !is_plainly_discrete(right) => {
                quote!(#rt::FromRule<#right>)
            }
            _ => match conversion_rule(bound) {
                Some(rule) if may_come_from_wrt(function, ty) => quote!(#rule),
                _ => continue,
            },
        };
        predicates.push(parse_quote!(#binder #ty: #needed));
    }
    (predicates, markers.into_values().collect())
}

/// `Scalar`, for each float that this bound implies by the way in which the crate declares and implements it.
pub fn scalars(ty: &Type, bound: &syn::Path) -> Vec<WherePredicate> {
    let (rt, name) = (private(), last_name(bound));
    let outline = Some(name).filter(|it| !bounds::is_known(it)).and_then(Outline::around);
    let floats = outline.map(|outline| outline.floats.implied_by(ty, bound)).unwrap_or_default();
    floats.iter().map(|float| parse_quote!(#float: #rt::Scalar)).collect()
}

fn is_in_wrt(function: &Function, ty: &Type) -> bool {
    let is_it = |word: &Ident| *word == quote!(#ty).to_string();
    function.parameters.iter().any(|it| it.is_wrt && (it.is_receiver || mentions(&it.ty, is_it)))
}

/// Whether `ty` is in a `wrt` parameter, or is what one holds or yields: `I::Item`, or `R` in `I: Iterator<Item = R>`.
fn may_come_from_wrt(function: &Function, ty: &Type) -> bool {
    let is_it = |word: &Ident| *word == quote!(#ty).to_string();
    let is_carrier = |word: &Ident| {
        function.bounds.type_parameters.contains(word) && is_in_wrt(function, &parse_quote!(#word))
    };
    let mut bounds = function.bounds.all.iter();
    mentions(ty, is_carrier)
        || bounds.any(|(_, holder, bound)| mentions(bound, is_it) && is_in_wrt(function, holder))
}

/// The bound that gives a derivative to the conversion in this one.
fn conversion_rule(bound: &TraitBound) -> Option<TraitBound> {
    let (rt, last) = (private(), bound.path.segments.last()?);
    let target = type_arguments(last).first().copied()?;
    match last.ident.to_string().as_str() {
        "Into" => Some(parse_quote!(#rt::IntoRule<#target>)),
        "AsRef" => Some(parse_quote!(#rt::View<#target>)),
        "AsMut" => Some(parse_quote!(#rt::ViewMut<#target>)),
        _ => None,
    }
}

/// Adds its rule to each conversion in an `impl Trait`.
struct Conversions;

impl VisitMut for Conversions {
    fn visit_type_impl_trait_mut(&mut self, opaque: &mut syn::TypeImplTrait) {
        syn::visit_mut::visit_type_impl_trait_mut(self, opaque);
        let rules: Vec<_> = traits(&opaque.bounds).filter_map(conversion_rule).collect();
        opaque.bounds.extend(rules.into_iter().map(syn::TypeParamBound::Trait));
    }

    /// `&impl A` needs parentheses to become `&(impl A + B)`.
    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        self.visit_type_mut(&mut reference.elem);
        if let Type::ImplTrait(opaque) = &*reference.elem
            && opaque.bounds.len() > 1
        {
            reference.elem = parse_quote!((#opaque));
        }
    }
}
