// Two threads that wait inside templates, lambdas and the C++ library.
#include <cstdio>
#include <functional>
#include <sys/prctl.h>
#include <thread>
#include <unistd.h>

namespace shop {
volatile int sink;

template <class T> struct Queue {
	[[gnu::noinline]] T pop(int tries) {
		while (sink < tries) pause();
		return T();
	}
	[[gnu::always_inline]] void drain() { sink = pop(1); }
};
} // namespace shop

int main() {
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	shop::Queue<long> queue;
	std::function<void()> job = [&] {
		std::puts("ready");
		std::fflush(stdout);
		queue.drain();
	};
	std::thread(job).join();
}
