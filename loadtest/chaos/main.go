// Command chaos breaks a cluster of real processes under load. After each fault, every household's
// digest must equal that of an undisturbed weft up which took the same events. Run it from the
// repository's root; docs/operations.md lists the faults.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/weftlog/weft/loadtest/internal/rig"
	"github.com/weftlog/weft/loadtest/internal/workload"
	"github.com/weftlog/weft/pkg/client"
)

const (
	// recoverWithin bounds a fault and the recovery from it.
	recoverWithin = 3 * time.Minute
	// The load begins at most this long before a fault, and goes on this long after it.
	margin = time.Second
)

type options struct {
	seed                        uint64
	short                       bool
	only, skip                  string
	households, events          int
	bin, python, embeddingModel string
}

func main() {
	o := new(options)
	flag.Uint64Var(&o.seed, "seed", 1, "decides the events, the order of the faults, and their victims")
	flag.BoolVar(&o.short, "short", false, "run one fault of each kind")
	flag.StringVar(&o.only, "only", "", "run only these `faults`, with commas; one may be named twice")
	flag.StringVar(&o.skip, "skip", "", "leave out these `faults`")
	flag.IntVar(&o.households, "households", 8, "households under load")
	flag.IntVar(&o.events, "events", 200, "events of each household during each fault")
	flag.StringVar(&o.bin, "bin", "bin", "the `folder` of weft, chdbd and nats-server")
	flag.StringVar(&o.python, "python", ".tools/venv/bin/python", "a `Python` with the packages of .ci/requirements.txt")
	flag.StringVar(&o.embeddingModel, "embedding-model", "english", "the index's embedding `model`")
	flag.Parse()

	log.SetFlags(log.Ltime)
	if err := o.run(); err != nil {
		log.Fatalf("FAILED with -seed %d: %v", o.seed, err)
	}
}

func (o *options) plan(rng *rand.Rand) (plan []fault, err error) {
	named := func(list string) (chosen []fault) {
		for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
			if i := slices.IndexFunc(faults, func(f fault) bool { return f.name == name }); i >= 0 {
				chosen = append(chosen, faults[i])
			} else {
				err = fmt.Errorf("there is no fault %q", name)
			}
		}
		return chosen
	}
	plan = named(o.only)
	if o.only == "" {
		plan = slices.DeleteFunc(slices.Clone(faults), func(f fault) bool { return o.short && !f.short })
		rng.Shuffle(len(plan), func(i, j int) { plan[i], plan[j] = plan[j], plan[i] })
	}
	for _, skipped := range named(o.skip) {
		plan = slices.DeleteFunc(plan, func(f fault) bool { return f.name == skipped.name })
	}
	if err == nil && min(len(plan), o.households, o.events) < 1 {
		err = errors.New("there must be a fault, a household and an event")
	}
	return plan, err
}

func (o *options) run() (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	rng := rand.New(rand.NewPCG(o.seed, 0))
	plan, err := o.plan(rng)
	if err != nil {
		return err
	}
	households, err := workload.Households(o.seed, o.households, len(plan)*o.events)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "weft-chaos-")
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("%w\nthe processes' logs are in %s", err, dir)
		} else {
			err = os.RemoveAll(dir)
		}
	}()

	clean, err := o.cleanRun(ctx, filepath.Join(dir, "clean"), households, len(plan))
	if err != nil {
		return fmt.Errorf("the clean run: %w", err)
	}
	c := &cluster{options: o, dir: dir, smallDisks: slices.ContainsFunc(plan, func(f fault) bool { return f.name == fullDisk })}
	defer c.close()
	if err := c.start(ctx); err != nil {
		return err
	}
	g, err := dial(c.natsURL(""), c.secrets["WEFT_TOKEN"])
	if err != nil {
		return err
	}
	defer g.js.Conn().Close()

	for round, f := range plan {
		log.Print(f.name)
		began := time.Now()
		if err := (&injector{c, rng}).round(ctx, f, g, households, round, clean[round]); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
		log.Printf("  the digests agree after %s and %d retries", time.Since(began).Round(time.Second), g.retries.Swap(0))
	}
	log.Print("checking the log and the vectors")
	if err := c.audit(ctx, households); err != nil {
		return err
	}
	log.Print("forgetting")
	if got, err := forget(ctx, c.api, households[0]); err != nil || !maps.Equal(got, clean[len(plan)]) {
		return errors.Join(err, fmt.Errorf("after a forget the digests are %v, and the clean run's %v", got, clean[len(plan)]))
	}
	if err := c.stop(); err != nil {
		return err
	}
	log.Printf("passed: %d faults, %d events, seed %d", len(plan), len(plan)*o.households*o.events, o.seed)
	return nil
}

// cleanRun gives the digests after each round, and then after a forget.
func (o *options) cleanRun(ctx context.Context, dir string, households []workload.Household, rounds int) ([]map[string]string, error) {
	weft, err := rig.StartWeft(ctx, o.bin, dir, "up", "--random-ports", "--embedding-model", "none")
	if err != nil {
		return nil, err
	}
	defer weft.Kill()
	g, err := dial(weft.NATS, weft.Token)
	if err != nil {
		return nil, err
	}
	defer g.js.Conn().Close()
	ctx, cancel := context.WithTimeout(ctx, recoverWithin)
	defer cancel()

	all := make([]map[string]string, rounds)
	for round := range all {
		if err := g.publish(ctx, workload.Publishes(households, round*o.events, (round+1)*o.events, batchEvents), 0); err != nil {
			return nil, err
		}
		if all[round], err = digests(ctx, weft.Client, households); err != nil {
			return nil, err
		}
	}
	forgotten, err := forget(ctx, weft.Client, households[0])
	return append(all, forgotten), err
}

// round injects one fault, under the next stretch of the load.
func (s *injector) round(ctx context.Context, f fault, g *gateway, households []workload.Household, n int, want map[string]string) error {
	ctx, cancel := context.WithTimeout(ctx, recoverWithin)
	defer cancel()
	published := make(chan error, 1)
	go func() {
		published <- g.publish(ctx, workload.Publishes(households, n*s.events, (n+1)*s.events, batchEvents), f.lasts+2*margin)
	}()
	time.Sleep(margin/2 + time.Duration(s.rand.Int64N(int64(margin/2))))
	if err := f.strike(s, ctx); err != nil {
		return err
	}
	if err := errors.Join(s.awaitHealthy(ctx), <-published); err != nil {
		return err
	}
	got, err := digests(ctx, s.api, households)
	for name, digest := range want {
		if err == nil && got[name] != digest {
			err = fmt.Errorf("the digest of %s is %s, and the clean run's %s", name, got[name], digest)
		}
	}
	return err
}

// audit checks that the log is whole and holds each event once, and that the vectors catch up.
func (c *cluster) audit(ctx context.Context, households []workload.Household) error {
	ctx, cancel := context.WithTimeout(ctx, recoverWithin)
	defer cancel()
	var report struct {
		Events   int
		Problems []any
	}
	if err := c.api.Do(ctx, http.MethodPost, "/v1/verify", nil, struct{}{}, &report); err != nil {
		return err
	}
	if sent := len(households) * len(households[0].Events); report.Events != sent || len(report.Problems) > 0 {
		return fmt.Errorf("the log holds %d of %d events, with the problems %v", report.Events, sent, report.Problems)
	}
	for _, h := range households {
		err := retry(ctx, func(ctx context.Context) error { return c.checkVectors(ctx, c.api.Household(h.Name)) })
		if err != nil {
			return fmt.Errorf("the vectors of %s: %w", h.Name, err)
		}
	}
	return nil
}

func (c *cluster) checkVectors(ctx context.Context, h *client.Household) error {
	if err := h.Do(ctx, http.MethodPost, "sync", nil, struct{}{}, nil); err != nil {
		return err
	}
	var reply struct{ Mode, Note string }
	err := h.Do(ctx, http.MethodPost, "recall", nil, map[string]string{"query": "who cooked dinner?"}, &reply)
	if err == nil && reply.Mode != "hybrid" && c.embeddingModel != "none" {
		err = fmt.Errorf("recall is %s: %s", reply.Mode, reply.Note)
	}
	return err
}
