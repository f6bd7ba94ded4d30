package engine_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
)

func storageClass(name, bindingMode string) string {
	return object("storage.k8s.io/v1", "StorageClass", name, "provisioner: example.com/disks\nallowVolumeExpansion: true\nvolumeBindingMode: "+bindingMode, nil)
}

func claimOfClass(name, class string, annotations ...string) string {
	return object("v1", "PersistentVolumeClaim", name, "spec: {storageClassName: '"+class+"', accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}", annotations)
}

func TestAClaimThatWaitsForItsFirstConsumerHoldsNothingBack(t *testing.T) {
	s := newSite(t)
	s.create("admin", storageClass("${NS}-late", "WaitForFirstConsumer"))
	data := claimOfClass("data", "${NS}-late", wave(-1))
	a := s.app("web").sync(data, configMap("next", ""))
	a.isHealth(v1alpha1.HealthHealthy)
	s.wantField(data, "status.phase", "Pending")
	if got := s.requests().For("storageclasses", ""); len(got) != 1 {
		t.Fatalf("want the class read once, got\n%s", got)
	}

	s.edit("kube-scheduler", data, `{"metadata": {"annotations": {"volume.kubernetes.io/selected-node": "one"}}}`)
	a.isHealth(v1alpha1.HealthProgressing, "PersistentVolumeClaim ${NS}/data")
}

func TestAClaimThatIsStuckHoldsItsWave(t *testing.T) {
	s := newSite(t)
	s.create("admin", storageClass("${NS}-now", "Immediate"))
	for _, class := range []string{"now", "absent"} {
		s.app(class).render(claimOfClass(class, "${NS}-"+class, wave(-1)), configMap("next", "")).begin().waits("PersistentVolumeClaim ${NS}/" + class)
	}
	if s.live(configMap("next", "")) != nil {
		t.Fatal("the next wave began")
	}
}

func TestAClaimThatWasGrownByHandKeepsItsSize(t *testing.T) {
	s := newSite(t)
	s.create("admin", storageClass("${NS}", "Immediate"))
	data := claimOfClass("data", "${NS}")
	a := s.app("web").sync(data)
	e2e.Must(t, s.member.Client.Status().Patch(t.Context(), s.identify(data), client.RawPatch(types.MergePatchType, []byte(`{"status": {"phase": "Bound", "capacity": {"storage": "1Gi"}}}`))))
	s.edit("kubectl-edit", data, `{"spec": {"volumeName": "disk", "resources": {"requests": {"storage": "5Gi"}}}}`)
	a.staysSynced()
	a.sync(claimOfClass("data", "${NS}", "note: changed")).staysSynced()
	s.wantField(data, "spec.resources.requests.storage", "5Gi")
	s.wantField(data, "metadata.annotations.note", "changed")
}
