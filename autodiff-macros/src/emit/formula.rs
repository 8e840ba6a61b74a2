//! Trees of operators, which the trace of a Jacobian records as a whole. The runtime's module of this name says how.

use super::Emitter;
use super::reverse::fresh;
use crate::ir::{Expr, ExprId, ExprKind};
use crate::syntax::names;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};

/// How many terms the runtime has room for.
const ROOM: usize = 16;

/// What the operations around the code being emitted have made of their terms.
#[derive(Clone, Default)]
pub(super) struct Terms {
    /// The terms before this one are in use.
    free: usize,
    /// The operand that is to be kept as terms, with the tag of its call, unless that is known to be primitive.
    kept: Option<(ExprId, Option<Ident>)>,
}

/// An operation's part in a formula.
pub(super) struct Role {
    around: Terms,
    /// How many terms each operand so far has, and whether it may be kept.
    operands: Vec<(usize, bool)>,
    end: usize,
    fits: bool,
}

impl Role {
    /// Its next operand has so many terms.
    pub(super) fn add(&mut self, count: usize, is_kept: bool) {
        self.operands.push((count, is_kept));
        self.end += if self.fits { count } else { 0 };
    }
}

impl Emitter<'_> {
    /// The operands of a varying operation that may be one of floats.
    fn operands_in_formula<'e>(&self, expr: &'e Expr) -> Option<Vec<&'e Expr>> {
        let is_operator = matches!(expr.kind, ExprKind::Unary(..) | ExprKind::Binary(..));
        (self.varies(expr) && (is_operator || self.as_real(expr).is_some())).then(|| expr.children())
    }

    /// How many varying leaves these operands have.
    fn leaves(&self, operands: &[&Expr]) -> usize {
        let of = |operand: &&Expr| match self.operands_in_formula(operand) {
            Some(operands) => self.leaves(&operands),
            None => self.varies(operand).into(),
        };
        operands.iter().map(of).sum()
    }

    /// Starts the operation `expr`.
    pub(super) fn role(&mut self, expr: &Expr) -> Role {
        let kept = self.terms.kept.take().filter(|(id, _)| *id == expr.id);
        let (free, leaves) = (self.terms.free, self.leaves(&expr.children()));
        // That of an assigning operator may be one more.
        let fits = self.is_compiled() && free + leaves < ROOM;
        Role { around: Terms { free, kept }, operands: Vec::new(), end: free, fits }
    }

    /// Emits its next operand. `call` is its tag, unless it is known to be primitive.
    pub(super) fn term(
        &mut self,
        role: &mut Role,
        operand: &Expr,
        call: Option<&Ident>,
        emit: impl FnOnce(&mut Self) -> TokenStream,
    ) -> TokenStream {
        let leaves = self.leaves(&[operand]);
        let is_kept = role.fits && leaves > 0 && self.operands_in_formula(operand).is_some();
        self.terms = Terms { free: role.end, kept: is_kept.then(|| (operand.id, call.cloned())) };
        let code = emit(self);
        role.add(leaves, is_kept);
        self.terms = Terms { free: role.end, kept: None };
        code
    }

    /// Ends the operation, and gives the runtime's `Role` if there is room for it.
    pub(super) fn played(&mut self, Role { around, operands, fits, .. }: Role) -> Option<TokenStream> {
        self.terms.free = around.free;
        fits.then_some(())?;
        let mut bytes = [around.free as u8, 0, 0, 0, 0, 0, 0, around.kept.is_some().into()];
        for (i, (count, is_kept)) in operands.into_iter().enumerate() {
            (bytes[1 + i], bytes[4 + i]) = (count as u8, is_kept.into());
        }
        let (rt, role) = (names::private(), Literal::u64_suffixed(u64::from_le_bytes(bytes)));
        Some(match around.kept.and_then(|(_, call)| call).as_ref().map(fresh) {
            Some(call) => quote!(#rt::operand_of(#call, #role)),
            None => role.into_token_stream(),
        })
    }
}
