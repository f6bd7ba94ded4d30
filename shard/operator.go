package shard

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"flotilla.dev/flotilla/internal/backoff"
	"flotilla.dev/flotilla/shard/internal/gossip"
	"flotilla.dev/flotilla/shard/internal/protocol"
	"flotilla.dev/flotilla/shard/internal/store"
)

// Operator inspects and steers the replicas of a namespace. It talks to the hub only.
type Operator struct {
	store     *store.Store
	namespace string
}

// NewOperator makes no request.
func NewOperator(hub *rest.Config, namespace string) (*Operator, error) {
	s, err := store.New(hub, namespace)
	if err != nil {
		return nil, err
	}
	return &Operator{s, namespace}, nil
}

// Drain has a replica hand over its clusters and sets, until Undrain or its restart. It returns when
// others serve them, with those that stay because no other replica can take them.
func (o *Operator) Drain(ctx context.Context, id string) (kept []string, err error) {
	before, err := o.surveyFor(ctx, id)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(before.replicas(nil), func(r protocol.Replica) bool { return r.ID != id && r.Rank != protocol.Draining }) {
		return nil, fmt.Errorf("no other replica can take over from %s: start one first, or undo its drain", id)
	}
	if err := o.store.SetDrain(ctx, id, true); err != nil {
		return nil, err
	}
	err = o.await(ctx, before.namespaces, func(now *survey) (waitingFor []string) {
		kept = nil
		replicas := now.replicas(nil)
		for _, object := range now.objects {
			ours := object.Ownership.Owner == id
			if was := before.find(object.Key.Kind, object.Key.Name); !ours && (now.served(object) || was == nil || was.Ownership.Owner != id) {
				continue
			}
			if candidates := protocol.Candidates(replicas, object); ours && slices.Contains(candidates, id) {
				kept = append(kept, now.label(object))
			} else {
				waitingFor = append(waitingFor, now.label(object))
			}
		}
		return waitingFor
	})
	if err != nil {
		return nil, fmt.Errorf("%s is draining, but has not handed over %w", id, err)
	}
	return kept, nil
}

// Undrain lets a drained replica take its share again.
func (o *Operator) Undrain(ctx context.Context, id string) error {
	if _, err := o.surveyFor(ctx, id); err != nil {
		return err
	}
	return o.store.SetDrain(ctx, id, false)
}

// surveyFor fails unless the replica is running.
func (o *Operator) surveyFor(ctx context.Context, id string) (*survey, error) {
	s, err := o.survey(ctx)
	if err != nil {
		return nil, err
	}
	lease := s.lease(id)
	if lease == nil {
		return nil, fmt.Errorf("namespace %s has no replica %q: see flotilla shard list", o.namespace, id)
	}
	if !s.running(lease) {
		return nil, fmt.Errorf("the replica %s is not running (%s), and the others take over its clusters and sets by themselves", id, s.state(lease))
	}
	return s, nil
}

// RotateKey replaces the gossip key, and returns when every running replica accepts only the new one.
func (o *Operator) RotateKey(ctx context.Context) error {
	key, err := o.store.ReplaceGossipKey(ctx)
	if err != nil {
		return err
	}
	err = o.await(ctx, nil, func(s *survey) (waitingFor []string) {
		for _, lease := range s.Leases {
			if s.running(&lease) && !slices.Equal(gossip.ParseNote(lease.Note).Keys, []string{gossip.Fingerprint(key)}) {
				waitingFor = append(waitingFor, lease.ID)
			}
		}
		return waitingFor
	})
	if err != nil {
		return fmt.Errorf("the key is replaced, but the old one is still accepted by %w", err)
	}
	return nil
}

// await surveys until pending names nothing. Its error starts with what was last named.
func (o *Operator) await(ctx context.Context, namespaces []string, pending func(*survey) []string) error {
	const named = 10
	waitingFor := []string{"some"}
	polls := backoff.Policy{First: 50 * time.Millisecond, Max: time.Second}
	for pause := polls.First; ; pause = polls.Next(pause) {
		s, err := o.survey(ctx, namespaces...)
		if err == nil {
			if waitingFor = pending(s); len(waitingFor) == 0 {
				return nil
			}
		}
		if err == nil && backoff.Sleep(ctx, pause) {
			continue
		}
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		if more := len(waitingFor) - named; more > 0 {
			waitingFor = append(waitingFor[:named], fmt.Sprintf("%d more", more))
		}
		return fmt.Errorf("%s: %w", strings.Join(waitingFor, ", "), err)
	}
}
