//! `AUTODIFF_SHOW=name cargo check` prints the derivative of every function of that name.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub fn show_if_asked(name: &Ident, body: &TokenStream) {
    if std::env::var("AUTODIFF_SHOW").is_ok_and(|asked| *name == asked) {
        let function = quote!(fn #name() { #body });
        let text = syn::parse2(function.clone())
            .map_or_else(|_| function.to_string(), |file| prettyplease::unparse(&file));
        let prefix = crate::syntax::names::private();
        let prefix = format!("{}::", quote!(#prefix).to_string().replace(' ', ""));
        eprintln!("// The body of the derivative of `{name}`:\n{}", text.replace(&prefix, ""));
    }
}
