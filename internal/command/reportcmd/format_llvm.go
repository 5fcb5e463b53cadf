package reportcmd

import (
	"io"

	"github.com/perfrep/perfrep/internal/format/export"
	"github.com/perfrep/perfrep/report"
)

func writeLLVM(w io.Writer, r *results) error {
	stacks, err := report.BuildStacks(r.profile, byInstruction(r.command.options))
	if err != nil {
		return err
	}
	loader, err := r.command.input.Loader(r.profile)
	if err != nil {
		return err
	}
	filter := &r.command.options.Filter
	p, err := export.CountLLVMProfile(r.profile, stacks, loader, len(filter.Symbols) > 0 || filter.SymbolPart != "")
	if p == nil && err == nil {
		p, err = export.EstimateLLVMProfile(stacks, loader)
	}
	if err != nil {
		return err
	}
	return p.Write(w)
}

// byInstruction keeps the filters, and tells each sampled instruction apart.
func byInstruction(opts report.Options) report.Options {
	return report.Options{Sort: []report.Field{report.Comm, report.DSO, report.SymbolOffset}, Filter: opts.Filter, Names: opts.Names}
}
