//! The second partial derivatives of one operation.

use super::{scale, times};

/// `z = f(x, y)`, with the partials `p` and `q`. A function of one float has its integer parameter, if any, as `y`.
#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub p: f64,
    pub q: f64,
}

/// The second partials of an operation in its first two operands. It is linear in any other.
pub enum Curvature {
    Zero,
    /// Those of `x * y`.
    Product,
    /// In `x` twice, in `x` and `y`, and in `y` twice.
    Of(fn(&Point) -> [f64; 3]),
    /// The same, each as two factors. That of `ln` leaves the range of a float for `x` beyond `1e±154`, while its
    /// product with a tangent, which is about as large as `x`, does not.
    Factors(fn(&Point) -> [[f64; 2]; 3]),
    /// Those of `abs`, which are zero but at its apex.
    Size,
    /// Those of `max` or `min`, which are `(x + y ± |x - y|) / 2` with this sign, and so have an apex at a tie.
    Extreme(f64),
    /// Those of `hypot`, which has an apex too.
    Length,
    /// Those of `copysign`, which is a size with a sign.
    Signed,
    /// The point has been replaced by them, in `x`, `y` and `z`.
    Evaluated,
}

/// The second partials of an operation that has run.
#[derive(Clone, Copy)]
pub(crate) struct Curve {
    pub(crate) point: Point,
    pub(crate) curvature: &'static Curvature,
}

impl Curve {
    /// The same, for many uses. Those toward a constant operand are dropped.
    pub(crate) fn evaluated(self, [x, y]: [bool; 2]) -> Self {
        let (factors, is_used) = (self.curvature.factors(&self.point), [x, x && y, y]);
        let factors: [_; 3] = std::array::from_fn(|i| if is_used[i] { factors[i] } else { [0.0; 2] });
        if !factors.iter().all(|&[a, b]| a == 0.0 || b == 0.0 || (a * b).is_normal()) {
            return self;
        }
        let [x, y, z] = factors.map(|[a, b]| scale(a, b));
        Self { point: Point { x, y, z, ..self.point }, curvature: &Curvature::Evaluated }
    }
}

impl Curvature {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn factors(&self, point: &Point) -> [[f64; 2]; 3] {
        let Point { x, y, z, p, q } = *point;
        match self {
            Self::Length if z != 0.0 => [[q, q / z], [-p, q / z], [p, p / z]],
            Self::Zero | Self::Size | Self::Signed | Self::Extreme(_) | Self::Length => [[0.0; 2]; 3],
            Self::Product => [[0.0; 2], [1.0; 2], [0.0; 2]],
            Self::Of(second_partials) => second_partials(point).map(|whole| [whole, 1.0]),
            Self::Factors(factors) => factors(point),
            Self::Evaluated => [[x, 1.0], [y, 1.0], [z, 1.0]],
        }
    }

    /// Which of its three second partials are not zero everywhere.
    pub(crate) fn pattern(&self) -> [bool; 3] {
        match self {
            Self::Zero | Self::Size | Self::Signed => [false; 3],
            Self::Product => [false, true, false],
            _ => [!std::ptr::eq(self, &super::curvatures::div), true, true],
        }
    }

    /// The tangents of an operation's first two partials, given those of its first two operands.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn along(&self, point: Point, [x, y]: [f64; 2]) -> [f64; 2] {
        match self {
            Self::Zero | Self::Size | Self::Signed | Self::Extreme(_) => [0.0; 2],
            Self::Product => [y, x],
            Self::Of(second_partials) => {
                let [xx, xy, yy] = second_partials(&point);
                [scale(x, xx) + scale(y, xy), scale(x, xy) + scale(y, yy)]
            }
            Self::Factors(_) | Self::Length | Self::Evaluated => {
                let factors = self.factors(&point);
                let plain = contract::<false>(factors, [x, y]);
                if (plain[0] + plain[1]).is_nan() { contract_carefully(factors, [x, y]) } else { plain }
            }
        }
    }
}

/// Each tangent meets the factors in turn, so that their product is never formed.
#[cfg_attr(not(debug_assertions), inline(always))]
fn contract<const CAREFUL: bool>([xx, xy, yy]: [[f64; 2]; 3], [x, y]: [f64; 2]) -> [f64; 2] {
    let term = |tangent, [a, b]: [f64; 2]| times::<CAREFUL>(times::<CAREFUL>(tangent, a), b);
    [term(x, xx) + term(y, xy), term(x, xy) + term(y, yy)]
}

#[cold]
fn contract_carefully(factors: [[f64; 2]; 3], tangents: [f64; 2]) -> [f64; 2] {
    contract::<true>(factors, tangents)
}
