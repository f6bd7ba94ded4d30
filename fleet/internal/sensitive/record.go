package sensitive

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/internal/seal"
)

const (
	format     = "1"
	purpose    = "sensitive values 1"
	namePrefix = "flotilla-sensitive-"
	storedKind = "sensitive"
	// maxObjects is twice what one source may render, and fits in a Secret beside maxBytes. The oldest go first.
	maxObjects = 20_000
)

// record is what the hub remembers of one app.
type record struct {
	Known
	// Objects holds an objectID of each object that the app has deployed, the newest first.
	Objects []string `json:"objects,omitempty"`

	// secret has a clusterLabel for each cluster that they are on.
	secret *corev1.Secret
}

func clusterLabel(identity string) string {
	return fmt.Sprintf("sensitive.flotilla.dev/%.8x", sha256.Sum256([]byte(identity)))
}

func objectID(cluster string, ref v1alpha1.ObjectRef) string {
	sum := sha256.Sum256([]byte(cluster + "/" + ref.Group + "/" + ref.Kind + "/" + ref.Namespace + "/" + ref.Name))
	return base64.RawStdEncoding.EncodeToString(sum[:9])
}

// heldBy returns the IDs of an app's objects, and of some more. To render an object is not enough,
// or any team could try guesses at another's secrets in its own logs.
func heldBy(app *v1alpha1.FleetApp, more ...v1alpha1.ObjectRef) map[string]bool {
	held := map[string]bool{}
	for _, entry := range app.Status.Inventory {
		if entry.UID != "" {
			held[objectID(app.Status.ClusterIdentity, entry.ObjectRef)] = true
		}
	}
	for _, ref := range more {
		held[objectID(app.Status.ClusterIdentity, ref)] = true
	}
	return held
}

// addObjects reports whether one of them is new.
func (r *record) addObjects(cluster string, objects []v1alpha1.ObjectRef) bool {
	metav1.SetMetaDataLabel(&r.secret.ObjectMeta, clusterLabel(cluster), "")
	var newest []string
	added := map[string]bool{}
	for _, ref := range objects {
		if id := objectID(cluster, ref); !added[id] {
			newest, added[id] = append(newest, id), true
		}
	}
	before := len(r.Objects)
	all := append(newest, slices.DeleteFunc(r.Objects, func(id string) bool { return added[id] })...)
	r.Objects = all[:min(len(all), maxObjects)]
	return len(all) > before
}

// read returns an empty record if the hub has none.
func read(ctx context.Context, c client.Reader, key []byte, app *v1alpha1.FleetApp) (*record, error) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
		Namespace: app.Namespace, Name: namePrefix + string(app.UID), Labels: map[string]string{hub.LabelStored: storedKind},
	}}
	if err := c.Get(ctx, client.ObjectKeyFromObject(secret), secret); apierrors.IsNotFound(err) {
		return &record{secret: secret}, nil
	} else if err != nil {
		return nil, fmt.Errorf("read which values of app %s are secret: %w", app.Name, err)
	}
	return open(secret, key)
}

// open takes a Secret that does not decrypt for an empty one, so that the next Remember replaces it.
func open(secret *corev1.Secret, key []byte) (*record, error) {
	if found := string(secret.Data["format"]); found != format {
		return nil, fmt.Errorf("the Secret %s/%s has format %q, and this version reads %q: upgrade flotilla", secret.Namespace, secret.Name, found, format)
	}
	aead, err := seal.New(key, purpose)
	if err != nil {
		return nil, err
	}
	r := &record{secret: secret}
	if plain, err := aead.Open(nil, nil, secret.Data["sealed"], []byte(secret.Name)); err != nil || json.Unmarshal(plain, r) != nil {
		r = &record{secret: secret}
	}
	return r, nil
}

func (r *record) write(ctx context.Context, c client.Writer, key []byte) error {
	aead, err := seal.New(key, purpose)
	if err != nil {
		return err
	}
	plain, err := json.Marshal(r)
	if err != nil {
		return err
	}
	// An earlier version had it deleted with the app.
	r.secret.OwnerReferences = nil
	r.secret.Data = map[string][]byte{"format": []byte(format), "sealed": aead.Seal(nil, nil, plain, []byte(r.secret.Name))}
	if r.secret.ResourceVersion == "" {
		return c.Create(ctx, r.secret)
	}
	return c.Update(ctx, r.secret)
}
