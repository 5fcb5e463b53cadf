package dwarf

import (
	"debug/dwarf"
	"slices"
	"strings"
)

const (
	maxReferences = 16 // in a chain of origins and specifications; compilers make three
	maxQualifiers = 64
)

// A declaration is what an entry and those that it refers to say together.
type declaration struct {
	ref     // the last of the chain, which is the one inside its scope
	tag     dwarf.Tag
	name    string
	linkage bool // name is the linkage name
}

// declaration follows the chain from an entry. If asked to, it stops at a linkage name.
func (at ref) declaration(wantLinkage bool) (d declaration) {
	var e entry
	for range maxReferences {
		if at.unit == nil {
			break
		}
		a := at.unit.entryAt(at.offset, &e)
		if a == nil {
			break
		}
		if wantLinkage {
			if name := at.unit.text(e[slotLinkageName]); name != "" {
				return declaration{at, a.tag, name, true}
			}
		}
		if d.ref, d.tag = at, a.tag; d.name == "" {
			d.name = at.unit.text(e[slotName])
		}
		at = at.unit.follow(e[slotOrigin])
	}
	return d
}

func (at ref) functionName() string {
	if at.unit == nil {
		return ""
	}
	return at.unit.names.get(at.offset, func() string {
		d := at.declaration(true)
		if d.linkage || d.name == "" {
			return d.name
		}
		return d.qualified()
	})
}

// qualified returns the name with those of the scopes around it.
func (d declaration) qualified() string {
	parts := []string{d.name}
	for d.unit != nil && d.unit.hasScopes() && len(parts) <= maxQualifiers {
		inner := d.name
		if d = d.unit.functionIndex().scopeAround(d.offset).declaration(false); d.unit != nil {
			parts = append(parts, d.qualifier(inner))
		}
	}
	slices.Reverse(parts)
	return strings.Join(parts, "::")
}

// qualifier spells a scope, given the name of the member that is being qualified.
func (d declaration) qualifier(member string) string {
	switch {
	case d.name != "":
		return d.name
	case d.tag == dwarf.TagNamespace:
		return "(anonymous namespace)"
	case strings.HasPrefix(member, "operator()"):
		return "{lambda}"
	}
	return "{unnamed type}"
}

// readDefinedFunctions returns the names of the functions that a unit defines, with code or without.
func (u *unit) readDefinedFunctions() map[string]bool {
	if !u.chargeBudget(len(u.content) - int(u.first)) {
		return nil
	}
	var e entry
	names := map[string]bool{}
	for r := u.reader(u.content, u.first); r.Len() > 0; {
		switch a := u.next(&r); {
		case a == nil:
		case a.tag == dwarf.TagSubprogram:
			if u.decode(&r, a, &e); !e[slotDeclaration].present() {
				names[u.text(e[slotName])] = true
			}
		default:
			u.skip(&r, a)
		}
	}
	return names
}
