package hub

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/diff"
	"sigs.k8s.io/randfill"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestACompactAppComesBackAsItWas(t *testing.T) {
	fill := randfill.NewWithSeed(1).NilChance(0.2).NumElements(1, 2).Funcs(
		func(raw *runtime.RawExtension, c randfill.Continue) {
			raw.Raw = fmt.Appendf(nil, `{"n":%d}`, c.Int63())
		},
		func(*metav1.FieldsV1, randfill.Continue) {},
		func(d *metav1.Duration, c randfill.Continue) { d.Duration = time.Duration(c.Intn(1000)) * time.Second },
	)
	sent := v1alpha1.FleetAppList{Items: make([]v1alpha1.FleetApp, 50)}
	for i := range sent.Items {
		fill.Fill(&sent.Items[i])
		sent.Items[i].APIVersion, sent.Items[i].Kind, sent.Items[i].Status.Unreadable = v1alpha1.GroupVersion.String(), "FleetApp", ""
	}
	// An empty struct is not the same as none.
	sent.Items[0].Status.OperationState = &v1alpha1.OperationState{SyncResult: &v1alpha1.SyncResult{}, Operation: v1alpha1.Operation{Sync: &v1alpha1.SyncOperation{}}}
	// This one is longer than the dictionary reaches.
	for i := range 5000 {
		sent.Items[1].Status.Health.Message += fmt.Sprint(" of object ", i*i)
	}
	body, err := json.Marshal(&sent)
	if err != nil {
		t.Fatal(err)
	}
	list, err := feedOf(t, string(body)).list(t.Context(), metav1.ListOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for _, app := range list.(*v1alpha1.FleetAppList).Items {
		summary, whole := app.Summary(), wholeApp{app: &app}
		if !whole.compact(&app) || whole.app != nil {
			t.Fatalf("%+v is not packed", app.Status)
		}
		if got := whole.load(summary); !reflect.DeepEqual(got, &app) {
			t.Fatal(diff.Diff(&app, got))
		}
	}
}

func TestAnUnreadableStatusIsNotTakenForAnEmptyOne(t *testing.T) {
	app := &v1alpha1.FleetApp{Status: v1alpha1.FleetAppStatus{Unreadable: `{"inventory":1}`}}
	whole := wholeApp{app: app}
	if whole.compact(app) || whole.load(app.Summary()).Status.DecodeError() == nil {
		t.Error("the status was packed without its text")
	}
}
