package disasm

import (
	"debug/elf"
	"regexp"
	"strings"
	"sync"
)

// A flowRule matches the start of an instruction's text, in which a single space follows the mnemonic.
type flowRule struct {
	pattern *regexp.Regexp
	flow    Flow
}

// flowRules has the branches of the machines without a built-in decoder. The first match counts.
var flowRules = sync.OnceValue(func() map[elf.Machine][]flowRule {
	rules := func(returns, calls, jumps, conditional string) []flowRule {
		rule := func(pattern string, flow Flow) flowRule {
			return flowRule{regexp.MustCompile(`^(` + pattern + `)( |$)`), flow}
		}
		return []flowRule{rule(returns, Return), rule(calls, Call), rule(jumps, Jump), rule(conditional, ConditionalJump)}
	}
	power := rules(`blr`, `bla?|bctrl|blrl`, `ba?|bctr`, `b(eq|ne|lt|le|gt|ge|so|ns|dnz|dz|c|t|f)(lr|ctr)?[+-]?`)
	return map[elf.Machine][]flowRule{
		elf.EM_ARM:       rules(`bx lr|pop .*pc\}`, `blx?`, `bx?(\.[nw])?`, `bx?(eq|ne|cs|cc|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)(\.[nw])?|cbn?z`),
		elf.EM_RISCV:     rules(`ret`, `jalr?`, `jr?`, `b(eq|ne|lt|le|gt|ge)[uz]?`),
		elf.EM_PPC:       power,
		elf.EM_PPC64:     power,
		elf.EM_S390:      rules(`br %r14`, `brasl?|basr`, `jg?|br`, `j\w+|brct[gh]?|cl?g?[ir]j\w*`),
		elf.EM_LOONGARCH: rules(`ret`, `bl|jirl \$ra,.*`, `b|jr`, `b(eq|ne|lt|le|gt|ge|ceq|cne)[uz]?`),
		elf.EM_MIPS:      rules(`jr \$?ra`, `jalr?|bal`, `b|jr?`, `b(eq|ne|lt|le|gt|ge)z?l?|bc1[ft]`),
	}
})

func flowOf(machine elf.Machine, text string) Flow {
	text = strings.Join(strings.Fields(text), " ")
	for _, rule := range flowRules()[machine] {
		if rule.pattern.MatchString(text) {
			return rule.flow
		}
	}
	return Next
}
