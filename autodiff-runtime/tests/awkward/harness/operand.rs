//! The operands of a typed row and of its oracle, which are read from the same floats.

use super::Exact;
use autodiff_runtime::prelude::*;

#[differentiable]
pub trait Operand: Sized {
    /// Takes its floats from `next` on, and moves that past them.
    fn read(p: &[f64], next: &mut usize) -> Self;
}

#[differentiable]
impl Operand for f64 {
    fn read(p: &[f64], next: &mut usize) -> Self {
        *next += 1;
        p[*next - 1]
    }
}

#[differentiable]
impl Operand for f32 {
    fn read(p: &[f64], next: &mut usize) -> Self {
        f64::read(p, next) as f32
    }
}

#[differentiable]
impl<T: Operand, const N: usize> Operand for [T; N] {
    fn read(p: &[f64], next: &mut usize) -> Self {
        std::array::from_fn(|_| T::read(p, next))
    }
}

/// What stands for an [`Operand`] in an oracle.
pub trait Mirror {
    fn take(numbers: &mut dyn Iterator<Item = Exact>) -> Self;
}

impl Mirror for Exact {
    fn take(numbers: &mut dyn Iterator<Item = Exact>) -> Self {
        numbers.next().expect("the point has fewer floats than the operands")
    }
}

impl<T: Mirror, const N: usize> Mirror for [T; N] {
    fn take(numbers: &mut dyn Iterator<Item = Exact>) -> Self {
        std::array::from_fn(|_| T::take(numbers))
    }
}
