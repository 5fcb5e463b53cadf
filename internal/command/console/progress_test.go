package console

import "testing"

func TestProgressLine(t *testing.T) {
	var progress ReadProgress
	progress.Set(50e6, 200e6)
	if got, want := progress.String(), "Reading:  25% [=======                       ] of 200 MB"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := (&progressLine{text: progress.String}).fit(14); got != "Reading:  25%" {
		t.Errorf("on a narrow terminal: %q", got)
	}
}
