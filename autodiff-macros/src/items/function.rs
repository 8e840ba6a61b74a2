//! `#[differentiable]` on a free function: its derivative, and the companion macro that leads callers to it.

use super::derivative::{self, Calling};
use super::methods;
use super::signature::{Bounding, Signature, turbofish};
use crate::resolve::companion;
use crate::syntax::bounds::Bounds;
use crate::syntax::function::Function;
use crate::syntax::options::Options;
use crate::syntax::spelling::mentions;
use crate::syntax::tokens::{always_inline, never_run, quiet};
use crate::syntax::{Errors, known, names, surroundings};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{ItemFn, parse_quote};

pub fn expand(options: Options, mut item: ItemFn, errors: &mut Errors) -> TokenStream {
    let mut function = Function::parse(&mut item.sig, options, &Bounds::default(), errors);
    function.is_associated |=
        !function.options.is_lenient && surroundings::is_in_impl(item.sig.fn_token.span);
    if function.is_associated {
        let siblings = methods::inherent(&function, &item.vis, Some(&item.block), errors);
        return quote!(#item #siblings);
    }
    let is_reserved = known::is_reserved(&function.name().to_string());
    let signature =
        Signature::new(&function, if is_reserved { Bounding::Free } else { Bounding::WithMarkers });
    let calling = if is_reserved { Calling::Completed } else { Calling::Deferred };
    let statements = derivative::statements(&function, &signature, &item.block, calling, errors);
    let derivative = match is_reserved {
        true => by_name(&function, signature.clone(), &entered(&function, &signature, &statements)),
        false => with_companion(&function, &signature, &item, &statements),
    };
    quote!(#item #derivative)
}

/// The statements, for arguments in the tuple `__duals` that are meant for the function `__callee`.
fn entered(function: &Function, signature: &Signature, statements: &TokenStream) -> TokenStream {
    let (name, names, turbofish) =
        (function.name(), &signature.names, turbofish(&function.signature.generics));
    let [callee, duals, original] = ["callee", "duals", "original"].map(names::hygienic);
    let plain = (0..names.len()).map(|position| signature.without_wrt(position));
    let safety = &function.signature.safety;
    let witness = never_run(quote!(#safety { #original(#(#names.value),*); }));
    quote! {
        let (#original, (#(#names,)*)) = (#name #turbofish, #duals);
        #witness
        #callee.must_be(&#original);
        #(let #names = #plain;)*
        #statements
    }
}

fn with_companion(
    function: &Function,
    signature: &Signature,
    item: &ItemFn,
    statements: &TokenStream,
) -> TokenStream {
    let (rt, quiet, name, key) =
        (names::private(), quiet(), function.name(), companion::identity(function.name()));
    let [callee, duals] = ["callee", "duals"].map(names::hygienic);
    let (generics, bounds, output) =
        (&signature.generics, &signature.generics.where_clause, signature.invocation());
    let types = (0..signature.names.len()).map(|position| signature.parameter_type(position, true));
    let (visibility, safety) = (&item.vis, &function.signature.safety);
    // The derivative of a function that returns `impl Trait` returns another type.
    let call = quote!($($handle)*::<#key, _>() $($call)*);
    let call = if mentions(function.output(), |word| word == "impl") {
        call
    } else {
        quote!($($returning)*($output, #call))
    };
    let statements = entered(function, signature, statements);
    // rustc reports a call with too few arguments once, for the original.
    let arity = signature.names.len();
    let rules = quote! {
        ({ $(#arity)? $output:ident [$($handle:tt)*] [$($returning:tt)*] $($call:tt)* } $unmarked:tt) => { #call };
        ($miscounted:tt { $($unmarked:tt)* }) => { $($unmarked)* };
    };
    let companion = companion::declare(name, key, visibility, &rules);
    // The markers are the handle's parameters, so that a call's turbofish fits the derivative.
    let (markers, phantom) = (&signature.markers, quote!(::core::marker::PhantomData));
    let (declaration, handle) = match markers.is_empty() {
        true => (
            quote!(
                pub struct AutodiffHandle;
            ),
            quote!(AutodiffHandle),
        ),
        false => (
            quote!(pub struct AutodiffHandle<#(#markers),*>(#phantom<(#(#markers,)*)>);),
            quote!(AutodiffHandle(#phantom)),
        ),
    };
    let always = always_inline();
    quote! {
        #quiet
        const _: () = {
            #declaration
            impl<#(#markers),*> #rt::Companion<AutodiffHandle<#(#markers),*>> for #rt::Key<#key> {
                #always
                fn handle() -> AutodiffHandle<#(#markers),*> { #handle }
            }
            impl<#(#markers),*> AutodiffHandle<#(#markers),*> {
                #always
                #visibility #safety fn derivative #generics(self, #callee: #rt::Callee, #duals: (#(#types,)*)) -> #output
                #bounds
                {
                    #statements
                }
            }
        };

        #companion
    }
}

/// A function whose name a macro must not have registers a rule under that name instead.
fn by_name(function: &Function, mut signature: Signature, statements: &TokenStream) -> TokenStream {
    let (rt, quiet, key) = (names::private(), quiet(), names::key(&function.name().to_string()));
    let [callee, duals] = ["callee", "duals"].map(names::hygienic);
    let (mut namer, mut output) = (NameElided(&mut signature.generics), function.output());
    signature.primals.iter_mut().chain([&mut output]).for_each(|ty| namer.visit_type_mut(ty));
    let (generics, _, bounds) = signature.generics.split_for_impl();
    let types = (0..signature.names.len()).map(|position| signature.parameter_type(position, true));
    let primals = &signature.primals;
    quote! {
        #quiet
        const _: () = {
            pub struct __Marker;
            impl #generics #rt::Rule<__Marker, (#(#primals,)*), #output> for #rt::Function<#key> #bounds {
                type Duals = (#(#types,)*);
                type Output = #output;
                #[inline]
                fn derivative(#callee: ::core::option::Option<#rt::Callee>, #duals: Self::Duals) -> #rt::Dual<#output> {
                    let #callee = #callee.expect("a free function is called by its path");
                    #statements
                }
            }
        };
    }
}

/// Turns elided lifetimes and `impl Trait` into parameters, as an impl's header needs.
struct NameElided<'g>(&'g mut syn::Generics);

impl VisitMut for NameElided<'_> {
    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        match ty {
            syn::Type::ImplTrait(opaque) => {
                let name = format_ident!("__Opaque{}", self.0.params.len());
                let bounds =
                    opaque.bounds.iter().filter(|it| !matches!(it, syn::TypeParamBound::PreciseCapture(_)));
                self.0.params.push(parse_quote!(#name: #(#bounds)+*));
                *ty = parse_quote!(#name);
            }
            syn::Type::TraitObject(object) => {
                let is_spelled = |it: &_| !matches!(it, syn::TypeParamBound::Lifetime(it) if it.ident == "_");
                object.bounds = std::mem::take(&mut object.bounds).into_iter().filter(is_spelled).collect();
            }
            syn::Type::Reference(reference) if reference.lifetime.is_none() => {
                if !self.0.lifetimes().any(|known| known.lifetime.ident == "__elided") {
                    self.0.params.insert(0, parse_quote!('__elided));
                }
                reference.lifetime = Some(parse_quote!('__elided));
                self.visit_type_mut(&mut reference.elem);
            }
            _ => syn::visit_mut::visit_type_mut(self, ty),
        }
    }
}
