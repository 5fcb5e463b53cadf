package main

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// packed returns the packages of a made-up release.
func packed(t *testing.T) []file {
	t.Helper()
	r := &release{
		version: "v1.2.3-rc.1", maintainer: "Tests <tests@example.org>", date: time.Date(2024, 5, 6, 7, 8, 10, 0, time.UTC),
		docs: []file{{name: "README.md", data: []byte("odd")}, {name: "docs/ci.md", data: []byte("gate")}},
		man:  []byte(".TH"), bash: []byte("bash"), zsh: []byte("zsh"), fish: []byte("fish"),
	}
	var all []file
	for _, p := range platforms {
		packages, err := r.pack(binary{p, []byte("#!/bin/sh\necho " + p.os + "/" + p.arch), []byte("terms")})
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, packages...)
	}
	return all
}

func TestPackages(t *testing.T) {
	for _, tool := range []string{"dpkg-deb", "gzip", "sha256sum", "tar", "unzip"} {
		testenv.Tool(t, tool)
	}
	dir := t.TempDir()
	if err := publish(dir, packed(t)); err != nil {
		t.Fatal(err)
	}
	for script, want := range map[string]string{
		"sha256sum -c SHA256SUMS | grep -c OK": "6",

		"tar xzf *darwin_arm64.tar.gz; cd perfrep_1.2.3-rc.1_darwin_arm64; ./perfrep; cat docs/ci.md NOTICES.txt perfrep.1 completions/*": "darwin/arm64 gateterms.THzshbashfish",
		"TZ=UTC tar tvzf *linux_arm64.tar.gz | grep README":                                                              "-rw-r--r-- root/root 3 2024-05-06 07:08 perfrep_1.2.3-rc.1_linux_arm64/README.md",
		"unzip -q *.zip; cd perfrep_1.2.3-rc.1_windows_amd64; ./perfrep.exe; cat README.md; date -u -r README.md +%FT%T": "windows/amd64 odd2024-05-06T07:08:10",

		"dpkg-deb -f perfrep_1.2.3-rc.1_arm64.deb Version Architecture":                      "Version: 1.2.3~rc.1 Architecture: arm64",
		"dpkg-deb -R *amd64.deb a; cd a; md5sum --quiet -c DEBIAN/md5sums; usr/bin/perfrep":  "linux/amd64",
		"dpkg-deb -x *arm64.deb b; cd b/usr/share; gzip -dc man/man1/*; cat zsh/*/_perfrep ": ".THzsh",
	} {
		if got := strings.Join(strings.Fields(testenv.Run(t, dir, "sh", "-ec", script)), " "); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestPackingRepeats(t *testing.T) {
	if !reflect.DeepEqual(packed(t), packed(t)) {
		t.Error("two packings differ")
	}
}

func TestNotices(t *testing.T) {
	testenv.Tool(t, "go")
	text, err := notices(testenv.Root(), platforms[0])
	if err != nil {
		t.Fatal(err)
	}
	for part, want := range map[string]bool{
		"==== Go: LICENSE\n\nCopyright 2009 The Go Authors": true,
		"==== github.com/spf13/pflag v":                     true,
		": zstd/internal/xxhash/LICENSE.txt":                true,  // of a package, not its module
		": gzhttp/LICENSE":                                  false, // of a package that isn't linked
		"chromedp":                                          false, // only tests use it
	} {
		if strings.Contains(string(text), part) != want {
			t.Errorf("holding %q: got %v", part, !want)
		}
	}
}
