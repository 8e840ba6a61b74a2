//! Reprojection error of a distorted pinhole camera, split across modules.

use autodiff_runtime::prelude::*;

mod vision {
    pub mod geometry {
        use autodiff_runtime::prelude::*;

        #[derive(Clone, Copy, Differentiable)]
        pub struct Point3(pub f64, pub f64, pub f64);

        #[differentiable]
        pub fn rotate_about_y(Point3(x, y, z): Point3, angle: f64) -> Point3 {
            let (s, c) = angle.sin_cos();
            Point3(c * x + s * z, y, c * z - s * x)
        }
    }

    mod camera {
        use super::geometry::{self as geo, Point3};
        use autodiff_runtime::prelude::*;

        #[derive(Differentiable)]
        pub struct Lens {
            pub focal: f64,
            pub k1: f64,
        }

        #[derive(Differentiable)]
        pub struct Camera {
            pub lens: Lens,
            pub yaw: f64,
            pub shift: Point3,
        }

        #[differentiable]
        impl Camera {
            pub fn project(&self, world: Point3) -> (f64, f64) {
                let q = geo::rotate_about_y(world, self.yaw);
                let depth = q.2 + self.shift.2;
                let (u, v) = ((q.0 + self.shift.0) / depth, (q.1 + self.shift.1) / depth);
                let scale = self.lens.focal * (1.0 + self.lens.k1 * (u * u + v * v));
                (scale * u, scale * v)
            }
        }
    }

    pub use camera::{Camera, Lens};
}

use vision::{Camera as Pinhole, geometry::Point3};

#[differentiable]
fn objective(p: &[f64]) -> f64 {
    let (focal, k1, yaw) = (p[0], p[1], p[2]);
    let lens = vision::Lens { focal, k1 };
    let shift = Point3(p[3], p[4], p[5]);
    let camera = Pinhole { lens, yaw, shift };
    let mut error = 0.0;
    for &(x, y) in &[(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0)] {
        let (u, v) = camera.project(Point3(x, y, 0.5));
        error += (u - 0.3 * x).powi(2) + (v - 0.3 * y).powi(2);
    }
    error
}

#[test]
fn has_its_derivatives() {
    acceptance::check!(objective, &[1.4, -0.15, 0.2, 0.3, -0.1, 4.0]);
}
