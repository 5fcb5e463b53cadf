//! Ranks made-up words. Most of the time is in inlined iterators and collections.
use std::collections::{BTreeMap, HashMap};

fn word(seed: u64) -> String {
    let bits = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (0..2 + seed % 4).map(|i| (b'a' + (bits >> (24 + 8 * i)) as u8 % 26) as char).collect()
}

fn main() {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for word in (0..100_000).map(word) {
        *counts.entry(word).or_default() += 1;
    }
    let mut anagrams: BTreeMap<Vec<char>, Vec<&str>> = BTreeMap::new();
    for word in counts.keys() {
        let mut letters: Vec<char> = word.chars().collect();
        letters.sort_unstable();
        anagrams.entry(letters).or_default().push(word);
    }
    let mut ranked: Vec<(usize, String)> = anagrams
        .values()
        .map(|words| (words.iter().map(|&word| counts[word]).sum(), words.join(" ")))
        .collect();
    ranked.sort();
    println!("{:?}", ranked.last());
}
