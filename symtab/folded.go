package symtab

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/perfrep/perfrep/internal/obj/dwarf"

	"github.com/perfrep/perfrep/dso"
	"github.com/perfrep/perfrep/internal/addr"
	"github.com/perfrep/perfrep/internal/obj/elffile"
	"github.com/perfrep/perfrep/internal/obj/symbols"
)

// Compilers and linkers fold functions that have the same code into one. That
// has all their symbols, but the inlined calls and the lines of only one of them.

// linkerMayFold reports whether a file was made by gold, lld or mold. GNU ld folds nothing.
func linkerMayFold(f *elffile.File) bool {
	tools := f.Section(".comment").Data()
	return f.Section(".note.gnu.gold-version") != nil || bytes.Contains(tools, []byte("LLD")) || bytes.Contains(tools, []byte("mold"))
}

// describesAnother reports whether the DWARF at off is that of a function other than the one that Lookup names.
func (t *Table) describesAnother(d *debugInfo, off dso.Offset, address addr.ELF) bool {
	start, _ := t.Span(off)
	if !t.loadedSymbols().HasAliases(start) {
		return false
	}
	another, _ := d.folded.Get(foldedKey{t.loadedSymbols(), start}, func() (bool, error) {
		symbol, _ := t.Lookup(off)
		call := d.data.CallAt(address)
		return call != nil && !symbol.Plain && d.isAnother(call.Function(), symbol.Name), nil
	})
	return another
}

// A foldedKey is a function. Recordings that share DWARF may have different symbols.
type foldedKey struct {
	table *symbols.Table
	start dso.Offset
}

// isAnother reports whether a function is other than the one that a symbol for its code stands for.
func (d *debugInfo) isAnother(function *dwarf.Call, symbol string) bool {
	symbol, _, _ = strings.Cut(symbol, "@")
	described := function.Name()
	if described == "" || described == symbol {
		return false
	}
	if !isMangled(symbol) { // a C function may well have been given several names
		symbol, _, _ = strings.Cut(symbol, ".")
		return symbol != described && symbol != function.PlainName() && (d.mayFold || function.HasSibling(symbol))
	}
	if isMangled(described) {
		return stem(symbol) != stem(described)
	}
	// The DWARF has no linkage name, so only the function's own identifier can be compared.
	return !strings.Contains(described, "operator") && !strings.Contains(symbol, mangledIdentifier(described))
}

func isMangled(name string) bool {
	return strings.HasPrefix(name, "_Z") || strings.HasPrefix(name, "_R")
}

// stem returns what the mangled symbols of one function have in common: all but
// the suffix, and the digit that tells the variants of a C++ constructor or destructor apart.
func stem(symbol string) string {
	symbol = suffix().ReplaceAllString(symbol, "$1")
	var kept strings.Builder
	for symbol != "" {
		size := 1
		if afterNumber := strings.TrimLeft(symbol, "0123456789"); afterNumber != symbol { // an identifier, after its length
			digits := len(symbol) - len(afterNumber)
			length, _ := strconv.Atoi(symbol[:digits])
			size = digits + min(length, len(afterNumber))
		} else if variant := structorVariant().FindString(symbol); variant != "" {
			kept.WriteString(variant[:len(variant)-1])
			symbol = symbol[len(variant):]
			continue
		}
		kept.WriteString(symbol[:size])
		symbol = symbol[size:]
	}
	return kept.String()
}

var (
	// suffix matches Rust's hash, and ends such as .cold and .isra.0. Rust's names have pairs of dots inside.
	suffix          = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`17h[0-9a-f]{16}E.*|(\.\.)|\..*`) })
	structorVariant = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(CI?|D)[0-5]`) })
)

// mangledIdentifier returns the last identifier of a qualified name, as a mangled name spells it.
func mangledIdentifier(qualified string) string {
	start, end, depth := 0, len(qualified), 0
	for i, c := range qualified {
		switch {
		case c == '<':
			end, depth = min(end, i), depth+1
		case c == '>':
			depth--
		case depth == 0 && (c == ':' || c == '~'):
			start, end = i+1, len(qualified)
		}
	}
	return strconv.Itoa(end-start) + qualified[start:end]
}
