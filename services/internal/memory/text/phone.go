package text

import "strings"

const (
	// MinPhoneDigits is the length of the shortest phone number. One with fewer digits is an
	// extension or a short code, which identifies nobody.
	MinPhoneDigits = 7
	maxPhoneDigits = 17
	// MaxCountryDigits is the length of the longest country code.
	MaxCountryDigits = 3
)

// Phone is a phone number.
type Phone struct {
	// Digits has no trunk code or exit code, so no leading zeros.
	Digits string
	// International says that Digits begins with a country code.
	International bool
	// Trunk says that it was written with a leading zero.
	Trunk bool
}

// ReadPhone reads the digits of a number, which was written with or without a plus sign. It reports
// false if they are too few or too many.
func ReadPhone(digits string, plus bool) (Phone, bool) {
	p := Phone{
		Digits:        strings.TrimLeft(digits, "0"),
		International: plus || strings.HasPrefix(digits, "00"),
		Trunk:         strings.HasPrefix(digits, "0"),
	}
	return p, len(p.Digits) >= MinPhoneDigits && len(p.Digits) <= maxPhoneDigits
}
