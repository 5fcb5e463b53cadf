package main

import (
	"crypto/md5"
	"fmt"
	"slices"
	"strings"
	"time"
)

const debControl = `Package: perfrep
Version: %s
Architecture: %s
Maintainer: %s
Installed-Size: %d
Suggests: ca-certificates, linux-perf
Section: devel
Priority: optional
Description: turn Linux perf.data recordings into reports
 perfrep takes the options of perf report and gives its numbers, from the
 files of old and new versions of perf. It also draws flame graphs, compares
 runs to find regressions, and records without perf.
`

const debChangelog = `perfrep (%s) unstable; urgency=medium

  * Release %s.

 -- %s  %s
`

const lintianOverrides = `# One package is to suit every Debian and Ubuntu.
perfrep: statically-linked-binary
# The licences of linked code are given word for word.
perfrep: copyright-file-contains-full-apache-2-license
perfrep: copyright-not-using-common-license-for-apache2
`

// deb returns the Debian package, laid out as deb(5) says. Go and Debian have the same names for both architectures.
func (r *release) deb(b binary) (file, error) {
	files := r.debFiles(b)
	var sums []byte
	kibibytes := 0
	for _, f := range files {
		sums = fmt.Appendf(sums, "%x  %s\n", md5.Sum(f.data), f.name)
		kibibytes += (len(f.data) + 1023) / 1024
	}
	control, err := tarGzOf(under(".", []file{
		{name: "control", data: fmt.Appendf(nil, debControl, r.debVersion(), b.arch, r.maintainer, kibibytes)},
		{name: "md5sums", data: sums},
	}), r.date)
	if err != nil {
		return file{}, err
	}
	data, err := tarGzOf(under(".", files), r.date)
	members := []file{{name: "debian-binary", data: []byte("2.0\n")}, {name: "control.tar.gz", data: control}, {name: "data.tar.gz", data: data}}
	return file{name: fmt.Sprintf("%s_%s_%s.deb", program, r.number(), b.arch), data: arOf(members, r.date)}, err
}

// debVersion marks a prerelease with a tilde, which dpkg orders before the release.
func (r *release) debVersion() string { return strings.Replace(r.number(), "-", "~", 1) }

func (r *release) debFiles(b binary) []file {
	changelog := fmt.Appendf(nil, debChangelog, r.debVersion(), r.version, r.maintainer, r.date.Format(time.RFC1123Z))
	docs := slices.Concat(r.docs, []file{{name: "copyright", data: b.notices}, {name: "changelog.gz", data: gzipOf(changelog)}})
	return append(under("usr/share/doc/"+program, docs),
		file{name: "usr/bin/" + program, data: b.data, executable: true},
		file{name: "usr/share/man/man1/" + program + ".1.gz", data: gzipOf(r.man)},
		file{name: "usr/share/bash-completion/completions/" + program, data: r.bash},
		file{name: "usr/share/zsh/vendor-completions/_" + program, data: r.zsh},
		file{name: "usr/share/fish/vendor_completions.d/" + program + ".fish", data: r.fish},
		file{name: "usr/share/lintian/overrides/" + program, data: []byte(lintianOverrides)},
	)
}
