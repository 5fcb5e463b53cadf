# A 32-bit process that needs no 32-bit C library.
	.globl _start
_start:	mov $172, %eax # prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY)
	mov $0x59616d61, %ebx
	mov $-1, %ecx
	int $0x80
	mov $4, %eax # write
	mov $1, %ebx
	mov $line, %ecx
	mov $6, %edx
	int $0x80
1:	mov $29, %eax # pause
	int $0x80
	jmp 1b
line:	.ascii "ready\n"
