//! Counts primes in two ways, on two threads.
//! Build: rustc -O -g primes.rs

mod sieve {
    pub struct Sieve {
        pub composite: Vec<bool>,
    }

    impl Sieve {
        #[inline(never)]
        pub fn count(&mut self) -> usize {
            self.composite.fill(false);
            let mut primes = 0;
            for n in 2..self.composite.len() {
                if !self.composite[n] {
                    primes += 1;
                    for multiple in self.composite.iter_mut().step_by(n).skip(2) {
                        *multiple = true;
                    }
                }
            }
            primes
        }
    }
}

#[inline(never)]
fn count_by_division(limit: u32) -> usize {
    let mut primes = 0;
    for n in 2..limit {
        let mut divisor = 2;
        while divisor * divisor <= n && n % divisor != 0 {
            divisor += 1;
        }
        primes += usize::from(divisor * divisor > n);
    }
    primes
}

fn main() {
    let divider = std::thread::spawn(|| count_by_division(4_000_000));
    let mut sieve = sieve::Sieve {
        composite: vec![false; 1_000_000],
    };
    let sieved: usize = (0..150).map(|_| sieve.count()).sum();
    println!("{} {}", sieved, divider.join().unwrap());
}
