package rank

// exchanges is what tells the turns of exchanges with an assistant that add something to a subject from
// those that do not. Both are shares of the subject.
type exchanges struct {
	// recorded is the most that any event outside an exchange has.
	recorded float32
	// stated is, by sitting, the most that a person stated rather than asked.
	stated map[slot]float32
}

// weighExchanges leaves every turn as it is if the blanket penalty is set, or the assistant's words are asked for.
func (s *search) weighExchanges() {
	if s.Secondhand == 0 || s.Assistant > 0 || s.asksAssistant || s.assistantTurns == 0 {
		return
	}
	s.stated = map[slot]float32{}
	for _, i := range s.alone.touched {
		switch e := &s.entries[i]; {
		case e.evidence == nil || !s.allowed[i]:
		case !s.entries[e.sitting].assisted:
			s.recorded = max(s.recorded, s.alone.share(i))
		case !e.byAssistant && !e.onlyAsks:
			s.stated[e.sitting] = max(s.stated[e.sitting], s.alone.share(i))
		}
	}
}

// onRecord reports whether a turn of an exchange has no more of the subject than some other record.
func (s *search) onRecord(i slot) bool {
	return s.recorded > 0 && s.entries[s.entries[i].sitting].assisted && s.alone.share(i) <= s.recorded
}

// secondhand marks the turns of an exchange that state nothing new: an assistant's, which go over what it was
// told or what is on record, and a person's bare questions. What a person stated is never marked.
func (s *search) secondhand(signal signal) {
	if s.stated == nil {
		return
	}
	for _, i := range s.matched {
		e := &s.entries[i]
		stated := s.stated[e.sitting]
		echoes := e.byAssistant && stated > 0 && s.alone.share(i) <= stated
		if echoes || (e.byAssistant || e.onlyAsks) && s.onRecord(i) {
			signal[i] = 1
		}
	}
}

// told favours what people said to an assistant about the subject, for "what did I tell you about Ethan?"
func (s *search) told(signal signal) {
	for _, i := range s.alone.touched {
		if e := &s.entries[i]; s.entries[e.sitting].assisted && !e.byAssistant {
			signal[i] = s.alone.share(i)
		}
	}
}

// asTurn makes a stage of a prior that tells turns apart. A turn of an exchange that competes with other
// records counts as one of them: such turns are long and about oneself, and would win on manner alone.
func (s *search) asTurn(prior func(e *entry) float32) func(signal) {
	asRecord := prior(&entry{})
	return func(signal signal) {
		for _, i := range s.matched {
			signal[i] = asRecord
			if !s.onRecord(i) {
				signal[i] = prior(&s.entries[i])
			}
		}
	}
}
