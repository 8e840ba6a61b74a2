// The programmer's own types.

#[derive(Clone, Differentiable)]
pub struct Grid { pub cells: Vec<f64>, pub width: usize, pub gain: f64 }
impl Grid {
    pub fn cell_of(&self, x: f64) -> usize { if x > self.gain { 0 } else { self.width - 1 } }
}
#[differentiable]
impl Grid {
    pub fn at(&self, i: usize, j: usize) -> f64 { self.cells[i * self.width + j] }
    pub fn at_mut(&mut self, i: usize, j: usize) -> &mut f64 { &mut self.cells[i * self.width + j] }
    pub fn set(&mut self, i: usize, j: usize, value: f64) { self.cells[i * self.width + j] = value; }
    pub fn row(&self, i: usize) -> &[f64] { &self.cells[i * self.width..(i + 1) * self.width] }
    pub fn gain(&self) -> f64 { self.gain }
    pub fn trace(&self) -> f64 { let mut s = 0.0_f64; for i in 0..self.width { s += self.at(i, i) * self.gain(); } s }
    pub fn relax(&mut self) {
        for i in 0..self.width { for j in 1..self.width { self.set(i, j, self.at(i, j - 1) * self.gain() + self.at(j, i)); } }
    }
}
#[differentiable]
impl std::ops::Index<(usize, usize)> for Grid {
    type Output = f64;
    fn index(&self, (i, j): (usize, usize)) -> &f64 { &self.cells[i * self.width + j] }
}
#[differentiable]
impl std::ops::IndexMut<(usize, usize)> for Grid {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut f64 { &mut self.cells[i * self.width + j] }
}

#[differentiable]
pub trait Layer {
    fn apply(&self, x: f64) -> f64;
    fn adjust(&mut self, by: f64);
    fn twice(&self, x: f64) -> f64 { self.apply(self.apply(x).sin()) }
}
#[differentiable]
impl Layer for V2 {
    fn apply(&self, x: f64) -> f64 { self.x * x + self.y }
    fn adjust(&mut self, by: f64) { self.y += by * self.x; }
}
#[differentiable]
impl Layer for Shape {
    fn apply(&self, x: f64) -> f64 { self.area() - x }
    fn adjust(&mut self, by: f64) { *self = Shape::Disc(self.area() * by); }
    fn twice(&self, x: f64) -> f64 { self.area() * x }
}

#[derive(Clone, Copy, Differentiable)]
pub enum Shape { Empty, Disc(f64), Plate { sides: V2, holes: usize }, Ring { inner: f64, outer: f64 } }
#[differentiable]
impl Shape {
    pub fn area(&self) -> f64 {
        match *self {
            Shape::Empty => 0.25,
            Shape::Disc(r) => r * r,
            Shape::Plate { sides, holes } => sides.x * sides.y - (holes as f64),
            Shape::Ring { inner, outer } => outer * outer - inner,
        }
    }
}

#[derive(Clone, Copy, Differentiable)]
pub struct Pair<T>(pub T, pub T);
#[differentiable]
impl<T: Copy + std::ops::Add<Output = T>> Pair<T> {
    pub fn weighted(&self) -> T { self.0 + self.1 + self.1 }
    pub fn exchange(&mut self) { std::mem::swap(&mut self.0, &mut self.1); }
}

#[derive(Clone, Copy, Differentiable)]
pub struct V2 { pub x: f64, pub y: f64 }
#[differentiable]
impl V2 {
    pub fn new(x: f64, y: f64) -> Self { Self { x, y } }
    pub fn dot(self, other: V2) -> f64 { self.x * other.x + self.y * other.y }
    pub fn cross(&self, other: &V2) -> f64 { self.x * other.y - self.y * other.x }
    pub fn length(&self) -> f64 { (self.dot(*self) + 0.5).sqrt() }
    pub fn turned(self, angle: f64) -> V2 { let (s, c) = angle.sin_cos(); V2::new(c * self.x - s * self.y, s * self.x + c * self.y) }
    pub fn larger(self) -> f64 { if self.x > self.y { self.x } else { self.y * 0.5 } }
    pub fn stretch(&mut self, by: f64) { self.x *= by; self.y += self.x; }
}
#[differentiable]
impl std::ops::Add for V2 { type Output = V2; fn add(self, other: V2) -> V2 { V2::new(self.x + other.x, self.y + other.y) } }
#[differentiable]
impl std::ops::Sub<&V2> for &V2 { type Output = V2; fn sub(self, other: &V2) -> V2 { V2 { y: self.y - other.y, x: self.x - other.x } } }
#[differentiable]
impl std::ops::Mul<f64> for V2 { type Output = V2; fn mul(self, k: f64) -> V2 { V2::new(self.x * k, self.y * k) } }
#[differentiable]
impl std::ops::Neg for V2 { type Output = V2; fn neg(self) -> V2 { V2 { x: -self.x, ..self } } }
#[differentiable]
impl std::ops::AddAssign for V2 { fn add_assign(&mut self, other: V2) { self.x += other.x; self.y += other.y; } }
