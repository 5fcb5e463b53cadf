package cfi

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// spell writes a register's rule as readelf does.
func spell(r Rule) string {
	switch r.Kind {
	case Same:
		return "s"
	case AtOffset:
		return fmt.Sprintf("c%+d", r.Offset)
	case IsOffset:
		return fmt.Sprintf("v%+d", r.Offset)
	case InRegister:
		return fmt.Sprint("r", r.Register)
	case AtExpression:
		return "exp"
	case IsExpression:
		return "vexp"
	default:
		return "u"
	}
}

func spellRow(row *Row, fde *FDE, names, columns []string) []string {
	words := []string{"exp"}
	if row.CFA.Kind == InRegister {
		words[0] = fmt.Sprintf("%s%+d", names[row.CFA.Register], row.CFA.Offset)
	}
	for _, column := range columns {
		switch number := slices.Index(names, column); {
		case column == "ra":
			words = append(words, spell(row.Registers[fde.CIE.ReturnAddress]))
		case number >= 0:
			words = append(words, spell(row.Registers[number]))
		default:
			words = append(words, "")
		}
	}
	return words
}

func checkRows(t *testing.T, path string, names []string) {
	var (
		table, alias = New(parse(t, path), nil), regexp.MustCompile(` \(\w+\)`)
		machine      Machine
		columns      []string
		end          uint64 // of the FDE, or 0 in a CIE
		checked      int
	)
	for line := range strings.Lines(testenv.Run(t, "", "readelf", "--debug-dump=no-follow-links", "--debug-dump=frames-interp", path)) {
		switch words := strings.Fields(alias.ReplaceAllString(line, "")); {
		case len(words) < 2:
		case words[0] == "LOC":
			columns = words[2:]
		case len(words[0]) != 16:
			_, last, _ := strings.Cut(words[len(words)-1], "..")
			end, _ = strconv.ParseUint(last, 16, 64)
		default:
			pc, _ := strconv.ParseUint(words[0], 16, 64)
			if pc >= end {
				continue
			}
			fde, ok := table.Find(addr.ELF(pc))
			if !ok || !machine.Run(&fde, addr.ELF(pc)) {
				t.Fatalf("no row for %s", line)
			}
			got := spellRow(&machine.Row, &fde, names, columns)
			if !slices.EqualFunc(got, words[1:], func(got, want string) bool { return got == want || got == "" }) {
				t.Fatalf("got %s for %s; readelf has %s", got, columns, line)
			}
			checked++
		}
	}
	if checked < 500 {
		t.Fatalf("readelf lists only %d rows", checked)
	}
}

func TestRowsEqualReadelfs(t *testing.T) {
	x86 := strings.Fields("rax rdx rcx rbx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15 rip")
	var arm []string
	for i := range 31 {
		arm = append(arm, fmt.Sprint("x", i))
	}
	arm = append(arm, "sp")
	for _, c := range []struct {
		compiler, library string
		registers         []string
	}{
		{"gcc", "libc.so.6", x86},
		{"gcc", "ld-linux-x86-64.so.2", x86},
		{"gcc", "libmvec.so.1", x86},
		{"g++", "libstdc++.so", x86},
		{"aarch64-linux-gnu-gcc", "libc.so.6", arm},
		{"aarch64-linux-gnu-gcc", "ld-linux-aarch64.so.1", arm},
		{"aarch64-linux-gnu-gcc", "libgcc_s.so.1", arm},
	} {
		t.Run(c.compiler+" "+c.library, func(t *testing.T) {
			t.Parallel()
			checkRows(t, strings.TrimSpace(testenv.Run(t, "", c.compiler, "-print-file-name="+c.library)), c.registers)
		})
	}
}

// fdeOf returns an FDE whose section holds nothing but its instructions.
func fdeOf(instructions string) *FDE {
	s := &section{data: []byte(instructions), order: binary.LittleEndian, wordSize: 8}
	return &FDE{CIE: CIE{CodeAlign: 1, DataAlign: -8}, End: 1 << 16, Instructions: s.reader(0), section: s}
}

func TestBadInstructionsAreRefused(t *testing.T) {
	for name, instructions := range map[string]string{
		"nothing remembered": "\x0b",
		"too deep":           strings.Repeat("\x0a", maxRemembered+1),
		"too long":           strings.Repeat("\x00", maxInstructions+1),
		"cut short":          "\x0c\x07",
		"long expression":    "\x0f\x7f\x30",
		"unknown":            "\x3f\x00",
	} {
		if new(Machine).Run(fdeOf(instructions), 0) {
			t.Errorf("%s: accepted", name)
		}
	}
}

// plainFrame has 1000 times its number in each register, and twice its address in each word.
type plainFrame struct{}

func (plainFrame) Register(n uint8) (uint64, bool)     { return 1000 * uint64(n), n < Columns }
func (plainFrame) Load(a uint64, _ int) (uint64, bool) { return 2 * a, a != 0 }

func evaluate(expression string) (uint64, bool) {
	return fdeOf(string(binary.AppendUvarint(nil, uint64(len(expression))))+expression).Evaluate(Rule{}, plainFrame{})
}

func TestExpressions(t *testing.T) {
	for expression, want := range map[string]int64{
		"\x77\x08\x80\x00\x3f\x1a\x3b\x2a\x33\x24\x22": 7008, // a PLT's
		"\x76\x78\x06":                     11984, // [rbp-8]
		"\x92\x20\x01":                     32001,
		"\x09\xfe\x19":                     2,
		"\x0a\xfe\xff":                     65534,
		"\x11\x79\x32\x1b":                 -3,
		"\x37\x34\x1d":                     3,
		"\x11\x78\x31\x26":                 -4,
		"\x31\x32\x33\x17\x1c\x1e":         -3, // 3*(1-2)
		"\x31\x32\x16\x1c":                 1,
		"\x35\x32\x14\x15\x01\x1c":         3,
		"\x31\x1f\x30\x2d":                 1,  // comparisons are signed
		"\x33\x31\x1c\x12\x28\xfa\xff\x20": -1, // counts down to 0
	} {
		if got, ok := evaluate(expression); !ok || int64(got) != want {
			t.Errorf("% x: got %d, %t; want %d", expression, int64(got), ok, want)
		}
	}
	for _, expression := range []string{
		"", "\x22", "\x31\x30\x1b", "\x2f\xfd\xff", "\x2f\x10\x00", "\x30\x06", "\x90\x40", "\x31\x94\x09", "\x31\x31\xe0", strings.Repeat("\x30", 33),
	} {
		if got, ok := evaluate(expression); ok {
			t.Errorf("% x: got %d; want a failure", expression, got)
		}
	}
}

func FuzzInstructions(f *testing.F) {
	f.Add("\x0c\x07\x08\x90\x01\x41\x0e\x10\x0a\x86\x02\x44\x0b")
	f.Add("\x0f\x03\x76\x78\x06\x10\x03\x02\x76\x70")
	f.Fuzz(func(t *testing.T, instructions string) {
		var m Machine
		fde := fdeOf(instructions)
		if !m.Run(fde, 100) {
			return
		}
		for _, rule := range append(m.Registers[:], m.CFA) {
			if rule.Register > Columns {
				t.Fatalf("register %d", rule.Register)
			}
			if rule.Kind == AtExpression || rule.Kind == IsExpression {
				fde.Evaluate(rule, plainFrame{}, 1)
			}
		}
	})
}
