package generator

import (
	"errors"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// pathFilter is a git generator's patterns.
type pathFilter struct{ include, exclude []glob }

type glob struct {
	// literal is the pattern up to its first wildcard.
	literal string
	// slashes is the most that a name which matches can have.
	slashes int
	matches func(name string) bool
}

func newPathFilter(spec *v1alpha1.GitGenerator) (pathFilter, error) {
	field, patterns, compile := "files", spec.Files, gitPathspec
	switch {
	case len(patterns) == 0:
		field, patterns, compile = "directories", spec.Directories, directoryGlob
	case spec.StrictGlobs:
		compile = strictGlob
	}
	var filter pathFilter
	for i, pattern := range patterns {
		text := pattern.Path
		if field == "files" && text != "" {
			text = strings.TrimPrefix(path.Clean(text), "/")
		}
		matches, err := compile(text)
		if text == "" {
			err = errors.New("it is empty")
		}
		if err != nil {
			return filter, fmt.Errorf("%s[%d].path %q is no valid pattern: %w", field, i, pattern.Path, err)
		}
		g := glob{text[:strings.IndexAny(text+"*", `*?[{\`)], strings.Count(text, "/"), matches}
		if field == "files" && (!spec.StrictGlobs || strings.Contains(text, "**")) || strings.Contains(text, "[") {
			g.slashes = math.MaxInt
		}
		if pattern.Exclude {
			filter.exclude = append(filter.exclude, g)
		} else {
			filter.include = append(filter.include, g)
		}
	}
	return filter, nil
}

func (f pathFilter) matches(name string) bool {
	return slices.ContainsFunc(f.include, func(g glob) bool { return g.matches(name) }) && !f.excludes(name)
}

func (f pathFilter) excludes(name string) bool {
	return slices.ContainsFunc(f.exclude, func(g glob) bool { return g.matches(name) })
}

// enters reports whether anything in a directory may match. Listing a submodule fetches it, and can fail.
func (f pathFilter) enters(directory string) bool {
	return slices.ContainsFunc(f.include, func(g glob) bool {
		return strings.Count(directory, "/") < g.slashes &&
			(g.literal == "." || strings.HasPrefix(directory, g.literal) || strings.HasPrefix(g.literal, directory+"/"))
	})
}

func directoryGlob(pattern string) (func(string) bool, error) {
	_, err := path.Match(pattern, "")
	return func(name string) bool {
		ok, _ := path.Match(pattern, name)
		return ok
	}, err
}

func strictGlob(pattern string) (func(string) bool, error) {
	if !doublestar.ValidatePattern(pattern) {
		return nil, doublestar.ErrBadPattern
	}
	return func(name string) bool { return doublestar.MatchUnvalidated(pattern, name) }, nil
}

var pathspecToken = regexp.MustCompile(`(?s)\*+|\\.|\[[!^]?\]?(?:\[:[a-z]+:\]|[^\]])*\]|.`)

// gitPathspec matches as git ls-files does, which is Argo CD's default: wildcards match slashes too,
// and a directory's name stands for all the files in it.
func gitPathspec(pattern string) (func(string) bool, error) {
	expression := pathspecToken.ReplaceAllStringFunc(pattern, func(token string) string {
		switch {
		case token[0] == '*':
			return ".*"
		case token == "?":
			return "."
		case len(token) > 1 && token[0] == '\\':
			return regexp.QuoteMeta(token[1:])
		case strings.HasPrefix(token, "[!"):
			return "[^" + token[2:]
		case len(token) > 1 && token[0] == '[':
			return token
		}
		return regexp.QuoteMeta(token)
	})
	compiled, err := regexp.Compile("(?s)^" + expression + "$")
	return func(name string) bool {
		return pattern == "." || strings.HasPrefix(name+"/", pattern+"/") || compiled.MatchString(name)
	}, err
}
