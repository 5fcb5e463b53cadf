package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"
)

// under returns the files with a folder put before their names.
func under(folder string, files []file) []file {
	files = slices.Clone(files)
	for i := range files {
		files[i].name = folder + "/" + files[i].name
	}
	return files
}

// withFolders returns the files in order of name, each after its folders, whose names end in a slash.
func withFolders(files []file) []file {
	all := slices.Clone(files)
	for _, f := range files {
		for i, c := range f.name {
			if c == '/' {
				all = append(all, file{name: f.name[:i+1]})
			}
		}
	}
	slices.SortFunc(all, func(a, b file) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(all, func(a, b file) bool { return a.name == b.name })
}

func (f file) mode() fs.FileMode {
	switch {
	case strings.HasSuffix(f.name, "/"):
		return fs.ModeDir | 0o755
	case f.executable:
		return 0o755
	}
	return 0o644
}

func tarGzOf(files []file, date time.Time) ([]byte, error) {
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for _, f := range withFolders(files) {
		header := &tar.Header{
			Name: f.name, Size: int64(len(f.data)), Mode: int64(f.mode().Perm()), ModTime: date,
			Uname: "root", Gname: "root", Format: tar.FormatGNU, // dpkg can't read PAX headers
		}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return gzipOf(b.Bytes()), err
}

func zipOf(files []file, date time.Time) ([]byte, error) {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, f := range withFolders(files) {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: date}
		header.SetMode(f.mode())
		member, err := w.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := member.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return b.Bytes(), err
}

// gzipOf compresses as gzip -9n does. Nothing can fail, since the level is valid and the output is memory.
func gzipOf(data []byte) []byte {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.BestCompression)
	_, _ = w.Write(data)
	w.Close()
	return b.Bytes()
}

// arOf returns an ar archive, whose members' names must fit in 16 bytes. With
// dpkg-deb, the bytes would depend on its version, and a release would need Debian.
func arOf(files []file, date time.Time) []byte {
	archive := []byte("!<arch>\n")
	for _, f := range files {
		archive = fmt.Appendf(archive, "%-16s%-12d%-6d%-6d%-8s%-10d`\n", f.name, date.Unix(), 0, 0, "100644", len(f.data))
		if archive = append(archive, f.data...); len(archive)%2 != 0 {
			archive = append(archive, '\n')
		}
	}
	return archive
}
