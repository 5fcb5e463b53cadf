# The least that passes for a Go program: a seed small enough to fuzz.
	.text
	.globl _start
_start:	.fill 32, 1, 0x90
end:

	.section .gopclntab, "a"
header:	.long 0xfffffff1
	.byte 0, 0, 1, 8
	.quad 1, 0, 0, names - header, 0, 0, values - header, index - header
names:	.asciz "main.main"
values:	.byte 0, 2, 32, 0
index:	.long 0, record - index, end - _start
record:	.long 0, 0, 0, 0, 1
	.fill 28

	.data
	.quad header, names
	.fill 18, 8
	.quad _start, end
