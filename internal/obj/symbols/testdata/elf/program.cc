#include <stdexcept>

template <class T> struct Box {
	virtual T get() const { throw std::runtime_error("empty"); }
	virtual ~Box() {}
};

int main() { return Box<int>().get() + Box<char>().get(); }
