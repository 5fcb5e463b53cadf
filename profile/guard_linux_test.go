package profile_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/perfdata"
	"github.com/perfrep/perfrep/profile"
)

// namedPeriods sums the periods of the samples that have a name, by file.
func namedPeriods(p *profile.Profile) map[string]uint64 {
	sums := map[string]uint64{}
	for _, s := range p.Samples {
		if f := p.Frames[s.Frame]; f.Symbol != "" {
			sums[f.File.Name] += s.Period
		}
	}
	return sums
}

func TestBinaryShrinksDuringTheRead(t *testing.T) {
	for _, opts := range []profile.Options{{}, {UnresolvedByFunction: true}, {Stacks: true, Inline: true}, {ByLine: true}} {
		for _, size := range []int64{0, 5000} {
			bin, one := t.TempDir(), division{workers: 1, chunkSize: 1 << 20, waitingBudget: 1 << 24}
			must(t, os.CopyFS(bin, os.DirFS(testenv.Fixture("bin"))))
			opts.Search, opts.Named = dso.Search{SymFS: bin, Flat: true}, nil
			want := namedPeriods(one.read(t, testenv.Fixture("c.data"), opts))

			var victim *dso.File // the first program, which is cut when the next is met
			opts.Named = func(f *dso.File) bool {
				switch {
				case f == nil || !strings.HasPrefix(f.Name, "workers"):
				case victim == nil:
					victim = f
				default:
					if err := os.Truncate(filepath.Join(bin, victim.Name), size); err != nil {
						t.Error(err)
					}
				}
				return true
			}
			p := one.read(t, testenv.Fixture("c.data"), opts)
			if !errors.Is(p.Unnamed[victim], dso.ErrDamaged) || len(want) != 3 {
				t.Errorf("%+v: the cause is %v, and the whole has names for %v", opts, p.Unnamed[victim], want)
			}
			want[victim.Name] = 0
			for name, got := range namedPeriods(p) {
				want[name] -= got
			}
			for name, difference := range want {
				if difference != 0 {
					t.Errorf("%+v: with %s cut at %d, the named period of %s is off by %d", opts, victim.Name, size, name, int64(-difference))
				}
			}
		}
	}
}

func TestRecordingShrinksDuringTheRead(t *testing.T) {
	for _, name := range []string{"c.data", "zstd.data", "pipe.data"} {
		data, err := os.ReadFile(testenv.Fixture(name))
		must(t, err)
		for _, size := range []int{0, len(data) / 2, len(data) - 1} {
			path := filepath.Join(t.TempDir(), name)
			must(t, os.WriteFile(path, data, 0o600))
			r, err := perfdata.Open(path)
			must(t, err)
			cut := func(_, _ int64) { must(t, os.Truncate(path, int64(size))) }
			p, err := profile.ReadTuned(r, profile.Options{Progress: cut}, 1024, 1<<24)
			if err == nil {
				err = errors.Join(p.Damage...)
			}
			if err == nil || !strings.Contains(err.Error(), path+": cut short") {
				t.Errorf("%s cut at %d: got %v", name, size, err)
			}
			must(t, r.Close())
		}
	}
}
