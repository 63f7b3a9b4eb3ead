// Rust's locks are bare futexes.
use std::sync::{mpsc, Mutex};
use std::{thread, time::Duration};

static SCORES: Mutex<Vec<u32>> = Mutex::new(Vec::new());

#[inline(never)]
fn recount(taken: mpsc::Sender<()>) {
    let mut scores = SCORES.lock().unwrap();
    taken.send(()).unwrap();
    thread::sleep(Duration::from_millis(60));
    scores.push(1);
}

#[inline(never)]
fn add_score() {
    SCORES.lock().unwrap().push(2);
}

fn main() {
    let (taken, told) = mpsc::channel();
    let other = thread::spawn(move || recount(taken));
    told.recv().unwrap();
    add_score();
    other.join().unwrap();
}
