//! What the derive uses to report a field that is not `Differentiable` once, and not at every use.

/// `T`. If the expression given for `CHECK` has an error, rustc reports no other about this type.
pub type Checked<T, const CHECK: bool> = <T as Check<CHECK>>::Same;

pub trait Check<const CHECK: bool> {
    type Same: ?Sized;
}

impl<T: ?Sized> Check<true> for T {
    type Same = T;
}
