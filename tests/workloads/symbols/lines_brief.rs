//! One costly line.

#[inline(never)]
fn spin(mut x: f64) -> f64 {
    // A remark.
    for _ in 0..20_000_000 {
        x = 1000003.0 / (x + 7.0); // case: hot
    }
    x
}

fn main() {
    let x = spin(std::env::args().count() as f64); // case: call
    println!("{}", x);
}
