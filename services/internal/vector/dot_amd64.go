package vector

import "golang.org/x/sys/cpu"

// blockFloats is how many values dotBlocks takes at a time.
const blockFloats = 32

var hasFMA = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// dot takes vectors of one length.
func dot(a, b []float32) float32 {
	blocks := len(a) / blockFloats
	if !hasFMA || blocks == 0 {
		return plainDot(a, b)
	}
	done := blocks * blockFloats
	return plainDot(a[done:], b[done:len(a)]) + dotBlocks(&a[0], &b[0], blocks)
}

//go:noescape
func dotBlocks(a, b *float32, blocks int) float32

// dotCodes takes rows of one length, which is a positive multiple of blockCodes. It is most of a search's time.
func dotCodes(a []int16, b []int8) int32 {
	if !cpu.X86.HasAVX2 {
		return plainDotCodes(a, b)
	}
	return dotCodeBlocks(&a[0], &b[0], len(b)/blockCodes)
}

//go:noescape
func dotCodeBlocks(a *int16, b *int8, blocks int) int32
