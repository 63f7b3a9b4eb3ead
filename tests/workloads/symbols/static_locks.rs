//! Static locks in Rust. It prints what static_locks.h describes, with no code address.
use std::sync::{Condvar, LazyLock, Mutex, Once, RwLock};

struct Shard {
    _hits: u64,
    lock: RwLock<()>,
}

static COUNTER: Mutex<()> = Mutex::new(());
static PAIR: (Mutex<()>, Condvar) = (Mutex::new(()), Condvar::new());
static SHARDS: [Shard; 4] = [const { Shard { _hits: 0, lock: RwLock::new(()) } }; 4];
static OUTER: Mutex<Option<Shard>> = Mutex::new(Some(Shard { _hits: 0, lock: RwLock::new(()) }));
static LAZY: LazyLock<[Condvar; 3]> = LazyLock::new(Default::default);
static START: Once = Once::new();

extern "C" {
    static __ehdr_start: u8;
}

fn show<T>(lock: &T, name: &str) {
    let base = &raw const __ehdr_start as usize;
    println!("{:x} 0 static_locks::{}", lock as *const T as usize - base, name);
}

fn main() {
    show(&COUNTER, "COUNTER");
    show(&PAIR.1, "PAIR.1");
    show(&SHARDS[2].lock, "SHARDS[2].lock");
    show(&OUTER.lock().unwrap().as_ref().unwrap().lock, "OUTER.lock");
    show(&LAZY[2], "LAZY[2]");
    show(&START, "START");
}
