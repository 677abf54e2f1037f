// Package smsbackup reads the XML of the SMS Backup & Restore app: messages and calls.
package smsbackup

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/weftlog/weft/pkg/event"
	"github.com/weftlog/weft/services/adapters"
	"github.com/weftlog/weft/services/adapters/scan"
)

// Android's codes.
const (
	inbox, sent = "1", "2"
	mmsSender   = "137"
)

var directions = map[string]string{
	"1": "incoming", "2": "outgoing", "3": "missed", "4": "voicemail",
	"5": "rejected", "6": "rejected" /* blocked */, "7": "incoming", /* answered elsewhere */
}

// Format maps SMS and MMS to message.text, and calls to call.logged.
type Format struct{}

// Name implements adapters.Format.
func (Format) Name() string { return "sms-backup" }

// Detect implements adapters.Format.
func (Format) Detect(f *scan.File) bool { return f.Root() == "smses" || f.Root() == "calls" }

// Read implements adapters.Format.
func (Format) Read(f *scan.File, out *adapters.Emitter) error {
	r := reader{out: out, source: out.Source("phone", "sms-backup")}
	return scan.XML(f.Reader(), out.Damaged, func(e *scan.Element) bool {
		out.At(e.Line)
		switch e.Name {
		case "call":
			r.call(e)
		case "sms":
			r.message(e, "type", content{texts: []string{e.Attr("body")}})
		case "part":
			r.part(e)
		case "mms":
			r.message(e, "msg_box", *r.contentOf(e))
		default:
			return false
		}
		return true
	})
}

type reader struct {
	out    *adapters.Emitter
	source string
	parts  content
}

// content is what a message says. An MMS's parts are taken as they come, since they hold whole videos.
type content struct {
	of                 *scan.Element
	texts, attachments []string
}

func (r *reader) contentOf(mms *scan.Element) *content {
	if r.parts.of != mms {
		r.parts = content{of: mms}
	}
	return &r.parts
}

// field returns an attribute, without the app's words for "none".
func field(e *scan.Element, name string) string {
	if value := e.Attr(name); value != "null" && value != "(Unknown)" {
		return strings.Clone(value)
	}
	return ""
}

func (r *reader) part(e *scan.Element) {
	const mostParts = 1000
	c := r.contentOf(e.Above("mms"))
	switch kind := field(e, "ct"); {
	case len(c.texts)+len(c.attachments) >= mostParts:
		r.out.Fail("a message has more than the limit of %d parts", mostParts)
	case kind == "text/plain":
		c.texts = append(c.texts, field(e, "text"))
	case kind != "application/smil": // Only the layout of the others.
		c.attachments = append(c.attachments, cmp.Or(field(e, "name"), field(e, "fn"), field(e, "cl"), kind, "attachment"))
	}
}

func (r *reader) message(e *scan.Element, boxField string, c content) {
	out := r.out
	t := out.Time("date", e.Attr("date"))
	box, address := e.Attr(boxField), field(e, "address")
	switch {
	case e.Clipped:
		out.Fail("the message is too long")
	case box >= "3" && box <= "6":
		out.Skip("a draft, or a message that was never sent")
		return
	case box != inbox && box != sent:
		out.Fail("%s: %s is not a known mailbox", boxField, scan.Quote(box))
	}

	// A group's addresses are joined by tildes, and its names by commas.
	addresses := strings.Split(address, "~")
	names := strings.Split(field(e, "contact_name"), ", ")
	if len(addresses) == 1 {
		names = []string{field(e, "contact_name")}
	}
	nameOf := func(number string) string {
		for i, a := range addresses {
			if a == number && len(names) == len(addresses) {
				return cmp.Or(strings.TrimSuffix(names[i], "(Unknown)"), number)
			}
		}
		return number
	}

	text := strings.Join(c.texts, "\n")
	if subject := cmp.Or(field(e, "subject"), field(e, "sub")); subject != "" && subject != "NoSubject" && !strings.HasPrefix(subject, "proto:") {
		text = strings.TrimSpace(subject + "\n" + text)
	}
	data := &event.MessageText{App: "sms", Conversation: address, Text: text, Attachments: c.attachments}
	if box == sent {
		data.From = out.Person()
		for _, a := range addresses {
			if a != "" {
				data.To = append(data.To, nameOf(a))
			}
		}
	} else {
		data.From = nameOf(sender(e, addresses))
	}
	// Names come from the address book at the time of the backup, so they are no part of the identity.
	out.Observe(adapters.Observation{Source: r.source, Time: t, Data: data, Identity: fmt.Sprint(box, " ", address, " ", text)})
}

func sender(e *scan.Element, addresses []string) string {
	if len(addresses) == 1 && addresses[0] != "" {
		return addresses[0]
	}
	for _, addr := range e.Find("addrs").All("addr") {
		if addr.Attr("type") == mmsSender {
			return addr.Attr("address")
		}
	}
	return ""
}

func (r *reader) call(e *scan.Element) {
	out := r.out
	t := out.Time("date", e.Attr("date"))
	number := field(e, "number")
	if strings.HasPrefix(number, "-") {
		number = "" // Withheld.
	}

	// Makers add codes of their own, as for calls over Wi-Fi; those have no direction.
	data := &event.CallLogged{With: cmp.Or(field(e, "contact_name"), number, "unknown"), Direction: directions[e.Attr("type")]}
	if seconds := out.Optional("duration", e.Attr("duration")); seconds != nil && *seconds > 0 && *seconds < 1e7 {
		data.End = t.Add(time.Duration(*seconds) * time.Second)
	}
	out.Observe(adapters.Observation{Source: r.source, Time: t, Data: data, Identity: e.Attr("type") + " " + number})
}
