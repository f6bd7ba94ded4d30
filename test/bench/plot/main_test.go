package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestThePlotShowsEachFleetsShareOrNamesWhatIsMissing(t *testing.T) {
	plot := func(fleets ...fleet) (string, error) {
		var output strings.Builder
		for _, f := range fleets {
			name := fmt.Sprintf("BenchmarkFleet/clusters=%d,replicas=%d", f.clusters, f.replicas)
			fmt.Fprintf(&output, "%s: its heading\n  rollout: 1 s\n%[1]s-2 \t 1\t 12 rollout-cpu-s\t 250 rollout-peak-MiB\t 30 rollout-s\n", name)
		}
		measured, err := read(strings.NewReader(output.String()))
		if err != nil {
			t.Fatal(err)
		}
		panels, err := measured.panels()
		return draw(panels), err
	}
	all := []fleet{{10, 3}, {100, 3}, {1000, 3}, {300, 1}, {300, 3}, {300, 6}}
	svg, err := plot(all...)
	for _, label := range []string{">300 ms<", ">3 ms<", ">1.2 ms<", ">2 s<", ">250 MiB<"} {
		if err != nil || !strings.Contains(svg, label) {
			t.Fatalf("want %s, got %v and\n%s", label, err, svg)
		}
	}
	if _, err := plot(all[:5]...); err == nil || !strings.Contains(err.Error(), "300 clusters on 6 replicas") {
		t.Errorf("got %v", err)
	}
}
