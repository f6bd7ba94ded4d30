package v1alpha1

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"flotilla.dev/flotilla/internal/pack"
)

const (
	packedFormat = 1
	// PlainBytes is the room that a status has for its inventory and its operation's results. It leaves
	// enough for the rest within the 1.5 MiB that etcd stores by default.
	PlainBytes = 1200 << 10
	// plainObjects is so few that they fit whatever their names are.
	plainObjects = 1000
	// shownResults is how many results of hooks and failures stay readable beside the packed ones.
	shownResults = 100
	maxUnpacked  = 64 << 20
)

// PackedObjects holds the inventory and the operation's results of an app that has too many objects to list them.
type PackedObjects struct {
	// Format is 1.
	Format int32 `json:"format"`
	// Data is gzipped JSON with the lists inventory and results.
	Data []byte `json:"data"`
}

type objectLists struct {
	Inventory []InventoryEntry `json:"inventory"`
	Results   []ObjectResult   `json:"results"`
}

// plainStatus has no methods, so it is encoded field by field.
type plainStatus FleetAppStatus

// MarshalJSON packs the lists of objects if they would not fit on the hub otherwise.
func (s FleetAppStatus) MarshalJSON() ([]byte, error) {
	if s.Unreadable != "" {
		return []byte(s.Unreadable), nil
	}
	var op OperationState
	var result SyncResult
	if s.OperationState != nil && s.OperationState.SyncResult != nil {
		op, result = *s.OperationState, *s.OperationState.SyncResult
	}
	lists := objectLists{s.Inventory, result.Resources}
	if len(lists.Inventory)+len(lists.Results) <= plainObjects {
		return json.Marshal(plainStatus(s))
	}

	// The lists are encoded once, and their size decides where that text goes.
	inventory, inventoryErr := json.Marshal(lists.Inventory)
	results, resultsErr := json.Marshal(lists.Results)
	if err := errors.Join(inventoryErr, resultsErr); err != nil {
		return nil, err
	}
	s.Inventory, result.Resources = nil, nil
	if len(inventory)+len(results) > PlainBytes {
		s.Packed = &PackedObjects{packedFormat, pack.Bytes(fmt.Appendf(nil, `{"inventory":%s,"results":%s}`, inventory, results))}
		if op.SyncResult != nil {
			s.OperationState, op.SyncResult, result.Resources = &op, &result, stayReadable(lists.Results)
		}
		return json.Marshal(plainStatus(s))
	}
	var fields []encodedField
	if len(lists.Inventory) > 0 {
		fields = append(fields, encodedField{"inventory", inventory})
	}
	if len(lists.Results) > 0 {
		s.OperationState, op.SyncResult = nil, nil
		text, err := marshalWith(result, encodedField{"resources", results})
		if err == nil {
			text, err = marshalWith(op, encodedField{"syncResult", text})
		}
		if err != nil {
			return nil, err
		}
		fields = append(fields, encodedField{"operationState", text})
	}
	return marshalWith(plainStatus(s), fields...)
}

func stayReadable(results []ObjectResult) (shown []ObjectResult) {
	for _, r := range results {
		if (r.HookType != "" || r.Status == ResultSyncFailed) && len(shown) < shownResults {
			shown = append(shown, r)
		}
	}
	return shown
}

type encodedField struct {
	name  string
	value []byte
}

// marshalWith encodes an object, and adds fields that it omits. A RawMessage would be scanned again at each level.
func marshalWith[T plainStatus | OperationState | SyncResult](object T, fields ...encodedField) ([]byte, error) {
	text, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	text = text[:len(text)-1]
	for _, field := range fields {
		if len(text) > 1 {
			text = append(text, ',')
		}
		text = append(fmt.Appendf(slices.Grow(text, len(field.value)), "%q:", field.name), field.value...)
	}
	return append(text, '}'), nil
}

// decoding is as lenient as client-go.
var decoding = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// UnmarshalJSON leaves nothing packed. What it cannot read stays in Packed or in Unreadable, so that one app
// does not fail a list of all, and DecodeError says why.
func (s *FleetAppStatus) UnmarshalJSON(data []byte) error {
	*s = FleetAppStatus{}
	if err := jsonv2.Unmarshal(data, (*plainStatus)(s), decoding); err != nil {
		return s.keepUnreadable(data, err)
	}
	if lists, err := s.Packed.lists(); s.Packed != nil && err == nil {
		s.Inventory, s.Packed = lists.Inventory, nil
		if op := s.OperationState; op != nil && op.SyncResult != nil {
			op.SyncResult.Resources = lists.Results
		}
	}
	return nil
}

// keepUnreadable makes a status that says where the app is, and that nothing else is known.
func (s *FleetAppStatus) keepUnreadable(data []byte, cause error) error {
	var where struct{ Cluster, ClusterName, ClusterIdentity, ControllerNamespace string }
	if err := json.Unmarshal(data, &where); err != nil {
		return err
	}
	path := "status"
	if wrong := (*jsonv2.SemanticError)(nil); errors.As(cause, &wrong) {
		path += string(wrong.JSONPointer)
	}
	message := path + " has a value of the wrong type: correct it with kubectl edit --subresource status, or restore the app from a backup"
	*s = FleetAppStatus{
		Cluster: where.Cluster, ClusterName: where.ClusterName, ClusterIdentity: where.ClusterIdentity, ControllerNamespace: where.ControllerNamespace,
		Sync: SyncStatus{Status: SyncUnknown}, Health: HealthStatus{Status: HealthUnknown, Message: message},
		Conditions: []metav1.Condition{{Type: ConditionReady, Status: metav1.ConditionUnknown, Reason: ReasonStateUnknown, Message: message}},
		Unreadable: string(data),
	}
	return nil
}

// DecodeError says why the status, or its packed lists, could not be read. It is nil if all was.
func (s *FleetAppStatus) DecodeError() error {
	if s.Unreadable != "" {
		return errors.New(s.Health.Message)
	}
	_, err := s.Packed.lists()
	return err
}

func (p *PackedObjects) lists() (lists objectLists, err error) {
	if p == nil {
		return lists, nil
	}
	if p.Format != packedFormat {
		return lists, fmt.Errorf("status.packed has format %d, and this version reads %d: upgrade flotilla", p.Format, packedFormat)
	}
	text, err := pack.Open(p.Data, maxUnpacked)
	if err == nil {
		err = jsonv2.Unmarshal(text, &lists, decoding)
	}
	if err != nil {
		return lists, fmt.Errorf("status.packed is damaged (%w): restore the app from a backup, or remove that field", err)
	}
	return lists, nil
}
