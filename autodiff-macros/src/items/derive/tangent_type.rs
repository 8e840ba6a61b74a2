//! The type of the tangent, and of each of its fields.
//!
//! A tangent is `'static` even if its primal borrows, so it cannot mention the primal's type parameters. Its
//! own parameters stand for tangents: `Layer<T> { weights: Vec<T> }` has the tangent
//! `LayerTangent<T::Tangent>`. std's containers are rewritten around those parameters, and any other field
//! type that depends on one (`Inner<T>`, `T::Output`) gets a further parameter to itself.

use super::model::{Field, Model, Variant};
use super::spelling::{Form, Mentions, asked, checked, contains_inline, without_lifetimes};
use crate::syntax::lints::allowing;
use crate::syntax::names::{private, runtime};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{DeriveInput, Error, Fields, GenericParam, Generics, Result, Type, Visibility, parse_quote};

pub struct TangentType {
    pub name: Ident,
    /// The parameters of the tangent type, with the bounds that its algebra needs.
    pub generics: Generics,
    /// The parameters and bounds of the `Differentiable` impl.
    pub primal_generics: Generics,
    /// The tangent type, as that impl names it.
    pub applied: TokenStream,
}

/// Where a field's tangent is kept. A pointer has the tangent of its referent, so recursion needs a box.
pub enum Storage {
    Inline,
    Boxed,
    BoxedInOption,
}

impl TangentType {
    pub fn of(model: &Model) -> Result<Self> {
        let (input, runtime) = (model.input, runtime());
        if model.options.is_tangent {
            return Ok(Self::of_tangent(input));
        }
        let leaves = Leaves::of(model)?;
        if model.options.is_own_tangent {
            return Ok(Self::own(model, &leaves));
        }
        let (mut generics, mut primal_generics, mut arguments) =
            (Generics::default(), input.generics.clone(), Vec::new());
        for parameter in &input.generics.params {
            match parameter {
                GenericParam::Type(syn::TypeParam { ident: name, .. })
                    if leaves.parameters.contains(name) =>
                {
                    generics.params.push(parse_quote!(#name: #runtime::Tangent));
                    primal_generics
                        .make_where_clause()
                        .predicates
                        .push(parse_quote!(#name: #runtime::Differentiable));
                    arguments.push(quote!(<#name as #runtime::Differentiable>::Tangent));
                }
                GenericParam::Const(syn::ConstParam { ident: name, ty, .. }) => {
                    generics.params.push(parse_quote!(const #name: #ty));
                    arguments.push(quote!(#name));
                }
                _ => {}
            }
        }
        for (i, leaf) in leaves.others.iter().enumerate() {
            // An impl may name a private type in a bound, but not in its associated type.
            let name = further_parameter(i);
            generics.params.push(parse_quote!(#name: #runtime::Tangent));
            primal_generics.params.push(parse_quote!(#name: #runtime::Tangent + #runtime::Differentiable));
            let bound = parse_quote!(#leaf: #runtime::Differentiable<Tangent = #name>);
            primal_generics.make_where_clause().predicates.push(bound);
            arguments.push(quote!(#name));
        }
        let name = model.options.name.clone().unwrap_or_else(|| format_ident!("{}Tangent", input.ident));
        Ok(Self { applied: quote!(#name<#(#arguments),*>), name, generics, primal_generics })
    }

    /// `#[tangent(Self)]`.
    fn own(model: &Model, leaves: &Leaves) -> Self {
        let (input, runtime) = (model.input, runtime());
        let mut generics = input.generics.clone();
        let bounds = &mut generics.make_where_clause().predicates;
        for leaf in
            leaves.parameters.iter().map(|name| parse_quote!(#name)).chain(leaves.others.iter().cloned())
        {
            bounds.push(parse_quote!(#leaf: #runtime::Differentiable<Tangent = #leaf> + #runtime::Tangent));
        }
        if !input.generics.params.is_empty() {
            bounds.push(parse_quote! {
                Self: ::core::clone::Clone + ::core::fmt::Debug + ::core::cmp::PartialEq + ::core::marker::Send + 'static
            });
        }
        Self { name: input.ident.clone(), primal_generics: generics.clone(), generics, applied: quote!(Self) }
    }

    fn of_tangent(input: &DeriveInput) -> Self {
        let (mut generics, runtime) = (input.generics.clone(), runtime());
        generics.type_params_mut().for_each(|it| it.bounds.push(parse_quote!(#runtime::Differentiable)));
        Self { name: input.ident.clone(), primal_generics: generics.clone(), generics, applied: quote!(Self) }
    }

    pub fn declaration(&self, model: &Model) -> Option<TokenStream> {
        if model.options.is_own_tangent {
            return None;
        }
        let (input, name, generics) = (model.input, &self.name, &self.generics);
        let leaves = Leaves::of(model).expect("checked when the tangent type was made");
        let fields = |variant| declare_fields(variant, &Rewriter { input, leaves: &leaves });
        let definition = match model.variants.as_slice() {
            [only @ Variant { name: None, syntax, .. }] => {
                let (fields, end) = (fields(only), (!matches!(syntax, Fields::Named(_))).then(|| quote!(;)));
                quote!(struct #name #generics #fields #end)
            }
            variants => {
                let (names, fields) =
                    (variants.iter().map(|variant| variant.name), variants.iter().map(fields));
                quote!(enum #name #generics { #(#[doc = "The tangent of this variant."] #names #fields),* })
            }
        };
        let visibility = match &input.vis {
            // It may be an argument of a public type's tangent, which could not be used if it were private.
            Visibility::Inherited | Visibility::Restricted(_)
                if input.generics.type_params().next().is_some() =>
            {
                quote!(#[doc(hidden)] pub)
            }
            visibility => visibility.to_token_stream(),
        };
        let is_standard = |path: &&syn::Path| {
            path.segments.last().is_some_and(|last| {
                ["Clone", "Debug", "PartialEq", "Differentiable"].iter().any(|name| last.ident == name)
            })
        };
        let derives = model.options.derives.iter().filter(|path| !is_standard(path));
        let documentation = format!("A derivative with respect to a `{}`.", input.ident);
        let quiet =
            allowing("dead_code non_camel_case_types non_snake_case private_interfaces unreachable_pub");
        let exhaustive = input.attrs.iter().filter(|attribute| attribute.path().is_ident("non_exhaustive"));
        Some(quote! {
            #[doc = #documentation]
            #[derive(::core::clone::Clone, ::core::fmt::Debug, ::core::cmp::PartialEq, #(#derives),*)]
            #quiet
            #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
            #(#exhaustive)*
            #visibility #definition
        })
    }
}

/// A constant field is left out if it has a name. Otherwise it is a `NoTangent`, to keep the others' positions.
fn declare_fields(variant: &Variant, rewriter: &Rewriter) -> TokenStream {
    let runtime = runtime();
    let fields = variant.fields.iter().filter_map(|field| {
        let (visibility, documentation) = (&field.syntax.vis, format!("The tangent of `{}`.", field.name()));
        let declared = match (&field.syntax.ident, field.has_tangent.then(|| rewriter.stored(field))) {
            (Some(name), Some(ty)) => quote!(#name: #ty),
            (Some(_), None) => return None,
            (None, ty) => ty.unwrap_or(quote!(#runtime::NoTangent)),
        };
        Some(quote!(#[doc = #documentation] #visibility #declared))
    });
    match variant.syntax {
        Fields::Named(_) => quote!({ #(#fields),* }),
        Fields::Unnamed(_) => quote!(( #(#fields),* )),
        Fields::Unit => TokenStream::new(),
    }
}

impl Storage {
    pub fn of(field: &Field, owner: &DeriveInput) -> Self {
        match Form::of(&field.ty, owner) {
            _ if !field.is_boxed && !contains_inline(&field.ty, owner) => Self::Inline,
            Form::Option(_) if !field.is_doubtful => Self::BoxedInOption,
            _ => Self::Boxed,
        }
    }
}

/// The types whose tangents are the parameters of the tangent type.
#[derive(Default)]
struct Leaves {
    parameters: Vec<Ident>,
    others: Vec<Type>,
}

impl Leaves {
    fn of(model: &Model) -> Result<Self> {
        let mut leaves = Self::default();
        for field in model.variants.iter().flat_map(Variant::varying) {
            leaves.collect(&field.ty, model.input)?;
        }
        Ok(leaves)
    }

    fn collect(&mut self, ty: &Type, owner: &DeriveInput) -> Result<()> {
        let mentions = Mentions::of(ty, owner);
        match Form::of(ty, owner) {
            Form::Parameter(name) => self.parameters.push(name.clone()),
            Form::Other if mentions.parameter && mentions.owner => {
                let message = "a generic type can recur only through std's pointers and containers, such as \
                               `Box`, `Option` and `Vec`";
                return Err(Error::new_spanned(ty, message));
            }
            Form::Other if mentions.parameter && self.position(ty).is_none() => self.others.push(ty.clone()),
            form => form.parts().into_iter().try_for_each(|part| self.collect(part, owner))?,
        }
        Ok(())
    }

    fn position(&self, ty: &Type) -> Option<usize> {
        let spelling = |ty: &Type| ty.to_token_stream().to_string();
        self.others.iter().position(|other| spelling(other) == spelling(ty))
    }
}

fn further_parameter(position: usize) -> Ident {
    format_ident!("Tangent{position}")
}

/// Writes the types of the tangent's fields.
struct Rewriter<'a> {
    input: &'a DeriveInput,
    leaves: &'a Leaves,
}

impl Rewriter<'_> {
    fn stored(&self, field: &Field) -> TokenStream {
        let tangent = |ty| match field.is_doubtful {
            true => {
                let content = asked(&without_lifetimes(ty, self.input), self.input);
                quote!(#content::Tangent)
            }
            false => self.tangent(ty),
        };
        let boxed = |ty| {
            let (rt, tangent) = (private(), tangent(ty));
            quote!(#rt::std::boxed::Box<#tangent>)
        };
        match (Storage::of(field, self.input), Form::of(&field.ty, self.input)) {
            (Storage::Inline, _) => tangent(&field.ty),
            (Storage::BoxedInOption, Form::Option(payload)) => {
                let payload = boxed(payload);
                quote!(::core::option::Option<#payload>)
            }
            _ => boxed(&field.ty),
        }
    }

    fn tangent(&self, ty: &Type) -> TokenStream {
        let (rt, form, mentions) = (private(), Form::of(ty, self.input), Mentions::of(ty, self.input));
        if !mentions.parameter && !mentions.owner {
            return self.projection(ty);
        }
        let parts: Vec<_> = form.parts().into_iter().map(|part| self.tangent(part)).collect();
        match form {
            Form::Owner => quote!(Self),
            Form::Parameter(name) => quote!(#name),
            Form::Marker => self.projection(&parse_quote!(())),
            Form::Pointer(_) => quote!(#(#parts)*),
            Form::Sequence(container, _) => quote!(#container<#(#parts)*>),
            Form::Map(container, key, _) => {
                let key = without_lifetimes(key, self.input);
                quote!(#rt::std::collections::#container<#key, #(#parts)*>)
            }
            Form::Array(_, length) => quote!([#(#parts)*; #length]),
            Form::Tuple(_) => quote!((#(#parts,)*)),
            Form::Option(_) => quote!(::core::option::Option<#(#parts)*>),
            Form::Result(..) => quote!(::core::result::Result<#(#parts),*>),
            Form::Other => match self.leaves.position(ty) {
                Some(position) => further_parameter(position).into_token_stream(),
                None => self.projection(ty),
            },
        }
    }

    /// The tangent of a type that mentions no type parameter.
    fn projection(&self, ty: &Type) -> TokenStream {
        let (runtime, ty) = (runtime(), checked(&without_lifetimes(ty, self.input), self.input));
        quote!(<#ty as #runtime::Differentiable>::Tangent)
    }
}
