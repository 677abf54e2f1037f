package eventlog

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/weftlog/weft/services/internal/engine/broker/filestore"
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
	// Problems names each damaged or missing record, except for losses that were restored or accepted. A
	// sound log has none.
	Problems []string `json:"problems"`
	// Gaps are all the losses that the log has recorded.
	Gaps []Gap `json:"gaps,omitempty"`
	// DamagedFiles are the copies that are kept of files which were found damaged.
	DamagedFiles []string `json:"damaged_files,omitempty"`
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
	files, err := l.cfg.VerifyFiles()
	if err != nil || !files.OK() {
		files.Gaps = l.AllGaps()
		return files, err
	}
	v.DamagedFiles = files.DamagedFiles
	kept, err := readHeads(l.cfg.HeadFile)
	if err != nil {
		v.Problems = append(v.Problems, err.Error())
	}
	for n, p := range l.partitions {
		err := v.partition(ctx, p)
		if err == nil && n < len(kept) {
			err = v.note(p.reaches(ctx, kept[n]))
		}
		if err == nil && n < len(heads) && !p.cutOffAt(heads[n].Seq) {
			err = v.note(p.reaches(ctx, heads[n]))
		}
		if err != nil {
			return v.Report, err
		}
	}
	v.Gaps = l.AllGaps()
	for _, g := range v.Gaps {
		if g.Open() {
			v.Problems = append(v.Problems, g.String())
		}
	}
	return v.Report, nil
}

// cutOffAt reports whether a record of this sequence was once lost from the end.
func (p *partition) cutOffAt(seq uint64) bool {
	return slices.ContainsFunc(p.gaps.Load().list, func(g Gap) bool { return g.Cause == CauseCutOff && g.First <= seq && seq <= g.Last })
}

// VerifyFiles checks the embedded broker's files, and changes none. If it finds problems, the log
// must not be read through the broker, which would cut the files off at the damage.
func (c Config) VerifyFiles() (Report, error) {
	report := Report{Heads: []Checkpoint{}, Problems: []string{}}
	if c.Dir == "" {
		return report, nil
	}
	files := filestore.Store{Dir: c.Dir, Acknowledged: c.Acknowledged()}
	damage, err := files.Inspect()
	if err != nil {
		return report, err
	}
	for _, d := range damage[:min(len(damage), maxProblems)] {
		report.Problems = append(report.Problems, d.String())
	}
	report.DamagedFiles, err = files.Kept()
	return report, err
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
	p := running.clone()
	gaps := p.gaps.Load()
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
		if gaps.lost(m.seq) {
			return nil
		}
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
	if err == nil && gaps.next(at.Seq) <= head {
		return v.note(p.damaged(gaps.next(at.Seq), "it is missing"))
	}
	return err
}
