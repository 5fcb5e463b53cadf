// Package eventname tells which names of events mean the same, and what --event picks.
package eventname

import (
	"cmp"
	"slices"
	"strings"
)

// An Identity is what an event counts, whatever way it was sampled.
type Identity struct {
	What  string // empty when unknown
	Scope string // of u, k and h, where it counts; empty for everywhere
}

var aliases = map[string]string{
	"cpu-cycles": "cycles", "branch-instructions": "branches", "faults": "page-faults",
	"cs": "context-switches", "migrations": "cpu-migrations",
}

// samplingTerms are the settings between an event's slashes that don't change what it counts.
var samplingTerms = []string{"period", "freq", "call-graph", "stack-size", "max-stack", "time", "inherit", "no-inherit"}

// Identify reads a name such as cycles:ppp, cpu_core/cycles/Pu or cpu-clock/freq=99/.
// It also returns the PMU, if that is a processor's.
func Identify(name string) (id Identity, pmu string) {
	const modifierLetters = "ukhIGHpPSDWebRX"
	what, modifiers := name, ""
	if i := strings.LastIndexAny(name, ":/"); i >= 0 && strings.Trim(name[i+1:], modifierLetters) == "" {
		what, modifiers = strings.TrimSuffix(name[:i], "/"), name[i+1:]
	}
	if prefix, list, ok := strings.Cut(what, "/"); ok {
		list, inner, _ := strings.Cut(list, ":") // as in cpu_core/cycles:P/
		modifiers += inner
		terms := slices.DeleteFunc(strings.Split(list, ","), func(term string) bool {
			key, _, _ := strings.Cut(term, "=")
			return key == "" || slices.Contains(samplingTerms, key)
		})
		switch what = strings.Join(terms, ","); {
		case what == "":
			what = prefix
		case prefix == "cpu" || strings.HasPrefix(prefix, "cpu_") || strings.HasPrefix(prefix, "armv"):
			pmu = prefix
		default:
			what = prefix + "/" + what + "/"
		}
	}
	id.What = cmp.Or(aliases[what], what)
	for _, level := range "ukh" {
		if strings.ContainsRune(modifiers, level) {
			id.Scope += string(level)
		}
	}
	if strings.HasPrefix(id.Scope, "uk") {
		id.Scope = ""
	}
	return id, pmu
}

func (id Identity) String() string { return strings.TrimSuffix(id.What+":"+id.Scope, ":") }

// Covers reports whether asking for id allows another event. Without u or k it allows any scope.
func (id Identity) Covers(other Identity) bool {
	return id.What == other.What && (id.Scope == "" || id.Scope == other.Scope)
}

// Pick returns the one of names that wanted means: itself, or the only one that
// adds modifiers to it, or else the only one that it covers.
func Pick(names []string, wanted string) (name string, ok bool) {
	if slices.Contains(names, wanted) {
		return wanted, true
	}
	id, pmu := Identify(wanted)
	var longer, covered []string
	for _, name := range names {
		if strings.HasPrefix(name, wanted+":") || strings.HasPrefix(name, wanted+"/") {
			longer = append(longer, name)
		}
		if other, otherPMU := Identify(name); id.Covers(other) && (pmu == "" || otherPMU == "" || pmu == otherPMU) {
			covered = append(covered, name)
		}
	}
	for _, matches := range [][]string{longer, covered} {
		if len(matches) == 1 {
			return matches[0], true
		}
	}
	return "", false
}
