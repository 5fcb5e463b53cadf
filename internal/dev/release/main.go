// Release builds the archives, Debian packages and checksums of a release.
//
// Usage:
//
//	go run ./internal/dev/release [-o DIR] [-maintainer 'NAME <ADDRESS>'] vX.Y.Z
//
// It builds the commit at HEAD, never the work tree. One commit, version and
// Go toolchain always give the same bytes.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const program = "perfrep"

// A platform is what a binary is built for.
type platform struct{ os, arch string }

var platforms = []platform{{"linux", "amd64"}, {"linux", "arm64"}, {"darwin", "arm64"}, {"windows", "amd64"}}

// A file is a member of an archive, or an archive itself.
type file struct {
	name       string // with slashes
	data       []byte
	executable bool
}

// A release is what the packages of all platforms share.
type release struct {
	version    string // such as v1.2.3
	maintainer string
	date       time.Time // of the commit, and so of every file

	docs            []file // README.md and docs/
	man             []byte
	bash, zsh, fish []byte
}

// A binary is the program for one platform, with the licences of all that is linked into it.
type binary struct {
	platform
	data, notices []byte
}

var versionPattern = regexp.MustCompile(`^v\d+\.\d+\.\d+(-[0-9A-Za-z.]+)?$`)

func main() {
	log.SetFlags(0)
	log.SetPrefix("release: ")
	dir := flag.String("o", "dist", "the `folder` to write to")
	maintainer := flag.String("maintainer", "The perfrep project", "the Debian packages' maintainer, as 'NAME <ADDRESS>'")
	flag.Parse()
	if flag.NArg() != 1 || !versionPattern.MatchString(flag.Arg(0)) {
		log.Fatal("give one version, such as v1.2.3 or v1.2.3-rc.1, after any options")
	}
	if err := run(&release{version: flag.Arg(0), maintainer: *maintainer}, *dir); err != nil {
		log.Fatal(err)
	}
}

func run(r *release, dir string) error {
	scratch, err := os.MkdirTemp("", program+"-release-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	src, err := cloneHead(scratch, r.version)
	if err != nil {
		return err
	}
	if err := src.addDateAndDocs(r); err != nil {
		return err
	}
	var packages []file
	for _, p := range platforms {
		log.Printf("building for %s/%s", p.os, p.arch)
		b, err := src.binary(p)
		if err != nil {
			return err
		}
		packed, err := r.pack(b)
		if err != nil {
			return err
		}
		packages = append(packages, packed...)
	}
	return publish(dir, packages)
}

// pack returns the packages of one platform.
func (r *release) pack(b binary) ([]file, error) {
	name := fmt.Sprintf("%s_%s_%s_%s", program, r.number(), b.os, b.arch)
	files := under(name, r.archiveFiles(b))
	if b.os == "windows" {
		data, err := zipOf(files, r.date)
		return []file{{name: name + ".zip", data: data}}, err
	}
	data, err := tarGzOf(files, r.date)
	packages := []file{{name: name + ".tar.gz", data: data}}
	if err != nil || b.os != "linux" {
		return packages, err
	}
	deb, err := r.deb(b)
	return append(packages, deb), err
}

// number returns the version without its v.
func (r *release) number() string { return strings.TrimPrefix(r.version, "v") }

func (r *release) archiveFiles(b binary) []file {
	return slices.Concat(r.docs, []file{
		{name: b.programName(), data: b.data, executable: true},
		{name: "NOTICES.txt", data: b.notices},
		{name: program + ".1", data: r.man},
		{name: "completions/" + program + ".bash", data: r.bash},
		{name: "completions/_" + program, data: r.zsh},
		{name: "completions/" + program + ".fish", data: r.fish},
	})
}

func (p platform) programName() string {
	if p.os == "windows" {
		return program + ".exe"
	}
	return program
}

// publish writes the packages, and their checksums, into dir.
func publish(dir string, packages []file) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	sums := file{name: "SHA256SUMS"}
	for _, f := range packages {
		sums.data = fmt.Appendf(sums.data, "%x  %s\n", sha256.Sum256(f.data), f.name)
	}
	for _, f := range append(packages, sums) {
		path := filepath.Join(dir, f.name)
		if err := os.WriteFile(path, f.data, 0o644); err != nil {
			return err
		}
		fmt.Println(path)
	}
	return nil
}
