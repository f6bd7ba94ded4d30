// Package filestore keeps on the hub the files that apps read by URL. A server has only its present
// content, and every replica must be able to read what a release has pinned.
package filestore

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/memo"
	"flotilla.dev/flotilla/fleet/internal/source"
	"flotilla.dev/flotilla/fleet/internal/source/outage"
	"flotilla.dev/flotilla/internal/pack"
)

// A file is gzipped and cut into Secrets of the controller's namespace.
const (
	format     = "1"
	storedKind = "file"
	partSize   = 700 << 10
	maxPacked  = 8 << 20
	// annotationSum is the content's SHA-256, and annotationServed a recent time at which its URL served it.
	annotationSum    = "flotilla.dev/sha256"
	annotationServed = "flotilla.dev/served-at"
	// labelNamespace is that of the apps that read the file, and annotationSize the length of a part.
	labelNamespace = "flotilla.dev/read-in"
	annotationSize = "flotilla.dev/size"
	// renewEvery is how long a replica trusts that a file is there, and how old annotationServed may get.
	renewEvery = 2 * time.Hour
	maxRenewed = 10_000
)

// Reader is a source.Files that keeps nothing, for a command.
type Reader struct {
	Client    client.Reader
	Namespace string
	// Key is the hub's digest key. The name of a file is made of its URL, which may hold a password.
	Key []byte
}

// Keep does nothing.
func (Reader) Keep(context.Context, string, string, string, func() ([]byte, error)) error { return nil }

func (r Reader) secret(name string, part int) client.ObjectKey {
	mac := hmac.New(sha256.New, r.Key)
	mac.Write([]byte(name))
	return client.ObjectKey{Namespace: r.Namespace, Name: fmt.Sprintf("flotilla-file.%.16x.%d", mac.Sum(nil), part)}
}

// Read returns nil for a file that is missing or damaged, which its server may still have.
func (r Reader) Read(ctx context.Context, name string) ([]byte, error) {
	var packed []byte
	for part, parts := 0, 1; part < parts && len(packed) <= maxPacked; part++ {
		var secret corev1.Secret
		if err := r.Client.Get(ctx, r.secret(name, part), &secret); apierrors.IsNotFound(err) {
			return nil, nil
		} else if err != nil {
			return nil, fmt.Errorf("read its copy on the hub: %w", err)
		}
		if err := checkFormat(&secret); err != nil {
			return nil, err
		}
		parts, _ = strconv.Atoi(string(secret.Data["parts"]))
		packed = append(packed, secret.Data["data"]...)
	}
	if data, err := pack.Open(packed, source.MaxFile); err == nil {
		return data, nil
	}
	return nil, nil
}

func checkFormat(secret *corev1.Secret) error {
	if found := string(secret.Data["format"]); found != format {
		return fmt.Errorf("the Secret %s has format %q, and this version reads %q: upgrade flotilla", secret.Name, found, format)
	}
	return nil
}

// Store is a replica's source.Files. Its writes are not fenced, since any replica writes the same.
type Store struct {
	Reader
	hub *hub.Hub
	// renewed holds when each file was last found or put on the hub.
	renewed *memo.Cache[string, time.Time]
	quota   *quota
}

// New returns a hub's Store.
func New(h *hub.Hub) *Store {
	return &Store{Reader{h.Live, h.Namespace, h.DigestKey}, h, memo.New[string](maxRenewed, func(time.Time) int { return 1 }), newQuota(h)}
}

// Keep makes sure that the hub has a file, and that no sweep removes it for some hours.
func (s *Store) Keep(ctx context.Context, namespace, name, sum string, read func() ([]byte, error)) error {
	s.renewed.ForgetIf(name, func(at time.Time) bool { return time.Since(at) > renewEvery })
	_, err := s.renewed.Do(ctx, name, func() (time.Time, error) {
		data, err := read()
		if err == nil {
			err = s.put(ctx, namespace, name, sum, data)
		}
		return time.Now(), err
	})
	return err
}

func (s *Store) put(ctx context.Context, namespace, name, sum string, data []byte) error {
	packed := pack.Bytes(data)
	if len(packed) > maxPacked {
		return fmt.Errorf("the file is larger than the limit of %d MiB when compressed; commit a copy", maxPacked>>20)
	}
	parts := slices.Collect(slices.Chunk(packed, partSize))
	for i, part := range parts {
		key := s.secret(name, i)
		secret := &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: key.Namespace, Name: key.Name, Labels: map[string]string{hub.LabelStored: storedKind, labelNamespace: namespace},
				Annotations: map[string]string{annotationSum: sum, annotationSize: strconv.Itoa(len(part)), annotationServed: s.hub.Now().UTC().Format(time.RFC3339)},
			},
			Data: map[string][]byte{"format": []byte(format), "parts": []byte(strconv.Itoa(len(parts))), "data": part},
		}
		err := s.putPart(ctx, secret)
		if apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
			// Another replica has just written it, or swept it away.
			err = s.putPart(ctx, secret)
		}
		if err != nil {
			return outage.Mark(fmt.Errorf("keep a copy on the hub: %w", err))
		}
	}
	return nil
}

func (s *Store) putPart(ctx context.Context, want *corev1.Secret) error {
	var found corev1.Secret
	err := s.Client.Get(ctx, client.ObjectKeyFromObject(want), &found)
	if apierrors.IsNotFound(err) {
		if err := s.quota.take(ctx, want); err != nil {
			return err
		}
		return s.hub.Client.Create(ctx, want.DeepCopy())
	} else if err != nil {
		return err
	}
	if err := checkFormat(&found); err != nil || bytes.Equal(found.Data["data"], want.Data["data"]) && s.age(&found) < renewEvery {
		return err
	}
	found.Data, found.Annotations = want.Data, want.Annotations
	return s.hub.Client.Update(ctx, &found)
}

// age is how long ago a part's URL is known to have served it.
func (s *Store) age(part metav1.Object) time.Duration {
	served, _ := time.Parse(time.RFC3339, part.GetAnnotations()[annotationServed])
	return s.hub.Now().Sub(served)
}
