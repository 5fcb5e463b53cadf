package profile

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/symtab"
)

// A Cache lets several calls of [Read], one after another, load each binary's
// symbols once. The zero value is ready for use.
type Cache struct{ symbols symtab.Cache }

// Close unmaps the binaries. Profiles stay valid.
func (c *Cache) Close() error { return c.symbols.Close() }

func (c *Cache) newLoader(search dso.Search) (*symtab.Loader, error) {
	if c == nil {
		return symtab.NewLoader(search)
	}
	return c.symbols.NewLoader(search)
}
