package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents|third_party_licenses)(\.(txt|md))?$`)

// A module is other people's code that the program links.
type module struct {
	dir     string
	folders map[string]bool // of its linked packages and their parents, relative to dir
}

// notices returns the licences of all that the program in dir links on a platform.
func notices(dir string, p platform) ([]byte, error) {
	modules, err := linkedModules(dir, p)
	if err != nil {
		return nil, err
	}
	text := fmt.Appendf(nil, "%s holds code of the following projects, under these terms.\n", program)
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		files, err := modules[name].notices()
		if err != nil {
			return nil, err
		}
		if len(files) == 0 {
			return nil, fmt.Errorf("%s has no licence file in %s", name, modules[name].dir)
		}
		for _, f := range files {
			text = fmt.Appendf(text, "\n==== %s: %s\n\n%s\n", name, f.name, bytes.TrimRight(f.data, "\r\n"))
		}
	}
	return text, nil
}

// linkedModules returns the modules by path and version, and Go itself.
func linkedModules(dir string, p platform) (map[string]module, error) {
	const format = "{{if .Standard}}Go\t{{.Root}}\t." +
		"{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Version}}\t{{.Module.Dir}}\t.{{slice .ImportPath (len .Module.Path)}}{{end}}"
	list, err := output(dir, p.env(), "go", "list", "-buildvcs=false", "-deps", "-f", format, "./cmd/"+program)
	if err != nil {
		return nil, err
	}
	modules := make(map[string]module)
	for line := range strings.Lines(list) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		m, ok := modules[fields[0]]
		if !ok {
			m = module{fields[1], make(map[string]bool)}
			modules[fields[0]] = m
		}
		for folder := path.Clean(fields[2]); !m.folders[folder]; folder = path.Dir(folder) {
			m.folders[folder] = true
		}
	}
	return modules, nil
}

// notices returns the licence files in the module's linked folders.
func (m module) notices() (files []file, err error) {
	root := os.DirFS(m.dir)
	err = fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		isNotice := slices.ContainsFunc(strings.Split(name, "/"), noticeName.MatchString)
		switch {
		case err != nil:
			return err
		case entry.IsDir() && !isNotice && !m.folders[name]:
			return fs.SkipDir
		case entry.IsDir() || !isNotice:
			return nil
		}
		data, err := fs.ReadFile(root, name)
		files = append(files, file{name: name, data: data})
		return err
	})
	return files, err
}
