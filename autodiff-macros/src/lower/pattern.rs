//! Patterns: each binding is declared, with its path from the scrutinee.

use super::Lowerer;
use crate::ir::{Binding, LocalKind, Pattern, Step, member_name};
use crate::syntax::spelling::{is_same_variable, last_name, mentions};
use syn::Pat;

impl Lowerer<'_> {
    pub(super) fn irrefutable(&mut self, written: &Pat) -> Pattern {
        self.pattern(written, false)
    }

    /// `pattern` or `pattern: Type`.
    pub(super) fn typed(&mut self, written: &Pat, is_refutable: bool) -> (Pattern, Option<syn::Type>) {
        match written {
            Pat::Type(typed) => {
                let pattern = self.pattern(&typed.pat, is_refutable);
                self.note_exclusive(&pattern, Some(&typed.ty), None);
                (pattern, Some((*typed.ty).clone()))
            }
            _ => (self.pattern(written, is_refutable), None),
        }
    }

    /// Brings the bindings into scope.
    pub(super) fn pattern(&mut self, written: &Pat, is_refutable: bool) -> Pattern {
        let mut pattern = Pattern { written: written.clone(), bindings: Vec::new() };
        self.bind(written, &[], is_refutable, &mut pattern);
        self.scope.extend(pattern.locals());
        pattern
    }

    fn bind(&mut self, written: &Pat, path: &[Step], is_refutable: bool, pattern: &mut Pattern) {
        let field = |variant: &str, name: String| Step::Field { variant: variant.to_owned(), name };
        let mut parts: Vec<(&Pat, Option<Step>)> = Vec::new();
        match written {
            Pat::Ident(name) => {
                let is_bare = name.by_ref.is_none() && name.mutability.is_none() && name.subpat.is_none();
                if !is_bare || name.ident != "None" {
                    self.declare(name, Some(path.to_vec()), is_bare && is_refutable, pattern);
                }
                parts.extend(name.subpat.iter().map(|(_, inner)| (&**inner, None)));
            }
            Pat::Paren(inner) => parts.push((&inner.pat, None)),
            Pat::Type(inner) => parts.push((&inner.pat, None)),
            Pat::Or(alternatives) => {
                let first = pattern.bindings.len();
                alternatives.cases.iter().for_each(|case| self.bind(case, path, is_refutable, pattern));
                // Every alternative binds the same variables, so any other name is a constant's.
                let is_variable = |binding: &Binding| {
                    let name = &self.locals[binding.local.0].name;
                    alternatives.cases.iter().all(|case| mentions(case, |word| is_same_variable(word, name)))
                };
                let bound: Vec<_> = pattern.bindings.drain(first..).filter(is_variable).collect();
                pattern.bindings.extend(bound);
            }
            Pat::Reference(inner) => parts.push((&inner.pat, Some(Step::Deref))),
            Pat::Struct(record) => {
                let variant = last_name(&record.path).to_string();
                let fields = record.fields.iter();
                parts.extend(
                    fields.map(|part| (&*part.pat, Some(field(&variant, member_name(&part.member))))),
                );
            }
            Pat::Tuple(syn::PatTuple { elems, .. }) | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => {
                let variant = match written {
                    Pat::TupleStruct(tuple) => last_name(&tuple.path).to_string(),
                    _ => String::new(),
                };
                let rest = elems.iter().position(|part| matches!(part, Pat::Rest(_))).unwrap_or(elems.len());
                let before = elems.iter().enumerate().take(rest);
                parts.extend(before.map(|(i, part)| (part, Some(field(&variant, i.to_string())))));
                // A position counted from the end is unknown without the type.
                for part in elems.iter().skip(rest) {
                    let first = pattern.bindings.len();
                    self.bind(part, path, is_refutable, pattern);
                    pattern.bindings[first..].iter_mut().for_each(|binding| binding.path = None);
                }
            }
            Pat::Slice(slice) => {
                let is_rest = |part: &Pat| match part {
                    Pat::Ident(name) => {
                        name.subpat.as_ref().is_some_and(|(_, inner)| matches!(**inner, Pat::Rest(_)))
                    }
                    _ => matches!(part, Pat::Rest(_)),
                };
                let (count, rest) = (slice.elems.len(), slice.elems.iter().position(is_rest));
                parts.extend(slice.elems.iter().enumerate().map(|(i, part)| match rest {
                    Some(rest) if i == rest => (part, Some(Step::Between(i, count - i - 1))),
                    Some(rest) if i > rest => (part, Some(Step::FromEnd(count - i - 1))),
                    _ => (part, Some(Step::FromStart(i))),
                }));
            }
            Pat::Const(_) | Pat::Lit(_) | Pat::Path(_) | Pat::Range(_) | Pat::Rest(_) | Pat::Wild(_) => {}
            _ => self
                .errors
                .on(written, "this pattern is not supported in a differentiable function; write it out"),
        }
        for (part, step) in parts {
            self.bind(part, &[path, step.as_slice()].concat(), is_refutable, pattern);
        }
    }

    fn declare(
        &mut self,
        name: &syn::PatIdent,
        path: Option<Vec<Step>>,
        may_be_constant: bool,
        pattern: &mut Pattern,
    ) {
        let is_it =
            |binding: &&mut Binding| is_same_variable(&self.locals[binding.local.0].name, &name.ident);
        if let Some(alternative) = pattern.bindings.iter_mut().find(is_it) {
            alternative.path.take_if(|known| Some(&*known) != path.as_ref());
            return;
        }
        let by_reference = name.by_ref.map(|_| name.mutability.is_some());
        let is_mutable = name.mutability.is_some() && by_reference.is_none();
        let local = self.new_local(name.ident.clone(), LocalKind::Variable, is_mutable);
        pattern.bindings.push(Binding { local, path, by_reference, may_be_constant });
    }
}
