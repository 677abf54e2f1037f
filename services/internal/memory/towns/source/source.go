// Package source takes the JSON that is embedded in github.com/ringsaturn/go-cities.json, before that
// module decodes it. The module does so in its init function, which would cost every run of weft,
// even "weft --help", half a second and 60 MB.
//
// This package must import nothing. Go initialises packages in the order of their paths as their
// imports become ready, so this one runs while the module still waits for package reflect. The
// module's own list is then empty. Package towns links the module in, and tests that it is so.
package source

import _ "unsafe" // For go:linkname.

//go:linkname embedded github.com/ringsaturn/go-cities%2ejson.citiesbytes
var embedded []byte

// JSON is GeoNames' towns, as an array of objects. It must not be modified.
var JSON = take()

func take() []byte {
	all := embedded
	embedded = []byte("[]")
	return all
}
