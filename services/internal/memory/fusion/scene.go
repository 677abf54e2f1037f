package fusion

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// These keep a scene small however long it is. What is past a limit is left out.
const (
	maxLinks     = 12
	maxConflicts = 4
	maxNameRunes = 60 // Of a name or title from users' text.
	maxListed    = 3  // Names in one list of a summary.
)

// draft is a scene being written.
type draft struct {
	*model.Scene
	setting     *settings.Household
	first, last *model.Evidence
	start, end  int64
	// doubted is the scene's Doubted, or zero.
	doubted int64
	// empty says that it holds no event, and so is named by its time too.
	empty bool
}

// newDraft starts a scene that holds and covers the pieces. If they hold no event, it cites the first one's.
func newDraft(kind string, pieces []*Piece, s *settings.Household) *draft {
	d := &draft{Scene: &model.Scene{}, setting: s}
	d.Kind, d.People = kind, []string{}
	d.start, d.end = extent(pieces)

	doubt := 1.0
	for _, p := range pieces {
		if p.count == 0 {
			continue
		}
		d.hold(p)
		d.addPerson(p.person())
		if !slices.Contains(d.Sources, p.source()) {
			d.addSource(p.source())
			doubt *= 1 - weight(p.first, s)
		}
	}
	if d.first == nil {
		p := pieces[0]
		d.first, d.last, d.empty = p.first, p.first, true
		d.addPerson(p.person())
		d.addSource(p.source())
		d.Confidence = weight(p.first, s) / 2
		return d
	}
	// Each device is an independent witness, and a handful of events proves less than many.
	d.Confidence = (1 - doubt) * (1 - 0.2/float64(d.Figures.Events))
	return d
}

// holdingOr returns the pieces or, if there are none, one that holds nothing and cites another.
func holdingOr(pieces []*Piece, cited *Piece) []*Piece {
	if len(pieces) > 0 {
		return pieces
	}
	empty := *cited
	empty.count = 0
	return []*Piece{&empty}
}

func (d *draft) hold(p *Piece) {
	d.Figures.Events += p.count
	if d.first == nil || model.Compare(p.first, d.first) < 0 {
		d.first = p.first
	}
	if d.last == nil || model.Compare(p.last, d.last) > 0 {
		d.last = p.last
	}

	if p.track == "" {
		d.Refs = append(d.Refs, p.first.Ref)
		return
	}
	for i := len(d.Spans) - 1; i >= 0 && p.previous != nil; i-- {
		if span := &d.Spans[i]; span.Track == p.track {
			if span.To == p.previous.At {
				span.To = p.last.At
				return
			}
			break
		}
	}
	d.Spans = append(d.Spans, model.Span{Track: p.track, From: p.first.At, To: p.last.At})
}

func (d *draft) addSource(source string) { d.Sources = insert(d.Sources, source) }

func (d *draft) addPerson(person string) {
	if person != "" {
		d.People = insert(d.People, person)
	}
}

// concerns reports whether a piece from another lane is about this scene's people or devices.
func (d *draft) concerns(p *Piece) bool {
	return slices.Contains(d.People, p.person()) || slices.Contains(d.Sources, p.source())
}

func (d *draft) link(relation string, e *model.Evidence, reason string) {
	linked := slices.ContainsFunc(d.Links, func(l event.Link) bool { return l.Event == e.Ref })
	if !linked && len(d.Links) < maxLinks {
		d.Links = append(d.Links, event.Link{Relation: relation, Event: e.Ref, Reason: reason})
	}
}

// finish completes the scene. It closes after a wait with no more evidence. Unless it has an id, its first event names it.
func (d *draft) finish(wait int64) *model.Scene {
	switch key := d.first; {
	case d.ID != "":
	case d.empty:
		d.ID = model.NewID("scene", key.Source, key.ID, d.Kind, strconv.FormatInt(d.start, 10), strings.Join(d.People, " "))
	default:
		d.ID = model.NewID("scene", key.Source, key.ID)
	}
	d.First, d.Known = d.first.Ref, d.first.Received()
	d.setTimes()
	d.Closes = d.End.Add(time.Duration(wait))
	if d.doubted != 0 {
		d.Doubted = time.Unix(0, d.doubted).UTC()
	}
	d.Figures.DurationS = round(seconds(d.end-d.start), 1e3)
	d.Confidence = round(min(d.Confidence, 0.99), 100)
	return d.Scene
}

func insert(sorted []string, s string) []string {
	i, found := slices.BinarySearch(sorted, s)
	if found {
		return sorted
	}
	return slices.Insert(sorted, i, s)
}

func round(x, scale float64) float64 { return math.Round(x*scale) / scale }

// whole writes the nearest integer. It is bounded first, since processors differ on one that overflows.
func whole(x float64) string {
	return strconv.Itoa(int(math.Round(min(max(x, -maxFigure), maxFigure))))
}

// maxFigure is beyond any true measurement, and keeps sums of absurd ones finite.
const maxFigure = 1e9

// positive is an optional measurement, or zero.
func positive(x *float64) float64 {
	if x == nil {
		return 0
	}
	return min(max(*x, 0), maxFigure)
}

// name makes a name from users' text fit for a summary.
func name(s string) string { return text.Clip(s, maxNameRunes) }

// list joins the first few names as prose.
func list(names []string) string {
	if more := len(names) - maxListed; more > 0 {
		return strings.Join(names[:maxListed], ", ") + " and " + strconv.Itoa(more) + " more"
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

// sentence puts the scene's people before what they did.
func (d *draft) sentence(did string) string {
	if len(d.People) == 0 {
		return text.Capital(did)
	}
	names := make([]string, len(d.People))
	for i, person := range d.People {
		names[i] = text.Capital(person)
	}
	return list(names) + " " + did
}

func (d *draft) duration() string { return sayDuration(d.end - d.start) }

func sayDuration(ns int64) string { return model.SayDuration(time.Duration(ns)) }

func sayDistance(metres float64) string {
	if metres < 950 {
		return strconv.Itoa(int(round(metres, 0.1))) + " m"
	}
	return strconv.FormatFloat(metres/1000, 'f', 1, 64) + " km"
}
