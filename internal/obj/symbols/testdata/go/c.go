package main

// __attribute__((noinline)) static int in_c(int n) { return n * n + 1; }
// int from_c(int n) { return in_c(n) + in_c(n + 1); }
import "C"

func init() { sink = int(C.from_c(C.int(sink))) }
