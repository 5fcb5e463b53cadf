// Package enum names the values of enumerations.
package enum

import "fmt"

// Name returns names[value], or the type and number of a value that has no name.
func Name[E ~uint8](value E, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return fmt.Sprintf("%T(%d)", value, uint8(value))
}
