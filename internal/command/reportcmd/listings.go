package reportcmd

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/command/cli"
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/command/input"
	"github.com/perfrep/perfrep/internal/format/listing"
	"github.com/perfrep/perfrep/internal/format/overview"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// listingOptions holds the options for the listings that take the place of a report, or go with it.
type listingOptions struct {
	dump, tasks, mmaps bool
	threads, rawCounts bool
}

func (r *Command) listingOptions() []cli.Option {
	l := &r.listings
	return addedIn(1, append([]cli.Option{
		cli.Bool("tasks", "list the threads as a tree, and stop", &l.tasks),
		cli.Bool("mmaps", "list the threads with their mappings, and stop", &l.mmaps),
		cli.Bool("D,dump-raw-trace", "list every record, and stop", &l.dump),
		cli.Switch("T,threads", "add each thread's counts; needs perf record -s", func(on bool) {
			l.threads, r.input.Reread = on, r.input.Reread || on
		}),
		cli.OneOf("pretty", "the layout of -T", &l.rawCounts, []cli.Choice[bool]{{Word: "normal", Value: false}, {Word: "raw", Value: true}}),
		r.input.ShowInfoOption(),
	}, r.filtersGiven.noting(r.input.SwitchOptions()...)...))
}

func (r *Command) checkListings() error {
	const options = "-D, -I, -T, --tasks and --mmaps"
	switch l := &r.listings; {
	case r.browser:
		return errors.New(options + " write text, so they don't go with --tui")
	case !r.output.isText():
		return fmt.Errorf(options+" write only text, not %s", r.output.format.name)
	case l.dump && (l.tasks || l.mmaps || l.threads), (l.tasks || l.mmaps) && (l.threads || r.stats):
		return errors.New("give only one of -D, -T or --stats, and --tasks or --mmaps")
	}
	return nil
}

// listingHeader returns the text of --header and -I.
func (r *Command) listingHeader(c *console.Console, recording *perfdata.Reader) (string, error) {
	if !r.input.ShowInfo && !r.header || r.text.Quiet {
		return "", nil
	}
	return r.input.HeaderText(c, recording)
}

// printListing prints a listing that takes the place of the report, as it is read.
func (r *Command) printListing(c *console.Console, recording *perfdata.Reader) (status console.Status, err error) {
	header, err := r.listingHeader(c, recording)
	if err := cmp.Or(r.checkListings(), err); err != nil {
		return console.NoResult, err
	}
	list := listing.Dump
	if !r.listings.dump {
		list = func(w io.Writer, recording *perfdata.Reader) error {
			return listing.Tasks(w, recording, r.listings.mmaps)
		}
	}
	err = r.deliver(c, func(w io.Writer) (err error) {
		if _, err = io.WriteString(w, header); err == nil {
			status, err = r.input.List(c, w, list)
		}
		return err
	})
	return status, err
}

// printAroundReport prints the report or --stats, with the header of -I before it and the table of -T after it.
func (r *Command) printAroundReport(c *console.Console, recording *perfdata.Reader) (console.Status, error) {
	header, err := r.listingHeader(c, recording)
	if err := cmp.Or(r.checkListings(), err); err != nil {
		return console.NoResult, err
	}
	var text, counts, messages bytes.Buffer
	if r.listings.threads {
		err := r.input.ListAhead(c, &counts, func(w io.Writer, recording *perfdata.Reader) error {
			return listing.Threads(w, recording, r.listings.rawCounts)
		})
		if err != nil {
			return console.NoResult, err
		}
	}
	report := r.printFormat
	if r.stats {
		report = r.printStats
	}
	// All three go to one file or pager, and advice still comes last.
	text.WriteString(header)
	held, file := *c, r.file
	held.Stdout, held.Stderr, r.file, r.header = &text, &messages, nil, false
	status, err := report(&held, recording)
	if r.file = file; err == nil {
		err = r.print(c, text.String()+counts.String())
	}
	_, _ = messages.WriteTo(c.Stderr) // there is nowhere to tell of a failure
	return status, err
}

func (r *Command) printStats(c *console.Console, recording *perfdata.Reader) (console.Status, error) {
	// As in perf, no filter applies.
	r.input.CPUs, r.input.Times, r.input.Waiting, r.input.Switching = nil, cli.Times{}, input.Waiting{}, input.Switching{}
	p, result, err := r.read(c, recording, profile.Options{Named: func(*dso.File) bool { return false }})
	if err != nil {
		return result, err
	}
	return result, r.print(c, r.headerText(p)+overview.Stats(p))
}
