//! The methods of generators, and those that every distribution has.

use super::draws::{Drawn, draw, draw_within};
use crate::Differentiable;
use crate::differentiable::discrete::{Discrete, discrete};
use crate::interop::probability::inert;
use crate::rules::iterator::{Tracked, track};
use crate::shadow::Dual;
use crate::step::complete;
use autodiff_macros::rules;
use rand::distr::uniform::{SampleRange, SampleUniform};
use rand::distr::{Distribution, StandardUniform};
use rand::rngs::{SmallRng, StdRng, ThreadRng, Xoshiro128PlusPlus, Xoshiro256PlusPlus};
use rand::{Fill, Rng, RngExt, SeedableRng};
use std::iter::repeat_with;

inert!(SmallRng, StdRng, ThreadRng, Xoshiro128PlusPlus, Xoshiro256PlusPlus, dyn Rng + '_);

// So a function that is given nothing else that may vary needs no derivative.
discrete! {
    [] &mut SmallRng, &mut StdRng, &mut ThreadRng, &mut Xoshiro128PlusPlus, &mut Xoshiro256PlusPlus;
}

/// The operand of a call that holds the parameters.
const RECEIVER: u64 = 0b01;
const ARGUMENT: u64 = 0b10;

#[inline]
fn samples<D: Distribution<T>, T: Differentiable>(
    law: Dual<D>,
    mut rng: impl Rng,
) -> Dual<Tracked<impl Iterator<Item = Dual<T>>>> {
    track(repeat_with(move || complete(draw::<_, _, _, RECEIVER>(&law.value, law.slot().place(), &mut rng))))
}

#[rules(Distribution<T> + Sized)]
impl<D: Distribution<T>, T: Differentiable> DistributionRules<T> for D {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sample<R: Rng + ?Sized>(this: Dual<&Self>, rng: Dual<&mut R>) -> Drawn<T, RECEIVER> {
        draw(this.value, this.place(), rng.value)
    }

    fn sample_iter<R: Rng>(this: Dual<Self>, rng: Dual<R>) -> Dual<Tracked<impl Iterator<Item = Dual<T>>>> {
        samples(this, rng.value)
    }
}

#[rules(Rng)]
impl<R: Rng + ?Sized> RngRules for R {
    fn next_u32(&mut self) -> u32;
    fn next_u64(&mut self) -> u64;
    fn fill_bytes(&mut self, bytes: &mut [u8]);
    fn random_bool(&mut self, p: f64) -> bool;
    fn random_ratio(&mut self, numerator: u32, denominator: u32) -> bool;

    fn random<T>(&mut self) -> T
    where
        StandardUniform: Distribution<T>;

    fn fill<T: Fill + Discrete>(&mut self, integers: &mut [T]);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn random_range<T, S>(this: Dual<&mut Self>, range: Dual<S>) -> Drawn<T, ARGUMENT>
    where
        T: SampleUniform,
        S: SampleRange<T>,
    {
        draw_within(range, this.value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sample<T: Differentiable, D: Distribution<T>>(
        this: Dual<&mut Self>,
        law: Dual<D>,
    ) -> Drawn<T, ARGUMENT> {
        draw(&law.value, law.slot().place(), this.value)
    }

    fn sample_iter<T, D>(this: Dual<Self>, law: Dual<D>) -> Dual<Tracked<impl Iterator<Item = Dual<T>>>>
    where
        T: Differentiable,
        D: Distribution<T>,
        Self: Sized,
    {
        samples(law, this.value)
    }

    fn random_iter<T>(this: Dual<Self>) -> Dual<Tracked<impl Iterator<Item = Dual<T>>>>
    where
        StandardUniform: Distribution<T>,
        Self: Sized,
    {
        track(this.value.random_iter().map(Dual::constant))
    }
}

#[rules(SeedableRng)]
impl<S: SeedableRng> SeedRules for S {
    fn seed_from_u64(state: u64) -> Self;
    fn from_seed(seed: Self::Seed) -> Self;
    fn from_rng<R: Rng + ?Sized>(rng: &mut R) -> Self;
}
