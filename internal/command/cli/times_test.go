package cli_test

import (
	"testing"

	"github.com/perfrep/perfrep/internal/command/cli"
)

func TestSecondsAreRespelledAsOffsets(t *testing.T) {
	for text, want := range map[string]string{
		"1.5,2": "+1.5,+2", ",2": "+0,+2", "1,2 3,9": "'+1,+2 +3,+9'",
		"6,7": "", "1,101": "", "1,": "", "+1,+2": "", "10%/2": "",
	} {
		times, err := cli.ParseTimes(text)
		if got, _ := times.AsOffsets(100e9, 105e9); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
}
