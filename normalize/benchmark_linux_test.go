package normalize_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/dev/testenv"
	"github.com/perfrep/perfrep/internal/sys/procmaps"
	"github.com/perfrep/perfrep/normalize"
)

// startCat returns five addresses in a running cat: two in its own code, then three in libc's.
func startCat(t testing.TB, program string) (pid int, addresses []normalize.Address) {
	c := startProgram(t, program)
	fmt.Fprintln(c.requests)
	_, err := c.answers.ReadString('\n') // the echo shows that it is loaded
	check(err)
	mappings, err := procmaps.Read(c.pid)
	check(err)
	for _, m := range mappings {
		switch {
		case m.Exec && addresses == nil:
			addresses = append(addresses, m.Start+0x10, m.End-0x10)
		case m.Exec && strings.Contains(m.Path, "/libc."):
			addresses = append(addresses, m.Start+0x10, m.Start+0x1000, m.End-0x10)
		}
	}
	if len(addresses) != 5 {
		t.Skip("cat is not linked to a shared libc")
	}
	return c.pid, addresses
}

func BenchmarkNormalize(b *testing.B) {
	pid, addresses := startCat(b, testenv.Tool(b, "cat"))
	ids := map[normalize.BuildIDs]string{normalize.NoBuildIDs: "none", normalize.ReadBuildIDs: "uncached", normalize.CacheBuildIDs: "cached"}
	mappings := map[bool]string{false: "uncached", true: "cached"}
	sources := map[bool]string{false: "maps", true: "ioctl"}
	for _, o := range variants() {
		b.Run(fmt.Sprintf("ids=%s/vmas=%s/source=%s", ids[o.BuildIDs], mappings[o.CacheMappings], sources[o.Query]), func(b *testing.B) {
			n := normalize.New(o)
			var result normalize.Result
			b.ReportAllocs()
			for b.Loop() {
				check(n.NormalizeInto(&result, pid, addresses, normalize.AnyOrder))
			}
			if len(result.Files) != 2 || (result.Files[1].BuildID == "") != (o.BuildIDs == normalize.NoBuildIDs) {
				b.Fatalf("got %+v", result.Files)
			}
		})
	}
}
