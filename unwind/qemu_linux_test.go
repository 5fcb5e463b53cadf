package unwind

import (
	"bufio"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// A guest is a program that qemu-user runs under its GDB stub. It has the same
// addresses as the emulator, so /proc shows its memory and its mappings.
type guest struct {
	t        *testing.T
	arch     Arch
	pid      int
	stub     *bufio.ReadWriter
	memory   *os.File
	regs     Registers
	mappings []mapping
	tables   map[string]*Table
}

type mapping struct {
	start, end Address
	offset     Offset
	path       string
}

func startGuest(t *testing.T, arch Arch, program string) *guest {
	socket := filepath.Join(filepath.Dir(program), "gdb")
	qemu := exec.CommandContext(t.Context(), testenv.Tool(t, "qemu-x86_64"), "-cpu", "qemu64", "-g", socket, program)
	if arch == ARM64 {
		qemu = exec.CommandContext(t.Context(), testenv.Tool(t, "qemu-aarch64"),
			"-cpu", "max,sve=off,pauth-impdef=on", "-L", "/usr/aarch64-linux-gnu", "-g", socket, program)
	}
	qemu.Env = []string{}
	check(t, qemu.Start())
	t.Cleanup(func() { _ = qemu.Wait() }) // the context has killed it

	conn, err := net.Dial("unix", socket)
	for deadline := time.Now().Add(time.Minute); err != nil && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
		conn, err = net.Dial("unix", socket)
	}
	check(t, err)
	g := &guest{t: t, arch: arch, pid: qemu.Process.Pid, tables: map[string]*Table{}}
	g.stub = bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))
	g.memory, err = os.Open(fmt.Sprintf("/proc/%d/mem", g.pid))
	check(t, err)
	t.Cleanup(func() { _, _ = conn.Close(), g.memory.Close() })
	g.resume("?")
	return g
}

// ask sends a packet of GDB's remote protocol, and returns the answer.
func (g *guest) ask(packet string) string {
	var sum byte
	for _, b := range []byte(packet) {
		sum += b
	}
	fmt.Fprintf(g.stub, "+$%s#%02x", packet, sum)
	check(g.t, g.stub.Flush())
	answer, err := g.stub.ReadString('#')
	check(g.t, err)
	return answer[strings.IndexByte(answer, '$')+1 : len(answer)-1]
}

// resume runs the guest until it stops. It returns GDB's number of the signal
// that stopped it, or "" if it has exited.
func (g *guest) resume(packet string) (signal string) {
	stop := g.ask(packet)
	if stop[0] == 'W' {
		return ""
	}
	values, err := hex.DecodeString(g.ask("g"))
	check(g.t, err)
	order := arm64Registers
	if g.arch == AMD64 {
		order = []uint8{0, 3, 2, 1, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}
	}
	g.regs = NewRegisters(g.arch)
	for i, number := range order {
		g.regs.Set(int(number), binary.LittleEndian.Uint64(values[8*i:]))
	}
	return stop[1:3]
}

// Read hides what is just below the stack pointer, as a sample's dump does.
func (g *guest) Read(p []byte, at Address) (int, error) {
	if g.regs.SP()-at-1 < 4096 {
		return 0, io.EOF
	}
	return g.memory.ReadAt(p, int64(at))
}

// link returns the return address, just after a call.
func (g *guest) link() Address {
	if lr, _ := g.regs.Get(arm64LR); g.arch == ARM64 {
		return Address(lr)
	}
	var word [8]byte
	_, err := g.Read(word[:], g.regs.SP())
	check(g.t, err)
	return Address(binary.LittleEndian.Uint64(word[:]))
}

func (g *guest) readMappings() {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", g.pid))
	check(g.t, err)
	g.mappings = nil
	for line := range strings.Lines(string(text)) {
		var m mapping
		var skip string
		_, _ = fmt.Sscanf(line, "%x-%x %s %x %s %s %s", &m.start, &m.end, &skip, &m.offset, &skip, &skip, &m.path) // the path may be missing
		g.mappings = append(g.mappings, m)
	}
}

func (g *guest) Find(pc Address) Region {
	for _, m := range g.mappings {
		if pc < m.start || pc >= m.end {
			continue
		}
		if g.tables[m.path] == nil && filepath.IsAbs(m.path) {
			g.tables[m.path] = openTable(g.t, m.path)
		}
		return Region{Table: g.tables[m.path], Offset: m.offset + Offset(pc-m.start), Executable: true}
	}
	return Region{}
}

// entryPoint returns where the program's own code starts.
func (g *guest) entryPoint(program string) Address {
	table := openTable(g.t, program)
	entry, _ := table.file.Loads.Offset(table.entryPoint())
	var found Address
	for _, m := range g.mappings {
		if m.path == program && m.offset == 0 && found == 0 {
			found = m.start + Address(table.entryPoint()-table.file.Loads[0].Addr)
		}
	}
	if g.Find(found).Offset != entry {
		g.t.Fatalf("the entry point isn't at %#x", found)
	}
	return found
}

func (g *guest) describe(frames []Frame) string {
	var text strings.Builder
	for _, frame := range frames {
		for _, m := range g.mappings {
			if frame.PC >= m.start && frame.PC < m.end {
				fmt.Fprintf(&text, " %s+%#x/%t", filepath.Base(m.path), m.offset+Offset(frame.PC-m.start), frame.Return)
			}
		}
	}
	return text.String()
}
