// Command fittopics fits the weights that split a conversation into topics. Its arguments are suites
// with labelled topics. Run it in the repository's root:
//
//	go run ./services/cmd/fittopics SUITE... > /tmp/weights.go
//
// It prints a replacement for episode/weights.go and, to standard error, how well that does beside
// the weights in use. It changes no file. docs/episodes.md explains the figures.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/weftlog/weft/services/internal/memory/episode"
)

const (
	weightsFile = "services/internal/memory/episode/weights.go"
	folds       = 5
)

var defaultPenalty = penalty{size: 1, difference: 1}

func main() {
	p := defaultPenalty
	flag.Float64Var(&p.size, "penalty", p.size, "how strongly each weight is drawn to zero")
	flag.Float64Var(&p.difference, "tie", p.difference, "how strongly a signal's weights for small talk and service are drawn together")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: fittopics [flags] SUITE...")
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := run(flag.Args(), p, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "fittopics:", err)
		os.Exit(1)
	}
}

func run(dirs []string, p penalty, stdout, stderr io.Writer) error {
	if len(dirs) == 0 {
		return errors.New("name one or more suites with labelled topics")
	}
	if valid := p.size > 0 && p.difference >= 0; !valid {
		return errors.New("-penalty must be positive, and -tie must not be negative")
	}
	old, err := os.ReadFile(weightsFile)
	if err != nil {
		return fmt.Errorf("run this in the repository's root: %w", err)
	}

	var sets []labelledSet
	var names []string
	for _, dir := range dirs {
		set, err := readSet(dir)
		if err != nil {
			return err
		}
		sets = append(sets, set)
		names = append(names, set.name)
	}
	weights, err := fit(sets, noFold, p)
	if err != nil {
		return err
	}
	if err := report(stderr, sets, weights, p); err != nil {
		return err
	}

	comment := fmt.Sprintf("// These weights were fitted by services/cmd/fittopics -penalty %v -tie %v, to %s.",
		p.size, p.difference, strings.Join(names, ", "))
	source, err := rewrite(old, comment, weights)
	if err == nil {
		_, err = stdout.Write(source)
	}
	return err
}

// report compares fitted weights with those in use: by Pk, and number by number.
func report(out io.Writer, sets []labelledSet, fitted []float64, p penalty) error {
	var withoutFold [folds][]float64
	for fold := range withoutFold {
		weights, err := fit(sets, fold, p)
		if err != nil {
			return err
		}
		withoutFold[fold] = weights
	}

	committed := episode.TopicWeights()
	text := "Pk\tdialogues\tcommitted\tfitted\tcross-validated\n"
	for _, set := range sets {
		text += fmt.Sprintf("%s\t%d\t%.3f\t%.3f\t%.3f\n", set.name, len(set.dialogues),
			set.pk(func(int) []float64 { return committed }),
			set.pk(func(int) []float64 { return fitted }),
			set.pk(func(fold int) []float64 { return withoutFold[fold] }))
	}
	same, compared := signAgreement(committed, fitted)
	text += fmt.Sprintf("\nAgainst the committed weights: correlation %.2f; the same sign in %d of the %d that are zero in neither.\n",
		correlation(committed, fitted), same, compared)

	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(table, text)
	return errors.Join(err, table.Flush())
}

func signAgreement(a, b []float64) (same, compared int) {
	for i := range a {
		if a[i]*b[i] != 0 {
			compared++
		}
		if a[i]*b[i] > 0 {
			same++
		}
	}
	return same, compared
}

// correlation is Pearson's.
func correlation(a, b []float64) float64 {
	a, b = centred(a), centred(b)
	return dot(a, b) / math.Sqrt(dot(a, a)*dot(b, b))
}

func centred(values []float64) []float64 {
	var sum float64
	for _, v := range values {
		sum += v
	}
	values = slices.Clone(values)
	for i := range values {
		values[i] -= sum / float64(len(values))
	}
	return values
}
