package apitest

import (
	"flag"
	"fmt"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add new exported names to "+promised)

const promised = "testdata/api.txt"

func TestExportedNamesAreKept(t *testing.T) {
	var current []string
	for _, p := range loadLibrary(t).packages {
		current = append(current, describePackage(p.Package)...)
	}
	slices.Sort(current)
	text, err := os.ReadFile(promised)
	must(t, err)
	stored := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })

	for _, line := range stored {
		if !slices.Contains(current, line) {
			t.Errorf("removed or changed, which breaks the compatibility promise of docs/library.md: %s", line)
		}
	}
	for _, line := range current {
		if strings.Contains(line, "internal/") && !strings.Contains(line, " = internal/addr.") {
			t.Errorf("shows an internal type: %s", line)
		} else if !*update && !slices.Contains(stored, line) {
			t.Errorf("new; if it is meant to stay for good, run go test -update: %s", line)
		}
	}
	if *update && !t.Failed() {
		must(t, os.WriteFile(promised, []byte(strings.Join(current, "\n")+"\n"), 0o644))
	}
}

// describePackage returns a line for each thing that a caller can rely on.
func describePackage(p *types.Package) (lines []string) {
	for _, name := range p.Scope().Names() {
		object := p.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		var facts []string
		switch object.(type) {
		case *types.Const:
			facts = []string{" const " + typeText(object.Type())}
		case *types.Var:
			facts = []string{" var " + typeText(object.Type())}
		case *types.Func:
			facts = []string{" " + typeText(object.Type())}
		default:
			facts = describeType(object.Type())
		}
		for _, fact := range facts {
			lines = append(lines, p.Name()+"."+name+fact)
		}
	}
	return lines
}

func describeType(t types.Type) (facts []string) {
	if alias, ok := t.(*types.Alias); ok {
		return []string{" = " + typeText(alias.Rhs()), " type " + typeText(t.Underlying())}
	}
	switch shape := t.Underlying().(type) {
	case *types.Interface: // on one line, since a further method breaks its implementations
		var methods []string
		for m := range shape.Methods() {
			methods = append(methods, m.Name()+" "+typeText(m.Type()))
		}
		return []string{" type interface{" + strings.Join(methods, "; ") + "}"}
	case *types.Struct:
		facts = describeStruct(shape)
	default:
		facts = []string{" type " + typeText(shape)}
	}
	onValues := types.NewMethodSet(t)
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if m := method.Obj(); m.Exported() {
			facts = append(facts, fmt.Sprintf(".%s method %s", m.Name(), typeText(m.Type())))
			if onValues.Lookup(nil, m.Name()) != nil {
				facts = append(facts, "."+m.Name()+" needs no pointer")
			}
		}
	}
	return facts
}

func describeStruct(s *types.Struct) (facts []string) {
	for f := range s.Fields() {
		switch {
		case f.Exported() && f.Embedded():
			facts = append(facts, "."+f.Name()+" embedded "+typeText(f.Type()))
		case f.Exported():
			facts = append(facts, "."+f.Name()+" field "+typeText(f.Type()))
		}
	}
	if len(facts) > 0 && types.Comparable(s) {
		facts = append(facts, " is comparable")
	}
	return append(facts, " type struct")
}

// typeText leaves out the names of a function's parameters, which may change.
func typeText(t types.Type) string {
	if f, ok := t.(*types.Signature); ok {
		t = types.NewSignatureType(nil, nil, nil, unnamed(f.Params()), unnamed(f.Results()), f.Variadic())
	}
	return types.TypeString(t, func(p *types.Package) string { return strings.TrimPrefix(p.Path(), module+"/") })
}

func unnamed(list *types.Tuple) *types.Tuple {
	var vars []*types.Var
	for v := range list.Variables() {
		vars = append(vars, types.NewParam(0, nil, "", v.Type()))
	}
	return types.NewTuple(vars...)
}
