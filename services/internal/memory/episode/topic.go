package episode

import (
	"cmp"
	"strings"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// maxTopicQuotes keeps a topic's summary shorter than the topic.
const maxTopicQuotes = 3

// minKeywords is how many keywords choose the sentences, even if the strategy shows fewer.
const minKeywords = 4

// topics splits a conversation into one episode for each topic.
func topics(sc *model.Scene, s *model.Setting) []*model.Episode {
	rules := &s.Strategy.Episodes
	said := bodies(sc.Texts)
	starts := segment(sc.Texts, said, rules)
	episodes := make([]*model.Episode, len(starts))
	for i, from := range starts {
		ep := &model.Episode{Closes: sc.Closes}
		to := len(said)
		if i+1 < len(starts) {
			to = starts[i+1]
			ep.Closes = s.Local(sc.Texts[to].Time)
		}
		turns, texts := sc.Texts[from:to], said[from:to]

		ep.ID, ep.Kind = model.NewID("episode", Topic, turns[0].Source, turns[0].ID), Topic
		ep.Start, ep.End = s.Local(turns[0].Time), s.Local(turns[len(turns)-1].Time)
		ep.People, ep.Place, ep.Scenes = insert([]string{}, sc.People...), sc.Place, []string{sc.ID}
		for _, turn := range turns {
			ep.Refs, ep.Sources = append(ep.Refs, turn.Ref), insert(ep.Sources, turn.Source)
		}

		keywords := text.Keywords(texts, max(rules.Keywords, minKeywords))
		ep.Title = cmp.Or(headline(texts, keywords), "Conversation")
		var quotes []string
		for _, q := range extract(texts, keywords, min(rules.SummaryItems, maxTopicQuotes)) {
			quote := sentence(text.Clip(q.sentence, maxQuoteRunes))
			if speaker := text.Clip(speakerOf(turns[q.text]), maxNameRunes); speaker != "" {
				quote = speaker + ": " + quote
			}
			quotes = append(quotes, quote)
		}
		ep.Summary = cmp.Or(strings.Join(quotes, " "), count(len(turns), "turn")+" without words.")
		if n := min(len(keywords), rules.Keywords); n > 0 {
			ep.Keywords = keywords[:n]
		}
		episodes[i] = ep
	}
	return episodes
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
