package towns

import (
	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
)

// everydayNames replaces those of package display's names that are out of date, or that nobody says.
var everydayNames = map[string]string{
	"CD": "DR Congo", "CG": "Congo", "HK": "Hong Kong", "MK": "North Macedonia", "MM": "Myanmar", "MO": "Macau", "SZ": "Eswatini",
}

// countryName is the English name for an ISO 3166 code.
func countryName(code string) string {
	if name, ok := everydayNames[code]; ok {
		return name
	}
	region, err := language.ParseRegion(code)
	if err != nil {
		return code
	}
	return display.English.Regions().Name(region)
}
