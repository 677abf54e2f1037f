package filestore

import "slices"

const (
	// maxCorrectedBytes bounds a record in which every bit is tried, since the work grows with the
	// square of its size. In a larger one, only the first edgeBytes and the checksum are tried.
	maxCorrectedBytes = 32 << 10
	edgeBytes         = 256
	// correctionBudget bounds the bytes that one check hashes in search of flipped bits.
	correctionBudget = 64 << 30
)

// corrector finds single flipped bits, by trying each against the checksum. The checksum has 64
// bits, so a wrong guess passes less than once in 10^13 records.
type corrector struct{ spent int64 }

// correct returns the record at the start of the damaged bytes, if one flipped bit is all that
// is wrong with it.
func (c *corrector) correct(b block, damaged []byte) []byte {
	if len(damaged) < emptyBytes {
		return nil
	}
	data := slices.Clone(damaged)
	size := claim(data).size
	spans := [][2]int{{0, 4}}
	switch {
	case size < emptyBytes || size > len(data): // Only the length can be at fault.
	case size <= maxCorrectedBytes:
		spans = append(spans, [2]int{4, size})
	default:
		spans = append(spans, [2]int{4, edgeBytes}, [2]int{size - checksumBytes, size})
	}
	for _, span := range spans {
		for bit := 8 * span[0]; bit < 8*span[1] && c.spent < correctionBudget; bit++ {
			data[bit/8] ^= 1 << (bit % 8)
			r, sound := b.parse(data)
			if sound {
				return data[:r.size]
			}
			data[bit/8] ^= 1 << (bit % 8)
			c.spent += int64(min(size, len(data)))
		}
	}
	return nil
}
