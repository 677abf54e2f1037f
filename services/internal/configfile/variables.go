package configfile

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

// A brace ends an unquoted value in {key: ${NAME}}. So while the file is parsed, a variable's
// name stands between two of Unicode's noncharacters, which mean nothing to YAML.
const opening, closing = "\uFDD0", "\uFDD1"

var (
	variable = regexp.MustCompile(`\$\{(\w+)\}`)
	marked   = regexp.MustCompile(opening + `\w+` + closing)
	unmark   = strings.NewReplacer(opening, "${", closing, "}")

	// credentials is the start of a URL, up to the end of its user and password.
	credentials = regexp.MustCompile(`^[^/?#@]+://[^/?#]*@`)
	// credentialPart is an escape that is there already, or a character that needs one.
	credentialPart = regexp.MustCompile(`%[[:xdigit:]]{2}|[^\w.~:-]`)
)

func markVariables(text []byte) []byte {
	return variable.ReplaceAll(text, []byte(opening+"${1}"+closing))
}

// expand fills in a marked value, and lists the variables that are not set.
func expand(text string) (value string, unset []string) {
	lookUp := func(mark string) string {
		name := strings.Trim(mark, opening+closing)
		value, set := os.LookupEnv(name)
		if !set {
			unset = append(unset, name)
		}
		return value
	}
	start := credentials.FindString(text)
	value = marked.ReplaceAllStringFunc(start, func(mark string) string { return escapeCredential(lookUp(mark)) })
	value += marked.ReplaceAllStringFunc(text[len(start):], lookUp)
	return value, unset
}

// escapeCredential makes a password fit in a URL. Unlike url.UserPassword, it leaves alone one
// that is percent-encoded already, and the colon of USER:PASSWORD.
func escapeCredential(secret string) string {
	return credentialPart.ReplaceAllStringFunc(secret, func(part string) string {
		if len(part) > 1 && part[0] == '%' {
			return part
		}
		var escaped strings.Builder
		for _, b := range []byte(part) {
			fmt.Fprintf(&escaped, "%%%02X", b)
		}
		return escaped.String()
	})
}
