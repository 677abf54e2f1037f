package text

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/model"
)

func expect(t *testing.T, input string, got []string, want string) {
	t.Helper()
	if joined := strings.Join(got, "|"); joined != want {
		t.Errorf("%q: got %q, want %q", input, joined, want)
	}
}

func TestTerms(t *testing.T) {
	for input, want := range map[string]string{
		"Mei’s children bought running shoes": "mei|child|buy|run|shoe",
		"I don't like the CAFÉ in May":        "like|cafe|may",
		"我们的篮球训练":                             "篮球|球训|训练",
		"蔚来ＥＳ６的车":                             "蔚来|es6|车",
		"\xff\x01 " + strings.Repeat("x", 99): "",
	} {
		expect(t, input, Terms(input), want)
	}
}

func TestSentences(t *testing.T) {
	for input, want := range map[string]string{
		"Dr. Li paid 3.50 today. Really?! Yes\nBye": "Dr. Li paid 3.50 today.|Really?!|Yes|Bye",
		"明天训练。你去吗？去":                                "明天训练。|你去吗？|去",
		"\xff":                                      "\xff",
	} {
		expect(t, input, Sentences(input), want)
	}
}

func TestKeywords(t *testing.T) {
	for input, want := range map[string]string{
		"Thanks, I need a train to Ely.|Trains to Ely leave hourly.|Great, which train?": "train|Ely",
		"我想买咖啡机。|咖啡机的预算是多少？|预算两千，咖啡机要小。":                                                 "咖啡机|预算",
	} {
		expect(t, input, Keywords(strings.Split(input, "|"), 2), want)
	}
}

func TestClip(t *testing.T) {
	for input, want := range map[string]string{
		" a" + model.PlaceMark + "\n\tb\xff\u202e ": "a b",
		"twelve runes":        "twelve runes",
		"the quick brown fox": "the quick…",
		"一二三四五六七八九十一二三":       "一二三四五六七八九十一…",
	} {
		expect(t, input, []string{Clip(input, 12)}, want)
	}
}

func TestOf(t *testing.T) {
	turn := &model.Evidence{Data: &event.DialogueTurn{Speaker: "Mei", Text: "Look", Images: []event.Image{{Caption: "a dog"}}}}
	fix := &model.Evidence{Data: &event.LocationFix{Lat: 1}}
	expect(t, "events", []string{Of(turn), Body(turn), Of(fix), Of(&model.Evidence{})}, "Mei\nLook\na dog|Look\na dog||")
}

func FuzzText(f *testing.F) {
	f.Add("Mei's 咖啡机咖啡机。 \xff’ ok.", 5)
	f.Fuzz(func(t *testing.T, s string, limit int) {
		limit %= 100
		if clipped := Clip(s, limit); !utf8.ValidString(clipped) || utf8.RuneCountInString(clipped) > max(limit, 0) {
			t.Errorf("Clip(%q, %d) = %q", s, limit, clipped)
		}
		for _, part := range append(Sentences(s), Keywords([]string{s, s}, 3)...) {
			if !strings.Contains(s, part) {
				t.Errorf("%q is not in %q", part, s)
			}
		}
	})
}
