package adapters

import (
	"crypto/sha256"
	"encoding/hex"
	"hash/maphash"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/weftlog/weft/pkg/event"
)

const (
	// recentKeys bounds the memory of an emitter. It remembers at least half as many events;
	// a copy from further back gets the id of its original, and the server drops it.
	recentKeys = 1 << 16

	rankDigits  = 4 // In base 36: 1.6 million observations of one thing in one millisecond.
	digestBytes = 10
	maxHandle   = 64
)

// identities makes ids of the form RANK-DIGEST. The digest is of what was observed and when, so
// every export gives the same one. The rank counts earlier observations of the same thing at the
// same time, so that ids keep the input's order where times cannot.
type identities struct {
	recent, older map[uint64]uint32
	buf           []byte
}

var seed = maphash.MakeSeed()

// next returns the observation's id, or false if it is a copy.
func (ids *identities) next(o *Observation, data []byte) (string, bool) {
	// Milliseconds and no offset: a device's exports differ in both.
	// An item's time may be only that of the export, so it is left out.
	b := ids.buf[:0]
	if o.Item == "" {
		b = strconv.AppendInt(b, o.Time.UnixMilli(), 10)
	}
	for _, part := range [...]string{o.Source, o.Person, o.Data.EventType(), subject(o.Data), o.Item} {
		b = append(append(b, 0), part...)
	}
	b = append(b, 0)
	instant := len(b)

	b = append(b, data...)
	ids.buf = b
	if !o.Repeatable && ids.count(b) > 0 {
		return "", false
	}
	rank := strconv.FormatUint(uint64(ids.count(b[:instant])), 36)

	if o.Identity != "" {
		b = append(b[:instant], o.Identity...)
	} else {
		b = appendEssence(b[:instant], o.Data, data)
	}
	return strings.Repeat("0", max(rankDigits-len(rank), 0)) + rank + "-" + digest(b), true
}

// count returns how often it has recently been called with the key.
func (ids *identities) count(key []byte) uint32 {
	h := maphash.Bytes(seed, key)
	n, ok := ids.recent[h]
	if !ok {
		n = ids.older[h]
	}
	if ids.recent == nil || len(ids.recent) >= recentKeys {
		ids.recent, ids.older = ids.older, ids.recent
		if ids.recent == nil {
			ids.recent = map[uint64]uint32{}
		}
		clear(ids.recent)
	}
	ids.recent[h] = n + 1
	return n
}

// subject is what a payload is about. Ranks count per subject, so that an export with one more
// column or metric leaves the other ids alone.
func subject(p event.Payload) string {
	switch p := p.(type) {
	case *event.VehicleSignal:
		return p.Path
	case *event.SensorState:
		return p.Entity
	case *event.HealthSample:
		return p.Metric
	}
	return ""
}

// appendEssence appends the part of a payload that every export of it agrees on.
func appendEssence(b []byte, p event.Payload, data []byte) []byte {
	ended := func(end time.Time, what string) []byte {
		return append(strconv.AppendInt(b, end.Unix(), 10), what...)
	}
	switch p := p.(type) {
	case *event.LocationFix:
		// Exports round positions differently. Four decimals still tell two travellers apart.
		b = append(strconv.AppendFloat(b, p.Lat, 'f', 4, 64), ' ')
		return strconv.AppendFloat(b, p.Lon, 'f', 4, 64)
	case *event.LocationVisit:
		return ended(p.End, "")
	case *event.MotionActivity:
		return ended(p.End, p.Mode)
	case *event.HealthSession:
		return ended(p.End, p.Kind)
	case *event.HealthSample:
		if v, ok := p.Value.(float64); ok {
			// Fewer digits than a conversion of units disturbs.
			return strconv.AppendFloat(ended(p.End, " "), v, 'g', 5, 64)
		}
		text, _ := p.Value.(string)
		return ended(p.End, text)
	}
	return append(b, data...)
}

func digest(b []byte) string {
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:digestBytes])
}

// Handle turns a name into a handle. A name that would lose letters, by its script or its
// length, ends in a digest, so that different names stay different.
func Handle(name string) string {
	var b []byte
	lossy := false
	plain := strings.ToLower(norm.NFKD.String(name))
	for _, r := range plain {
		switch {
		case r >= 'a' && r <= 'z', r >= '0' && r <= '9', r == '_' && len(b) > 0:
			b = append(b, byte(r))
		case r == '\'', r == '’', unicode.IsMark(r):
		default:
			lossy = lossy || unicode.IsLetter(r) || unicode.IsDigit(r)
			if len(b) > 0 && b[len(b)-1] != '-' {
				b = append(b, '-')
			}
		}
	}

	handle := strings.TrimRight(string(b), "-")
	if !lossy && handle != "" && len(handle) <= maxHandle {
		return handle
	}
	const suffix = 8
	handle = strings.TrimRight(handle[:min(len(handle), maxHandle-suffix-1)], "-")
	return strings.TrimLeft(handle+"-"+digest([]byte(plain))[:suffix], "-")
}
