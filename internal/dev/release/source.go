package main

import (
	"debug/buildinfo"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// A source is a clone of the commit to release. The version is its only tag,
// which Go stamps into the binaries.
type source struct {
	dir, out string // the clone, and where binaries go
	version  string
}

func cloneHead(scratch, version string) (*source, error) {
	root, err := output(".", nil, "git", "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	if changes, _ := output(".", nil, "git", "status", "--porcelain"); changes != "" {
		log.Print("warning: changes that aren't committed are left out")
	}
	s := &source{filepath.Join(scratch, "src"), filepath.Join(scratch, "bin"), version}
	if _, err := output(".", nil, "git", "clone", "--quiet", "--no-tags", "--config=core.autocrlf=false", strings.TrimSpace(root), s.dir); err != nil {
		return nil, err
	}
	_, err = output(s.dir, nil, "git", "update-ref", "refs/tags/"+version, "HEAD")
	return s, err
}

// describe fills in the release's date and documents.
func (s *source) describe(r *release) error {
	date, err := output(s.dir, nil, "git", "log", "-1", "--no-show-signature", "--format=%cI")
	if err != nil {
		return err
	}
	if r.date, err = time.Parse(time.RFC3339, strings.TrimSpace(date)); err != nil {
		return err
	}
	r.date = r.date.UTC()
	if r.docs, err = s.read("README.md", "LICENSE*", "docs"); err != nil {
		return err
	}
	native, err := s.build(platform{runtime.GOOS, runtime.GOARCH})
	if err != nil {
		return err
	}
	for args, into := range map[string]*[]byte{"man": &r.man, "completion bash": &r.bash, "completion zsh": &r.zsh, "completion fish": &r.fish} {
		text, err := output(s.dir, nil, native, strings.Fields(args)...)
		if err != nil {
			return err
		}
		*into = []byte(text)
	}
	return nil
}

// read returns the committed files that match any of git's patterns.
func (s *source) read(patterns ...string) ([]file, error) {
	names, err := output(s.dir, nil, "git", append([]string{"ls-files", "-z", "--"}, patterns...)...)
	if err != nil {
		return nil, err
	}
	var files []file
	for name := range strings.SplitSeq(strings.TrimSuffix(names, "\x00"), "\x00") {
		data, err := os.ReadFile(filepath.Join(s.dir, name))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: name, data: data})
	}
	return files, nil
}

func (s *source) binary(p platform) (binary, error) {
	b := binary{platform: p}
	path, err := s.build(p)
	if err != nil {
		return b, err
	}
	if b.data, err = os.ReadFile(path); err != nil {
		return b, err
	}
	b.notices, err = notices(s.dir, p)
	return b, err
}

// build returns the path of a static binary without debug information.
func (s *source) build(p platform) (string, error) {
	path := filepath.Join(s.out, p.os+"-"+p.arch, p.programName())
	if _, err := output(s.dir, p.env(), "go", "build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w", "-o", path, "./cmd/"+program); err != nil {
		return "", err
	}
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return "", err
	}
	if info.Main.Version != s.version {
		return "", fmt.Errorf("the binary's version is %s: Go doesn't accept %s for the module %s", info.Main.Version, s.version, info.Main.Path)
	}
	return path, nil
}

// env returns the settings of a build, which override those of the user who releases.
func (p platform) env() []string {
	return []string{
		"GOOS=" + p.os, "GOARCH=" + p.arch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0",
		"GOFLAGS=-mod=readonly", "GOEXPERIMENT=", "GOFIPS140=off", "GOWORK=off",
	}
}

// output runs a program in dir, with more variables, and returns what it prints.
func output(dir string, env []string, name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	cmd.Env = append(cmd.Environ(), env...)
	text, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return string(text), nil
}
