// Indices and constants that change. What is unmarked here is never given a varying value, but for `stash`.

pub fn advance(counter: &mut usize) { *counter += 1; }

pub fn advanced(counter: &mut usize, n: usize) -> usize { *counter += 1; *counter % n }

pub fn turn(index: &mut usize, n: usize) -> usize { *index = (*index + 1) % n; *index }

pub trait Advance { fn advance(&mut self); }
impl Advance for usize { fn advance(&mut self) { *self += 1; } }

pub trait Decay { fn decay(&mut self); }
impl Decay for f64 { fn decay(&mut self) { *self *= 0.75; } }

pub struct Cursor { pub at: usize, pub gain: f64, n: usize }
impl Cursor {
    pub fn new(n: usize) -> Self { Cursor { at: 0, gain: 1.25, n } }
    pub fn step(&mut self) -> usize { self.at = (self.at + 1) % self.n; self.gain *= 0.75; self.at }
    pub fn draw(&mut self) -> f64 { self.step(); self.gain }
    pub fn next(&mut self) -> usize { self.step() }
    pub fn iter(&mut self) -> usize { self.step() }
    pub fn len(&mut self) -> usize { self.step() }
}

/// Changes behind a shared reference.
pub struct Ticker(Cell<usize>);
impl Ticker {
    pub fn new() -> Self { Ticker(Cell::new(0)) }
    pub fn tick(&self) { self.0.set(self.0.get() + 1); }
    pub fn len(&self) -> usize { self.0.get() }
}

#[derive(Clone, Copy, Differentiable)]
pub struct Gain(pub f64);
#[differentiable]
impl Gain { pub fn amplify(&self, x: f64) -> f64 { self.0 * x } }

/// A temporary of this type must end with its statement, or the cell stays borrowed.
#[derive(Differentiable)]
pub struct Reading<'a> { pub scaled: f64, #[no_derivative] gain: std::cell::Ref<'a, f64> }
#[differentiable]
pub fn reading<'a>(#[no_derivative] gain: &'a RefCell<f64>, x: f64) -> Reading<'a> {
    let gain = gain.borrow();
    Reading { scaled: *gain * x, gain }
}

thread_local!(pub static STASH: Cell<f64> = Cell::new(0.0));
pub fn stash(value: f64) { STASH.set(value); }
pub fn stashed() -> f64 { STASH.get() }
pub fn put(cell: &Cell<f64>, value: f64) { cell.set(value); }
