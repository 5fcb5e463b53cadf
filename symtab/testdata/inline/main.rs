fn main() {
    let total: usize = std::env::args().map(|a| a.len()).filter(|n| n % 2 == 1).sum();
    std::process::exit(total as i32);
}
