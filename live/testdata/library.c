void library_call(void (*callback)(void)) {
	callback();
	__asm__ volatile("" ::: "memory");
}
