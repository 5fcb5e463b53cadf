package main

import (
	"strings"
	"testing"
)

func TestSymbolSizeOnATimelineWithoutCallChains(t *testing.T) {
	output := reportText(t, "-i", saveLoads(t), "--sort", "symbol_size", "--format", "speedscope")
	if !strings.Contains(output, `"unknown"`) {
		t.Errorf("no frame for the size in:\n%s", output)
	}
}
