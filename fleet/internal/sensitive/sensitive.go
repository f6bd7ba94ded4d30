// Package sensitive remembers the secret values that an app has deployed. A pod, its log and its Events may
// hold one long after the sources have replaced it, and no render can then tell what to mask. The pod
// may outlive the app too, so the values pass to any app that holds one of its objects.
package sensitive

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// maxBytes bounds one app's values as JSON. The oldest go first.
const maxBytes = 512 << 10

// Known is what an app's renders have told of its secrets.
type Known struct {
	// Values holds the newest first, and is never changed.
	Values []string `json:"values,omitempty"`
	// Anywhere says that any field of any object may hold a secret. A template can put a decrypted value
	// anywhere, in any encoding, and a plugin does not tell what it injects.
	Anywhere bool `json:"anywhere,omitempty"`
}

// Any reports whether there is a secret.
func (k Known) Any() bool { return k.Anywhere || len(k.Values) > 0 }

// With adds what is newer, and reports whether that told anything.
func (k Known) With(newer Known) (all Known, grew bool) {
	if !newer.Any() {
		return k, false
	}
	all.Anywhere = k.Anywhere || newer.Anywhere
	had, seen, room := map[string]bool{}, map[string]bool{}, maxBytes
	for _, value := range k.Values {
		had[value] = true
	}
	for _, value := range slices.Concat(newer.Values, k.Values) {
		// JSON would change any other bytes.
		if seen[value] || !utf8.ValidString(value) {
			continue
		}
		if quoted, _ := json.Marshal(value); len(quoted) < room {
			room, seen[value], grew = room-len(quoted)-1, true, grew || !had[value]
			all.Values = append(all.Values, value)
		}
	}
	return all, grew || all.Anywhere != k.Anywhere
}

// Load returns what the hub remembers of an app, and of the apps that have had its objects before it. live names more
// objects of its cluster that are about to be shown. key is the hub's. With an error it returns what it could read.
func Load(ctx context.Context, c client.Reader, key []byte, app *v1alpha1.FleetApp, live ...v1alpha1.ObjectRef) (Known, error) {
	own, err := read(ctx, c, key, app)
	if err != nil {
		return Known{}, err
	}
	known, held := own.Known, heldBy(app, live...)
	if len(held) == 0 {
		return known, nil
	}
	// The API server's cache spares it a read of all Secrets from etcd.
	var list corev1.SecretList
	cached := &client.ListOptions{Namespace: app.Namespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	if err := c.List(ctx, &list, cached, client.HasLabels{clusterLabel(app.Status.ClusterIdentity)}); err != nil {
		return known, fmt.Errorf("read which values the objects of app %s had from other apps: %w", app.Name, err)
	}
	for i := range list.Items {
		if list.Items[i].Name == own.secret.Name {
			continue
		}
		other, err := open(&list.Items[i], key)
		if err != nil {
			return known, err
		}
		if slices.ContainsFunc(other.Objects, func(id string) bool { return held[id] }) {
			known = Known{Values: slices.Concat(known.Values, other.Values), Anywhere: known.Anywhere || other.Anywhere}
		}
	}
	return known, nil
}

// Remember adds to what the hub remembers of an app, which is about to deploy objects to the cluster of an
// identity. It writes only what is new.
func Remember(ctx context.Context, c client.Client, key []byte, app *v1alpha1.FleetApp, newer Known, cluster string, objects []v1alpha1.ObjectRef) error {
	r, err := read(ctx, c, key, app)
	if err != nil {
		return err
	}
	known, grew := r.With(newer)
	if spread := r.addObjects(cluster, objects); !known.Any() || !grew && !spread {
		return nil
	}
	r.Known = known
	return r.write(ctx, c, key)
}
