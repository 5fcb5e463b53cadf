package demangle_test

import (
	"fmt"

	"github.com/perfrep/perfrep/demangle"
)

func ExampleName() {
	const raw = "_ZNSt6vectorIiSaIiEE7reserveEm.cold"
	fmt.Println(demangle.Name(raw, demangle.Default))
	fmt.Println(demangle.Name(raw, demangle.Full))
	fmt.Println(demangle.Name(raw, demangle.Short))
	fmt.Println(demangle.Name(raw, demangle.Raw))
	// Output:
	// std::vector<int, std::allocator<int> >::reserve
	// std::vector<int, std::allocator<int> >::reserve(unsigned long) [clone .cold]
	// std::vector::reserve
	// _ZNSt6vectorIiSaIiEE7reserveEm.cold
}
