package notify

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"flotilla.dev/flotilla/api/v1alpha1"
)

const (
	secretType = "notification"
)

// The values of a Secret's key type.
const (
	slack   = "slack"
	webhook = "webhook"
	github  = "github"
	gitlab  = "gitlab"
)

var events = []v1alpha1.RolloutEvent{
	v1alpha1.EventStarted, v1alpha1.EventWaitingForApproval, v1alpha1.EventCompleted, v1alpha1.EventFailed,
	v1alpha1.EventRolledBack, v1alpha1.EventAborted, v1alpha1.EventSuperseded,
}

// receiver is a Secret, checked. No error may repeat its URL or its token.
type receiver struct {
	kind, token, ca string
	url             *url.URL
	// repositories are path prefixes. Without any, every repository of the host gets a commit status.
	repositories []string
}

func field(secret *corev1.Secret, key string) string {
	return strings.TrimSpace(strings.TrimPrefix(string(secret.Data[key]), "\ufeff"))
}

func list(secret *corev1.Secret, key string) []string {
	return strings.FieldsFunc(field(secret, key), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// wants reports whether a Secret asks for an event of a set. One that cannot say does, so that the
// delivery shows what is wrong with it.
func wants(secret *corev1.Secret, set *v1alpha1.FleetSet, event v1alpha1.RolloutEvent) bool {
	if selector, err := labels.Parse(field(secret, "sets")); err == nil && !selector.Matches(labels.Set(set.Labels)) {
		return false
	}
	wanted := list(secret, "events")
	return len(wanted) == 0 || slices.Contains(wanted, string(event)) || slices.ContainsFunc(wanted, unknownEvent)
}

func unknownEvent(name string) bool { return !slices.Contains(events, v1alpha1.RolloutEvent(name)) }

func parse(secret *corev1.Secret) (*receiver, error) {
	r := &receiver{kind: field(secret, "type"), token: field(secret, "token"), ca: field(secret, "ca.crt"), repositories: list(secret, "repositories")}
	usual := map[string]string{github: "https://api.github.com", gitlab: "https://gitlab.com"}[r.kind]
	address, badURL := url.Parse(cmp.Or(field(secret, "url"), usual))
	_, badSelector := labels.Parse(field(secret, "sets"))
	switch {
	case secret.Labels[v1alpha1.LabelSecretType] != secretType:
		return nil, fmt.Errorf("the Secret lacks the label %s: %s", v1alpha1.LabelSecretType, secretType)
	case !slices.Contains([]string{slack, webhook, github, gitlab}, r.kind):
		return nil, errors.New("the Secret's key type must be slack, webhook, github or gitlab")
	case badURL != nil || address.Hostname() == "" || address.Scheme != "https" && address.Scheme != "http":
		return nil, errors.New("the Secret's key url must be an https:// or http:// URL")
	case r.kind != slack && (r.token == "" || strings.ContainsFunc(r.token, unicode.IsControl)):
		return nil, errors.New("the Secret needs the key token, of one line")
	case badSelector != nil:
		return nil, errors.New("the Secret's key sets is no label selector")
	case slices.ContainsFunc(list(secret, "events"), unknownEvent):
		return nil, fmt.Errorf("the Secret's key events may name only %v", events)
	}
	r.url = address
	return r, nil
}
