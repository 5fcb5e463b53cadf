package reportcmd

import (
	"strings"
	"testing"
)

func TestBrowserRefusesBranchHistory(t *testing.T) {
	r := New()
	r.browser, r.branches.history = true, true
	if err := r.resolveOptions(nil); err == nil || !strings.Contains(err.Error(), "--tui has no --branch-history") {
		t.Errorf("got %v", err)
	}
}
