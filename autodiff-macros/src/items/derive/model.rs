//! The type that derives, with its attributes read. A struct is an enum of one variant.

use super::spelling::can_be_asked;
use crate::syntax::bounds::Bounds;
use crate::syntax::names::hygienic;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Data, DeriveInput, Error, Fields, Member, Meta, Path, Result, Token, Type, parse_quote,
};

pub struct Model<'a> {
    pub input: &'a DeriveInput,
    pub options: Options,
    pub variants: Vec<Variant<'a>>,
}

/// What `#[tangent(..)]` says on the type.
#[derive(Default)]
pub struct Options {
    pub is_own_tangent: bool,
    /// It is the tangent that another type's derive has declared, and has its algebra already.
    pub is_tangent: bool,
    pub name: Option<Ident>,
    pub derives: Vec<Path>,
    /// The type is in a marked module, and a field need not have a tangent.
    pub is_lenient: bool,
}

pub struct Variant<'a> {
    /// `None` in a struct.
    pub name: Option<&'a Ident>,
    pub syntax: &'a Fields,
    pub fields: Vec<Field<'a>>,
}

pub struct Field<'a> {
    pub syntax: &'a syn::Field,
    pub member: Member,
    position: usize,
    /// Its type, with `Self` spelled out.
    pub ty: Type,
    /// `#[no_derivative]`.
    pub is_constant: bool,
    /// `#[tangent(boxed)]`.
    pub is_boxed: bool,
    /// Whether the algebra of the tangent reaches it.
    pub has_tangent: bool,
    /// rustc is asked whether its type is `Differentiable`.
    pub is_doubtful: bool,
}

impl<'a> Model<'a> {
    pub fn read(input: &'a DeriveInput) -> Result<Self> {
        refuse_packed(&input.attrs)?;
        refuse(&input.attrs, "no_derivative", "`#[no_derivative]` goes on a field")?;
        Self::with_options(input, Options::read(&input.attrs)?)
    }

    pub fn of_tangent(input: &'a DeriveInput) -> Result<Self> {
        Self::with_options(input, Options { is_tangent: true, ..Options::default() })
    }

    fn with_options(input: &'a DeriveInput, options: Options) -> Result<Self> {
        let variant = |name, syntax: &'a Fields| {
            let fields = syntax.iter().zip(syntax.members()).enumerate();
            let fields = fields.map(|(i, (field, member))| Field::read(field, member, i, input, &options));
            Ok(Variant { name, syntax, fields: fields.collect::<Result<_>>()? })
        };
        let variants = match &input.data {
            Data::Struct(data) => vec![variant(None, &data.fields)?],
            Data::Enum(data) => (data.variants.iter())
                .map(|syntax| {
                    refuse(
                        &syntax.attrs,
                        "no_derivative",
                        "`#[no_derivative]` goes on each field of the variant",
                    )?;
                    refuse(&syntax.attrs, "tangent", "`#[tangent(..)]` goes on the type, or on a field")?;
                    variant(Some(&syntax.ident), &syntax.fields)
                })
                .collect::<Result<_>>()?,
            Data::Union(data) => {
                let message = "a union cannot be `Differentiable`, because nothing says which field is in use; use an enum";
                return Err(Error::new_spanned(data.union_token, message));
            }
        };
        Ok(Self { input, options, variants })
    }

    pub fn is_enum(&self) -> bool {
        matches!(self.input.data, Data::Enum(_))
    }

    /// Runs `arm` on the variant of `self`, whose fields are bound in the role `this`.
    pub fn match_self(&self, arm: impl Fn(&Variant) -> TokenStream) -> TokenStream {
        if self.variants.is_empty() {
            return quote!(match *self {});
        }
        let patterns = self.variants.iter().map(|variant| variant.pattern(quote!(Self), "this"));
        let arms = self.variants.iter().map(arm);
        quote!(match self { #(#patterns => { #arms })* })
    }

    /// The same, with the fields of `other`, of type `owner`, bound in the role `other` if it is that variant too.
    pub fn match_both(
        &self,
        owner: impl ToTokens,
        arm: impl Fn(&Variant) -> TokenStream,
        otherwise: impl Fn(&Variant) -> TokenStream,
    ) -> TokenStream {
        let other = hygienic("other");
        self.match_self(|variant| {
            let (pattern, arm) = (variant.pattern(&owner, "other"), arm(variant));
            let otherwise = (self.variants.len() > 1).then(|| otherwise(variant)).into_iter();
            quote!(match #other { #pattern => { #arm } #(_ => { #otherwise })* })
        })
    }
}

impl Options {
    fn read(attributes: &[Attribute]) -> Result<Self> {
        let mut options = Self::default();
        for attribute in named(attributes, "tangent") {
            attribute.parse_nested_meta(|option| {
                if option.path.is_ident("Self") {
                    options.is_own_tangent = true;
                } else if option.path.is_ident("__lenient") {
                    options.is_lenient = true;
                } else if option.path.is_ident("name") {
                    let value = option.value()?;
                    options.name = Some(match value.parse::<Option<syn::LitStr>>()? {
                        Some(text) => text.parse()?,
                        None => value.parse()?,
                    });
                } else if option.path.is_ident("derive") {
                    let list;
                    syn::parenthesized!(list in option.input);
                    options.derives.extend(Punctuated::<Path, Token![,]>::parse_terminated(&list)?);
                } else {
                    return Err(option.error("expected `derive(..)`, `name = ..` or `Self`"));
                }
                if options.is_own_tangent && (options.name.is_some() || !options.derives.is_empty()) {
                    return Err(
                        option.error("`#[tangent(Self)]` makes no new type to take a name or derives")
                    );
                }
                Ok(())
            })?;
        }
        Ok(options)
    }
}

impl Variant<'_> {
    /// The fields that the algebra reaches.
    pub fn varying(&self) -> impl Iterator<Item = &Field<'_>> {
        self.fields.iter().filter(|field| field.has_tangent)
    }

    /// This variant of the type `owner`.
    pub fn path(&self, owner: impl ToTokens) -> TokenStream {
        let name = self.name.into_iter();
        quote!(#owner #(::#name)*)
    }

    pub fn pattern(&self, owner: impl ToTokens, role: &str) -> TokenStream {
        let path = self.path(owner);
        let members = self.varying().map(|field| &field.member);
        let bindings = self.varying().map(|field| field.binding(role));
        quote!(#path { #(#members: #bindings,)* .. })
    }
}

impl<'a> Field<'a> {
    fn read(
        syntax: &'a syn::Field,
        member: Member,
        position: usize,
        owner: &DeriveInput,
        options: &Options,
    ) -> Result<Self> {
        let (mut is_constant, mut is_boxed) = (false, false);
        for attribute in named(&syntax.attrs, "no_derivative") {
            if !matches!(attribute.meta, Meta::Path(_)) {
                return Err(Error::new_spanned(attribute, "`#[no_derivative]` takes no arguments"));
            }
            is_constant = true;
        }
        for attribute in named(&syntax.attrs, "tangent") {
            attribute.parse_nested_meta(|option| {
                is_boxed = option.path.is_ident("boxed");
                if is_boxed {
                    Ok(())
                } else {
                    Err(option.error("expected `boxed`; other options go on the type"))
                }
            })?;
        }
        let mut ty = syntax.ty.clone();
        SpellOutSelf(owner).visit_type_mut(&mut ty);
        let has_tangent = !(is_constant || (options.is_own_tangent && is_plainly_discrete(&ty)));
        let is_doubtful =
            (options.is_lenient || Bounds::default().is_callable(&ty)) && can_be_asked(&ty, owner);
        Ok(Self { syntax, member, position, ty, is_constant, is_boxed, has_tangent, is_doubtful })
    }

    /// Its name or position.
    pub fn name(&self) -> String {
        match &self.member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(position) => position.index.to_string(),
        }
    }

    /// Where rustc should report a fault in its type. Lints still see generated code there.
    pub fn span(&self) -> Span {
        Span::call_site().located_at(self.syntax.ty.span())
    }

    /// The variable that a pattern binds it to.
    pub fn binding(&self, role: &str) -> Ident {
        format_ident!("__{role}_{}", self.position, span = Span::mixed_site().located_at(self.span()))
    }
}

struct SpellOutSelf<'a>(&'a DeriveInput);

impl VisitMut for SpellOutSelf<'_> {
    fn visit_path_mut(&mut self, path: &mut Path) {
        if let Some(first) = path.segments.first_mut().filter(|first| first.ident == "Self") {
            let (name, (_, arguments, _)) = (&self.0.ident, self.0.generics.split_for_impl());
            *first = parse_quote!(#name #arguments);
        }
        visit_mut::visit_path_mut(self, path);
    }
}

/// A type that is its own tangent keeps such a field as it is.
fn is_plainly_discrete(ty: &Type) -> bool {
    const NAMES: &str =
        "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize bool char str String PhantomData";
    match ty {
        Type::Group(group) => is_plainly_discrete(&group.elem),
        Type::Array(array) => is_plainly_discrete(&array.elem),
        Type::Reference(reference) => is_plainly_discrete(&reference.elem),
        Type::Path(path) => {
            path.path.segments.last().is_some_and(|last| NAMES.split(' ').any(|name| last.ident == name))
        }
        _ => false,
    }
}

fn named<'a>(attributes: &'a [Attribute], name: &'a str) -> impl Iterator<Item = &'a Attribute> {
    attributes.iter().filter(move |attribute| attribute.path().is_ident(name))
}

fn refuse(attributes: &[Attribute], name: &str, message: &str) -> Result<()> {
    named(attributes, name).next().map_or(Ok(()), |attribute| Err(Error::new_spanned(attribute, message)))
}

fn refuse_packed(attributes: &[Attribute]) -> Result<()> {
    for attribute in named(attributes, "repr") {
        let hints = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)?;
        if let Some(packed) = hints.iter().find(|hint| hint.path().is_ident("packed")) {
            let message = "a packed struct cannot be `Differentiable`, because its fields cannot be borrowed; \
                           remove `packed`, or copy the fields into a type that is not";
            return Err(Error::new_spanned(packed, message));
        }
    }
    Ok(())
}
