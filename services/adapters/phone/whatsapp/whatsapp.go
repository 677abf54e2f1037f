// Package whatsapp reads the chats that WhatsApp exports on Android and iOS, in any language.
package whatsapp

import (
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
)

// Format maps each message to message.text, and skips the app's own notices.
type Format struct{}

// Name implements adapters.Format.
func (Format) Name() string { return "whatsapp" }

// Detect implements adapters.Format.
func (Format) Detect(f *scan.File) bool {
	// A log of some other program also starts with a time, but there nobody speaks, or the
	// speakers are levels such as INFO.
	const firstLines = 5
	entries := split(f.Head, func(int, error) {})
	if len(entries) == 0 || entries[0].line > firstLines {
		return false
	}
	return chatName(f.Name) != "" || slices.ContainsFunc(entries, func(e entry) bool {
		return e.author != "" && !logLevel.MatchString(e.author)
	})
}

var logLevel = regexp.MustCompile(`(?i)^\W*(trace|debug|info|notice|warn|warning|error|fatal|critical)\b`)

// Read implements adapters.Format.
func (Format) Read(f *scan.File, out *adapters.Emitter) error {
	text, err := scan.Whole(f.Reader())
	if err != nil {
		return err
	}
	entries := split(string(text), out.Damaged)
	if len(entries) == 0 {
		return errors.New("not a WhatsApp chat: no line starts with a date and a time")
	}

	stamps := make([]string, len(entries))
	for i, e := range entries {
		stamps[i] = e.stamp
	}
	given := out.Clock.Order
	if err := out.Clock.Settle(stamps, true); err != nil {
		return err
	}
	if out.Clock.Order != given {
		out.Note("dates were read in the order %s, which fits them best; --date-order overrides that", out.Clock.Order)
	}

	name := chatName(f.Name)
	conversation := name
	if name == "" {
		conversation = strings.Join(speakers(entries), ", ")
	}
	isGroup := len(speakers(entries)) > 2
	source := out.Source("phone", "whatsapp")
	for i, e := range entries {
		out.At(e.line)
		if e.unknownWords != "" {
			out.Fail("%s may say whether the time is before or after noon: export with the phone's 24-hour clock", scan.Quote(e.unknownWords))
		}
		t := out.Time("time", e.stamp)
		if e.author == "" || isNotice(e.text, i == 0, isGroup && e.author == name) {
			out.Skip("a notice from the app, such as a member joining")
			continue
		}

		message := &event.MessageText{App: "whatsapp", Conversation: conversation, From: e.author}
		message.Text, message.Attachments = content(e.text)
		// The speakers change as a chat grows, and attachments are named only in an export with media.
		identity := norm.NFC.String(name + "\x00" + e.author + "\x00" + strings.Join(strings.Fields(message.Text), " "))
		out.Observe(adapters.Observation{Source: source, Time: t, Data: message, Identity: identity, Repeatable: true})
	}
	return nil
}

var (
	namedChat = regexp.MustCompile(`(?i)whatsapp.*?[ _](?:with|mit|con|avec|com|met|med|z|с|з|-)[ _](.+)|^[与與](.+)的 ?whatsapp`)
	nameTail  = regexp.MustCompile(`(?i)( ?\(\d+\))?(\.(txt|zip|gz))*$`)
)

// chatName finds whom the chat is with in the name of the file, or of the zip or folder around it.
func chatName(file string) string {
	for _, name := range []string{path.Base(file), path.Base(path.Dir(file))} {
		if m := namedChat.FindStringSubmatch(nameTail.ReplaceAllString(name, "")); m != nil {
			return visible(m[1] + m[2])
		}
	}
	return ""
}

// speakers returns the first few people who speak, sorted.
func speakers(entries []entry) []string {
	const most = 4
	seen := map[string]bool{}
	for _, e := range entries {
		if e.author != "" && len(seen) < most {
			seen[e.author] = true
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// mark is the left-to-right mark, which iOS puts before the app's own words.
const mark = "\u200e"

var englishNotice = regexp.MustCompile(`^[^:\n]*\b(changed|added|removed|created|joined using|disappearing messages|is a contact|left$)`)

// isNotice recognises the notices that iOS writes as if someone had sent them: the one about encryption,
// which comes first, those that a group itself speaks, and the usual English ones.
func isNotice(text string, first, fromGroup bool) bool {
	const shortestAboutEncryption = 80
	text, marked := strings.CutPrefix(text, mark)
	return marked && (fromGroup || englishNotice.MatchString(text) ||
		first && len(text) > shortestAboutEncryption && !strings.ContainsAny(text, "<:\n"))
}

var (
	// The patterns rely on shapes and not on words where they can, since the words are translated.
	attachedIOS     = regexp.MustCompile(`\x{200e}?< ?[^<>:\n]{2,24} ?[:：] ?([^<>:\n]+\.\w{2,5}) ?>`)
	attachedAndroid = regexp.MustCompile(`^\x{200e}*(?:(\S+-WA\d+\.\w+) \([^()\n]+\)|(.+\.\w{2,5}) \((?:file attached|Datei angehängt|` +
		`fichier joint|archivo adjunto|arquivo anexado|file allegato|bestand bijgevoegd|файл добавлен)\))(?:\n|$)`)
	omitted = regexp.MustCompile(`^\x{200e}*<(\pL+(?: \pL+){1,4}|\p{Lo}+)>$|^\x{200e}(\pL+(?: \pL+)? (?:omitted|weggelassen|omitid[oa]|ocultad[oa]|absente?|omise?|omess[oa]|weggelaten))$`)
	edited  = regexp.MustCompile(` ?(?:\x{200e}<[^<>:\n]+>|<This message was edited>)$`)
)

// content separates what someone wrote from what they attached.
func content(text string) (written string, attachments []string) {
	if m := omitted.FindStringSubmatch(text); m != nil {
		return "", []string{m[1] + m[2]}
	}
	if m := attachedAndroid.FindStringSubmatch(text); m != nil {
		text, attachments = text[len(m[0]):], []string{m[1] + m[2]}
	}
	for _, m := range attachedIOS.FindAllStringSubmatch(text, -1) {
		text = strings.Replace(text, m[0], "", 1)
		attachments = append(attachments, strings.TrimSpace(m[1]))
	}
	return visible(edited.ReplaceAllString(text, "")), attachments
}

// visible removes the direction marks that the app adds. Joiners stay, since emoji need them.
func visible(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r == '\u200e' || r == '\u200f' || r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069' {
			return -1
		}
		return r
	}, text))
}
