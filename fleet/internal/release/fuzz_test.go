package release

import (
	"encoding/json"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func FuzzAStoredReleaseOpensAsItWasOrNotAtAll(f *testing.F) {
	const stored = `{"name": "r1-a", "number": 1, "pins": [{"repoURL": "r", "revision": "c"}], "apps": [{"name": "b", "params": {"a": 1}, "given": "g"}, {"name": "a"}]}`
	for field := range uint8(5) {
		f.Add(stored, field, uint16(0), byte(1))
	}
	f.Add(stored, uint8(0), uint16(60), byte(4))
	// This bit turns the release's number into another, which only gzip's checksum shows.
	f.Add(`{"":"","number":1,"":[{"":"","":""}],"apps":[{"": "b", "params": {"a": 1}, "given": "g"}, {"name": "a"}]}`, uint8(0), uint16(60), byte(4))
	f.Fuzz(func(t *testing.T, text string, field uint8, at uint16, flip byte) {
		var r Release
		if json.Unmarshal([]byte(text), &r) != nil || r.Number < 0 {
			t.Skip()
		}
		want, err := json.Marshal(r.seal())
		if err != nil {
			t.Skip()
		}
		_, secrets, err := encode("namespace", "set", &r, 0)
		if err != nil {
			t.Fatal(err)
		}
		open := func() (got []byte, err error) {
			editions, err := gather([]corev1.Secret{*secrets[0]})
			if err != nil || !editions[0].whole() {
				return nil, err
			}
			opened, err := editions[0].decode()
			if err != nil {
				return nil, err
			}
			return json.Marshal(opened)
		}
		if got, err := open(); string(got) != string(want) {
			t.Fatalf("got %s, %v; want %s", got, err, want)
		}
		damaged := secrets[0].Data[[]string{"data", "number", "edition", "part", "parts"}[field%5]]
		damaged[int(at)%len(damaged)] ^= flip
		if got, _ := open(); got != nil && string(got) != string(want) {
			t.Errorf("after damage, got %s; want %s", got, want)
		}
	})
}
