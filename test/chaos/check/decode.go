package check

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type metadata struct {
	Name, UID, ResourceVersion string
	Generation                 int64
	Annotations                struct {
		Version string `json:"chaos.flotilla.dev/version"`
		HookRun string `json:"flotilla.dev/hook-run"`
		Record  string `json:"flotilla.dev/replica-record"`
	}
}

// body is what a write sent.
type body struct {
	// manifest is set for a whole object.
	manifest bool
	version  string
	// uid and revision are the preconditions.
	uid      string
	revision int64
	dryRun   bool
}

func decodeBody(raw json.RawMessage) (*body, error) {
	if raw == nil {
		return nil, nil
	}
	if bytes.HasPrefix(raw, []byte("[")) {
		return decodeJSONPatch(raw)
	}
	var sent struct {
		Kind          string
		Metadata      metadata
		Preconditions struct{ UID, ResourceVersion string }
		DryRun        []string
	}
	if err := json.Unmarshal(raw, &sent); err != nil {
		return nil, fmt.Errorf("decode the request: %w", err)
	}
	return &body{
		manifest: sent.Kind != "", version: sent.Metadata.Annotations.Version, dryRun: len(sent.DryRun) > 0,
		uid:      cmp.Or(sent.Metadata.UID, sent.Preconditions.UID),
		revision: number(cmp.Or(sent.Metadata.ResourceVersion, sent.Preconditions.ResourceVersion)),
	}, nil
}

func decodeJSONPatch(raw json.RawMessage) (*body, error) {
	var steps []struct {
		Path  string
		Value json.RawMessage
	}
	if err := json.Unmarshal(raw, &steps); err != nil {
		return nil, fmt.Errorf("decode the patch: %w", err)
	}
	var b body
	for _, step := range steps {
		if step.Path == "/metadata/resourceVersion" {
			b.revision = number(strings.Trim(string(step.Value), `"`))
		}
	}
	return &b, nil
}

// number is 0 for a resourceVersion that is not set.
func number(resourceVersion string) int64 {
	n, _ := strconv.ParseInt(resourceVersion, 10, 64)
	return n
}

// object is what a server answered. Of the pointers, the one for its kind is set.
type object struct {
	name, uid string
	// revision is the resourceVersion.
	revision, generation int64
	version, hookRun     string
	// ready: a Deployment has rolled out, or a Job is complete. failed: a Job has failed.
	ready, failed bool
	password      string

	app   *fleetApp
	key   *keyStatus
	lease *lease
}

type condition struct{ Type, Status, Reason, Message string }

type conditions []condition

func (cs conditions) find(kind string) condition {
	if i := slices.IndexFunc(cs, func(c condition) bool { return c.Type == kind }); i >= 0 {
		return cs[i]
	}
	return condition{}
}

type fleetApp struct {
	Spec struct {
		Release struct {
			Name      string
			Revisions []string
		}
	}
	// Operation is a request for a sync.
	Operation *struct{}
	Status    struct {
		ObservedGeneration int64
		Release            string
		Sync               struct{ Status string }
		Health             struct{ Status, Message string }
		OperationState     operation
		Conditions         conditions
		Inventory          []struct {
			Name    string
			Pending *struct{}
		}
	}
}

// putsOff reports whether the status says that the object's deletion waits, and so does not read Synced.
func (a *fleetApp) putsOff(name string) bool {
	for _, entry := range a.Status.Inventory {
		if entry.Name == name && entry.Pending != nil {
			return a.Status.Sync.Status != "Synced"
		}
	}
	return false
}

// pinned is the commit that the spec names, or empty.
func (a *fleetApp) pinned() string {
	if len(a.Spec.Release.Revisions) == 0 {
		return ""
	}
	sha, _, _ := strings.Cut(a.Spec.Release.Revisions[0], " ")
	return sha
}

type operation struct {
	ID, Phase, Message string
	Operation          struct {
		InitiatedBy struct{ Automated bool }
		Sync        struct {
			Prune, DryRun bool
			Resources     []struct{}
			SyncStrategy  struct{ Apply *struct{} }
		}
	}
	SyncResult struct {
		Revision  string
		Revisions []string
	}
}

func (o *operation) commit() string {
	if len(o.SyncResult.Revisions) > 0 {
		return o.SyncResult.Revisions[0]
	}
	return o.SyncResult.Revision
}

// keyStatus is the status of a FleetCluster or a FleetSet.
type keyStatus struct {
	Owner, Incarnation string
	Epoch              int64
	Conditions         conditions

	CheckedEpoch int64
	Connection   struct{ State, Message string }

	Phase, Release, CompletedRelease string
	Rollback                         *struct{}
	WaitingFor                       struct{ Reason, Message string }
	History                          []struct {
		Name      string
		Revisions []string
	}
}

type lease struct {
	incarnation, state string
	seconds            int64
}

func (l *lease) ended() bool { return l.state == "Left" || l.state == "Expired" }

func decodeObject(resource string, raw json.RawMessage) (object, error) {
	var head struct {
		Kind     string
		Metadata metadata
		Details  struct{ UID string }
	}
	if err := json.Unmarshal(raw, &head); err != nil {
		return object{}, fmt.Errorf("decode the answer: %w", err)
	}
	meta := &head.Metadata
	o := object{
		name: meta.Name, uid: cmp.Or(meta.UID, head.Details.UID), revision: number(meta.ResourceVersion), generation: meta.Generation,
		version: meta.Annotations.Version, hookRun: meta.Annotations.HookRun,
	}
	var err error
	switch head.Kind {
	case "FleetApp":
		err = json.Unmarshal(raw, &o.app)
	case "FleetCluster", "FleetSet":
		var key struct{ Status keyStatus }
		o.key, err = &key.Status, json.Unmarshal(raw, &key)
	case "Lease":
		o.lease, err = decodeLease(raw, meta.Annotations.Record)
	case "Deployment", "Job":
		err = o.decodeWorkload(head.Kind, raw)
	case "Secret":
		var secret struct{ Data struct{ Password string } }
		err = json.Unmarshal(raw, &secret)
		o.password = secret.Data.Password
	case "PartialObjectMetadata":
		if strings.HasPrefix(resource, "fleet") || resource == "leases" {
			err = errors.New("it holds only metadata, and the rules need the whole object")
		}
	}
	if err != nil {
		return object{}, fmt.Errorf("decode the answer: %w", err)
	}
	return o, nil
}

func decodeLease(raw json.RawMessage, record string) (*lease, error) {
	var l struct {
		Spec struct {
			HolderIdentity       string
			LeaseDurationSeconds int64
		}
	}
	var r struct{ State string }
	err := errors.Join(json.Unmarshal(raw, &l), json.Unmarshal([]byte(cmp.Or(record, "{}")), &r))
	return &lease{l.Spec.HolderIdentity, r.State, l.Spec.LeaseDurationSeconds}, err
}

func (o *object) decodeWorkload(kind string, raw json.RawMessage) error {
	var w struct {
		Spec   struct{ Replicas int64 }
		Status struct {
			ObservedGeneration, Replicas, UpdatedReplicas, AvailableReplicas int64
			Conditions                                                       conditions
		}
	}
	if err := json.Unmarshal(raw, &w); err != nil {
		return err
	}
	s, want := &w.Status, w.Spec.Replicas
	if kind == "Job" {
		o.ready = s.Conditions.find("Complete").Status == "True"
		o.failed = s.Conditions.find("Failed").Status == "True" || s.Conditions.find("FailureTarget").Status == "True"
	} else {
		o.ready = s.ObservedGeneration == o.generation && s.Replicas == want && s.UpdatedReplicas == want && s.AvailableReplicas == want
	}
	return nil
}
