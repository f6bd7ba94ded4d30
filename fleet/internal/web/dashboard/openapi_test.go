package dashboard

import (
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "write docs/openapi.json")

func TestTheOpenAPIFileDescribesTheRoutes(t *testing.T) {
	const file = "../../../../docs/openapi.json"
	want, err := json.MarshalIndent(describe(new(dashboard).routes()), "", " ")
	if err == nil && *update {
		err = os.WriteFile(file, append(want, '\n'), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(file)
	if diff := cmp.Diff(string(got), string(want)+"\n"); diff != "" {
		t.Errorf("the API has changed; if it has only grown, run go test ./fleet/internal/web/dashboard -update:\n%s", diff)
	}
}
