//! Two functions of one float, whose results are a tuple.

use super::invocation::{Adjoints, Invocation};
use super::kind::{Adjoint, Flat, Kinds, Real, Slots};
use super::route::{Part, assemble_in, route_within};
use super::{Back, Way};
use crate::Scalar;
use crate::shadow::tag::Tag;
use crate::shadow::{Dual, Place};
use std::mem::offset_of;

pub struct Pair<First, Second>(pub First, pub Second);

#[cfg_attr(not(debug_assertions), inline(always))]
fn fields<F>(pair: Place<(F, F)>) -> [Place<F>; 2] {
    [pair.field(offset_of!((F, F), 0)), pair.field(offset_of!((F, F), 1))]
}

impl<F: Scalar, First, Second> Invocation for Pair<First, Second>
where
    First: Invocation<Out = F, Outcome = Real>,
    Second: Invocation<Out = F, Outcome = Real>,
{
    type Out = (F, F);
    type Operands = (Real, Slots);
    type Outcome = Flat<(F, F)>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn invoke<const VARYING: u64>(self, way: Way) -> Dual<(F, F)> {
        let (first, second) = (self.0.invoke::<1>(way), self.1.invoke::<1>(way));
        assemble_in((first.value, second.value), way, |whole, way| {
            let (route, places) =
                (route_within(whole, false, (Tag::<Self::Outcome>, Tag::<Real>), way), fields(whole));
            route.put(places[0], first.shadow);
            route.put(places[1], second.shadow);
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<const VARYING: u64>(back: &mut Back, result: &Adjoint<Self::Outcome>) -> Adjoints<Self> {
        let (mut whole, places) = (result.copy::<Self::Outcome>(), fields(result.origin(Tag::<(F, F)>)));
        let [mut first, mut second, mut operand] = [(); 3].map(|()| Adjoint::zero(Tag::<Real>));
        back.put(Part::of(places[1]), &mut whole, &mut second);
        back.put(Part::of(places[0]), &mut whole, &mut first);
        operand.add(0, &Second::Operands::split(Second::pull::<1>(back, &second)).0);
        operand.add(0, &First::Operands::split(First::pull::<1>(back, &first)).0);
        (operand, ())
    }
}
