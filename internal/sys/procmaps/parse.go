package procmaps

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/perfrep/perfrep/internal/addr"
)

// Parse returns the mappings in the text of a maps file, in order of address
// and without overlaps.
func Parse(text []byte) ([]Mapping, error) {
	const typicalLine = 80
	mappings := make([]Mapping, 0, len(text)/typicalLine)
	number := 0
	for line := range strings.Lines(string(text)) {
		number++
		m, ok := parseLine(strings.TrimSuffix(line, "\n"))
		if !ok {
			return nil, fmt.Errorf("line %d is not a mapping: %.100q", number, line)
		}
		mappings = supersede(mappings, m)
	}
	return mappings, nil
}

// supersede appends m. The kernel hands out the text in pieces, between which
// the process runs on, so m may be a later state of what was listed before it.
func supersede(mappings []Mapping, m Mapping) []Mapping {
	n := len(mappings)
	for n > 0 && mappings[n-1].Start >= m.Start {
		n--
	}
	if n > 0 {
		mappings[n-1].End = min(mappings[n-1].End, m.Start)
	}
	return append(mappings[:n], m)
}

// parseLine reads "START-END PERMS OFFSET MAJOR:MINOR INODE   PATH".
func parseLine(line string) (m Mapping, ok bool) {
	ok = true
	field := func(end string) (text string) {
		text, line, _ = strings.Cut(line, end)
		return text
	}
	number := func(end string, base, bits int) uint64 {
		value, err := strconv.ParseUint(field(end), base, bits)
		ok = ok && err == nil
		return value
	}
	m.Start = addr.Virtual(number("-", 16, 64))
	m.End = addr.Virtual(number(" ", 16, 64))
	perms := field(" ")
	m.Offset = addr.Offset(number(" ", 16, 64))
	major := number(":", 16, 32)
	m.Device = major<<32 | number(" ", 16, 32)
	m.Inode = number(" ", 10, 64)
	m.Path = strings.TrimLeft(line, " ")
	if !ok || len(perms) != len("rwxp") || m.Start >= m.End {
		return Mapping{}, false
	}
	m.Read, m.Write, m.Exec, m.Shared = perms[0] == 'r', perms[1] == 'w', perms[2] == 'x', perms[3] == 's'
	return m, true
}
