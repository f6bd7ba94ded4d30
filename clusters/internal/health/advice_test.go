package health

import (
	"os"
	"strings"
	"testing"

	"flotilla.dev/flotilla/api/v1alpha1"
)

func TestTheRuleInAMessageCanBePasted(t *testing.T) {
	content, err := os.ReadFile("testdata/conventions.txt")
	if err != nil {
		t.Fatal(err)
	}
	long := "example.com/v1 Widget | status: {phase: " + strings.Repeat("é", 400) + "} | Unknown"
	for line := range strings.Lines(string(content) + long) {
		if !strings.Contains(line, "| Unknown") {
			continue
		}
		obj, _ := objectOf(t, line)
		message := (*Assessor)(nil).Of(obj).Message
		_, rule, _ := strings.Cut(message, ConfigMap+": ")
		pasted, err := New(Source{Data: map[string]string{"pasted.yaml": rule}})
		if got := pasted.Of(obj); err != nil || got.Status != v1alpha1.HealthHealthy || !strings.HasPrefix(message, NotUnderstood) || len(message) > 700 {
			t.Errorf("%s\ngives %+v, %v", message, got, err)
		}
	}
}
