package flags

import (
	"fmt"
	"strconv"

	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/command/cli"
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
