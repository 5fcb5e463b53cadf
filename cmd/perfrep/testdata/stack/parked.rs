// Two threads that wait inside generics, closures and the standard library.
use std::thread;

extern "C" {
    fn prctl(option: i32, ...) -> i32;
}

#[inline(never)]
fn wait<T: std::fmt::Display>(word: T) {
    println!("{word}");
    loop {
        thread::park();
    }
}

fn main() {
    const PR_SET_PTRACER: i32 = 0x59616d61;
    unsafe { prctl(PR_SET_PTRACER, -1isize) };
    thread::spawn(|| wait("ready")).join().unwrap();
}
