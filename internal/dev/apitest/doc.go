// Package apitest holds the tests of the module as a whole: the names that the
// public packages promise, their documentation, their use from another module,
// and which way imports point.
package apitest
