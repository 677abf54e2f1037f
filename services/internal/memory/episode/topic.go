package episode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/settings"
	"github.com/weftlog/weft/services/internal/memory/strategy"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// maxTopicQuotes keeps a topic's summary shorter than the topic.
const maxTopicQuotes = 3

// minKeywords is how many keywords choose the sentences, even if the strategy shows fewer.
const minKeywords = 4

// topics splits a conversation into one episode for each topic.
func topics(sc *model.Scene, s *settings.Household) []*model.Episode {
	rules := &s.Strategy.Episodes
	said := bodies(sc.Texts)
	starts := readDialogue(sc.Texts, said).segment(builtIn, rules)
	episodes := make([]*model.Episode, len(starts))
	for i, from := range starts {
		ep := &model.Episode{Closes: sc.Closes}
		to := len(said)
		if i+1 < len(starts) {
			to = starts[i+1]
			ep.Closes = model.During(sc.Texts[to].Time, &sc.Stretch)
		}
		turns := sc.Texts[from:to]

		ep.ID, ep.Kind = model.NewID("episode", Topic, turns[0].Source, turns[0].ID), Topic
		ep.Start, ep.End = model.During(turns[0].Time, &sc.Stretch), model.During(turns[len(turns)-1].Time, &sc.Stretch)
		ep.ZoneUnknown = sc.ZoneUnknown
		ep.People = insert([]string{}, sc.People...)
		ep.Place = sc.Place
		ep.Scenes = []string{sc.ID}
		for _, turn := range turns {
			ep.Refs = append(ep.Refs, turn.Ref)
			ep.Sources = insert(ep.Sources, turn.Source)
		}

		describeTopic(ep, turns, said[from:to], rules)
		episodes[i] = ep
	}
	return episodes
}

// describeTopic writes a topic's keywords, title and summary.
func describeTopic(ep *model.Episode, turns []*model.Evidence, said []string, rules *strategy.Episodes) {
	// A picture's caption was not said, so it stands in only for a turn without words.
	texts := slices.Clone(said)
	var speakers []string
	for i, e := range turns {
		if turn, ok := e.Data.(*event.DialogueTurn); ok && turn.Text != "" && len(turn.Text) < len(said[i]) {
			texts[i] = turn.Text
		}
		speakers = insert(speakers, strings.ToLower(speakerOf(e)))
	}

	// People call each other by name whatever they talk about.
	keywords := slices.DeleteFunc(text.Keywords(texts, max(rules.Keywords, minKeywords)+len(speakers)), func(keyword string) bool {
		return slices.Contains(speakers, strings.ToLower(keyword))
	})
	keywords = keywords[:min(len(keywords), max(rules.Keywords, minKeywords))]
	if n := min(len(keywords), rules.Keywords); n > 0 {
		ep.Keywords = keywords[:n]
	}

	var quotes []string
	for _, q := range extract(texts, keywords, min(rules.SummaryItems, maxTopicQuotes)) {
		quote := sentence(text.Clip(q.sentence, maxQuoteRunes))
		if speaker := text.Clip(speakerOf(turns[q.text]), maxNameRunes); speaker != "" {
			quote = speaker + ": " + quote
		}
		quotes = append(quotes, quote)
	}
	ep.Title = cmp.Or(headline(texts, keywords), "Conversation")
	ep.Summary = cmp.Or(strings.Join(quotes, " "), model.SayCount(len(turns), "turn")+" without words.")
}

func speakerOf(e *model.Evidence) string {
	switch d := e.Data.(type) {
	case *event.DialogueTurn:
		return d.Speaker
	case *event.MessageText:
		return d.From
	}
	return ""
}
