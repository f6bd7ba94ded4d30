package engine

import (
	"errors"
	"fmt"
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/plan"
)

// How long a rejection may be no more than a matter of time.
const (
	// kindPatience is for a kind to be served.
	kindPatience = time.Minute
	// schemaPatience is for every API server to take up a changed CRD, of which no status tells.
	schemaPatience = 10 * time.Second
	// webhookPatience is for the server of a webhook that is starting.
	webhookPatience = 30 * time.Second
	// healthPatience is for a controller to notice that what it found broken has been mended.
	healthPatience = 5 * time.Second
)

func (p *pass) judge(t *task, err error) error {
	if err == nil || is[wait](err) || errors.Is(err, errFailed) {
		return err
	}
	message := t.message(err)
	if !rejected(err) {
		return fmt.Errorf("%s: %s", t.key.Ref, message)
	}
	var limit time.Duration
	after := soon
	switch defined := p.definedNow(t); {
	case is[refusal](err):
	case notServed(err) && (defined || t.options.SkipDryRunOnMissing):
		limit = kindPatience
	case webhookDown(err):
		limit, after = webhookPatience, shortly
	case defined:
		limit = schemaPatience
	}
	if limit > 0 && p.attempt.patient(fmt.Sprint(t.key, limit), limit) {
		return waitFor(after, "the cluster to accept %s: %s", t.key.Ref, message)
	}
	result := t.result(v1alpha1.ResultSyncFailed, message)
	// A hook that the server has taken may have run, and only a person or a retry policy runs it again.
	if !t.Hook || p.ledger.result(t.key).Status != v1alpha1.ResultSynced {
		result.Transient = transientCause(err)
	}
	if t.Hook {
		result.HookPhase = v1alpha1.OperationFailed
	}
	p.ledger.record(result)
	return errFailed
}

// definedNow reports whether this operation has applied the task's CRD.
func (p *pass) definedNow(t *task) bool {
	for _, need := range t.needs {
		if plan.IsCRD(need.Ref) && p.ledger.result(need).Status == v1alpha1.ResultSynced {
			return true
		}
	}
	return false
}
