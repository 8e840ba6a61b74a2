use autodiff_runtime::prelude::*;

cases! { items |p|
    map: p.iter().map(|x| x * p[0]);
    map_with_a_function: p.iter().copied().map(f64::sin);
    map_with_state: { let mut total = 0.0; p.iter().map(move |x| { total += x; total }) };
    map_runs_for_skipped_items: { let mut total = 0.0; p.iter().map(move |x| { total += x; total }).skip(2) };
    zip: p.iter().zip(&p[1..]).map(|(a, b)| a * b);
    zip_reversed: p.iter().zip(&p[2..]).rev().map(|(a, b)| a * b);
    zip_with_a_constant: p.iter().zip((1..).map(f64::from)).map(|(a, b)| a * b);
    chain: p[3..].iter().chain(&[1.0]).chain(&p[..2]).copied();
    enumerate: p.iter().enumerate().rev().map(|(i, x)| i as f64 * x);
    rev: p.iter().map(|x| x * x).rev();
    skip: p.iter().copied().skip(2);
    take: p.iter().copied().take(2);
    step_by: p.iter().copied().step_by(2);
    fuse: p.iter().copied().fuse();
    cycle: p.iter().map(|x| x * x).cycle().skip(4).take(5);
    cycle_of_owned_items: p.to_vec().into_iter().cycle().take(8);
    cloned: p.iter().cloned();
    cloned_rows: [p.to_vec()].iter().cycle().cloned().take(2).map(|mut row| { row[0] *= row[1]; row[0] });
    filter: p.iter().filter(|x| **x > 0.0).rev().copied();
    filter_map: p.iter().filter_map(|&x| (x > 0.0).then(|| x.ln()));
    skip_while: p.iter().copied().skip_while(|&x| x < 2.0);
    take_while: p.iter().copied().take_while(|&x| x < 2.0);
    map_while: p.iter().map_while(|&x| if x < 2.0 { Some(x * x) } else { None });
    scan: p.iter().scan(p[5], |product, x| { *product *= x; Some(*product) });
    scan_with_a_vec: p.iter().scan(vec![1.0], |seen, &x| { seen.push(x); Some(seen[seen.len() / 2] * x) });
    flatten: p.chunks(2).flatten().rev().copied();
    flatten_options: p.iter().map(|&x| if x > 0.0 { Some(x * x) } else { None }).flatten();
    flat_map_to_an_array: p.iter().flat_map(|&x| [x * x, -x]);
    flat_map_to_a_vec: p.iter().flat_map(|&x| vec![x * x; 2]);
    flat_map_to_an_adaptor: (0..2).flat_map(|i| p.iter().map(move |x| x * p[i]));
    flat_map_to_a_range: p.iter().flat_map(|&x| 0..(x.abs() as usize)).map(|i| p[i]);
    flat_map_to_a_constant: p.iter().flat_map(|_| (0..2).map(|i| i * 2)).map(|i| p[i]);
}

cases! { values |p|
    inspect: { let mut total = 0.0; p.iter().inspect(|x| total += **x * **x).count(); total };
    predicate_with_state: {
        let mut total = 0.0;
        let taken = p.iter().take_while(|x| { total += **x; total < 1.0 }).count();
        total * taken as f64
    };
    by_ref: {
        let mut squares = p.iter().map(|x| x * x);
        let head: f64 = squares.by_ref().take(2).sum();
        head * squares.sum::<f64>()
    };
    clone_of_a_slice_iterator: { let all = p.iter(); all.clone().sum::<f64>() * all.product::<f64>() };
    clone_of_an_adaptor: {
        let squares = p.iter().map(|x| x * x).filter(|&x| x < 4.0);
        squares.clone().sum::<f64>() * squares.product::<f64>()
    };
    peek: {
        let (mut squares, mut total) = (p.iter().map(|x| x * x).peekable(), 0.0);
        while let Some(x) = squares.next() {
            if let Some(following) = squares.peek() { total += x * following }
        }
        total
    };
    peek_in_a_condition: {
        let (mut rest, mut total) = (p.iter().peekable(), 1.0);
        while rest.peek().is_some_and(|x| **x < 2.0) { total *= rest.next().unwrap() }
        total
    };
    peek_mut: { let mut rest = p.iter().copied().peekable(); *rest.peek_mut().unwrap() *= p[1]; rest.sum::<f64>() };
    peek_then_reverse: { let mut rest = p.iter().peekable(); rest.peek(); rest.rev().fold(0.0, |a, x| 2.0 * a + x) };
    next_if: {
        let (mut rest, mut total) = (p.iter().copied().peekable(), 1.0);
        while let Some(x) = rest.next_if(|&x| x < 2.0) { total *= x }
        total + rest.sum::<f64>()
    };
    next_if_eq: { let mut rest = p.iter().copied().peekable(); rest.next_if_eq(&p[0]).unwrap() * rest.sum::<f64>() };
}

#[test]
#[should_panic(expected = "Iterate by reference")]
fn cycling_owned_rows_is_refused() {
    gradient!(|x: f64| vec![vec![x]].into_iter().cycle().take(2).map(|row| row[0]).sum::<f64>(), 1.0);
}
