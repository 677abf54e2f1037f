package feed

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory"
	"github.com/weftlog/weft/services/internal/problem"
)

// The topics.
const (
	Scenes   = "scenes"
	Episodes = "episodes"
	Facts    = "facts"
	Alerts   = "alerts"
	States   = "states"
)

// Topics lists them all.
var Topics = []string{Scenes, Episodes, Facts, Alerts, States}

// Subscription says what to follow. The caller must have checked that the subscriber may read it.
type Subscription struct {
	Household string
	// Viewer adds what that person's private evidence gives.
	Viewer string
	// Person keeps only what is about them, and the alerts of the whole household.
	Person string
	// Topics is some of Topics. Empty means all.
	Topics []string
}

// Validate returns a refusal that names the first field that is wrong.
func (s Subscription) Validate() error {
	for _, field := range [][2]string{{"household", s.Household}, {"viewer", s.Viewer}, {"person", s.Person}} {
		name, value := field[0], field[1]
		if (value != "" || name == "household") && !event.ValidHandle(value) {
			return problem.Invalid("%s: %.80q is not a handle", name, value)
		}
	}
	for _, topic := range s.Topics {
		if !slices.Contains(Topics, topic) {
			return problem.Invalid("topics: %.80q is not one of %s", topic, strings.Join(Topics, ", "))
		}
	}
	return nil
}

func (s Subscription) has(topic string) bool {
	return len(s.Topics) == 0 || slices.Contains(s.Topics, topic)
}

// topics is in a fixed order, without repeats.
func (s Subscription) topics() []string {
	return slices.DeleteFunc(slices.Clone(Topics), func(topic string) bool { return !s.has(topic) })
}

func (s Subscription) classes() []memory.Class {
	all := []memory.Class{memory.Scene, memory.Episode, memory.Fact}
	return slices.DeleteFunc(all, func(class memory.Class) bool { return !s.has(topicOf(class)) })
}

func topicOf(class memory.Class) string { return string(class) + "s" }

// subjects is where all but its alerts are announced.
func (s Subscription) subjects() (subjects []string) {
	for _, topic := range s.topics() {
		if topic == Alerts {
			continue
		}
		subjects = append(subjects, "weft."+topic+"."+s.Household+".>")
		if s.Viewer != "" {
			subjects = append(subjects, "weft.private."+s.Household+"."+s.Viewer+"."+topic+".*")
		}
	}
	return subjects
}

func (s Subscription) concerns(people ...string) bool {
	return s.Person == "" || slices.Contains(people, s.Person)
}
