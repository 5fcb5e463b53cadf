// Package advice writes the warnings about a recording that is valid but
// incomplete: lost samples, missing names and short stacks, each with a remedy.
package advice

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/input/archive"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/text/printable"
	"github.com/perfrep/perfrep/internal/text/table"
	"github.com/perfrep/perfrep/profile"
	"github.com/perfrep/perfrep/report"
)

const (
	// missingPercent is the share of unnamed samples that is worth a warning.
	missingPercent = 1
	maxMissingRows = 6
)

// A diagnosis says why a file's samples have no names, and what to do.
type diagnosis struct{ cause, remedy string }

func diagnose(f *dso.File, err error) diagnosis {
	d := diagnoseOnHost(f, err)
	if isOfArchive(err) {
		d.remedy = cmp.Or(remedyForArchive(f, err), d.remedy)
	}
	return d
}

func isOfArchive(err error) bool { return errors.As(err, new(archive.FileError)) }

const supplyMissingFile = "the archive lacks it: give --binary-path a folder that holds it"

// remedyForArchive replaces the remedies that don't work for an archive. It is "" for the others.
func remedyForArchive(f *dso.File, err error) string {
	switch {
	case errors.Is(err, dso.ErrStripped):
		return "give --binary-path a folder with its debug symbols"
	case f == nil || f.Kind == dso.JIT || !errors.Is(err, dso.ErrNotFound) && !errors.Is(err, dso.ErrOtherKernel) && !errors.Is(err, fs.ErrPermission):
		return ""
	case f.Kind == dso.Kernel:
		return "the archive lacks it: give --kallsyms or --vmlinux"
	case f.Kind == dso.Module:
		return "the archive lacks it: give --kallsyms"
	}
	return supplyMissingFile
}

func diagnoseOnHost(f *dso.File, err error) diagnosis {
	switch {
	case f == nil:
		return diagnosis{"no mapping recorded", "if records were lost, raise perf record's -m"}
	case f.Kind == dso.Anon:
		return diagnosis{"not a file", "none: the recording says this memory holds no code"}
	case errors.Is(err, dso.ErrRestricted):
		return diagnosis{dso.ErrRestricted.Error(), "record and report as root, or run sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1"}
	case errors.Is(err, dso.ErrOtherKernel) && f.Kind == dso.VDSO:
		return diagnosis{dso.ErrOtherKernel.Error(), "run perfrep archive on that machine"}
	case errors.Is(err, dso.ErrOtherKernel):
		return diagnosis{dso.ErrOtherKernel.Error(), "run perfrep archive on that machine, or give --kallsyms or --vmlinux"}
	case errors.Is(err, dso.ErrBuildID):
		return diagnosis{dso.ErrBuildID.Error(), "give --binary-path a folder with the recorded build, or record again"}
	case errors.Is(err, dso.ErrNewer):
		return diagnosis{dso.ErrNewer.Error(), "record again; if it is the same build, give --binary-path its folder"}
	case errors.Is(err, dso.ErrStripped):
		return diagnosis{dso.ErrStripped.Error(), "install its debug symbols, or use --binary-path or DEBUGINFOD_URLS"}
	case errors.Is(err, elffile.ErrNotELF) && strings.HasSuffix(f.Path, ".dll"):
		return diagnosis{"precompiled .NET code", "record with DOTNET_ReadyToRun=0 DOTNET_PerfMapEnabled=1"}
	case errors.Is(err, dso.ErrDamaged):
		return diagnosis{dso.ErrDamaged.Error(), "give --binary-path a folder with a sound copy"}
	case errors.Is(err, fs.ErrPermission):
		return diagnosis{"no permission", "run as a user who may read it, or give --binary-path a copy"}
	case errors.Is(err, dso.ErrJITClock):
		return diagnosis{dso.ErrJITClock.Error(), "record with -k mono"}
	case f.Kind == dso.JIT && err != nil:
		return diagnosis{"no JIT map", "record with node --perf-basic-prof, java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, " +
			"python -X perf, DOTNET_PerfMapEnabled=1 or the like"}
	case f.Kind == dso.JIT:
		return diagnosis{"not in the JIT map", "record a jitdump, as with -k mono and node --perf-prof"}
	case err != nil && f.Kind == dso.VDSO:
		return diagnosis{dso.ErrNotFound.Error(), "run perfrep archive on the recording machine"}
	case err != nil && f.Kind == dso.Module:
		return diagnosis{dso.ErrNotFound.Error(), "run perfrep archive on the recording machine, or give --kallsyms"}
	case err != nil && f.Kind == dso.Kernel:
		return diagnosis{dso.ErrNotFound.Error(), "run perfrep archive on the recording machine, or give --kallsyms or --vmlinux"}
	case err != nil:
		return diagnosis{dso.ErrNotFound.Error(), "give --binary-path a folder that holds it, or use perfrep archive"}
	}
	return diagnosis{"outside its symbols", "--unresolved function groups these addresses"}
}

// MissingNames returns a warning if too much of what is shown has no name, or else "".
func MissingNames(p *profile.Profile, unnamed []report.UnnamedFile) string {
	type row struct {
		name string
		diagnosis
	}
	var total float64
	var rows []row
	shares, details := map[row]float64{}, map[row]error{}
	for _, u := range unnamed {
		r := row{u.Name, diagnose(u.File, p.Unnamed[u.File])}
		if _, known := shares[r]; !known {
			rows, details[r] = append(rows, r), p.Unnamed[u.File]
		}
		shares[r] += u.Percent
		total += u.Percent
	}
	if total < missingPercent {
		return ""
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(shares[b], shares[a]) })
	t := table.Table{Columns: []table.Column{{Title: "File"}, {Title: "Share", Number: true}, {Title: "Cause"}, {Title: "Remedy"}}}
	var notes string
	for _, r := range rows[:min(len(rows), maxMissingRows)] {
		t.Add(r.name, fmt.Sprintf("%.2f%%", shares[r]), r.cause, r.remedy)
		if err := details[r]; err != nil && hasDetails(err, r.cause) {
			notes += "  " + printable.String(err.Error()) + "\n"
		}
	}
	if rest := len(rows) - maxMissingRows; rest > 0 {
		notes = fmt.Sprintf("  and %d more; perfrep buildid-list shows every file\n", rest) + notes
	}
	return fmt.Sprintf("%s: warning: %.2f%% of what is shown has no name:\n", console.Program, total) + t.Text("  ") + notes
}

// hasDetails reports whether an error's text goes on past its cause, as to give both build IDs.
func hasDetails(err error, cause string) bool { return !strings.HasSuffix(err.Error(), cause) }
