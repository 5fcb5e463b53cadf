package reportcmd

import (
	"github.com/perfrep/perfrep/internal/annotate"
	"github.com/perfrep/perfrep/internal/annotate/listing"
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/flags"
	"github.com/perfrep/perfrep/profile"
)

// annotationOptions says how the views that lead on to a function's code show that.
type annotationOptions struct {
	code    annotate.Options
	text    listing.Options
	sources bool
}

func (a *annotationOptions) options() []cli.Option {
	return addedIn(1, append(flags.Instructions(&a.code, &a.text),
		cli.Bool("source", "leave out source lines and inlined calls", &a.text.Source),
		flags.Sources(&a.sources), flags.PercentType(&a.text), flags.Prefix(&a.code), flags.PrefixStrip(&a.code),
	))
}

func (r *Command) annotator(p *profile.Profile) (*annotate.Annotator, error) {
	opts := r.annotation.code
	opts.Names, opts.NoLines = r.options.Names, r.output.format.page && !r.annotation.text.Source
	return r.input.Annotator(p, opts)
}
