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

// A checkout is a clone of the commit to release. The version is its only tag,
// which Go stamps into the binaries.
type checkout struct {
	dir, out string // the clone, and where binaries go
	version  string
}

func cloneHead(scratch, version string) (*checkout, error) {
	root, err := output(".", nil, "git", "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	if changes, _ := output(".", nil, "git", "status", "--porcelain"); changes != "" {
		log.Print("warning: changes that aren't committed are left out")
	}
	c := &checkout{filepath.Join(scratch, "src"), filepath.Join(scratch, "bin"), version}
	if _, err := output(".", nil, "git", "clone", "--quiet", "--no-tags", "--config=core.autocrlf=false", strings.TrimSpace(root), c.dir); err != nil {
		return nil, err
	}
	_, err = output(c.dir, nil, "git", "update-ref", "refs/tags/"+version, "HEAD")
	return c, err
}

// addDateAndDocs fills in the release's date and documents.
func (c *checkout) addDateAndDocs(r *release) error {
	date, err := output(c.dir, nil, "git", "log", "-1", "--no-show-signature", "--format=%cI")
	if err != nil {
		return err
	}
	if r.date, err = time.Parse(time.RFC3339, strings.TrimSpace(date)); err != nil {
		return err
	}
	r.date = r.date.UTC()
	if r.docs, err = c.read("README.md", "LICENSE*", "docs"); err != nil {
		return err
	}
	native, err := c.build(platform{runtime.GOOS, runtime.GOARCH})
	if err != nil {
		return err
	}
	for args, into := range map[string]*[]byte{"man": &r.man, "completion bash": &r.bash, "completion zsh": &r.zsh, "completion fish": &r.fish} {
		text, err := output(c.dir, nil, native, strings.Fields(args)...)
		if err != nil {
			return err
		}
		*into = []byte(text)
	}
	return nil
}

// read returns the committed files that match any of git's patterns.
func (c *checkout) read(patterns ...string) ([]file, error) {
	names, err := output(c.dir, nil, "git", append([]string{"ls-files", "-z", "--"}, patterns...)...)
	if err != nil {
		return nil, err
	}
	var files []file
	for name := range strings.SplitSeq(strings.TrimSuffix(names, "\x00"), "\x00") {
		data, err := os.ReadFile(filepath.Join(c.dir, name))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: name, data: data})
	}
	return files, nil
}

func (c *checkout) binary(p platform) (binary, error) {
	b := binary{platform: p}
	path, err := c.build(p)
	if err != nil {
		return b, err
	}
	if b.data, err = os.ReadFile(path); err != nil {
		return b, err
	}
	b.notices, err = notices(c.dir, p)
	return b, err
}

// build returns the path of a static binary without debug information.
func (c *checkout) build(p platform) (string, error) {
	path := filepath.Join(c.out, p.os+"-"+p.arch, p.programName())
	if _, err := output(c.dir, p.env(), "go", "build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w", "-o", path, "./cmd/"+program); err != nil {
		return "", err
	}
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return "", err
	}
	if info.Main.Version != c.version {
		return "", fmt.Errorf("the binary's version is %s: Go doesn't accept %s for the module %s", info.Main.Version, c.version, info.Main.Path)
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
