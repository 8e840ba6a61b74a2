//! Every name that the macros make up. Those that rustc may show in an error are plain words.
//!
//! | Name | What it is |
//! |---|---|
//! | `autodiff_derivative_of_m` | the derivative of method `m`, called as `receiver.autodiff_derivative_of_m(..)` |
//! | `autodiff_path_derivative_of_m` | the same, called as `Type::autodiff_path_derivative_of_m(receiver, ..)` |
//! | `autodiff_impl_derivative_of_m` | what the first of these calls in a marked trait, if `m` borrows its receiver |
//! | `autodiff_function_HASH` | a macro, imported under a function's name, that leads to its derivative |
//! | `__shadow_N_x` | the slot of the local variable `x` |
//! | `__role_N` | a temporary |

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Ident, Punct, Spacing, Span, TokenStream};
use quote::{ToTokens, TokenStreamExt, format_ident};
use syn::ext::IdentExt;

pub fn method_derivative(method: &Ident) -> Ident {
    format_ident!("autodiff_derivative_of_{}", method.unraw(), span = method.span())
}

/// What an impl of a marked trait defines for a method that borrows its receiver.
pub fn impl_derivative(method: &Ident) -> Ident {
    format_ident!("autodiff_impl_derivative_of_{}", method.unraw(), span = method.span())
}

pub fn path_derivative(function: &Ident) -> Ident {
    format_ident!("autodiff_path_derivative_of_{}", function.unraw(), span = function.span())
}

/// The key of a field, variant or function: FNV-1a of its name, as the runtime's `key` computes it.
pub fn key(name: &str) -> u64 {
    let name = name.strip_prefix("r#").unwrap_or(name);
    name.bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

/// A local name that cannot meet any of the user's.
pub fn hygienic(name: &str) -> Ident {
    Ident::new(&format!("__{name}"), Span::mixed_site())
}

/// The path of the runtime crate, under whatever name the user's manifest gives it.
#[derive(Clone, Copy)]
pub struct Runtime(pub Span);

/// The path of the runtime's hidden module. Its span is where rustc reports a failure of the call.
#[derive(Clone, Copy)]
pub struct Private(pub Span);

pub fn runtime() -> Runtime {
    Runtime(Span::call_site())
}

pub fn private() -> Private {
    Private(Span::call_site())
}

fn runtime_name() -> String {
    thread_local! {
        static NAME: std::cell::RefCell<(Option<std::ffi::OsString>, String)> = const {
            std::cell::RefCell::new((None, String::new()))
        };
    }
    // An editor expands many crates in one process.
    let manifest = std::env::var_os("CARGO_MANIFEST_DIR");
    NAME.with_borrow_mut(|(seen, name)| {
        if name.is_empty() || *seen != manifest {
            *seen = manifest;
            *name = match crate_name("autodiff-runtime") {
                Ok(FoundCrate::Name(renamed)) => renamed,
                Ok(FoundCrate::Itself) | Err(_) => "autodiff_runtime".to_owned(),
            };
        }
        name.clone()
    })
}

/// `::name`. Tokens that are appended one by one need no call to rustc.
fn append_segment(tokens: &mut TokenStream, name: &str, span: Span) {
    for spacing in [Spacing::Joint, Spacing::Alone] {
        let mut colon = Punct::new(':', spacing);
        colon.set_span(span);
        tokens.append(colon);
    }
    tokens.append(Ident::new(name, span));
}

impl ToTokens for Runtime {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        append_segment(tokens, &runtime_name(), self.0);
    }
}

impl ToTokens for Private {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        Runtime(self.0).to_tokens(tokens);
        append_segment(tokens, "private", self.0);
    }
}
