package verdict

// SequentialAlpha is the chance of a false alarm that a [Sequence] accepts by default.
const SequentialAlpha = 0.01

// A Sequence is a group-sequential test: it says after which pairs to look at
// the runs so far, and what part of alpha each look may spend. The parts add up
// to 1 however many looks there are. The zero value is ready for use.
type Sequence struct {
	looks int
	next  int // the number of pairs at the next look
}

const (
	// firstLook is the least number of pairs that tell how steady the machine is.
	firstLook = 3
	// looksToSpendHalf is the number of looks that spend half of alpha.
	looksToSpendHalf = 4
)

// Look returns the part to spend on a look at so many pairs, or 0 if none is
// due. Looks grow rarer, since one more pair among many tells little.
func (s *Sequence) Look(pairs int) float64 {
	if pairs < max(s.next, firstLook) {
		return 0
	}
	unspent := s.LastLook()
	s.looks, s.next = s.looks+1, (3*pairs+1)/2
	return unspent - s.LastLook()
}

// LastLook returns the part that is left, for a look after which there is no other.
func (s *Sequence) LastLook() float64 { return looksToSpendHalf / float64(looksToSpendHalf+s.looks) }
