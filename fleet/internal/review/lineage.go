package review

import (
	"bytes"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/render"
	"flotilla.dev/flotilla/fleet/internal/render/build"
	"flotilla.dev/flotilla/fleet/internal/walk"
)

// Lineage is what is above an app or a set, nearest first. It is empty unless an app there decrypts files or
// runs a plugin, or a set has a plugin generator. Such a one can put a secret into a child's spec, from where it
// reaches all that is below.
type Lineage []ancestor

// ancestor is an app, or a set with a plugin generator. Each field may be unset.
type ancestor struct {
	spec   func() words
	texts  []render.Text
	opaque bool
	redact func(string) string
}

func pluginSet(set *v1alpha1.FleetSet) ancestor {
	return ancestor{spec: func() words { return wordsOfSpec(&set.Spec) }, opaque: true}
}

func (l Lineage) ifOpaque() Lineage {
	if !slices.ContainsFunc(l, func(a ancestor) bool { return a.opaque }) {
		return nil
	}
	return l
}

// lineageOf takes the set that has generated an app, and the app that holds it or that set. Either may be nil.
func lineageOf(set *walk.Set, holder *walk.App) (l Lineage) {
	for ; ; set, holder = holder.Set, holder.Holder() {
		if set != nil && set.AsksPlugin {
			l = append(l, pluginSet(set.FleetSet))
		}
		if holder == nil {
			return l.ifOpaque()
		}
		spec, reads := &holder.Spec, holder.Reads
		l = append(l, ancestor{func() words { return wordsOfSpec(spec) }, reads.Texts, reads.Decrypts || reads.Runs, holder.Redact})
	}
}

// Redact hides the values that the apps have decrypted.
func (l Lineage) Redact(text string) string {
	for _, above := range l {
		if above.redact != nil {
			text = above.redact(text)
		}
	}
	return text
}

// clearWords returns those of the apps' files, and of the specs that no secret can have reached.
func (c *comparer) clearWords(ctx context.Context, l Lineage) (known []words) {
	reached := false
	for _, above := range slices.Backward(l) {
		if known = append(known, c.wordsOfFiles(ctx, above.texts)...); !reached && above.spec != nil {
			known = append(known, above.spec())
		}
		reached = reached || above.opaque
	}
	return known
}

func (c *comparer) wordsOfFiles(ctx context.Context, texts []render.Text) (known []words) {
	for _, text := range texts {
		// A file that cannot be read again only has more hidden.
		found, _ := c.words.Do(ctx, text.Digest, func() (words, error) {
			contents, err := render.Contents(text)
			return wordsOf(contents...), err
		})
		known = append(known, found)
	}
	return known
}

var (
	jsonEscape = regexp.MustCompile(`\\(u[0-9a-f]{4}|.)`)
	jsonKey    = regexp.MustCompile(`[{,]"\w+":`)
	oneWord    = regexp.MustCompile(`[\pL\p{Nd}]+`)
	// oneValue finds, in a spec as JSON, the pieces of its texts and numbers.
	oneValue = regexp.MustCompile(`[^\s"',:{}[\]]+`)
)

func wordsOfSpec[T any](spec T) words {
	data, _ := json.Marshal(spec)
	return wordsOf(jsonEscape.ReplaceAll(data, []byte(" ")))
}

// hideInherited hides in a message those words of a child's spec that stand in no file above it. An error may quote any of them.
func (c *comparer) hideInherited(ctx context.Context, l Lineage, spec words, message string) string {
	known := c.clearWords(ctx, l)
	return oneWord.ReplaceAllStringFunc(l.Redact(message), func(word string) string {
		if lower := strings.ToLower(word); spec[lower] && !slices.ContainsFunc(known, func(w words) bool { return w[lower] }) {
			return hidden
		}
		return word
	})
}

// tell returns what may be shown of a message about an app. side may be nil.
func (c *comparer) tell(ctx context.Context, side *Side, message string) string {
	if side == nil || side.lineage == nil || message == "" {
		return message
	}
	return c.hideInherited(ctx, side.lineage, wordsOfSpec(side.App.Spec.AllSources()), message)
}

// Mask returns a function that hides, in what an app's pods and their cluster say, the values of its spec that
// stand in no file above it. It leaves what says where the sources are.
func (l Lineage) Mask(ctx context.Context, app *v1alpha1.FleetApp) func(string) string {
	known := append(newComparer(Options{}, nil).clearWords(ctx, l), wordsOf([]byte(app.Name)))
	unknown := func(word string) bool {
		return !slices.ContainsFunc(known, func(w words) bool { return w[strings.ToLower(word)] })
	}
	var values []string
	for _, s := range app.Spec.AllSources() {
		var options bytes.Buffer
		encoder := json.NewEncoder(&options)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode([]any{s.Helm, s.Kustomize, s.Directory, s.Plugin})
		for _, value := range oneValue.FindAllString(jsonEscape.ReplaceAllString(jsonKey.ReplaceAllString(options.String(), " "), " "), -1) {
			if secret := slices.DeleteFunc(oneWord.FindAllString(value, -1), func(word string) bool { return !unknown(word) }); len(secret) > 0 && value != "null" {
				values = append(append(values, value), secret...)
			}
		}
	}
	redact := build.Redactor(values)
	return func(text string) string { return redact(l.Redact(text)) }
}
