package textfile

import (
	"bufio"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestPlain(t *testing.T) {
	const want = "é\n\nb\n"
	for _, text := range []string{
		want, "\ufeff" + want, "é\r\n\r\nb\r\n", "é\r\rb\r", "é\n\rb\r\n",
		"\xff\xfe\xe9\x00\r\x00\n\x00\n\x00b\x00\n\x00", "\xfe\xff\x00\xe9\x00\n\x00\n\x00b\x00\n",
	} {
		if got, same := string(Plain([]byte(text))), PlainString(text); got != want || same != want {
			t.Errorf("%q: got %q and %q", text, got, same)
		}
	}
	for _, text := range []string{"", "a", "\xff", "not UTF-8: \xe9\xff\xfe\n"} {
		if got := string(Plain([]byte(text))); got != text {
			t.Errorf("%q: got %q", text, got)
		}
	}
	if text := []byte(strings.Repeat(want, 1000)); &Plain(text)[0] != &text[0] {
		t.Error("plain text was copied")
	}
}

func TestScanLines(t *testing.T) {
	const text = "a\r\nb\rc\n\r\n\nd"
	for _, lines := range []*bufio.Scanner{
		bufio.NewScanner(strings.NewReader(text)), bufio.NewScanner(iotest.OneByteReader(strings.NewReader(text))),
	} {
		var got []string
		for lines.Split(ScanLines()); lines.Scan(); {
			got = append(got, lines.Text())
		}
		if want := []string{"a", "b", "c", "", "", "d"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
