package memaccess

import (
	"strings"
	"testing"
)

// Each text is what perf script 7.3 prints for the number.
func TestPerfsWords(t *testing.T) {
	for source, want := range map[uint64]string{
		0x0:            "|OP No|LVL N/A|SNP N/A|TLB N/A|LCK No|BLK  N/A",
		0x1:            "|OP N/A|LVL N/A|SNP N/A|TLB N/A|LCK No|BLK  N/A",
		0x4:            "|OP STORE|LVL N/A|SNP N/A|TLB N/A|LCK No|BLK  N/A",
		0x100:          "|OP No|LVL L1 |SNP N/A|TLB N/A|LCK No|BLK  N/A",
		0x8000000:      "|OP No|LVL N/A|SNP N/A|TLB N/A hit|LCK No|BLK  N/A",
		0x4000000000:   "|OP No|LVL N/A|SNP Fwd|TLB N/A|LCK No|BLK  N/A",
		0xe00000040:    "|OP No|LVL Unknown level 7 hit|SNP N/A|TLB N/A|LCK No|BLK  N/A",
		0x1f:           "|OP N/A|LVL N/A|SNP N/A|TLB N/A|LCK No|BLK  N/A",
		0x180:          "|OP No|LVL L1 miss|SNP N/A|TLB N/A|LCK No|BLK  N/A",
		0x540:          "|OP No|LVL L1 or L2 hit|SNP N/A|TLB N/A|LCK No|BLK  N/A",
		0x520:          "|OP No|LVL L1 or L2 |SNP N/A|TLB N/A|LCK No|BLK  N/A",
		0x7ffc0:        "|OP No|LVL L1 or LFB/MAB or L2 or L3 or Local RAM or Remote RAM (1 hop) or Remote",
		0xf80000:       "|OP No|LVL N/A|SNP N/A or None or Hit or Miss or HitM|TLB N/A|LCK No|BLK  N/A",
		0x3000000:      "|OP No|LVL N/A|SNP N/A|TLB N/A|LCK N/A|BLK  N/A",
		0x70000000:     "|OP No|LVL N/A|SNP N/A|TLB L1 or L2 miss|LCK No|BLK  N/A",
		0x70000000000:  "|OP No|LVL N/A|SNP N/A|TLB N/A|LCK No|BLK  N/A",
		0x60000000000:  "|OP No|LVL N/A|SNP N/A|TLB N/A|LCK No|BLK  Data Addr",
		0x600000080:    "|OP No|LVL L3 miss|SNP N/A|TLB N/A|LCK No|BLK  N/A",
		0x2000000140:   "|OP No|LVL L1 hit|SNP N/A|TLB N/A|LCK No|BLK  N/A",
		0x1e00000140:   "|OP No|LVL L1 hit|SNP N/A|TLB N/A|LCK No|BLK  N/A",
		0x102600000040: "|OP No|LVL Remote node, same socket L3 hit|SNP N/A|TLB N/A|LCK No|BLK  N/A",
		0x100600000000: "|OP No|LVL node, same socket L3 |SNP N/A|TLB N/A|LCK No|BLK  N/A",
		0x1026a100142:  "|OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK Yes|BLK  N/A",
		0x10650100842:  "|OP LOAD|LVL L3 hit|SNP None|TLB L2 miss|LCK No|BLK  N/A",
	} {
		if got := strings.TrimRight(string(AppendText([]byte("kept"), source)), " "); got != "kept"+want {
			t.Errorf("%#x: got %q, want %q", source, got, want)
		}
	}
}
