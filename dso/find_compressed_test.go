package dso_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
)

func TestCompressedModules(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir, "m.c", []byte("int inner(int n) { return n + 1; }"))
	testenv.Run(t, dir, "gcc", "-r", "-nostdlib", "-Wl,--build-id=0x"+oneID, "-o", "m.ko", "m.c")
	plain := testenv.ReadFile(t, dir, "m.ko")
	for tool, suffix := range map[string]string{"gzip": ".gz", "xz": ".xz", "zstd": ".zst"} {
		packed := []byte(testenv.Run(t, dir, tool, "-c", "m.ko"))
		recorded := "/lib/modules/my-mod.ko" + suffix
		for name, c := range map[string]struct {
			files    tree
			path, id string
			want     any
		}{
			"in place":          {tree{recorded: packed}, recorded, oneID, "inner"},
			"compressed since":  {tree{recorded: packed}, strings.TrimSuffix(recorded, suffix), oneID, "inner"},
			"in perf's cache":   {tree{".debug/.build-id/" + oneID[:2] + "/" + oneID[2:] + "/elf": packed}, recorded, oneID, "inner"},
			"another build":     {tree{recorded: packed}, recorded, strings.Repeat("ab", 20), dso.ErrBuildID},
			"cut in the middle": {tree{recorded: packed[:len(packed)/2]}, recorded, oneID, dso.ErrDamaged},
		} {
			t.Run(tool+" "+name, func(t *testing.T) {
				module := recordedModule(c.id)
				module.Path = c.path
				checkSymbol(t, loaderFor(t, dso.Search{SymFS: c.files.Write(t)}, perfdata.Header{}), module, 1, c.want)
			})
		}
		if got, err := dso.Decompress(bytes.NewReader(packed), int64(len(plain))); err != nil || !bytes.Equal(got, plain) {
			t.Errorf("%s at the limit: got %d bytes, error %v", tool, len(got), err)
		}
		if _, err := dso.Decompress(bytes.NewReader(packed), int64(len(plain)-1)); err == nil {
			t.Errorf("%s: no error beyond the limit", tool)
		}
	}
}
