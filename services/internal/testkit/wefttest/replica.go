package wefttest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/weftlog/weft/services/internal/testkit"
)

// Replica is what a subscriber knows that applies each message in the order of delivery. Its zero value is empty, and
// it is safe for concurrent use.
type Replica struct {
	mu    sync.Mutex
	forms map[string]string
}

// Apply takes one CloudEvent.
func (r *Replica) Apply(message []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	class, action, _ := strings.Cut(gjson.GetBytes(message, "type").Str, ".")
	if r.forms == nil || action == "reset" {
		r.forms = map[string]string{}
	}
	key, form := formOf(class, gjson.GetBytes(message, "data"))
	switch {
	case class == "stream":
	case action == "removed", action == "cleared":
		delete(r.forms, key)
	default:
		r.forms[key] = form
	}
}

// formOf leaves out what a listing does not have, and what can differ with no change to deliver.
func formOf(class string, data gjson.Result) (key, form string) {
	if class == "state" {
		return fmt.Sprint(class, data.Get("[source,type,entity,person]")), fmt.Sprint(data.Get("value").Value(), data.Get("unit"))
	}
	if class == "alert" {
		return class + " " + data.Get("id").Str, data.Get("[kind,people,summary]").Raw
	}
	fields, _ := data.Value().(map[string]any)
	delete(fields, "live")
	delete(fields, "position")
	return class + " " + data.Get("id").Str, string(testkit.Must(json.Marshal(fields)))
}

// Differences compares a replica with a fresh listing of some topics, and describes the first that it finds.
func (s *Server) Differences(r *Replica, household string, query url.Values, topics ...string) error {
	listed := map[string]string{}
	for _, topic := range topics {
		var page struct{ Items []json.RawMessage }
		query := maps.Clone(query)
		if topic != "alerts" {
			query.Set("limit", "10000")
		}
		if err := s.Household(household).Do(s.t.Context(), http.MethodGet, topic, query, nil, &page); err != nil {
			return err
		}
		for _, item := range page.Items {
			key, form := formOf(strings.TrimSuffix(topic, "s"), gjson.ParseBytes(item))
			if topic != "alerts" || gjson.GetBytes(item, "live").Bool() {
				listed[key] = form
			}
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, forms := range []map[string]string{listed, r.forms} {
		for key := range forms {
			if listed[key] != r.forms[key] {
				return fmt.Errorf("of %s, among %d, the listing has\n%q\nand the subscriber\n%q", key, len(listed), listed[key], r.forms[key])
			}
		}
	}
	if len(listed) == 0 {
		return fmt.Errorf("%s has no %s to compare", household, topics)
	}
	return nil
}
