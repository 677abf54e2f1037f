package store

import (
	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/search/reading"
)

// report is what an event says of a state, in the columns that let it be read without its JSON.
type report struct {
	entity, state, unit string
	number              *float64
}

func reportOf(e *model.Evidence) report {
	entity, value := reading.Reported(e)
	if fact, ok := e.Data.(*event.FactStated); ok {
		value.Number, value.Numeric = fact.Value.(float64)
	}
	r := report{entity: entity, state: value.State, unit: value.Unit}
	if value.Numeric {
		r.number = new(value.Number)
	}
	return r
}
