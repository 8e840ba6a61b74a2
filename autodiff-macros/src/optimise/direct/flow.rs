//! Statements, variables and branches.

use super::program::{self, Instruction, Operation, Part};
use super::{Builder, MOST_NESTING, Operand};
use crate::ir::{Block, Exit, ExitKind, Expr, ExprKind, Let, Pattern, Statement, Step};

#[derive(Clone, Copy)]
enum Piece<'e> {
    Let(&'e Let),
    Effect(&'e Expr),
    Result(&'e Expr),
}

/// The statements of a block, and its tail as a `last`.
fn pieces<'e>(block: &'e Block, last: fn(&'e Expr) -> Piece<'e>) -> Option<Vec<Piece<'e>>> {
    let statements = block.statements.iter().map(|statement| match statement {
        Statement::Let(binding) => Some(Piece::Let(binding)),
        Statement::Expr(expr) => Some(Piece::Effect(expr)),
        _ => None,
    });
    statements
        .chain(block.tail.as_deref().map(last).map(Some))
        .collect::<Option<_>>()
        .filter(|_| !block.is_unsafe)
}

type Arm<'a, 'b> = &'a dyn Fn(&mut Builder<'b>) -> Option<Option<Operand>>;

impl<'b> Builder<'b> {
    pub(super) fn function(&mut self, body: &Expr) -> Option<Operand> {
        self.finish(&[Piece::Result(body)])
    }

    /// All that is left of the function. An `if` that may return takes what follows it into both branches.
    fn finish(&mut self, left: &[Piece]) -> Option<Operand> {
        let returns = |expr: &Expr| expr.any(&|part| matches!(part.kind, ExprKind::Exit(_)));
        let next = left.iter().position(|piece| match piece {
            Piece::Let(_) => false,
            Piece::Effect(expr) => returns(expr),
            Piece::Result(_) => true,
        })?;
        self.run(&left[..next])?;
        let (expr, like): (_, fn(_) -> _) = match left[next] {
            Piece::Result(expr) if !returns(expr) => return self.value(expr),
            Piece::Result(expr) => (expr, Piece::Result),
            Piece::Effect(expr) => (expr, Piece::Effect),
            Piece::Let(_) => return None,
        };
        let followed = |first: Vec<_>| [&first, &left[next + 1..]].concat();
        match &expr.kind {
            ExprKind::Exit(Exit { kind: ExitKind::Return, value: Some(value), .. }) => self.function(value),
            ExprKind::Block(None, block) => self.finish(&followed(pieces(block, like)?)),
            ExprKind::If { condition, then, otherwise } => {
                let then = followed(pieces(then, like)?);
                let otherwise = followed(otherwise.as_deref().map(like).into_iter().collect());
                let leave = |this: &mut Self, pieces: &[Piece]| {
                    let result = this.finish(pieces);
                    this.variables.clear();
                    result.map(Some)
                };
                self.branch(condition, [&|this| leave(this, &then), &|this| leave(this, &otherwise)])?
            }
            _ => None,
        }
    }

    /// Runs pieces that do not return, and gives the result if there is one.
    fn run(&mut self, pieces: &[Piece]) -> Option<Option<Operand>> {
        pieces.iter().try_fold(None, |_, piece| match piece {
            Piece::Let(binding) => self.binding(binding).map(|()| None),
            Piece::Effect(expr) => self.flow(expr, false),
            Piece::Result(expr) => self.value(expr).map(Some),
        })
    }

    /// A block, an `if` or an assignment.
    pub(super) fn flow(&mut self, expr: &Expr, has_value: bool) -> Option<Option<Operand>> {
        let last = if has_value { Piece::Result } else { Piece::Effect };
        match &expr.kind {
            ExprKind::Block(None, block) => self.run(&pieces(block, last)?),
            ExprKind::If { condition, then, otherwise } => {
                let (then, otherwise) = (pieces(then, last)?, otherwise.as_deref().map(last));
                self.branch(condition, [&|this| this.run(&then), &|this| this.run(otherwise.as_slice())])
            }
            ExprKind::Assign { op, place, value } => {
                let mut value = self.value(value)?;
                if let Some(op) = op {
                    let (name, before) = (format!("{op:?}_assign").to_lowercase(), self.value(place)?);
                    value = self.operator(name, vec![before, value])?;
                }
                self.store(place, value).map(|()| None)
            }
            _ => None,
        }
    }

    fn store(&mut self, place: &Expr, value: Operand) -> Option<()> {
        if let Some(local) = place.as_local() {
            self.variables.insert(local, value);
            return Some(());
        }
        let (base, part) = (place.base()?, super::expressions::part(place)?);
        let whole = self.value(base)?;
        let changed = self.put(whole, part, value)?;
        self.store(base, changed)
    }

    fn binding(&mut self, binding: &Let) -> Option<()> {
        let mut value = self.value(binding.value.as_ref().filter(|_| binding.otherwise.is_none())?)?;
        if let Some(ty) = &binding.ty {
            let ty = self.known_type(ty).filter(|_| !value.is_reference)?;
            value = self.apply(Operation::Convert(Some(ty)), vec![value])?;
        }
        self.bind(&binding.pattern, value)
    }

    pub(super) fn bind(&mut self, pattern: &Pattern, whole: Operand) -> Option<()> {
        for binding in &pattern.bindings {
            let path = binding.path.as_ref().filter(|_| binding.by_reference.is_none())?;
            let bound = path.iter().try_fold(whole, |operand, step| {
                let part = match step {
                    Step::Deref => {
                        return operand.is_reference.then_some(Operand { is_reference: false, ..operand });
                    }
                    Step::Field { name, .. } => Part::Field(name.clone()),
                    Step::FromStart(position) => Part::Element(*position),
                    Step::FromEnd(_) | Step::Between(..) => return None,
                };
                let part = self.apply(Operation::Get(part), vec![operand])?;
                Some(Operand { is_reference: operand.is_reference, ..part })
            })?;
            self.variables.insert(binding.local, bound);
        }
        Some(())
    }

    /// The results of a branch are its value, if both arms have one, and each variable that they leave different.
    pub(super) fn branch(&mut self, condition: &Expr, arms: [Arm<'_, 'b>; 2]) -> Option<Option<Operand>> {
        let condition = self.value(condition).filter(|_| self.nesting < MOST_NESTING)?;
        let condition = self.apply(Operation::Convert(Some(syn::parse_quote!(bool))), vec![condition])?.value;
        let (outer, before) = (std::mem::take(&mut self.instructions), self.variables.clone());
        self.nesting += 1;
        let [then, otherwise] = arms.map(|arm| {
            self.variables = before.clone();
            let value = arm(self)?;
            Some((std::mem::take(&mut self.instructions), std::mem::take(&mut self.variables), value))
        });
        self.nesting -= 1;
        let (then, otherwise) = (then?, otherwise?);
        let changed = before
            .keys()
            .filter_map(|local| Some((Some(*local), *then.1.get(local)?, *otherwise.1.get(local)?)));
        let value = then.2.zip(otherwise.2).map(|(then, otherwise)| (None, then, otherwise));
        let joins: Vec<_> = changed.filter(|(_, then, otherwise)| then != otherwise).chain(value).collect();

        let mut then_block = program::Block { instructions: then.0, results: Vec::new() };
        let (mut results, mut converted, mut value) = (Vec::new(), Vec::new(), None);
        (self.instructions, self.variables) = (otherwise.0, then.1);
        for (local, first, second) in joins {
            let result = self.fresh().filter(|_| !first.is_reference && !second.is_reference)?;
            then_block.results.push(first.value);
            converted.push(self.apply(Operation::Convert(None), vec![second])?.value);
            results.push(result.value);
            match local {
                Some(local) => drop(self.variables.insert(local, result)),
                None => value = Some(result),
            }
        }
        let instructions = std::mem::replace(&mut self.instructions, outer);
        let branches = [then_block, program::Block { instructions, results: converted }];
        self.instructions.push(Instruction::If { results, condition, branches });
        Some(value)
    }
}
