// Package apitest holds the tests of the public packages as a whole: the names
// that they promise, their documentation, and their use from another module.
package apitest
