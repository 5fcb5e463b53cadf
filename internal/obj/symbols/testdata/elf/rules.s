# Each case takes 32 bytes. TestRulesOfPerf lists them in this order.
	.macro sym name, binding, type, size
	.\binding \name
	.type \name, @\type
	.size \name, \size
\name:
	.endm
	.macro next
	.fill 32, 1, 0x90
	.endm

	.text
	sym first, globl, function, 16
	next

	sym weak_and_long, weak, function, 32
	sym a_local, local, function, 32
	next

	sym local_and_long, local, function, 32
	sym a_global, globl, function, 32
	next

	sym __underscored, globl, function, 32
	sym _plainer, globl, function, 32
	next

	sym short, globl, function, 32
	sym longer, globl, function, 32
	next

	sym tie_1, local, function, 32
	sym tie_2, local, function, 32
	next

	sym SyS_read, local, function, 32
	sym sys_read, local, function, 32
	next

	sym global_label, globl, notype, 32
	sym typed, local, function, 32
	next

	sym early_unsized, local, function, 0
	sym sized, local, function, 16
	next

	sym loser, local, function, 16
	sym late_unsized, local, function, 0
	next

	sym label, local, notype, 0
	next

	sym hidden_label, local, notype, 0
	.hidden hidden_label
	next

	sym object, local, object, 16
	next

	sym last, globl, function, 32
	next
