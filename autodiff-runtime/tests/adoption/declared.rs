//! Types that a marked module takes from declarations, and names that must not mislead it.

#[autodiff_runtime::differentiable]
mod plain {
    pub type Metres = f64;
    pub const DAMPING: Metres = 0.3;

    pub struct Strut {
        pub span: Metres,
        pub joints: i32,
    }

    pub struct Truss(pub Strut, pub f64);

    impl Strut {
        const SLACK: f64 = 0.1;

        fn halves(&self) -> (Self, f64) {
            (Self { span: self.span / 2.0 + Self::SLACK, joints: self.joints + 1 }, self.span.ln())
        }
    }

    fn truss_of(span: Metres, load: f64) -> Truss {
        Truss(Strut { span, joints: 2 }, load)
    }

    pub fn fields_and_results(x: Metres, y: f64) -> f64 {
        let mut truss = truss_of(x, y);
        let (half, log) = truss.0.halves();
        truss.1 *= half.span.powi(half.joints) * DAMPING;
        let mut sum = truss.1;
        sum -= sum * log * {
            sum += y;
            sum
        };
        sum * truss.0.span
    }

    cases!(fields_and_results);
}

#[autodiff_runtime::differentiable]
mod namesakes {
    #[derive(Clone, Copy)]
    pub struct Lever(pub f64, pub f64);

    impl std::ops::Mul<f64> for Lever {
        type Output = f64;
        fn mul(self, by: f64) -> f64 {
            self.0 * by + self.1
        }
    }

    pub mod of_floats {
        pub type Arm = f64;
        pub const PIVOT: Arm = 2.0;

        pub struct Crane {
            pub reach: f64,
        }

        pub fn min(x: f64, y: f64) -> f64 {
            Crane { reach: x * PIVOT }.reach.min(y)
        }
    }

    const PIVOT: Lever = Lever(0.5, 1.0);

    struct Crane {
        reach: Lever,
    }

    fn lift<Arm: std::ops::Mul<f64, Output = f64>>(arm: Arm, load: f64) -> f64 {
        arm * load
    }

    use std::cmp::min;

    pub fn each_name_has_two_meanings(x: f64, y: f64) -> f64 {
        let crane: Crane = Crane { reach: Lever(x, y) };
        crane.reach * x + PIVOT * y + lift(crane.reach, y) * of_floats::min(x, y) + [x, y][min(1, 2)]
    }

    cases!(each_name_has_two_meanings);
}

#[autodiff_runtime::differentiable]
mod awkward {
    #[repr(C, packed)]
    struct Header(u8, f64);

    struct Row([f64]);

    mod sealed {
        pub struct Sample(pub f64);

        impl Sample {
            fn size(&self) -> f64 {
                self.0
            }

            pub fn doubled(&self) -> f64 {
                2.0 * self.size()
            }
        }
    }

    trait Counted {
        fn size(&self) -> usize;
    }

    impl Counted for sealed::Sample {
        fn size(&self) -> usize {
            3
        }
    }

    impl Row {
        fn head(&self) -> f64 {
            self.0[0]
        }
    }

    fn head_of(row: Option<&Row>) -> f64 {
        let Some(row) = row else { return 1.0 };
        let row: &Row = row;
        row.head()
    }

    pub fn packed_unsized_and_hidden(x: f64, y: f64) -> f64 {
        let packed: Header = Header(0, 2.5);
        let hidden: sealed::Sample = sealed::Sample(x);
        packed.1 * hidden.doubled() * y * head_of(None) + hidden.size() as f64 + f64::from(packed.0)
    }

    cases!(packed_unsized_and_hidden);
}

#[autodiff_runtime::differentiable]
mod variants {
    const TWO: f64 = 2.0;

    #[derive(Clone, Copy)]
    enum Spring {
        Linear { rate: f64 },
        Power(f64, i32),
    }

    struct Stretch {
        length: f64,
    }

    impl Spring {
        fn stretched(&self, by: f64) -> Result<(Stretch, f64), String> {
            match self {
                Self::Power(TWO, _) => Err("a special rate".to_owned()),
                Self::Linear { rate } => Ok((Stretch { length: by }, rate * by)),
                Self::Power(rate, power) => Ok((Stretch { length: by.sqrt() }, rate * by.powi(*power))),
            }
        }
    }

    fn stiffen(spring: Option<&mut Spring>, by: f64) {
        if let Some(Spring::Linear { rate } | Spring::Power(rate, _)) = spring {
            *rate *= by;
        }
    }

    fn work(spring: Spring, by: f64) -> Result<f64, String> {
        let (stretch, force) = match spring {
            Spring::Linear { rate } => spring.stretched(by / rate),
            _ => spring.stretched(by),
        }?;
        Ok(stretch.length * force.sin())
    }

    pub fn matched_and_tried(x: f64, y: f64) -> f64 {
        let mut spring = Spring::Power(x, 3);
        stiffen(Some(&mut spring), y * y);
        work(spring, x * x).unwrap_or(x) + work(Spring::Linear { rate: y }, x).unwrap_or(y)
    }

    fn weighed(x: f64, name: Option<&str>, weight: Result<f64, impl std::fmt::Debug>) -> f64 {
        match (name, weight) {
            (Some(name), Ok(weight)) if *name == *"square" => weight * x * x,
            _ => x,
        }
    }

    pub fn types_with_holes(x: f64, y: f64) -> f64 {
        let parsed: Result<f64, _> = "2.5".parse();
        let name: Option<&str> = Some("square");
        let Ok(weight) = parsed else { return y };
        match name {
            Some(text) if *text != *"cube" => weighed(x * weight, name, "0.5".parse::<f64>()) * y,
            _ => y,
        }
    }

    cases!(matched_and_tried types_with_holes);
}
