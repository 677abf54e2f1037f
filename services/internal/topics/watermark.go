package topics

import (
	"maps"
	"time"
)

const (
	// lateBy is how far behind its household's watermark an upload must be to count as late.
	lateBy = time.Minute
	// replayAfter is the age of a watermark past which nothing of its household is under way, so that nothing waits.
	replayAfter = 24 * time.Hour
)

// watermarks has the latest event time of each household. An upload that is behind it revises what other devices have
// shown. Backfill that is only behind the clock, as a replay is, tells its story in order, and need not wait.
type watermarks map[string]watermark

type watermark struct {
	latest time.Time
	// updatedAt and lateAt are when the household last had an update, and a late one.
	updatedAt, lateAt time.Time
}

// advance takes in an update. It reports whether that is part of a late upload: it is late, or one just before was.
func (all watermarks) advance(u Update, now time.Time) (late bool) {
	if len(u.Evidence) == 0 {
		return false
	}
	var latest time.Time
	for _, e := range u.Evidence {
		if end := e.End(); end.After(latest) {
			latest = end
		}
	}
	// A device whose clock is ahead would make all the others late.
	if latest.After(now) {
		latest = now
	}
	mark := all[u.Household]
	if latest.After(mark.latest) {
		mark.latest = latest
	}
	overtaken := mark.latest.Sub(latest) > lateBy && now.Sub(mark.latest) < replayAfter
	// What is live and yet behind the clock is a device's batch, which the holds of single fixes would only delay.
	if overtaken || u.Live && now.Sub(latest) > lateBy {
		mark.lateAt = now
	}
	mark.updatedAt = now
	all[u.Household] = mark
	return now.Sub(mark.lateAt) < uploadHold
}

func (all watermarks) evict(now time.Time) {
	maps.DeleteFunc(all, func(_ string, mark watermark) bool { return now.Sub(mark.updatedAt) > replayAfter })
}
