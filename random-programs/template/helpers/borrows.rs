// Ways to write to a float that the caller's text does not show.

#[differentiable]
pub fn blend(target: &mut f64, by: f64) { *target = *target * 0.5 + by; }

#[differentiable]
pub fn blend_some(target: Option<&mut f64>, by: f64) { if let Some(target) = target { *target = *target * by; } }

#[differentiable]
pub fn scale_all<'a, I: Iterator<Item = &'a mut f64>>(items: I, by: f64) { for item in items { *item *= by; } }

#[differentiable]
pub fn pour(holder: Holder, by: f64) { *holder.slot -= by * 0.5; }

#[differentiable]
pub fn nudge_any<T: Nudge>(mut target: T, by: f64) { target.nudge(by); }

#[differentiable]
pub fn apply_to<F: FnMut(f64)>(mut function: F, by: f64) { function(by); }

#[differentiable]
pub fn spend(target: &mut f64, by: f64) -> bool { *target -= by; *target > 0.0 }

#[differentiable]
pub fn halved(target: &mut f64) -> f64 { *target *= 0.5; *target }

#[differentiable]
pub fn hold(slot: &mut f64) -> Holder { Holder { slot } }

#[differentiable]
pub trait Nudge { fn nudge(&mut self, by: f64); }
#[differentiable]
impl Nudge for f64 { fn nudge(&mut self, by: f64) { *self += 0.25 * (by - *self); } }
#[differentiable]
impl Nudge for Holder<'_> { fn nudge(&mut self, by: f64) { *self.slot *= by; } }

#[derive(Differentiable)]
pub struct Holder<'a> { pub slot: &'a mut f64 }
#[differentiable]
impl<'a> Holder<'a> {
    pub fn deposit(self, by: f64) { *self.slot += by * by; }
    pub fn open(self) -> &'a mut f64 { self.slot }
}
#[differentiable]
impl<'a> std::ops::Shl<f64> for Holder<'a> {
    type Output = Holder<'a>;
    fn shl(self, by: f64) -> Holder<'a> { *self.slot += by; self }
}
#[differentiable]
impl std::ops::SubAssign<f64> for Holder<'_> { fn sub_assign(&mut self, by: f64) { *self.slot -= by; } }

#[derive(Differentiable)]
pub struct Wrapper<T> { pub inner: T }
