package printable

import (
	"fmt"
	"strings"
	"testing"
)

func TestEveryByteInEveryPlace(t *testing.T) {
	for c := range 256 {
		for place := range 18 {
			before, after := strings.Repeat(" ", place), strings.Repeat("~", 17-place)
			s := before + string([]byte{byte(c)}) + after
			want := s
			if c < ' ' || c > '~' {
				want = fmt.Sprintf(`%s\x%02x%s`, before, c, after)
			}
			if got := String(s); got != want {
				t.Fatalf("String(%q) = %q, want %q", s, got, want)
			}
		}
	}
}

func TestUnicode(t *testing.T) {
	for s, want := range map[string]string{
		"größe::計算\ufffd": "größe::計算\ufffd",
		"\u009b2J":        `\xc2\x9b2J`,
		"a\u2028b":        `a\xe2\x80\xa8b`,
		"a\u202eb":        `a\xe2\x80\xaeb`,
	} {
		if got := String(s); got != want {
			t.Errorf("String(%q) = %q, want %q", s, got, want)
		}
	}
}
