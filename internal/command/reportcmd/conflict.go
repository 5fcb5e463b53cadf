package reportcmd

import "fmt"

// A conflict is something that a view doesn't have.
type conflict struct {
	asked bool
	what  string
}

// refuseConflicts returns an error for the first conflict that an option asked for.
func refuseConflicts(view string, conflicts []conflict) error {
	for _, c := range conflicts {
		if c.asked {
			return fmt.Errorf("%s has no %s", view, c.what)
		}
	}
	return nil
}
