// Package answer computes typed queries from one viewer's memory.
package answer

import "github.com/weftlog/weft/pkg/event"

// Vocabulary is the names in one viewer's memory that a query can use.
type Vocabulary struct {
	// Members is the household's people. Each one's ID is a handle, for a query's person.
	Members []Named
	// Contacts is everybody else, and whoever a call or message names. Each one's ID is for a query's with.
	Contacts []Named
	// Places is the names of places, and Areas the towns, regions and countries that anyone was in.
	Places, Areas []string
	// Kinds is the kinds and activities of the scenes that there are.
	Kinds []string
}

// Named is somebody, with all that they are called.
type Named struct {
	ID    string
	Names []string
}

// Wording is how a question put things, for the text of its answer.
type Wording struct {
	// Unit is the one that was asked for: km, mi, m, h, min, s, d, kg, lb, °C or °F. It may be empty.
	Unit string
	// Chinese asks for the text in Chinese.
	Chinese bool
}

// Asked is a question, understood.
type Asked struct {
	Query event.Query
	Wording
}
