# Functions with unusual CFI. Each is 64 bytes from the last; walk_test.go stops
# in them at byte 8, and returns to byte 13.
	.macro function
	.balign 64
	.cfi_startproc
	.endm
	.macro end
	.nops 8
	call _start
	hlt
	.cfi_endproc
	.endm

	.globl _start
	.balign 64
_start:
	function		# outermost
	.cfi_undefined rip
	end

	function		# ordinary: it has pushed rbx and r12
	.cfi_def_cfa_offset 24
	.cfi_offset rbx, -16
	.cfi_offset r12, -24
	end

	function		# byRBX
	.cfi_def_cfa rbx, 16
	end

	function		# realigned: the CFA is [rbp-8]
	.cfi_escape 0x0f, 3, 0x76, 0x78, 0x06
	end

	function		# redZone: rbx is saved below the stack pointer
	.cfi_offset rbx, -16
	end

	function		# inRegister, as in vfork
	.cfi_def_cfa_offset 0
	.cfi_register rip, rdi
	end

	function		# spinning: the CFA's expression never ends
	.cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff
	end

	function		# switching: the caller's stack pointer is stored, as in longjmp
	.cfi_def_cfa_offset 16
	.cfi_offset rsp, -16
	end
