//! A function without loops or pointers gets a *direct* derivative, which needs no tape.
//!
//! This pass sees only syntax. The runtime's `direct` module finds out whether the types allow it, so nothing that
//! is built here may fail to compile for a type that does not: it names no type that the source has not spelled.

mod expressions;
mod flow;
pub mod program;

use crate::analysis::Facts;
use crate::ir::{Body, LocalId};
use crate::syntax::known;
use crate::syntax::spelling::{is_associated, last_name, referent};
use program::{Block, Constant, Instruction, Operation, Value};
use std::collections::{BTreeMap, BTreeSet};

/// Past these, a derivative would be slow to compile, and its record's type too deep.
const MOST_VALUES: usize = 400;
const MOST_NESTING: usize = 4;

/// `types` are those that may be constructed, or have their associated functions called. `name` is the function's.
pub fn program_of(body: &Body, facts: &Facts, name: &syn::Ident, types: &[syn::Type]) -> Option<Block> {
    let mut builder = Builder {
        facts,
        name,
        types,
        instructions: Vec::new(),
        variables: BTreeMap::new(),
        values: body.parameters.len(),
        nesting: 0,
    };
    for (value, parameter) in body.parameters.iter().enumerate() {
        let is_reference = parameter.ty.as_ref().and_then(referent).is_some();
        builder.bind(&parameter.pattern, Operand { value, is_reference })?;
    }
    let result = builder.function(&body.value)?;
    let results = vec![builder.apply(Operation::Convert(None), vec![result])?.value];
    let mut program = Block { instructions: builder.instructions, results };
    drop_unused_constants(&mut program, &mut BTreeSet::new());
    Some(program)
}

/// Nothing would give the derivative of one a type.
fn drop_unused_constants(block: &mut Block, used: &mut BTreeSet<Value>) {
    used.extend(&block.results);
    for instruction in block.instructions.iter_mut().rev() {
        match instruction {
            Instruction::Constant(..) => {}
            Instruction::Apply { operands, .. } => used.extend(&*operands),
            Instruction::If { branches, .. } => {
                branches.iter_mut().for_each(|it| drop_unused_constants(it, used))
            }
        }
    }
    block.instructions.retain(|it| !matches!(it, Instruction::Constant(value, _) if !used.contains(value)));
}

/// Whether the path can be that of a free function with a direct derivative, and so with a companion.
pub fn may_be_called(path: &syn::ExprPath) -> bool {
    is_plain(path) && !is_associated(path) && !known::is_reserved(&last_name(&path.path).to_string())
}

fn is_plain(path: &syn::ExprPath) -> bool {
    path.qself.is_none() && path.path.segments.iter().all(|segment| segment.arguments.is_none())
}

struct Builder<'b> {
    facts: &'b Facts,
    name: &'b syn::Ident,
    types: &'b [syn::Type],
    /// Those of the block being built.
    instructions: Vec<Instruction>,
    variables: BTreeMap<LocalId, Operand>,
    values: usize,
    /// How many branches are around this point.
    nesting: usize,
}

/// A shared reference stands for the value that it points to, which cannot change while it lives.
#[derive(Clone, Copy, PartialEq)]
struct Operand {
    value: Value,
    is_reference: bool,
}

impl Builder<'_> {
    fn fresh(&mut self) -> Option<Operand> {
        self.values += 1;
        (self.values <= MOST_VALUES).then_some(Operand { value: self.values - 1, is_reference: false })
    }

    fn constant(&mut self, constant: Constant) -> Option<Operand> {
        let result = self.fresh()?;
        self.instructions.push(Instruction::Constant(result.value, constant));
        Some(result)
    }

    fn apply(&mut self, operation: Operation, operands: Vec<Operand>) -> Option<Operand> {
        let (result, operands) = (self.fresh()?, operands.iter().map(|operand| operand.value).collect());
        self.instructions.push(Instruction::Apply { result: result.value, operation, operands });
        Some(result)
    }
}
