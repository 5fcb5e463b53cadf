#include "go_asm.h"
#include "textflag.h"

// A g begins with the bounds of its stack; cgo relies on that too.
#define g_stack_hi 8

// func capture(at *position, stack []byte) (size int)
TEXT ·capture(SB), NOSPLIT|NOFRAME, $0-40
	MOVD at+0(FP), R0
	MOVD R30, position_pc(R0)
	MOVD RSP, R1
	MOVD R1, position_sp(R0)
	MOVD R29, position_fp(R0)

	SUB  $const_belowSP, R1
	MOVD g_stack_hi(g), R2
	SUB  R1, R2
	MOVD R2, size+32(FP)
	MOVD stack_len+16(FP), R3
	CMP  R3, R2
	BGT  done

	MOVD stack_base+8(FP), R3

copy:
	MOVD.P 8(R1), R4
	MOVD.P R4, 8(R3)
	SUBS   $8, R2
	BGT    copy

done:
	RET
