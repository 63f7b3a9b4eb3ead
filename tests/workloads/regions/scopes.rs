// A Barrier, and scopes that end in each way: with a wait for the slowest thread, and with none as
// their creator comes last. Prints spans as truth.h does.
use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

#[inline(never)]
fn step(name: &str, origin: Instant, ms: u64) {
    let begin = Instant::now();
    let mut x = 1u64;
    while begin.elapsed() < Duration::from_millis(ms) {
        for _ in 0..20000 {
            x = unsafe { std::ptr::read_volatile(&x) } ^ 3;
        }
    }
    let (begin, end) = ((begin - origin).as_secs_f64(), origin.elapsed().as_secs_f64());
    println!(r#"{{"name":"{}","tid":0,"begin":{},"end":{},"cpu":0}}"#, name, begin, end);
}

#[inline(never)]
fn phases(origin: Instant) {
    let gate = Barrier::new(2);
    thread::scope(|scope| {
        for id in 0..2 {
            let gate = &gate;
            scope.spawn(move || {
                for round in 0..8 {
                    step("phases", origin, if (round + id) % 2 == 0 { 2 } else { 14 });
                    gate.wait();
                }
            });
        }
    });
}

#[inline(never)]
fn waits(origin: Instant) {
    thread::scope(|scope| {
        scope.spawn(|| step("waits", origin, 2));
        scope.spawn(|| step("waits", origin, 20));
    });
}

#[inline(never)]
fn helps(origin: Instant) {
    thread::scope(|scope| {
        scope.spawn(|| step("helps", origin, 5));
        step("helps", origin, 50);
    });
}

fn main() {
    let origin = Instant::now();
    phases(origin);
    for _ in 0..3 {
        waits(origin);
        helps(origin);
    }
}
