package archivecmd

import (
	"github.com/perfrep/perfrep/internal/command/console"
	"github.com/perfrep/perfrep/internal/input/archive"
	"github.com/perfrep/perfrep/profile"
)

// addSources gives each file the sources that perfrep annotate would show for its sampled functions.
func (a *Archive) addSources(c *console.Console, p *profile.Profile, found []archive.Found) error {
	annotator, err := a.input.Annotator(p, a.annotate)
	if err != nil {
		return err
	}
	byFile := annotator.SampledSources()
	missing := 0
	for i := range found {
		for _, source := range byFile[found[i].File] {
			text := source.Text()
			found[i].Sources = append(found[i].Sources, archive.Source{Path: source.Path, Content: text.Content, Doubt: text.Doubt, Err: text.Err})
			if text.Err != nil {
				missing++
			} else {
				c.Say("stored the source %s", source.Path)
			}
		}
	}
	switch {
	case len(byFile) == 0:
		c.Say("warning: no sources stored: no sampled function has lines; build with -g")
	case missing == 1:
		c.Say("warning: 1 source is missing or has changed: perfrep annotate says which")
	case missing > 1:
		c.Say("warning: %d sources are missing or have changed: perfrep annotate says which", missing)
	}
	return nil
}
