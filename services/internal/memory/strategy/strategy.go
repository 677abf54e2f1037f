// Package strategy is the versioned, declarative settings of fusion, episodes, graph, recall,
// the lifecycle and alerts.
//
// Each field declares itself with tags: json (its name, with the unit), doc (one sentence) and,
// for a number, min and max or, for a choice, enum. The schema and the range checks are read from
// those; run go generate ./... after changing one.
//
// An applied strategy is stored whole in the log, and must parse in every later release. So never
// remove or rename a released field, or narrow its range; testdata/stored holds us to that.
package strategy

// Version is the version of the document's format.
const Version = 1

// Strategy is a whole strategy document.
type Strategy struct {
	Version  int       `json:"version" min:"1" max:"1" doc:"The version of this document's format."`
	Fusion   Fusion    `json:"fusion" doc:"How evidence becomes scenes."`
	Episodes Episodes  `json:"episodes" doc:"How scenes become episodes."`
	Graph    Graph     `json:"graph" doc:"How evidence and scenes become entities and facts."`
	Recall   Recall    `json:"recall" doc:"How a question finds evidence."`
	Life     Lifecycle `json:"life" doc:"How memory fades and is consolidated, and how skills grow."`
	Alerts   Alerts    `json:"alerts" doc:"When alerts are in force."`
}

// Default is the strategy of a household that has not chosen one.
func Default() Strategy {
	return Strategy{Version, defaultFusion(), defaultEpisodes(), defaultGraph(), defaultRecall(), defaultLifecycle(), defaultAlerts()}
}
