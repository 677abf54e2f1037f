package chdb

import (
	"io"
	"sync"
)

const chunkBytes = 64 << 10

var spareChunks = sync.Pool{New: func() any { return new([chunkBytes]byte) }}

// chunks is a request's body. An insert is megabytes long and comes every second, so its memory is used again.
type chunks [][]byte

func readChunks(r io.Reader) (c chunks, err error) {
	for err == nil {
		if len(c) == 0 || len(c[len(c)-1]) == chunkBytes {
			c = append(c, spareChunks.Get().(*[chunkBytes]byte)[:0])
		}
		last := &c[len(c)-1]
		var n int
		n, err = r.Read((*last)[len(*last):chunkBytes])
		*last = (*last)[:len(*last)+n]
	}
	if err == io.EOF {
		err = nil
	}
	return c, err
}

// release ends the use of the chunks. They are wiped, since they may hold what is later forgotten.
func (c chunks) release() {
	for _, chunk := range c {
		clear(chunk)
		spareChunks.Put((*[chunkBytes]byte)(chunk[:chunkBytes]))
	}
}
