// Plot reads the output of BenchmarkFleet, and writes the SVG of docs/performance.md.
package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"
)

// fleet names one run of the benchmark.
type fleet struct{ clusters, replicas int }

// results holds each run's figures by their unit.
type results map[fleet]map[string]float64

func main() {
	measured, err := read(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	panels, err := measured.panels()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(draw(panels))
}

func read(output io.Reader) (results, error) {
	measured, lines := results{}, bufio.NewScanner(output)
	for lines.Scan() {
		var f fleet
		// The name, the count of iterations, and then pairs of a value and its unit.
		fields := strings.Fields(lines.Text())
		if n, _ := fmt.Sscanf(lines.Text(), "BenchmarkFleet/clusters=%d,replicas=%d", &f.clusters, &f.replicas); n < 2 || strings.HasSuffix(fields[0], ":") {
			continue
		}
		measured[f] = map[string]float64{}
		for i := 2; i+1 < len(fields); i += 2 {
			value, err := strconv.ParseFloat(fields[i], 64)
			if err != nil {
				return nil, fmt.Errorf("read %s: %w", fields[0], err)
			}
			measured[f][fields[i+1]] = value
		}
	}
	return measured, lines.Err()
}

func (r results) panels() (panels []panel, missing error) {
	figure := func(f fleet, unit string) float64 {
		if r[f][unit] == 0 {
			missing = fmt.Errorf("the input has no %s for %d clusters on %d replicas: run all of BenchmarkFleet", unit, f.clusters, f.replicas)
		}
		return r[f][unit]
	}
	byApps := func(title, unit string, per float64, label string) panel {
		p := panel{title: title, axis: "apps, on three replicas"}
		for _, clusters := range []int{10, 100, 1000} {
			value, apps := figure(fleet{clusters, 3}, unit), float64(10*clusters)
			p.bars = append(p.bars, bar{strconv.Itoa(10 * clusters), value * per / apps, label})
		}
		return p
	}
	byReplicas := func(title string, of func(fleet) float64, label string) panel {
		p := panel{title: title, axis: "replicas, with 3000 apps"}
		for _, replicas := range []int{1, 3, 6} {
			p.bars = append(p.bars, bar{strconv.Itoa(replicas), of(fleet{300, replicas}), label})
		}
		return p
	}
	panels = []panel{
		byApps("Rollout time an app", "rollout-s", 1000, "ms"),
		byApps("CPU an app", "rollout-cpu-s", 1000, "ms"),
		byReplicas("CPU a replica", func(f fleet) float64 { return figure(f, "rollout-cpu-s") / float64(f.replicas) }, "s"),
		byReplicas("Peak memory a replica", func(f fleet) float64 { return figure(f, "rollout-peak-MiB") }, "MiB"),
	}
	return panels, missing
}
