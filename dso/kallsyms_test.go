package dso

import (
	"strings"
	"testing"
	"testing/iotest"
)

func TestLiveListIsReadOnlyAsFarAsNeeded(t *testing.T) {
	kernel := strings.Repeat("ffffffff81000000 T _text\n", 100)
	modules := strings.Repeat("ffffffffc0000000 t f\t[m]\n", 100)
	open := func(text string) (*kallsymsFile, *strings.Reader) {
		source := strings.NewReader(text)
		return &kallsymsFile{rest: iotest.OneByteReader(source), live: true}, source
	}

	list, source := open(kernel + modules)
	if text, err := list.read(false); err != nil || !strings.HasPrefix(string(text), kernel) || source.Len() < len(modules)*9/10 {
		t.Errorf("for the kernel: got %d bytes, %v, with %d unread", len(text), err, source.Len())
	}
	if text, err := list.read(true); err != nil || string(text) != kernel+modules {
		t.Errorf("for the modules: got %d bytes, %v", len(text), err)
	}

	list, source = open(strings.Repeat("0000000000000000 T _text\n", 100))
	if _, err := list.read(true); err != nil || source.Len() == 0 {
		t.Errorf("a restricted list: got %v, with %d unread", err, source.Len())
	}
}
