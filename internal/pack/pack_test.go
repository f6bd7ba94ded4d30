package pack

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func TestWhatIsPackedOpensUpToItsLimit(t *testing.T) {
	data := bytes.Repeat([]byte("flotilla"), 100)
	for _, limit := range []int64{800, NoLimit} {
		if got, err := Open(Bytes(data), limit); err != nil || !bytes.Equal(got, data) {
			t.Errorf("with a limit of %d, got %d bytes, %v", limit, len(got), err)
		}
	}
	if got, err := Open(Bytes(data), 799); err == nil || !strings.Contains(err.Error(), "limit of 799 bytes") {
		t.Errorf("beyond the limit, got %d bytes, %v", len(got), err)
	}
}

func TestDamageIsFoundEvenAfterTheEndOfTheValue(t *testing.T) {
	packed, err := JSON([]string{"dev", "prod"})
	var got []string
	if err != nil || OpenJSON(packed, NoLimit, &got) != nil || !slices.Equal(got, []string{"dev", "prod"}) {
		t.Fatalf("got %v, %v", got, err)
	}
	wrongSum := slices.Clone(packed)
	wrongSum[len(wrongSum)-8]++
	for name, damaged := range map[string][]byte{"empty": nil, "not gzip": []byte(`["dev", "prod"]`), "cut short": packed[:len(packed)-1], "a wrong checksum": wrongSum} {
		if OpenJSON(damaged, NoLimit, &got) == nil {
			t.Errorf("%s opens", name)
		}
	}
}
