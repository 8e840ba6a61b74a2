//! `let (a, b) = (x, y);` becomes two `let`s, which kernels understand.

use crate::syntax::hints;
use crate::syntax::spelling::mentions;
use syn::ext::IdentExt;
use syn::{Expr, Local, LocalInit, Pat};

/// One `let` for each name, if that cannot change the meaning.
pub(super) fn split(local: &Local) -> Option<Vec<Local>> {
    let init = local.init.as_ref().filter(|init| init.diverge.is_none() && local.attrs.is_empty())?;
    let (Pat::Tuple(names), Expr::Tuple(values)) = (&local.pat, &*init.expr) else { return None };
    let (mut lets, mut bound) = (Vec::new(), Vec::new());
    for (pattern, value) in names.elems.iter().zip(&values.elems) {
        let Pat::Ident(name) = pattern else { return None };
        let is_plain = name.by_ref.is_none() && name.subpat.is_none() && is_arithmetic(value);
        (is_plain && !mentions(value, |word| bound.contains(&word.unraw()))).then_some(())?;
        bound.push(name.ident.unraw());
        let init = Some(LocalInit { expr: Box::new(value.clone()), ..init.clone() });
        lets.push(Local { pat: pattern.clone(), init, ..local.clone() });
    }
    (lets.len() > 1 && names.elems.len() == values.elems.len()).then_some(lets)
}

/// Whether it makes no temporary, such as a guard, that would then be dropped sooner.
fn is_arithmetic(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Paren(it) => is_arithmetic(&it.expr),
        Expr::Field(it) => is_arithmetic(&it.base),
        Expr::Unary(it) => is_arithmetic(&it.expr),
        Expr::Cast(it) => is_arithmetic(&it.expr),
        Expr::Index(it) => is_arithmetic(&it.expr) && is_arithmetic(&it.index),
        Expr::Binary(it) => is_arithmetic(&it.left) && is_arithmetic(&it.right),
        Expr::MethodCall(call) => {
            hints::is_real_method(&call.method.to_string())
                && is_arithmetic(&call.receiver)
                && call.args.iter().all(is_arithmetic)
        }
        _ => false,
    }
}
