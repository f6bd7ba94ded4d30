package main

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// toYAML writes a value's JSON form in kubectl's style, with sorted keys, and breaks no long line.
// A YAML library needs that form as a tree of maps, and takes several times as long: see BenchmarkOutput.
func toYAML(value any) ([]byte, error) {
	data, err := json.Marshal(value, jsonv1.DefaultOptionsV1())
	if err != nil {
		return nil, err
	}
	sorted := jsontext.Value(data)
	if err := sorted.Format(jsontext.ReorderRawObjects(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, err
	}
	w := yamlWriter{in: jsontext.NewDecoder(bytes.NewBuffer(sorted), jsontext.AllowInvalidUTF8(true)), out: make([]byte, 0, len(sorted)*3/2)}
	err = w.value(0, atStart)
	return w.out, err
}

// yamlWriter turns JSON's tokens into YAML.
type yamlWriter struct {
	in  *jsontext.Decoder
	out []byte
}

// position says what a value follows on its line.
type position int

const (
	atStart position = iota
	afterKey
	afterDash
)

// value writes the next one, to the end of its last line. column is that of its key or its dash.
func (w *yamlWriter) value(column int, at position) error {
	token, err := w.in.ReadToken()
	if err != nil {
		return err
	}
	kind := token.Kind()
	if (kind == '{' || kind == '[') && !w.atEnd() {
		return w.collection(kind, column, at)
	}
	if at != atStart {
		w.out = append(w.out, ' ')
	}
	switch kind {
	case '{':
		w.out = append(w.out, "{}"...)
		_, err = w.in.ReadToken()
	case '[':
		w.out = append(w.out, "[]"...)
		_, err = w.in.ReadToken()
	case '"':
		w.text(token.String(), column+2)
	default:
		w.out = append(w.out, token.String()...)
	}
	w.out = append(w.out, '\n')
	return err
}

func (w *yamlWriter) atEnd() bool { return w.in.PeekKind() == '}' || w.in.PeekKind() == ']' }

func (w *yamlWriter) collection(kind jsontext.Kind, column int, at position) (err error) {
	if at == afterDash || at == afterKey && kind == '{' {
		column += 2
	}
	if at == afterKey {
		w.out = append(w.out, '\n')
	}
	for first := true; err == nil && !w.atEnd(); first = false {
		if first && at == afterDash {
			w.indent(1)
		} else {
			w.indent(column)
		}
		if kind == '{' {
			err = w.member(column)
		} else {
			w.out = append(w.out, '-')
			err = w.value(column, afterDash)
		}
	}
	if err == nil {
		_, err = w.in.ReadToken()
	}
	return err
}

func (w *yamlWriter) member(column int) error {
	// A parser looks only so far for a key's colon.
	const longestKey = 1000
	name, err := w.in.ReadToken()
	if err != nil {
		return err
	}
	if key := quoted(name.String()); len(key) <= longestKey {
		w.out = append(w.out, key...)
	} else {
		w.out = append(w.out, "? "+key+"\n"...)
		w.indent(column)
	}
	w.out = append(w.out, ':')
	return w.value(column, afterKey)
}

func (w *yamlWriter) indent(columns int) {
	for range columns {
		w.out = append(w.out, ' ')
	}
}

// text writes several lines as a block, if that shows all that they hold.
func (w *yamlWriter) text(s string, column int) {
	if !strings.Contains(s, "\n") || s[0] == ' ' || s[0] == '\n' || strings.Contains(s+"\n", " \n") || !printable(strings.ReplaceAll(s, "\n", "")) {
		w.out = append(w.out, quoted(s)...)
		return
	}
	body, ended := strings.CutSuffix(s, "\n")
	if w.out = append(w.out, '|'); !ended {
		w.out = append(w.out, '-')
	} else if strings.HasSuffix(body, "\n") {
		w.out = append(w.out, '+')
	}
	for line := range strings.SplitSeq(body, "\n") {
		if w.out = append(w.out, '\n'); line != "" {
			w.indent(column)
			w.out = append(w.out, line...)
		}
	}
}

// quoted returns a string on one line, in quotes if it needs any.
func quoted(s string) string {
	switch {
	case s == "" || !printable(s) || readsAsOtherType(s):
		// YAML has all of Go's escapes.
		return strconv.Quote(s)
	case readsAsSyntax(s):
		return "'" + strings.ReplaceAll(s, "'", "''") + "'"
	}
	return s
}

func printable(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' && !strconv.IsPrint(r) })
}

var (
	yamlWords = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null", "~", "=", "<<", ".nan", ".inf", "+.inf", "-.inf"}
	// yamlNumber matches the numbers, dates and times of YAML 1.1 and 1.2, without their underscores.
	yamlNumber = regexp.MustCompile(`^([-+]?(0[xX][[:xdigit:]]+|0[oObB][-+]?\d+|(\d+(:[0-5]?\d)*\.?\d*|\.\d+)([eE][-+]?\d+)?)|\d{4}-\d\d?-\d\d?([Tt ].*)?)$`)
)

func readsAsOtherType(s string) bool {
	return len(s) <= len("false") && slices.Contains(yamlWords, strings.ToLower(s)) ||
		strings.IndexByte("+-.0123456789", s[0]) >= 0 && yamlNumber.MatchString(strings.ReplaceAll(s, "_", ""))
}

func readsAsSyntax(s string) bool {
	first, last := s[0], s[len(s)-1]
	return strings.IndexByte(" #,[]{}&*!|>'\"%@`", first) >= 0 || (first == '-' || first == '?') && (len(s) == 1 || s[1] == ' ') ||
		last == ' ' || last == ':' || strings.Contains(s, ": ") || strings.Contains(s, " #") || strings.HasPrefix(s, "---") || strings.HasPrefix(s, "...")
}
