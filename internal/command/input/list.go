package input

import (
	"fmt"
	"io"

	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// A ListFunc reads a recording to its end, and writes what it found.
type ListFunc func(io.Writer, *perfdata.Reader) error

// List calls list for each recording, and warns of any damage.
func (in *Recordings) List(c *console.Console, w io.Writer, list ListFunc) (status console.Status, err error) {
	err = in.eachUnderItsName(c, w, func(one *Recordings) error {
		r := one.Source.Reader
		err := list(w, r)
		damage := r.Damage()
		if one.Source.Damage != nil {
			damage = append([]error{one.Source.Damage}, damage...)
		}
		status = max(status, one.reportDamage(c, r, &profile.Profile{Damage: damage}))
		return err
	})
	return status, err
}

// ListAhead is List for recordings that are still to be read, which needs Reread. It leaves damage to that read.
func (in *Recordings) ListAhead(c *console.Console, w io.Writer, list ListFunc) error {
	return in.eachUnderItsName(c, w, func(one *Recordings) error {
		r, err := one.Source.Reopen()
		if err != nil {
			return err
		}
		defer r.Close()
		return list(w, r)
	})
}

// eachUnderItsName calls use for each recording. If there are several, a comment names each first.
func (in *Recordings) eachUnderItsName(c *console.Console, w io.Writer, use func(one *Recordings) error) error {
	if in.merged == nil {
		return in.Explain(use(in))
	}
	for _, path := range in.paths() {
		err := in.withRecording(c, path, func(one *Recordings) error {
			if _, err := fmt.Fprintf(w, "# %s\n", printable.String(one.Name())); err != nil {
				return err
			}
			return use(one)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
