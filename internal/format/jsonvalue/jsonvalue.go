// Package jsonvalue encodes single values, for writers that lay out a JSON document themselves.
package jsonvalue

import (
	"bytes"
	"encoding/json"
)

// An Encoder leaves <, > and & as they are, since C++ and Rust names are full of them.
type Encoder struct {
	encoder *json.Encoder
	encoded bytes.Buffer
}

// NewEncoder returns an encoder of compact JSON.
func NewEncoder() *Encoder {
	e := new(Encoder)
	e.encoder = json.NewEncoder(&e.encoded)
	e.encoder.SetEscapeHTML(false)
	return e
}

// SetIndent is [json.Encoder.SetIndent].
func (e *Encoder) SetIndent(prefix, indent string) { e.encoder.SetIndent(prefix, indent) }

// Encode takes a value that JSON can hold. The result has no final line break, and is valid until the next call.
func (e *Encoder) Encode(value any) []byte {
	e.encoded.Reset()
	_ = e.encoder.Encode(value)
	return bytes.TrimSuffix(e.encoded.Bytes(), []byte("\n"))
}
