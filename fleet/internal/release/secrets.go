package release

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/internal/pack"
)

// A release is stored as gzipped JSON, cut into immutable Secrets. An amendment is a whole new
// edition, and the old one goes only when all parts of the new are there.
const (
	format     = "1"
	secretType = "flotilla.dev/release"
	storedKind = "release"
	partSize   = 700 << 10
	// maxUnpacked is some fifty times what 10,000 apps need.
	maxUnpacked = 1 << 30
)

// edition is one stored state of a release.
type edition struct {
	release         string
	number, version int
	// secrets names the parts that exist, and parts has a place for each that should.
	secrets []string
	parts   [][]byte
}

func (e *edition) whole() bool { return len(e.secrets) == len(e.parts) }

func encode(namespace, set string, r *Release, version int) (*edition, []*corev1.Secret, error) {
	packed, err := pack.JSON(r)
	if err != nil {
		return nil, nil, err
	}
	e := &edition{release: r.Name, number: r.Number, version: version, parts: slices.Collect(slices.Chunk(packed, partSize))}
	var secrets []*corev1.Secret
	for i, part := range e.parts {
		// The name holds the number and not the digest, so two owners cannot both store release n.
		name := fmt.Sprintf("flotilla-release.%s.%d.%d.%d", set, r.Number, version, i)
		e.secrets = append(e.secrets, name)
		secrets = append(secrets, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{hub.LabelStored: storedKind, v1alpha1.LabelSet: set}},
			Type:       secretType,
			Immutable:  new(true),
			Data: map[string][]byte{
				"format": []byte(format), "release": []byte(r.Name), "data": part,
				"number": itoa(r.Number), "edition": itoa(version), "part": itoa(i), "parts": itoa(len(e.parts)),
			},
		})
	}
	return e, secrets, nil
}

const signatureKey = "signature"

// sign covers a part's place and all that it holds.
func sign(key []byte, secret *corev1.Secret) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(fmt.Appendf(nil, "release %q %q %q", secret.Namespace, secret.Name, secret.Labels[v1alpha1.LabelSet]))
	for _, name := range slices.Sorted(maps.Keys(secret.Data)) {
		if name != signatureKey {
			mac.Write(fmt.Appendf(nil, "%q %d:", name, len(secret.Data[name])))
			mac.Write(secret.Data[name])
		}
	}
	return mac.Sum(nil)
}

func itoa(n int) []byte { return []byte(strconv.Itoa(n)) }

// gather sorts Secrets into editions.
func gather(secrets []corev1.Secret) ([]*edition, error) {
	var editions []*edition
	for _, secret := range secrets {
		if found := string(secret.Data["format"]); found != format {
			return nil, fmt.Errorf("the Secret %s has format %q, and this version reads %q: upgrade flotilla", secret.Name, found, format)
		}
		field := func(key string) int {
			n, err := strconv.Atoi(string(secret.Data[key]))
			if err != nil {
				return -1
			}
			return n
		}
		number, version, part, parts := field("number"), field("edition"), field("part"), field("parts")
		i := slices.IndexFunc(editions, func(e *edition) bool { return e.number == number && e.version == version })
		if number < 0 || version < 0 || part < 0 || part >= parts || parts > maxUnpacked/partSize || i >= 0 && len(editions[i].parts) != parts {
			return nil, fmt.Errorf("the Secret %s is damaged: restore it from a backup, or delete it", secret.Name)
		}
		if i < 0 {
			i = len(editions)
			editions = append(editions, &edition{release: string(secret.Data["release"]), number: number, version: version, parts: make([][]byte, parts)})
		}
		editions[i].secrets = append(editions[i].secrets, secret.Name)
		editions[i].parts[part] = secret.Data["data"]
	}
	return editions, nil
}

func (e *edition) decode() (*Release, error) {
	r := &Release{}
	if err := pack.OpenJSON(slices.Concat(e.parts...), maxUnpacked, r); err != nil {
		return nil, fmt.Errorf("release %s in Secret %s is damaged; restore it from a backup, or delete it: %w", e.release, e.secrets[0], err)
	}
	return r.seal(), nil
}
