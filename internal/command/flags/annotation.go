package flags

import (
	"fmt"
	"strconv"

	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/annotate/listing"
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/obj/disasm"
)

// Prefix returns --prefix, for each command that reads sources.
func Prefix(opts *annotate.Options) cli.Option {
	return cli.String("prefix", "DIR", "find sources under DIR", &opts.Prefix)
}

// PrefixStrip returns --prefix-strip, which goes with [Prefix].
func PrefixStrip(opts *annotate.Options) cli.Option {
	return cli.Var("prefix-strip", "N", "first drop N folders from each source's path", &opts.PrefixStrip, func(text string) (int, error) {
		n, err := strconv.ParseUint(text, 10, 16)
		if err != nil {
			return 0, fmt.Errorf("%q is not a number of folders", text)
		}
		return int(n), nil
	})
}

// Instructions returns the options that say how code is decoded and shown. [ResolveStyle] must follow.
func Instructions(opts *annotate.Options, text *listing.Options) []cli.Option {
	return []cli.Option{
		cli.String("M,disassembler-style", "STYLE", "att or intel, or any that --objdump takes (att)", &opts.ObjdumpStyle),
		cli.Bool("asm-raw", "show each instruction's bytes", &text.Encoding),
		cli.String("objdump", "FILE", "decode with this objdump, for machines other than x86 and arm64", &opts.Objdump),
	}
}

// ResolveStyle leaves -M to objdump, which knows many more styles, if that decodes.
func ResolveStyle(opts *annotate.Options) error {
	switch style := opts.ObjdumpStyle; {
	case style == "intel":
		opts.Syntax = disasm.Intel
	case style != "" && style != "att" && opts.Objdump == "":
		return fmt.Errorf("--disassembler-style: %q is neither att nor intel, so it needs --objdump", style)
	}
	return nil
}

// PercentType returns --percent-type.
func PercentType(text *listing.Options) cli.Option {
	return cli.OneOf("percent-type", "shares of the function or of all, by period or by samples", &text.Percent, []cli.Choice[listing.Percent]{
		{Word: "local-period"}, {Word: "local-hits", Value: listing.Percent{Hits: true}},
		{Word: "global-period", Value: listing.Percent{Global: true}}, {Word: "global-hits", Value: listing.Percent{Global: true, Hits: true}},
	})
}

// Sources returns --sources, for a command that writes a page.
func Sources(wanted *bool) cli.Option {
	return cli.Bool("sources", "put source text into the page; mind whom you give it to", wanted)
}
