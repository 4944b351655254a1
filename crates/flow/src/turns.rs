//! Values that wait for their turn, in an order that goes round and round.

const BITS: usize = u64::BITS as usize;

pub struct Turns {
    /// The values by their turns, and the turns by their values.
    order: Vec<u32>,
    turns: Vec<u32>,
    /// A bit for each turn that is due, and one for each of those words that has a bit set.
    due: Vec<u64>,
    filled: Vec<u64>,
    next: usize,
}

impl Turns {
    /// `order` has each value once.
    pub fn new(order: Vec<u32>) -> Self {
        let (mut turns, words) = (vec![0; order.len()], order.len().div_ceil(BITS));
        order.iter().zip(0..).for_each(|(value, turn)| turns[*value as usize] = turn);
        Self { order, turns, due: vec![0; words], filled: vec![0; words.div_ceil(BITS)], next: 0 }
    }

    pub fn add(&mut self, value: u32) {
        let turn = self.turns[value as usize] as usize;
        self.due[turn / BITS] |= 1 << (turn % BITS);
        self.filled[turn / BITS / BITS] |= 1 << (turn / BITS % BITS);
    }

    pub fn take(&mut self) -> Option<u32> {
        let turn = self.first_from(self.next).or_else(|| self.first_from(0))?;
        let word = turn / BITS;
        self.due[word] &= !(1 << (turn % BITS));
        self.filled[word / BITS] &= !(u64::from(self.due[word] == 0) << (word % BITS));
        self.next = turn + 1;
        Some(self.order[turn])
    }

    fn first_from(&self, turn: usize) -> Option<usize> {
        first_in_word(&self.due, turn).or_else(|| {
            let word = turn / BITS + 1;
            let later = (word / BITS + 1..self.filled.len()).map(|at| at * BITS);
            let word = std::iter::once(word).chain(later).find_map(|word| first_in_word(&self.filled, word))?;
            first_in_word(&self.due, word * BITS)
        })
    }
}

/// The first bit that is set, from this one to the end of its word.
fn first_in_word(words: &[u64], bit: usize) -> Option<usize> {
    let rest = words.get(bit / BITS)? >> (bit % BITS);
    (rest != 0).then(|| bit + rest.trailing_zeros() as usize)
}

#[test]
fn the_next_turn_is_the_first_that_is_due_after_the_last() {
    let (mut random, count) = (fastrand::Rng::with_seed(5), 20_000);
    let (mut turns, mut due, mut next) = (Turns::new((0..count).collect()), std::collections::BTreeSet::new(), 0);
    for _ in 0..5000 {
        for value in (0..random.u8(..3)).map(|_| random.u32(..count)) {
            turns.add(value);
            due.insert(value);
        }
        let expected = due.range(next..).next().or(due.first()).copied();
        assert_eq!(turns.take(), expected);
        next = expected.inspect(|value| _ = due.remove(value)).map_or(next, |value| value + 1);
    }
}
