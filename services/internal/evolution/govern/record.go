package govern

import (
	"encoding/json"

	"github.com/weftlog/weft/pkg/event"
)

// Move is a way to change a field.
type Move struct {
	Path string `json:"path"`
	// Direction is 1 for raising a number, -1 for lowering it, and 0 for any other change.
	Direction int `json:"direction"`
}

func (m Move) String() string {
	return []string{"lowering ", "changing ", "raising "}[m.Direction+1] + m.Path
}

// MoveOf says which move a change is.
func MoveOf(c event.FieldChange) Move {
	var from, to float64
	switch {
	case json.Unmarshal(c.From, &from) != nil || json.Unmarshal(c.To, &to) != nil:
		return Move{c.Path, 0}
	case to < from:
		return Move{c.Path, -1}
	}
	return Move{c.Path, 1}
}

// Tally counts how a move has turned out.
type Tally struct{ Successes, Failures int }

// Record tallies every move that was adopted and kept, or else discredited.
func (h History) Record() map[Move]Tally {
	record := map[Move]Tally{}
	for _, e := range h {
		for _, c := range e.Changes {
			move := MoveOf(c)
			t := record[move]
			switch {
			case e.Decision == Restored: // Its changes only mirror those that it undid.
			case e.discredited():
				t.Failures++
			case e.Decision == Adopted:
				t.Successes++
			}
			record[move] = t
		}
	}
	return record
}
