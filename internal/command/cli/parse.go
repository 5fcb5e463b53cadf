package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/perfrep/perfrep/internal/text/suggest"
)

// What a command line may ask for in place of a run.
var (
	ErrHelp    = errors.New("help requested")
	ErrHelpAll = errors.New("help on all options requested")
	ErrVersion = errors.New("version requested")
)

// Parse sets the options that args name, and returns the other arguments.
func (c *Command) Parse(args []string) (operands []string, err error) {
	args, err = newSpellings(c).rewrite(args, c.OptionsFirst)
	if err != nil {
		return nil, err
	}
	flags := pflag.NewFlagSet(c.Name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for o := range c.Options() {
		if o.Value == "" {
			flags.BoolFuncP(o.Name, o.Short, o.Help, o.Set)
		} else {
			flags.FuncP(o.Name, o.Short, o.Help, o.Set)
		}
	}
	err = flags.Parse(args)
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return nil, fmt.Errorf("--%s: %w", invalid.GetFlag().Name, invalid.Unwrap())
	}
	if missing, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		return nil, fmt.Errorf("--%s needs a value", missing.GetFlag().Name)
	}
	return flags.Args(), err
}

// A spelling is a long name that a user may type.
type spelling struct {
	name    string
	short   string
	option  *Option // nil for a request, and for an option that the command lacks
	request error   // such as ErrHelp
	instead string  // what to use for an option that the command lacks
	release int
	negates bool
	inFull  bool // it can't be abbreviated, so that --ver stays perf's --verbose
}

type spellings []spelling

func newSpellings(c *Command) spellings {
	all := spellings{
		{name: "help", short: "h", request: ErrHelp},
		{name: "help-all", request: ErrHelpAll, inFull: true},
		{name: "version", request: ErrVersion, inFull: true},
	}
	for o := range c.Options() {
		all = append(all, spelling{name: o.Name, short: o.Short, option: o, release: o.Release})
		if o.Negated != "" {
			all = append(all, spelling{name: "no-" + o.Name, option: o, release: o.Release, negates: true})
		}
	}
	for _, names := range c.Lacking {
		short, name := splitNames(names)
		all = append(all, spelling{name: name, short: short, instead: c.Instead[names]}, spelling{name: "no-" + name, negates: true})
	}
	for _, names := range slices.Sorted(maps.Keys(c.Instead)) {
		if short, name := splitNames(names); !slices.Contains(c.Lacking, names) {
			all = append(all, spelling{name: name, short: short, instead: c.Instead[names], inFull: true})
		}
	}
	return all
}

// rewrite spells out what perf allows and pflag doesn't: abbreviations,
// --no-NAME, and values that are optional yet separate.
func (all spellings) rewrite(args []string, optionsFirst bool) ([]string, error) {
	var plain []string
	for len(args) > 0 && args[0] != "--" {
		if optionsFirst && !strings.HasPrefix(args[0], "-") {
			plain = append(plain, "--")
			break
		}
		arg, pending, err := all.rewriteOne(args[0])
		if err != nil {
			return nil, err
		}
		plain, args = append(plain, arg), args[1:]
		switch {
		case len(args) > 0 && pending.takes(args[0]):
			plain, args = append(plain, args[0]), args[1:]
		case pending != nil && pending.Implied != "":
			plain = append(plain, pending.Implied)
		}
	}
	return append(plain, args...), nil
}

// takes reports whether the option, which may be nil, has the next argument as its value.
func (o *Option) takes(next string) bool {
	return o != nil && !o.Attached && (o.Implied == "" || !strings.HasPrefix(next, "-"))
}

// rewriteOne also returns the option, if any, whose value may be the next argument.
func (all spellings) rewriteOne(arg string) (plain string, pending *Option, err error) {
	if long, ok := strings.CutPrefix(arg, "--"); ok {
		return all.rewriteLong(long)
	}
	if letters, ok := strings.CutPrefix(arg, "-"); ok {
		pending, err = all.checkShort(letters)
	}
	return arg, pending, err
}

func (all spellings) rewriteLong(long string) (arg string, pending *Option, err error) {
	name, value, hasValue := strings.Cut(long, "=")
	s, err := all.findLong(name)
	if err != nil {
		return "", nil, err
	}
	o := s.option
	switch {
	case o == nil:
		return "", nil, s.refusal()
	case hasValue && (s.negates || o.Value == ""):
		return "", nil, fmt.Errorf("--%s takes no value", s.name)
	case s.negates:
		return "--" + o.Name + "=" + o.Negated, nil, nil
	case hasValue:
		return "--" + o.Name + "=" + value, nil, nil
	case o.Value == "":
		return "--" + o.Name, nil, nil
	}
	return "--" + o.Name, o, nil
}

// findLong returns the spelling that name is, or else the only one that it starts.
func (all spellings) findLong(name string) (spelling, error) {
	var started spellings
	for _, s := range all {
		if s.name == name {
			return s, nil
		}
		if name != "" && !s.inFull && strings.HasPrefix(s.name, name) {
			started = append(started, s)
		}
	}
	if len(started) > 1 {
		oldest := slices.MinFunc(started, func(a, b spelling) int { return a.release - b.release }).release
		if older := slices.DeleteFunc(slices.Clone(started), func(s spelling) bool { return s.release > oldest }); len(older) == 1 {
			return older[0], nil
		}
	}
	switch len(started) {
	case 0:
		if meant, ok := suggest.Typo(name, all.names()); ok && name != "" {
			return spelling{}, fmt.Errorf("unknown option --%s; did you mean --%s?", name, meant)
		}
		return spelling{}, fmt.Errorf("unknown option --%s", name)
	case 1:
		return started[0], nil
	}
	return spelling{}, fmt.Errorf("--%s is ambiguous: it could be --%s", name, strings.Join(started.names(), ", --"))
}

// checkShort checks a run of letters, as in -nq or -nsdso.
func (all spellings) checkShort(letters string) (pending *Option, err error) {
	for i, letter := range letters {
		s, ok := all.findShort(string(letter))
		switch {
		case !ok:
			return nil, fmt.Errorf("unknown option -%c", letter)
		case s.option == nil:
			return nil, s.refusal()
		case s.option.Value == "":
		case i == len(letters)-1:
			return s.option, nil
		default:
			return nil, nil // the rest is its value
		}
	}
	return nil, nil
}

func (all spellings) findShort(letter string) (spelling, bool) {
	for _, s := range all {
		if s.short == letter {
			return s, true
		}
	}
	return spelling{}, false
}

func (all spellings) names() []string {
	names := make([]string, len(all))
	for i, s := range all {
		names[i] = s.name
	}
	return names
}

// refusal returns the error for a spelling that has no option.
func (s spelling) refusal() error {
	if s.request != nil {
		return s.request
	}
	what := "--" + s.name
	if s.short != "" {
		what += " (-" + s.short + ")"
	}
	return Unsupported(what, s.instead)
}

// Unsupported returns the error for something that perf has and perfrep lacks.
func Unsupported(what, instead string) error {
	if instead == "" {
		return fmt.Errorf("perf's %s is not supported", what)
	}
	return fmt.Errorf("perf's %s is not supported; %s", what, instead)
}
