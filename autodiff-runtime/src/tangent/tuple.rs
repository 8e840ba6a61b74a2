//! Tuples of tangents, as operators and rules return them: bare if there is only one.

pub trait Tuple {
    type UnwrappedSingle;
    fn unwrap_single(self) -> Self::UnwrappedSingle;
}

#[diagnostic::on_unimplemented(
    message = "an operator returns the tangents of 12 arguments at most",
    note = "group the arguments in an array or a struct"
)]
pub trait Prepend<First> {
    type Longer: Tuple;
    fn prepend(self, first: First) -> Self::Longer;
    fn split(longer: Self::Longer) -> (First, Self);
}

macro_rules! tuples {
    ($(($($name:ident $position:tt),*))*) => { $(tuples!(@one $($name $position)*);)* };
    (@one) => { tuples!(@whole); };
    (@one $only:ident 0) => {
        impl<$only> Tuple for ($only,) {
            type UnwrappedSingle = $only;
            fn unwrap_single(self) -> $only {
                self.0
            }
        }
        tuples!(@prepend $only);
    };
    (@one $($name:ident $position:tt)*) => {
        tuples!(@whole $($name)*);
        tuples!(@prepend $($name)*);
    };
    (@whole $($name:ident)*) => {
        impl<$($name),*> Tuple for ($($name,)*) {
            type UnwrappedSingle = Self;
            fn unwrap_single(self) -> Self {
                self
            }
        }
    };
    (@prepend $first:ident $($rest:ident)*) => {
        impl<$first, $($rest),*> Prepend<$first> for ($($rest,)*) {
            type Longer = ($first, $($rest,)*);
            #[allow(non_snake_case, reason = "the fields are named after their types")]
            fn prepend(self, first: $first) -> Self::Longer {
                let ($($rest,)*) = self;
                (first, $($rest,)*)
            }
            #[allow(non_snake_case, reason = "as above")]
            fn split((first, $($rest,)*): Self::Longer) -> ($first, Self) {
                (first, ($($rest,)*))
            }
        }
    };
}
crate::for_tuples!(tuples);
