package reportcmd

import (
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/command/cli"
)

// filtersGiven has the options that leave samples or frames out, as they were typed, for a page to show.
type filtersGiven []string

// noting returns options that also add themselves to the list. The last use of each wins.
func (f *filtersGiven) noting(options ...cli.Option) []cli.Option {
	for i, o := range options {
		name := "--" + o.Name
		options[i].Set = func(value string) error {
			*f = slices.DeleteFunc(*f, func(given string) bool { return strings.HasPrefix(given+" ", name+" ") })
			if o.Value != "" {
				*f = append(*f, name+" "+value)
			} else if value != o.Negated {
				*f = append(*f, name)
			}
			return o.Set(value)
		}
	}
	return options
}
