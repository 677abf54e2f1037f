package eventlog

import (
	"context"
	"crypto/sha256"
	"fmt"
)

// maxProblems bounds a report. A log with more is no more usable.
const maxProblems = 100

// Report is what Verify found.
type Report struct {
	Records int   `json:"records"`
	Events  int   `json:"events"`
	Forgets int   `json:"forgets"`
	Bytes   int64 `json:"bytes"`
	// Heads has each partition's last record. Keep them, and give them to a later Verify.
	Heads []Checkpoint `json:"heads"`
	// Problems names each damaged or missing record. A sound log has none.
	Problems []string `json:"problems"`
}

// OK reports whether the log is sound.
func (r Report) OK() bool { return len(r.Problems) == 0 }

// Verify reads every record from NATS, checks the chain, opens every seal, and checks that the log
// still reaches the heads in its head file and any given here, one for each partition. Damage
// goes in the report; an error means that the check could not be made.
func (l *Log) Verify(ctx context.Context, heads ...Checkpoint) (Report, error) {
	v := verifier{Report{Problems: []string{}}}
	if len(heads) != 0 && len(heads) != len(l.partitions) {
		return v.Report, fmt.Errorf("the log has %d partitions, but %d heads were given", len(l.partitions), len(heads))
	}
	kept, err := l.keptHeads()
	if err != nil {
		return v.Report, err
	}
	for n, p := range l.partitions {
		if err := v.partition(ctx, p); err != nil {
			return v.Report, err
		}
		for _, list := range [][]Checkpoint{kept, heads} {
			if n >= len(list) {
				continue
			}
			if err := v.note(p.reaches(ctx, list[n])); err != nil {
				return v.Report, err
			}
		}
	}
	return v.Report, nil
}

type verifier struct{ Report }

// note records damage, and passes any other error on.
func (v *verifier) note(err error) error {
	if !Permanent(err) {
		return err
	}
	if n := len(v.Problems); n < maxProblems && (n == 0 || v.Problems[n-1] != err.Error()) {
		v.Problems = append(v.Problems, err.Error())
	}
	return nil
}

func (v *verifier) partition(ctx context.Context, running *partition) error {
	head, err := running.records.head(ctx)
	if err != nil {
		return err
	}
	// What this process has cached proves nothing about what is stored.
	p := blankPartition(running.number, running.records, running.keys.stream, running.keys.master)
	p.root = running.root
	_, err = p.keys.root(ctx, false)
	if err := v.note(err); err != nil {
		return err
	}
	_, err = p.refreshForgets(ctx)
	if err := v.note(err); err != nil {
		return err
	}

	var at Checkpoint
	err = p.records.scan(ctx, "*", 0, head, func(m message) error {
		v.Records++
		v.Bytes += int64(len(m.data))
		f, err := p.link(at, m)
		at = Checkpoint{m.seq, sha256.Sum256(m.data)}
		if err != nil {
			return v.note(err)
		}
		rec, _, err := p.openFrame(ctx, f, "")
		if err != nil {
			return v.note(err)
		}
		v.Events += len(rec.Entries)
		if rec.Kind == KindIntent {
			v.Forgets++
		}
		return nil
	})
	v.Heads = append(v.Heads, at)
	if err == nil && at.Seq < head {
		return v.note(p.damaged(at.Seq+1, "it is missing"))
	}
	return err
}
