//! Which variables have a type that is named outright, and is neither std's nor a parameter.
//!
//! If such a type derives nothing, as a random generator does not, it has no room for a derivative. So it may be
//! lent as an object of an unmarked trait. A wrong guess panics when a varying value is stored there.

use super::Table;
use crate::ir::{Body, Call, Callee, Construct, Expr, ExprKind, Form};
use crate::syntax::bounds::Bounds;
use crate::syntax::spelling::{bare, referent};

pub fn find(body: &Body, bounds: &Bounds) -> Table<bool> {
    let mut nominal = Table::new(body);
    for parameter in &body.parameters {
        if let (Some(local), Some((ty, _))) =
            (parameter.pattern.as_variable(), parameter.ty.as_ref().and_then(referent))
        {
            nominal[local] =
                matches!(bare(ty), syn::Type::Path(it) if it.qself.is_none() && is_own(&it.path, bounds));
        }
    }
    body.value.walk(&mut |expr| {
        nominal[expr] = constructed(expr).is_some_and(|path| is_own(path, bounds));
        for matching in expr.matchings().iter().filter(|it| !it.is_iterated) {
            if let Some(local) = matching.pattern.as_variable() {
                nominal[local] = constructed(matching.scrutinee).is_some_and(|path| is_own(path, bounds));
            }
        }
    });
    nominal
}

/// The path in `Lcg(1)` or `Lcg::new(1)`, which make a value of a named type.
pub fn constructed(expr: &Expr) -> Option<&syn::Path> {
    match &expr.kind {
        ExprKind::Construct(Construct { form: Form::Named { path, .. }, .. })
        | ExprKind::Call(Call { callee: Callee::Associated(path), .. }) => {
            path.qself.is_none().then_some(&path.path)
        }
        _ => None,
    }
}

fn is_own(path: &syn::Path, bounds: &Bounds) -> bool {
    const OF_STD: &str = "f32 f64 Self Default From Vec VecDeque BinaryHeap HashMap BTreeMap Box Rc Arc Cow Reverse Option Some Result Ok Err";
    path.segments.iter().all(|segment| {
        !bounds.type_parameters.contains(&segment.ident)
            && !OF_STD.split(' ').any(|name| segment.ident == name)
    })
}
