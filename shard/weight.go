package shard

import "math"

// A key's cost is 1 for itself, and 1 more for every appsPerUnit apps and every
// objectsPerUnit objects.
const (
	appsPerUnit    = 20
	objectsPerUnit = 200
	// A weight is kept until the cost is this many times larger or smaller. It is more than half of
	// the step between weights, so that a cost near a boundary does not move its key to and fro.
	hysteresis = 1.6
)

// Weigh returns the status.weight of a cluster or a set that has so many apps and objects, and whose
// status.weight was previous. Weights are powers of two.
func Weigh(apps, objects int, previous int32) int32 {
	cost := 1 + float64(apps)/appsPerUnit + float64(objects)/objectsPerUnit
	if cost < float64(previous)*hysteresis && cost > float64(previous)/hysteresis {
		return previous
	}
	return 1 << min(int(math.Round(math.Log2(cost))), 20)
}
