mod oracle;
mod subject;

use library::FLOAT::{Case, Entry, Rows, Sides, judge};

/// Only a call that is not through an object records whole formulas.
fn jacobian(case: Case, point: &Rows) -> Vec<Entry> {
    autodiff_runtime::jacobian!(subject::drive_directly::<0>, case, &point[..], &point[..]).into_vec()
}

fn main() {
    library::FLOAT::main(|program| judge(&Sides(&subject::These::<0>, &oracle::These::<0>, jacobian), program));
}
