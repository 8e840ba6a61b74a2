//! Builders and tables.

#[autodiff_runtime::differentiable]
mod built {
    #[derive(Default)]
    pub struct Spring {
        stiffness: f64,
        coils: u32,
    }

    impl Spring {
        fn stiffness(&mut self, stiffness: f64) -> &mut Self {
            self.stiffness = stiffness;
            self
        }

        fn coils(&mut self, coils: u32) -> &mut Self {
            self.coils = coils;
            self
        }

        fn rate(&self) -> f64 {
            self.stiffness / f64::from(self.coils)
        }
    }

    pub fn setters_in_a_chain(x: f64, y: f64) -> f64 {
        let mut named = Spring::default();
        named.coils(2).stiffness(x * x);
        named.rate() * Spring::default().coils(3).stiffness(y).rate()
    }

    /// It has the name of a setter.
    pub struct Catalogue;

    #[no_derivative]
    impl Catalogue {
        fn open() -> Self {
            Self
        }

        fn stiffness(&self) -> f64 {
            4.0
        }
    }

    pub fn a_constant_with_the_name_of_a_setter(x: f64, y: f64) -> f64 {
        Catalogue::open().stiffness() * x * y
    }

    fn weights() -> &'static [f64] {
        static WEIGHTS: std::sync::OnceLock<Vec<f64>> = std::sync::OnceLock::new();
        WEIGHTS.get_or_init(|| vec![0.5, 0.25])
    }

    pub fn a_table_that_is_made_once(x: f64, y: f64) -> f64 {
        weights()[0] * x * x + weights()[1] * y
    }

    cases!(setters_in_a_chain a_constant_with_the_name_of_a_setter a_table_that_is_made_once);
}
