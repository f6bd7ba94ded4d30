package generator

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// shortestSecret is the length below which a word outside quotes is as likely to be the message's own.
const shortestSecret = 4

var (
	oneWord = regexp.MustCompile(`[\pL\p{Nd}]+`)
	// wordOrQuote also finds a quotation that was cut short.
	wordOrQuote = regexp.MustCompile(`"(?:[^"\\]|\\.)*"?|[\pL\p{Nd}]+`)
)

// concealer keeps what a plugin has answered, any of which may be a secret, out of a set's errors. Those go to
// logs, notifications and people who may read nothing but the set.
type concealer struct {
	// inSpec returns the words of the set's spec.
	inSpec func() map[string]bool
}

func newConcealer(set *v1alpha1.FleetSet) *concealer {
	return &concealer{sync.OnceValue(func() map[string]bool {
		spec, _ := toObject(set.Spec)
		words := map[string]bool{}
		for key, value := range flatten(params{"spec": spec}) {
			for _, word := range wordsOf(key, value) {
				words[word] = true
			}
		}
		return words
	})}
}

func wordsOf(texts ...any) []string {
	return oneWord.FindAllString(strings.ToLower(fmt.Sprintln(texts...)), -1)
}

// Conceal hides the app's parameters in an error about it, if its set has asked a plugin. Its name stays.
func (a *App) Conceal(err error) error { return a.concealer.conceal(err, a.FleetApp.Name, a.Params) }

// conceal hides the words of some parameter sets, and within quotes every word, since a template may have encoded
// a value. The words of the set's spec and of name stay. c is nil for a set that has asked no plugin.
func (c *concealer) conceal(err error, name string, rows ...params) error {
	if c == nil || err == nil {
		return err
	}
	inName := wordsOf(name)
	known := func(word string) bool { return c.inSpec()[word] || slices.Contains(inName, word) }
	var secrets []string
	for _, row := range rows {
		for _, value := range flatten(row) {
			secrets = append(secrets, slices.DeleteFunc(wordsOf(value), func(word string) bool { return known(word) || len(word) < shortestSecret })...)
		}
	}
	return concealed{cause: err, text: wordOrQuote.ReplaceAllStringFunc(err.Error(), func(found string) string {
		return oneWord.ReplaceAllStringFunc(found, func(word string) string {
			lower := strings.ToLower(word)
			// A template may have joined a value to other text, and a parser may quote only its beginning.
			holds := func(secret string) bool { return strings.Contains(lower, secret) || strings.HasPrefix(secret, lower) }
			if known(lower) || found[0] != '"' && (len(lower) < shortestSecret || !slices.ContainsFunc(secrets, holds)) {
				return word
			}
			return "***"
		})
	})}
}

// concealed is an error in other words.
type concealed struct {
	text  string
	cause error
}

func (c concealed) Error() string { return c.text }
func (c concealed) Unwrap() error { return c.cause }
