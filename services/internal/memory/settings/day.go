package settings

import "github.com/weftlog/weft/services/internal/memory/portable"

// DayStartHour is the local hour at which a day begins, so that going to bed at 00:30 belongs to the
// evening before. A strategy can move it for episodes and days, whose default it is. For fusion's
// periods, the graph's habits and recall it is fixed.
const DayStartHour = 4

// DaySeconds is the length of a day on the wall clock.
const DaySeconds = 24 * 3600

// In any zone, every instant of day n lies from MaxOffsetS before that day's UTC midnight to
// DayReachS after it.
const (
	MaxOffsetS = 14 * 3600
	DayReachS  = 42 * 3600
)

// DayNumber counts the days from 1970 to a wall-clock time, given in seconds since the clock read
// 1970, if days begin at an hour.
func DayNumber(wallS int64, startHour int) int {
	return int(portable.FloorDiv(wallS-int64(startHour)*3600, DaySeconds))
}
