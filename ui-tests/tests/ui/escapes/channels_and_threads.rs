use autodiff_runtime::prelude::*;
use std::sync::mpsc;
use std::thread;

#[differentiable]
fn channel(x: f64) -> f64 {
    let (sender, receiver) = mpsc::channel();
    sender.send(x * x).unwrap();
    receiver.recv().unwrap() * x
}

#[differentiable]
fn spawned(x: f64) -> f64 {
    thread::spawn(move || x * x).join().unwrap()
}

fn main() {}
