package normalize

import (
	"errors"

	"github.com/perfrep/perfrep/internal/sys/procmaps"
)

// A batch is one call's work. It holds the lock of its process.
type batch struct {
	normalizer *Normalizer
	process    *process
	result     *Result

	querier  *procmaps.Querier
	complete bool  // there is no more to learn about the mappings
	missing  entry // for the addresses that have none
}

func (b *batch) run(addresses []Address, order Order) error {
	defer func() {
		if b.querier != nil {
			b.querier.Close()
		}
	}()
	p := b.process
	p.batches++
	cached := len(p.regions) > 0
	b.missing.file.Err = ErrUnmapped
	at := 0 // the region of the last address, or the one after it
	for _, address := range addresses {
		if !p.covers(at, address) {
			if order != Sorted {
				at = 0
			}
			at = p.search(address, at)
		}
		if !p.covers(at, address) && !b.complete {
			if err := b.queryMapping(address); err != nil {
				if !cached || !hasExited(err) {
					return err
				}
				// The last samples of a process are often handled after its exit.
				b.failRemaining(err)
			}
			at = p.search(address, 0)
		}
		if p.covers(at, address) {
			b.add(&p.regions[at], address)
		} else {
			b.output(&b.missing, Offset(address))
		}
	}
	return nil
}

func hasExited(err error) bool { return errors.Is(err, ErrGone) || errors.Is(err, ErrZombie) }

// failRemaining makes err the reason for each later address that has no known mapping.
func (b *batch) failRemaining(err error) { b.complete, b.missing = true, entry{file: File{Err: err}} }

// queryMapping asks the kernel for the mapping at address, and adds it if there is one.
func (b *batch) queryMapping(address Address) (err error) {
	if !b.normalizer.options.Query {
		mappings, err := procmaps.Read(b.process.pid)
		if err == nil {
			b.process.replace(mappings)
			b.complete = true
		}
		return err
	}
	if b.querier == nil {
		if b.querier, err = procmaps.NewQuerier(b.process.pid); err != nil {
			return err
		}
	}
	m, found, err := b.querier.Find(address)
	if found {
		b.process.insert(m)
	}
	return err
}

func (b *batch) add(r *region, address Address) {
	if r.entry == nil || !r.entry.reusable && r.entry.read != b.process.batches {
		r.entry = b.entry(&r.Mapping)
	}
	if r.entry.file.Kind == Unknown {
		b.output(r.entry, Offset(address))
	} else {
		b.output(r.entry, r.OffsetOf(address))
	}
}

func (b *batch) output(e *entry, offset Offset) {
	if e.listed != b.process.batches {
		e.listed, e.index = b.process.batches, len(b.result.Files)
		b.result.Files = append(b.result.Files, e.file)
	}
	b.result.Outputs = append(b.result.Outputs, Output{offset, e.index})
}

// entry returns the entry of m's file, as of this batch.
func (b *batch) entry(m *procmaps.Mapping) *entry {
	p, key := b.process, entryKey{path: m.Path}
	if m.HasFile() {
		key.device, key.inode = m.Device, m.Inode
	}
	e := p.entries[key]
	if e != nil && e.read == p.batches {
		return e
	}
	file := b.normalizer.describe(p.pid, m)
	if e == nil || e.file.BuildID != file.BuildID { // another file may have got the inode's number
		if p.entries == nil {
			p.entries = map[entryKey]*entry{}
		}
		e = new(entry)
		p.entries[key] = e
	}
	e.file, e.read = file, p.batches
	e.reusable = file.Kind == Unknown || b.normalizer.options.BuildIDs != ReadBuildIDs && isPermanent(file.Err)
	return e
}
