package main

import (
	"bytes"
	"fmt"
	"go/format"
	"regexp"
	"slices"
	"strconv"

	"github.com/weftlog/weft/services/internal/memory/episode"
)

// weightPair matches one signal's weights in Go source.
var weightPair = regexp.MustCompile(`\{(-?[\d.]+), (-?[\d.]+)\}`)

// rewrite returns weights.go with new numbers, and a new comment at its top. The names and the
// choice of cues stay as that file has them.
func rewrite(source []byte, comment string, weights []float64) ([]byte, error) {
	// The file's paragraphs are its package clause, that comment, and then the declarations.
	paragraphs := bytes.SplitN(source, []byte("\n\n"), 3)
	declarations := paragraphs[len(paragraphs)-1]

	// Numbers are replaced by position, which is right only if the old ones are where we expect them.
	var old []float64
	for _, pair := range weightPair.FindAllSubmatch(declarations, -1) {
		for _, number := range pair[1:] {
			w, _ := strconv.ParseFloat(string(number), 64) // A bad one fails the comparison below.
			old = append(old, w)
		}
	}
	if !slices.Equal(old, episode.TopicWeights()) {
		return nil, fmt.Errorf("%s must list the weights that this program was built with, in the order of episode.TopicWeights", weightsFile)
	}

	declarations = weightPair.ReplaceAllFunc(declarations, func([]byte) []byte {
		chat, service := weights[0], weights[1]
		weights = weights[2:]
		return fmt.Appendf(nil, "{%.1f, %.1f}", chat, service)
	})
	return format.Source(fmt.Appendf(nil, "package episode\n\n%s\n\n%s", comment, declarations))
}
