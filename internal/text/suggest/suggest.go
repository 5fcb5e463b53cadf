// Package suggest finds what a mistyped name may have meant.
package suggest

import (
	"cmp"
	"slices"
	"strings"
)

// maxLength bounds the quadratic work of comparing two names.
const maxLength = 128

// Nearest returns up to n distinct names, the most like word first. Case is
// ignored, and a name that holds word counts as one typo away from it.
func Nearest(word string, names []string, n int) []string {
	type candidate struct {
		name     string
		distance int
	}
	word = strings.ToLower(word)
	candidates := make([]candidate, len(names))
	for i, name := range names {
		candidates[i] = candidate{name, typos(word, strings.ToLower(name))}
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(a.distance-b.distance, len(a.name)-len(b.name), strings.Compare(a.name, b.name))
	})
	candidates = slices.Compact(candidates)
	nearest := make([]string, min(n, len(candidates)))
	for i := range nearest {
		nearest[i] = candidates[i].name
	}
	return nearest
}

// Typo returns the name that word is most likely a typo for, if any is close.
func Typo(word string, names []string) (name string, ok bool) {
	nearest := Nearest(word, names, 1)
	if len(nearest) == 0 || typos(strings.ToLower(word), strings.ToLower(nearest[0])) > (len(word)+2)/3 {
		return "", false
	}
	return nearest[0], true
}

// typos counts the mistakes that would turn name into word.
func typos(word, name string) int {
	if word != name && strings.Contains(name, word) {
		return 1
	}
	whole, start := editDistance(word[:min(len(word), maxLength)], name[:min(len(name), maxLength)])
	return min(whole, start+1) // leaving off the end, as of libfoo-1a2b.so, is one typo
}

// editDistance counts the insertions, deletions, changes and swaps of
// neighbours that turn a into b, and the fewest that turn it into a prefix of b.
func editDistance(a, b string) (whole, start int) {
	var rows [3][maxLength + 1]int
	older, above, row := &rows[0], &rows[1], &rows[2]
	for j := range len(b) + 1 {
		above[j] = j
	}
	for i := range len(a) {
		row[0] = i + 1
		for j := range len(b) {
			change := above[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, above[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, above, row = above, row, older
	}
	return above[len(b)], slices.Min(above[:len(b)+1])
}
