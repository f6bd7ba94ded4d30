package v1alpha1

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
)

func statusOf(objects int) FleetAppStatus {
	s := FleetAppStatus{OperationState: &OperationState{SyncResult: &SyncResult{}}}
	for i := range objects {
		ref, sum := ObjectRef{Kind: "ConfigMap", Namespace: "shop", Name: fmt.Sprint("settings-", i)}, sha256.Sum256(fmt.Append(nil, i))
		s.Inventory = append(s.Inventory, InventoryEntry{ObjectRef: ref, UID: types.UID(fmt.Sprintf("%x", sum[:16])), Sent: fmt.Sprintf("%x", sum[16:]), Operation: 1})
		s.OperationState.SyncResult.Resources = append(s.OperationState.SyncResult.Resources, ObjectResult{ObjectRef: ref, Version: "v1", Status: ResultSynced, Message: "created"})
	}
	s.OperationState.SyncResult.Resources[0].Status = ResultSyncFailed
	return s
}

func TestAStatusIsPackedOnlyIfItMustBeAndComesBackWhole(t *testing.T) {
	for objects, wantPacked := range map[int]bool{1: false, 3000: false, 10_000: true} {
		sent, got := statusOf(objects), FleetAppStatus{}
		text, err := json.Marshal(sent)
		if err == nil {
			err = json.Unmarshal(text, &got)
		}
		if err != nil || !reflect.DeepEqual(got, statusOf(objects)) || !reflect.DeepEqual(sent, got) {
			t.Errorf("%d objects do not come back as they were: %v", objects, err)
		}
		if bytes.Contains(text, []byte(`"packed"`)) != wantPacked || len(text) > PlainBytes || !bytes.Contains(text, []byte(ResultSyncFailed)) {
			t.Errorf("%d objects take %d bytes: %.200s", objects, len(text), text)
		}
	}
}

func TestALongStatusThatIsNotPackedEncodesAsAShortOneDoes(t *testing.T) {
	for name, change := range map[string]func(*FleetAppStatus){
		"both lists":        func(*FleetAppStatus) {},
		"with other fields": func(s *FleetAppStatus) { s.Cluster, s.OperationState.SyncResult.Revision = "dev", "abc" },
		"no inventory":      func(s *FleetAppStatus) { s.Inventory = nil },
		"no results":        func(s *FleetAppStatus) { s.OperationState.SyncResult.Resources = nil },
		"no operation":      func(s *FleetAppStatus) { s.OperationState = nil },
	} {
		s := statusOf(plainObjects + 1)
		change(&s)
		var got, want map[string]any
		text, err := json.Marshal(s)
		plain, plainErr := json.Marshal(plainStatus(s))
		if err := errors.Join(err, plainErr, json.Unmarshal(text, &got), json.Unmarshal(plain, &want)); err != nil || len(text) != len(plain) || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v: got %.200s", name, err, text)
		}
	}
}

func TestAStatusWithAWrongTypeReadsUnknownAndIsKept(t *testing.T) {
	for field, want := range map[string]string{
		`"history":"none"`: "status/history ", `"inventory":[{"name":7}]`: "status/inventory/0/name ", `"operationState":{"startedAt":"noon"}`: "status/operationState/startedAt ",
	} {
		text := `{"health":{"status":"Healthy"},"syncedDigest":"d",` + field + `,"cluster":"dev"}`
		var s FleetAppStatus
		if err := json.Unmarshal([]byte(text), &s); err != nil || !strings.Contains(fmt.Sprint(s.DecodeError()), want) {
			t.Errorf("%s: %v, %v", field, err, s.DecodeError())
		}
		if s.Cluster != "dev" || s.Health.Status != HealthUnknown || s.SyncedDigest != "" || !strings.Contains(Readiness(s.Conditions).Message, want) {
			t.Errorf("%s reads as %+v", field, s)
		}
		if again, _ := json.Marshal(s); string(again) != text {
			t.Errorf("%s is written as %s", text, again)
		}
	}
}

// This text never changes, since hubs hold its like.
func TestAStatusOfFormat1Opens(t *testing.T) {
	const stored = `{"operationState":{"syncResult":{}},"packed":{"format":1,"data":"H4sIAAAAAAACA62OsQ7CMAxE/+XmLDBm5g8YEUNorBLROlacBFVV/x0H8Qlsfnc+n3ck7sQ1lw3+tmMuuQk8gojC4ZU4Gl1Ilryttmcah5VUwkRm6DPLTzJ608OgpRFpJxuzUAk1ZYY/O+jIW8aMmGbSARHH3aGQtqXqvz7oVPRbij6+0Bpqs+O4bjzRaDw+7kda//cAAAA="}}`
	web := ObjectRef{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"}
	want := FleetAppStatus{
		Inventory:      []InventoryEntry{{ObjectRef: web, UID: "u1", Operation: 2, Sent: "s", Digest: "d"}},
		OperationState: &OperationState{SyncResult: &SyncResult{Resources: []ObjectResult{{ObjectRef: web, Version: "v1", Status: ResultSynced}}}},
	}
	var got FleetAppStatus
	if err := json.Unmarshal([]byte(stored), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestWhatCannotBeUnpackedIsKeptAndNamed(t *testing.T) {
	for text, want := range map[string]string{
		`{"packed":{"format":2,"data":"AA=="}}`: "upgrade flotilla", `{"packed":{"format":1,"data":"AA=="}}`: "damaged",
	} {
		var s FleetAppStatus
		if err := json.Unmarshal([]byte(text), &s); err != nil || !strings.Contains(fmt.Sprint(s.DecodeError()), want) {
			t.Errorf("%s: %v, %v", text, err, s.DecodeError())
		}
		if again, _ := json.Marshal(s); string(again) != text {
			t.Errorf("%s is written as %s", text, again)
		}
	}
}
