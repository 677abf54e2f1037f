package chdb

import (
	"encoding/hex"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// guard decides which of an analyst's statements may run.
//
// The engine's own defences do not suffice when it is embedded: in a read-only session with no
// grant of a source, INTO OUTFILE still writes, the function file() still reads, and a SETTINGS
// clause in a subquery still lifts any limit. So the guard has the engine parse the statement
// and print it again, free of comments and alternative spellings, and checks that text, which is
// then the text that runs.
type guard struct {
	formats        map[string]bool // in lower case, as are all names here
	tableFunctions map[string]bool // the refused ones: all that the engine has but localTableFunctions
}

// fileDatabase shows the machine's files as tables. No grant lets them be read, but EXISTS would tell which there are.
const fileDatabase = "default"

var (
	errFileDatabase = readOnly.errorf("The database %s is not available; use %s", fileDatabase, Database)

	readingStatements = []string{"SELECT", "WITH", "(", "SHOW", "DESCRIBE", "EXISTS", "EXPLAIN"}

	// values, format, null and generateRandom look harmless, but take a list of columns as a string,
	// and the engine evaluates the DEFAULT expressions in it, out of the guard's sight.
	localTableFunctions = []string{
		"generate_series", "generateseries", "merge", "numbers", "numbers_mt", "primes", "view", "viewexplain", "zeros", "zeros_mt",
	}

	// reachingFunction matches the ordinary functions that open a file or a connection, or take such a
	// list. They are refused even without arguments, since APPLY and the array functions take a bare name.
	reachingFunction = regexp.MustCompile(`^(file|hascolumnintable|catboostevaluate|structureto\w+|ai(generate|classify|extract|translate|embed)\w*)$`)

	// The engine leaves FULL out when it prints this, and the JDBC driver then takes every view for a table.
	showFullTables = regexp.MustCompile(`(?i)^SHOW\s+FULL\s+(TEMPORARY\s+)?TABLES\b`)

	// A token of printed SQL is a string, a quoted name, a word or number, or any other character.
	token = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*'|` + "`(?:[^`\\\\]|\\\\.)*`" + `|"(?:[^"\\]|\\.)*"|\d[\w.]*|\w+|\S`)
)

func newGuard(s *session) (*guard, error) {
	formats, formatsErr := s.column("SELECT lower(name) FROM system.formats WHERE is_output")
	functions, functionsErr := s.column("SELECT lower(name) FROM system.table_functions")
	if err := errors.Join(formatsErr, functionsErr); err != nil {
		return nil, err
	}

	g := &guard{formats: map[string]bool{}, tableFunctions: map[string]bool{}}
	for _, name := range formats {
		g.formats[name] = true
	}
	for _, name := range functions {
		g.tableFunctions[name] = !slices.Contains(localTableFunctions, name)
	}
	return g, nil
}

// admit returns the text to run for req, and sets req.format if the statement names one.
func (g *guard) admit(s *session, req *request) (string, error) {
	sql, err := reprint(s, req.sql())
	if err != nil {
		return "", err
	}
	tokens := token.FindAllString(sql, -1)
	if len(tokens) == 0 || !slices.Contains(readingStatements, tokens[0]) || !s.onlyReads(sql) {
		return "", readOnly.errorf("Cannot execute query in readonly mode: send one SELECT, SHOW, DESCRIBE, EXISTS or EXPLAIN, without INTO OUTFILE")
	}

	tokens = append(tokens, "", "", "", "", "") // so that looking ahead is always in range
	for i, text := range tokens {
		switch {
		case text == "SETTINGS" && (tokens[0] != "SHOW" || !strings.HasSuffix(tokens[i+1], "LIKE")):
			err = admitSettingsClause(tokens[i+1:])
		case text == "FORMAT" && (tokens[i+2] == "" || tokens[i+2] == "SETTINGS") && tokens[i+1] != "":
			req.format = strings.Trim(tokens[i+1], "`")
		case strings.Trim(text, "`") == fileDatabase && tokens[i+1] == ".":
			err = errFileDatabase
		case text == "{" && tokens[i+3] == "Identifier":
			err = g.admitIdentifierParameter(req.parameters[strings.Trim(tokens[i+1], "`")])
		case strings.EqualFold(strings.Trim(text, "`"), "values") && areLiteralRows(tokens[i+1:]):
		case text != "":
			err = g.admitName(strings.Trim(text, "`\""), tokens[i+1] == "(")
		}
		if err != nil {
			return "", err
		}
	}

	if !g.formats[strings.ToLower(req.format)] {
		return "", unknownFormat.errorf("Unknown output format %s", req.format)
	}
	return sql, nil
}

func reprint(s *session, sql string) (string, error) {
	if sql == "" {
		return "", syntaxError.errorf("Empty query")
	}
	out, err := s.query("SELECT formatQuerySingleLine(unhex({sql:String}))", "RawBLOB", map[string]string{"sql": hex.EncodeToString([]byte(sql))})
	if e, ok := errors.AsType[*exception](err); ok {
		e.text, _, _ = strings.Cut(e.text, ": In scope SELECT formatQuerySingleLine")
	}
	if rest, ok := strings.CutPrefix(string(out), "SHOW "); ok && showFullTables.MatchString(sql) {
		return "SHOW FULL " + rest, nil
	}
	return string(out), err
}

func (g *guard) admitName(name string, called bool) error {
	lower := strings.ToLower(name)
	if reachingFunction.MatchString(lower) || called && g.tableFunctions[lower] {
		return readOnly.errorf("The name %s is not allowed in readonly mode, because that function can reach outside the database", name)
	}
	return nil
}

func (g *guard) admitIdentifierParameter(value string) error {
	if !plainName.MatchString(value) {
		return badArguments.errorf("An Identifier parameter must be a plain name, not %q", value)
	}
	if value == fileDatabase {
		return errFileDatabase
	}
	return g.admitName(value, false)
}

// admitSettingsClause checks the `name = literal, ...` that tokens must begin with.
func admitSettingsClause(tokens []string) error {
	for {
		name, value := tokens[0], tokens[2]
		if tokens[1] != "=" || !isLiteral(value) {
			return readOnly.errorf("In readonly mode, SETTINGS takes only name = literal")
		}
		if err := admitSetting(name, strings.Trim(value, "'")); err != nil {
			return err
		}
		if tokens[3] != "," {
			return nil
		}
		tokens = tokens[4:]
	}
}

// areLiteralRows reports whether tokens begin with `((literal, literal, ...), ...)`. With such arguments, which the
// JDBC driver's listings use, values has no list of columns. A row needs two cells, since ('text') is only a string.
func areLiteralRows(tokens []string) bool {
	if tokens[0] != "(" {
		return false
	}
	for {
		if tokens[1] != "(" {
			return false
		}
		tokens = tokens[1:]
		cells := 0
		for tokens[0] == "," || cells == 0 {
			if !isLiteral(tokens[1]) {
				return false
			}
			tokens = tokens[2:]
			cells++
		}
		if tokens[0] != ")" || cells < 2 {
			return false
		}
		tokens = tokens[1:]
		if tokens[0] != "," {
			return tokens[0] == ")"
		}
	}
}

func isLiteral(token string) bool {
	return token == "true" || token == "false" || strings.IndexAny(token, "'0123456789") == 0
}
