package notify

import (
	"context"
	"crypto/hmac"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/fleet/internal/hub"
	"flotilla.dev/flotilla/fleet/internal/notify/decide"
	"flotilla.dev/flotilla/internal/pack"
)

const (
	journalFormat = "1"
	// oldNews is the age at which a receiver with no journal is not told of a deployment.
	oldNews = 5 * time.Minute
)

// storedJournal is a receiver's journal, as gzipped JSON in a Secret that goes when the receiver does.
// Its resourceVersion keeps two replicas from both recording an event.
type storedJournal struct {
	decide.Journal
	secret corev1.Secret
}

func readJournal(ctx context.Context, h *hub.Hub, receiver *corev1.Secret) (*storedJournal, error) {
	s := &storedJournal{secret: corev1.Secret{Type: "flotilla.dev/notified", ObjectMeta: metav1.ObjectMeta{
		Namespace: receiver.Namespace, Name: "flotilla-notified-" + string(receiver.UID), Labels: map[string]string{hub.LabelStored: "notified"},
		OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Secret", Name: receiver.Name, UID: receiver.UID}},
	}}}
	if err := h.Live.Get(ctx, client.ObjectKeyFromObject(&s.secret), &s.secret); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("read what receiver %s has been told: %w", receiver.Name, err)
	}
	if found := string(s.secret.Data["format"]); found != journalFormat && found != "" {
		return nil, fmt.Errorf("the Secret %s has format %q, and this version reads %q: upgrade flotilla", s.secret.Name, found, journalFormat)
	}
	if packed := s.secret.Data["data"]; hmac.Equal(s.secret.Data["seal"], hub.Seal(h.DigestKey, s.secret.Name, packed)) {
		return s, pack.OpenJSON(packed, pack.NoLimit, &s.Journal)
	}
	if s.secret.ResourceVersion != "" {
		// To tell of an outage twice is better than to tell of none.
		h.Log.Warn("a receiver hears of open outages again, because the record of what it was told is damaged", "namespace", receiver.Namespace, "receiver", receiver.Name)
	}
	if s.Since = h.Now().Add(-oldNews); receiver.CreationTimestamp.After(s.Since) {
		s.Since = receiver.CreationTimestamp.Time
	}
	return s, nil
}

func (s *storedJournal) write(ctx context.Context, h *hub.Hub, journal decide.Journal) error {
	packed, err := pack.JSON(journal)
	if err != nil {
		return err
	}
	s.Journal, s.secret.Data = journal, map[string][]byte{"format": []byte(journalFormat), "data": packed, "seal": hub.Seal(h.DigestKey, s.secret.Name, packed)}
	if s.secret.ResourceVersion == "" {
		err = h.Client.Create(ctx, &s.secret)
	} else {
		err = h.Client.Update(ctx, &s.secret)
	}
	if err != nil {
		return fmt.Errorf("store the Secret %s: %w", s.secret.Name, err)
	}
	return nil
}
