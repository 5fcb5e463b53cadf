#include "go_asm.h"
#include "textflag.h"

// A g begins with the bounds of its stack; cgo relies on that too.
#define g_stack_hi 8

// func capture(at *position, stack []byte) (size int)
TEXT ·capture(SB), NOSPLIT|NOFRAME, $0-40
	MOVQ at+0(FP), AX
	MOVQ 0(SP), BX
	MOVQ BX, position_pc(AX)
	MOVQ SP, SI
	ADDQ $8, SI
	MOVQ SI, position_sp(AX)
	MOVQ BP, position_fp(AX)

	SUBQ $const_belowSP, SI
	MOVQ TLS, CX
	MOVQ 0(CX)(TLS*1), CX
	MOVQ g_stack_hi(CX), CX
	SUBQ SI, CX
	MOVQ CX, size+32(FP)
	CMPQ CX, stack_len+16(FP)
	JGT  done

	MOVQ stack_base+8(FP), DI
	REP; MOVSB

done:
	RET
