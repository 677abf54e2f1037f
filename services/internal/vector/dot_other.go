//go:build !amd64

package vector

func dot(a, b []float32) float32 { return plainDot(a, b) }

func dotCodes(a []int16, b []int8) int32 { return plainDotCodes(a, b) }
