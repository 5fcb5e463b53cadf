package record

import (
	"os"
	"slices"
	"testing"
	"time"
)

func TestParseDelay(t *testing.T) {
	const ms = time.Millisecond
	for text, want := range map[string][]Window{
		"0": nil, "500": {{From: 500 * ms}}, "0-5": {{0, 5 * ms}}, "10-20,30-40": {{10 * ms, 20 * ms}, {30 * ms, 40 * ms}},
	} {
		if got, err := ParseDelay(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, bad := range []string{"", "-1", "-2", "1s", "5-5", "5-", "1-5,3-8", "1-5,9"} {
		if _, err := ParseDelay(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestParseBufferSize(t *testing.T) {
	page := os.Getpagesize()
	for text, want := range map[string]int{
		"0": page, "1B": page, "3": 4 * page, "128": 128 * page, "100K": 128 << 10, "16m": 16 << 20, "1G": 1 << 30, "8,64": 8 * page, ",64": 0,
	} {
		if got, err := ParseBufferSize(text); err != nil || got != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, bad := range []string{"", "K", "-1", "1.5M", "2G", "1KB"} {
		if _, err := ParseBufferSize(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
