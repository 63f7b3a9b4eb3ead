mod grid {
    #[inline(always)]
    fn touch(cell: &mut u64, x: u64) {
        unsafe { std::ptr::write_volatile(cell, x * 3) }
    }

    pub struct Grid(pub u64);

    impl Grid {
        #[inline(never)]
        pub fn step(&mut self, x: u64) {
            touch(&mut self.0, x);
        }
    }
}

fn main() {
    grid::Grid(0).step(std::env::args().count() as u64);
}
