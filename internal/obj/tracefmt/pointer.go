package tracefmt

import (
	"encoding/binary"
	"net/netip"
	"strconv"
	"strings"
)

// pointerArguments has what each known extension of %p takes. The kernel's
// Documentation/core-api/printk-formats.rst describes them.
var pointerArguments = map[string]kind{
	"": kindNumber, "x": kindNumber, "K": kindNumber,
	"s": kindNumber, "S": kindNumber, "f": kindNumber, "F": kindNumber,
	"M": kindArray, "m": kindArray, "U": kindArray, "Ub": kindArray, "UB": kindArray,
	"I4": kindArray, "I6": kindArray, "I6c": kindArray, "ISc": kindArray, "ISpc": kindArray,
}

func (s *sample) appendPointer(b []byte, extension string, argument *expr) []byte {
	if argument.kind == kindNumber {
		return s.formats.appendAddress(b, extension, extend(s.number(argument), s.formats.longSize, false))
	}
	first := func(n uint64) []byte { return s.elements(argument.field, n, 1) }
	switch extension {
	case "M":
		return appendHex(b, first(6), ":")
	case "m":
		return appendHex(b, first(6), "")
	case "U", "Ub":
		return appendHexGroups(b, first(16), '-', 4, 2, 2, 2, 6)
	case "UB":
		start := len(b)
		b = appendHexGroups(b, first(16), '-', 4, 2, 2, 2, 6)
		toUpper(b[start:])
		return b
	case "I4":
		return appendIP(b, first(4))
	case "I6":
		return appendHexGroups(b, first(16), ':', 2, 2, 2, 2, 2, 2, 2, 2)
	case "I6c":
		return appendIP(b, first(16))
	default:
		return s.appendSocketAddress(b, s.bytes(argument.field), strings.Contains(extension, "p"))
	}
}

func (f *Formats) appendAddress(b []byte, extension string, address uint64) []byte {
	withOffset := extension == "S" || extension == "F"
	if f.KernelSymbol != nil && (withOffset || extension == "s" || extension == "f") {
		if name, start := f.KernelSymbol(address); name != "" {
			if b = append(b, name...); withOffset {
				b = appendHexNumber(append(b, '+'), address-start)
			}
			return b
		}
	}
	if address == 0 {
		return append(b, "(nil)"...)
	}
	return appendHexNumber(b, address)
}

// appendHexGroups appends groups of so many bytes each, or nothing if data is empty.
func appendHexGroups(b, data []byte, separator byte, sizes ...int) []byte {
	for i := 0; len(data) > 0; i++ {
		if i > 0 {
			b = append(b, separator)
		}
		b, data = appendHex(b, data[:sizes[i]], ""), data[sizes[i]:]
	}
	return b
}

func appendIP(b, data []byte) []byte {
	address, _ := netip.AddrFromSlice(data)
	return address.AppendTo(b)
}

// appendSocketAddress appends a sockaddr_in or a sockaddr_in6.
func (s *sample) appendSocketAddress(b, data []byte, withPort bool) []byte {
	const inet, inet6 = 2, 10
	switch family := s.formats.integer(data[:min(2, len(data))]); {
	case family == inet && len(data) >= 8:
		b = appendIP(b, data[4:8])
	case family == inet6 && len(data) >= 24 && withPort:
		b = append(appendIP(append(b, '['), data[8:24]), ']')
	case family == inet6 && len(data) >= 24:
		b = appendIP(b, data[8:24])
	default: // an address that was never set
		return b
	}
	if withPort {
		b = strconv.AppendUint(append(b, ':'), uint64(binary.BigEndian.Uint16(data[2:])), 10)
	}
	return b
}
