package embed

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
)

// maxQuantised bounds a rounded weight. Without VNNI, x86 adds the products of bytes in pairs, and
// with larger weights a pair could overflow its 16 bits.
const maxQuantised = 64

// quantisedDense is exactDense with the weights rounded to bytes, on a scale for each output.
func (g *graph) quantisedDense(x, name string) string {
	rows, err := g.readMatrix(name + ".weight")
	if err != nil {
		g.err = errors.Join(g.err, err)
		return x
	}
	outputs, inputs := len(rows), len(rows[0])
	scales := make([]float32, outputs)
	transposed := make([]byte, inputs*outputs)
	for i, row := range rows {
		largest := float32(1e-12)
		for _, weight := range row {
			largest = max(largest, weight, -weight)
		}
		scales[i] = largest / maxQuantised
		for j, weight := range row {
			transposed[j*outputs+i] = byte(int8(math.Round(float64(weight / scales[i]))))
		}
	}
	weights := g.constant(elementInt8, []int64{int64(inputs), int64(outputs)}, transposed)
	const noZeroPoint = ""
	return g.op(quantisedMatMul, x, weights, g.floats([]int64{int64(outputs)}, scales...), noZeroPoint, g.weight(name+".bias"))
}

// readMatrix returns the rows of a stored matrix. There is at least one.
func (g *graph) readMatrix(name string) (rows [][]float32, err error) {
	t := g.stored[name]
	if t.Type != "F32" || len(t.Shape) != 2 || min(t.Shape[0], t.Shape[1]) < 1 {
		return nil, fmt.Errorf("%s has no 32-bit matrix %s", weightsFile, name)
	}
	f, err := os.Open(g.path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	raw := make([]byte, 4*t.Shape[0]*t.Shape[1])
	if _, err := f.ReadAt(raw, g.start+t.Offsets[0]); err != nil {
		return nil, fmt.Errorf("read %s of %s: %w", name, weightsFile, err)
	}
	for range t.Shape[0] {
		row := make([]float32, t.Shape[1])
		for i := range row {
			row[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		}
		rows = append(rows, row)
		raw = raw[4*len(row):]
	}
	return rows, nil
}
