package disasm

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfrep/perfrep/internal/dev/testenv"
)

// checkListing decodes at 0x401000. Each wanted line is an instruction's bytes, its text and what it leads to.
func checkListing(t *testing.T, decoder Decoder, want ...string) {
	t.Helper()
	var code []byte
	for _, line := range want {
		code, _ = hex.AppendDecode(code, []byte(strings.Fields(line)[0]))
	}
	list, err := decoder.Decode(code, 0x401000)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, in := range list {
		line := fmt.Sprintf("%x %s", in.Bytes, strings.Join(strings.Fields(in.Text), " "))
		line += [...]string{Jump: " | jump", ConditionalJump: " | branch", Call: " | call", Return: " | return"}[in.Flow]
		if in.HasTarget {
			line += fmt.Sprintf(" %x", in.Target)
		}
		if in.HasData {
			line += fmt.Sprintf(" | data %x", in.Data)
		}
		got = append(got, line)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestX86(t *testing.T) {
	listing := []string{
		"c5fe6f05f8ffffff vmovdqu -0x8(%rip),%ymm0 | data 401000",
		"488b05f1ffffff mov -0xf(%rip),%rax | data 401000",
		"75ef jne 401000 | branch 401000",
		"e8eaffffff call 401000 | call 401000",
		"f30f1efa endbr64",
		"c5f877 vzeroupper",
		"c565fe00 vpaddd (%rax),%ymm3,%ymm8",
		"64c5fa6f00 vmovdqu %fs:(%rax),%xmm0",
		"62f17c595800 vaddps (%rax){1to16},%zmm0,%zmm0{%k1}",
		"64488b042528000000 mov %fs:0x28,%rax",
		"3effe0 notrack jmp *%rax | jump",
		"06 .byte 0x06",
		"c3 ret | return",
	}
	decoder, _ := New(elf.EM_X86_64, ATT)
	checkListing(t, decoder, listing...)
	checkListing(t, decoder, "62f57c485800 .byte 0x62,0xf5,0x7c,0x48,0x58,0x00", "c3 ret | return") // vaddph, not vaddps
	checkListing(t, decoder, "660fae30 .byte 0x66,0x0f,0xae,0x30")                                  // clwb, not xsaveopt
	checkListing(t, decoder, "62f3754842c200 vdbpsadbw $0x0,%zmm2,%zmm1,%zmm0", "9c pushf")
	checkListing(t, decoder, "c5fe6f .byte 0xc5,0xfe,0x6f")
	if host, err := elf.Open(testenv.Tool(t, "objdump")); err == nil && host.Close() == nil && host.Machine == elf.EM_X86_64 {
		checkListing(t, Objdump("objdump", elf.EM_X86_64, false, ""), listing...)
	}
}

func TestARM64(t *testing.T) {
	decoder, _ := New(elf.EM_AARCH64, ATT)
	checkListing(t, decoder,
		"000000b0 adrp x0, 402000",
		"010440f9 ldr x1, [x0, #8] | data 402008",
		"00400091 add x0, x0, #0x10 | data 402010",
		"010440f9 ldr x1, [x0, #8]",
		"e0fffff0 adrp x0, 400000",
		"010440f9 ldr x1, [x0, #8] | data 400008",
		"e00301aa mov x0, x1",
		"010440f9 ldr x1, [x0, #8]",
		"01ffff54 b.ne 401000 | branch 401000",
		"2000e0b8 ldaddal w0, w0, [x1]",
		"ffffffff .inst 0xffffffff",
		"c0035fd6 ret | return",
		"01 .byte 0x01")
}

func TestObjdumpServesOtherMachines(t *testing.T) {
	program := testenv.Tool(t, "llvm-objdump")
	checkListing(t, Objdump(program, elf.EM_RISCV, false, ""),
		"2e95 add a0, a0, a1", "e31fb5fe bne a0, a1, 401000 | branch 401000", "8280 ret | return")
	checkListing(t, Objdump(program, elf.EM_PPC64, true, ""), "48000005 bl 401004 | call 401004", "4e800020 blr | return")
	if _, err := Objdump("no-such-objdump", elf.EM_RISCV, false, "").Decode([]byte{1, 0}, 0); err == nil || !strings.Contains(err.Error(), "no-such-objdump") {
		t.Errorf("a missing program gave %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xf3\x0f\x1e\xfa\x62\xf1\x7c\x59\x58\x00\xc4\xe2\x71\xf7\xc0\xc3"), uint64(0))
	f.Add([]byte("\x00\x00\x00\xb0\x01\x04\x40\xf9\xe3\xe3\x18\x25\xc5"), ^uint64(3))
	f.Fuzz(func(t *testing.T, code []byte, address uint64) {
		for _, decoder := range []Decoder{x86{64, ATT}, x86{64, Intel}, x86{32, ATT}, arm64{}} {
			list, err := decoder.Decode(code, address)
			var covered []byte
			for _, in := range list {
				if in.Address != address+uint64(len(covered)) || len(in.Bytes) == 0 || in.Text == "" {
					t.Fatalf("%v: %+v after %d bytes", decoder, in, len(covered))
				}
				covered = append(covered, in.Bytes...)
			}
			if err != nil || !bytes.Equal(covered, code) {
				t.Fatalf("%v: decoded %x of %x: %v", decoder, covered, code, err)
			}
		}
	})
}
