package reportcmd

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/internal/format/flame"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/report"
)

func writeSVG(w io.Writer, r *results) error {
	event := r.stacks.Events[0]
	share := func(c flame.Cost) float64 { return 100 * c.Width / float64(max(event.Total.Period, 1)) }
	title := fmt.Sprintf("%s: %d samples of %s", r.command.title(), event.Total.Samples, event.Name)
	_, err := io.WriteString(w, flameTree(r.stacks).SVG(title, func(b flame.Box) (flame.Paint, []string) {
		figures := fmt.Sprintf("%.2f%%, period %.0f", share(b.Total), b.Total.Width)
		if b.Self.Width > 0 {
			figures += fmt.Sprintf(", self %.2f%%", share(b.Self))
		}
		return b.Paint, []string{figures}
	}))
	return err
}

// flameTree puts the first event's stacks under their commands. Without call chains, files stand in for callers.
func flameTree(s *report.Stacks) *flame.Tree {
	tree := &flame.Tree{}
	ids := make([]int32, len(s.Frames))
	for i := range s.Frames {
		ids[i] = tree.ID(flameFrame(&s.Frames[i]))
	}
	isCalled := func(frame int32) bool { return !s.Frames[frame].Inlined }
	flat := !slices.ContainsFunc(s.Samples, func(stack report.Stack) bool {
		return slices.ContainsFunc(stack.Frames[1:], isCalled)
	})
	for _, stack := range s.Samples {
		if stack.Event != 0 {
			break
		}
		path := append(make([]int32, 0, 2+len(stack.Frames)), tree.ID(flame.Frame{Name: s.Origins[stack.Origin].Comm}))
		for _, label := range s.Labels[stack.Origin] {
			path = append(path, tree.ID(flame.Frame{Name: label.Value}))
		}
		if f := &s.Frames[stack.Frames[0]]; flat {
			path = append(path, tree.ID(flame.Frame{Name: f.DSO, Paint: filePaint(f)}))
		}
		for _, frame := range stack.Frames {
			path = append(path, ids[frame])
		}
		tree.Add(path, flame.Cost{Width: float64(stack.Period)})
	}
	return tree
}

// unnamedCodeOf returns one name for all of a file's unnamed addresses, which would each be too thin to see.
func unnamedCodeOf(file string) string {
	return "[" + cmp.Or(strings.Trim(file, "[]"), "unknown") + "]"
}

func flameFrame(f *report.Frame) flame.Frame {
	switch {
	case f.Name == "":
		return flame.Frame{Name: unnamedCodeOf(f.DSO)}
	case f.Inlined:
		return flame.Frame{Name: f.Name, File: "inlined, in " + f.DSO, Paint: flame.Inlined}
	}
	return flame.Frame{Name: f.Name, File: f.DSO, Paint: filePaint(f)}
}

func filePaint(f *report.Frame) flame.Paint {
	switch {
	case f.Level == 'k' || f.Level == 'g':
		return flame.Kernel
	case elffile.IsLibraryName(f.DSO) || f.DSO == "[vdso]":
		return flame.Library
	}
	return flame.Program
}
