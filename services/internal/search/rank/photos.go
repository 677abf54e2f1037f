package rank

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/internal/memory/text"
	"github.com/weftlog/weft/services/internal/search/dates"
)

// maxPhotos bounds the list of photos. The count covers them all.
const maxPhotos = 100

// Photos is the answer from the photos' own records, before any similarity.
type Photos struct {
	// Count is how many photos meet every criterion.
	Count    int      `json:"count"`
	Criteria []string `json:"criteria"`
	// Items are the newest of them.
	Items []Photo `json:"items"`
	// More is how many are not among the items.
	More int `json:"more,omitempty"`
}

// Photo is a photo that was taken, or an image shared in a conversation.
type Photo struct {
	Event   event.Ref `json:"event"`
	Time    time.Time `json:"time"`
	Caption string    `json:"caption,omitempty"`
	// Name is what the conversation called it.
	Name   string   `json:"name,omitempty"`
	People []string `json:"people,omitempty"`
	Place  string   `json:"place,omitempty"`
	Tags   []string `json:"tags,omitempty"`
	URI    string   `json:"uri,omitempty"`
	event.Locality
}

var (
	photoCue = regexp.MustCompile(`\b(?:photo(?:graph)?|picture|pic|image|selfie|snapshot)s?\b|照片|相片|图片|合影|合照`)
	// photoTalk is how one asks for photos, as opposed to what is in them.
	photoTalk = regexp.MustCompile(`\b(?:many|count|number|list|show|find|see|get|give|take|taken|took|shared?|sent|please|called|named|tagged|total)\b|` +
		`一共|总共|多少|[几那这一哪]?张|哪些|所有|全部|列出|找一下|找到|给我看|看看|拍摄|拍过|[拍找的了有在和我]`)
	birthdayCue = regexp.MustCompile(`\b(?:(\d\d?)(?:st|nd|rd|th)|([a-z]+(?:st|nd|rd|th))) birthday\b|` + dates.HanNumber + `周?岁的?生日`)
)

// photos answers from structured records: every person, date and other word that the question
// gives must be in the photo's record.
func (s *search) photos(signal signal) {
	if !photoCue.MatchString(s.folded) {
		return
	}
	found := &Photos{Criteria: []string{}, Items: []Photo{}}
	s.result.Photos = found

	periods, rest := dates.Read(s.folded, s.At)
	if p, words, ok := s.birthday(); ok {
		periods, rest = []dates.Period{p}, strings.Replace(rest, words, " ", 1)
	}
	for _, p := range periods {
		found.Criteria = append(found.Criteria, "from "+p.From.Format(minuteLayout)+" until "+p.To.Format(minuteLayout))
	}
	var wanted [][][]string // Each criterion is met by all the terms of any of its alternatives.
	rest = photoTalk.ReplaceAllString(photoCue.ReplaceAllString(rest, " "), " ")
	asked := text.Terms(rest)
	for len(asked) > 0 && len(wanted) < maxTerms {
		label, alternatives, used := spelling(asked[0], rest), [][]string{asked[:1]}, 1
		for _, m := range s.named {
			if len(m.terms) >= used && slices.Equal(m.terms, asked[:min(len(asked), len(m.terms))]) {
				if len(m.terms) > used {
					alternatives = nil
				}
				label = m.entity.Name
				alternatives = append(alternatives, namesOf(m.entity)...)
				used = len(m.terms)
			}
		}
		found.Criteria = append(found.Criteria, label)
		wanted = append(wanted, alternatives)
		asked = asked[used:]
	}

	var matches []slot
	for i := range s.entries {
		e := &s.entries[i]
		if !e.hasImages || !s.allowed[i] {
			continue
		}
		inTime := slices.ContainsFunc(periods, func(p dates.Period) bool { return closeness(e.from, e.to, p) == 1 })
		if (len(periods) == 0 || inTime) && s.meets(slot(i), wanted) {
			matches = append(matches, slot(i))
			signal[i], s.apt[slot(i)] = 1, true
			found.Count += imageCount(e)
		}
	}
	for _, i := range s.alive(matches) {
		found.Items = append(found.Items, s.photosOf(i)...)
		if len(found.Items) >= maxPhotos {
			found.Items = found.Items[:maxPhotos]
			break
		}
	}
	found.More = found.Count - len(found.Items)
	s.photoMatches = matches
}

// spelling is the word of a question that a term is the stem of: "italy" for "itali".
func spelling(term, question string) string {
	for word := range text.Words(question) {
		if word.Term == term {
			return word.Surface
		}
	}
	return term
}

func (s *search) meets(i slot, wanted [][][]string) bool {
	e := &s.entries[i]
	var beside []string // The name of the place that its coordinates lie in.
	if photo, ok := e.evidence.Data.(*event.PhotoTaken); ok && len(wanted) > 0 {
		beside = text.Terms(s.placeOf(photo, e.evidence.Time))
	}
	lacks := func(term string) bool {
		if p := s.Index.terms[term]; p != nil {
			if _, has := slices.BinarySearchFunc(p.list, i, func(p posting, i slot) int { return cmp.Compare(p.slot, i) }); has {
				return false
			}
		}
		return !slices.Contains(beside, term)
	}
	return !slices.ContainsFunc(wanted, func(alternatives [][]string) bool {
		return !slices.ContainsFunc(alternatives, func(terms []string) bool { return !slices.ContainsFunc(terms, lacks) })
	})
}

func (s *search) placeOf(photo *event.PhotoTaken, taken time.Time) string {
	if photo.Lat == nil || photo.Lon == nil {
		return ""
	}
	return s.places.NameAt(event.Place{Lat: *photo.Lat, Lon: *photo.Lon}, taken)
}

// partyReach is how many days from a birthday its party may be: the weekend before or after.
const partyReach = 3

// birthday resolves "7th birthday" from the birth date of whoever the question names last before
// it, or else of the asker.
func (s *search) birthday() (p dates.Period, words string, ok bool) {
	m := birthdayCue.FindStringSubmatch(s.folded)
	if m == nil || dates.Number(m[1]+m[2]+m[3]) == 0 {
		return p, "", false
	}
	whose := s.Asker
	for _, named := range s.named {
		if named.entity.Kind == "person" {
			whose = named.entity.ID
		}
	}
	for _, i := range s.alive(s.timelines[whose]) {
		if f := s.factAt(i); f.Property == "birth_date" && s.status(i) == "" {
			value := fmt.Sprint(f.Value)
			if born, err := time.Parse(time.DateOnly, value[:min(len(value), len(time.DateOnly))]); err == nil {
				return dates.Days(born.AddDate(dates.Number(m[1]+m[2]+m[3]), 0, -partyReach), 2*partyReach+1), m[0], true
			}
		}
	}
	return p, "", false
}

func imageCount(e *entry) int {
	switch e.Kind {
	case event.TypePhotoTaken:
		return 1
	case event.TypeDialogueTurn:
		if turn, ok := e.evidence.Data.(*event.DialogueTurn); ok {
			return len(turn.Images)
		}
	}
	return 0
}

func (s *search) photosOf(i slot) (photos []Photo) {
	e := s.entries[i].evidence
	switch d := e.Data.(type) {
	case *event.PhotoTaken:
		photos = append(photos, Photo{e.Ref, e.Time, cmp.Or(d.Caption, s.captionOf(e)), "", d.People, cmp.Or(d.Place, s.placeOf(d, e.Time)), d.Tags, d.URI, localityOf(e)})
	case *event.DialogueTurn:
		for _, image := range d.Images {
			photos = append(photos, Photo{Event: e.Ref, Time: e.Time, Caption: image.Caption, Name: image.Name, URI: image.URI})
		}
	}
	return photos
}
