//! The runtime's constructs that hold plain code: the contents of an `Aux`, and the hook of `with_derivative`.

use super::Lowerer;
use crate::ir::{Expr, ExprKind};
use crate::syntax::names::Private;
use crate::syntax::spelling::ungrouped;
use quote::{quote, quote_spanned};
use syn::parse_quote_spanned;
use syn::spanned::Spanned;

/// Whether a constructor is taken for the runtime's `Aux`. The compiler checks that it is.
pub(super) fn is_aux(path: &syn::Path) -> bool {
    let names: Vec<_> = path.segments.iter().map(|segment| &segment.ident).collect();
    matches!(names[..], [.., last] if last == "Aux") && (names.len() == 1 || names[0] == "autodiff_runtime")
}

impl Lowerer<'_> {
    pub(super) fn auxiliary(&mut self, aux: Expr) -> Expr {
        let (span, rt) = (aux.span, Private(aux.span));
        self.make(span, ExprKind::Detach(parse_quote_spanned!(span=> #rt::auxiliary), Box::new(aux)))
    }

    /// It runs during the reverse sweep, so it owns its captures. The value does not depend on them, and they
    /// may vary.
    pub(super) fn hook(&mut self, hook: &syn::Expr) -> Expr {
        let hook = ungrouped(hook);
        let needs_move = matches!(hook, syn::Expr::Closure(closure) if closure.capture.is_none());
        let capture = needs_move.then(|| quote_spanned!(hook.span()=> move));
        let mut lowered = self.opaque(&quote!(#capture #hook), String::new());
        if let ExprKind::Opaque { mentions, .. } = &mut lowered.kind {
            mentions.clear();
        }
        lowered
    }
}
