package profile

import (
	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/resolve"
)

// A Cache lets several calls of [Read], one after another, load each binary's
// symbols once. The zero value is ready for use.
type Cache struct{ symbols resolve.Cache }

// Close unmaps the binaries. Profiles stay valid.
func (c *Cache) Close() error { return c.symbols.Close() }

func (c *Cache) newResolver(search dso.Search) (*resolve.Resolver, error) {
	if c == nil {
		return resolve.NewResolver(search)
	}
	return resolve.NewCachedResolver(search, &c.symbols)
}
