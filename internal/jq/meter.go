package jq

import (
	"context"
	"fmt"
	"time"
)

// The limits of one expression on one value. Real ones take some hundred steps.
const (
	maxSteps = 3_000_000
	// maxTime is for the steps that are slow, such as a search in a long text.
	maxTime = 5 * time.Second
	// maxValue bounds each value that is built, and maxBuilt all of them together.
	maxValue = 4 << 20
	maxBuilt = 64 << 20
	// itemBytes is what an item or an entry counts for. It also keeps lists short enough for the
	// functions that compare every item with every other.
	itemBytes = 128
)

var (
	errTooSlow  = fmt.Errorf("it takes more than the limit of %d steps or %g s", maxSteps, maxTime.Seconds())
	errTooLarge = fmt.Errorf("it builds more than the limit of %d MiB in one value, or %d MiB in all", maxValue>>20, maxBuilt>>20)
)

// meter is the budget of one run. It is also the run's context, which gojq consults before each
// step: so the count does not depend on how busy the machine is, and no "try" can catch the end.
type meter struct {
	context.Context
	began        time.Time
	steps, built int
	err          error
	done         chan struct{}
}

func newMeter() *meter {
	return &meter{Context: context.Background(), began: time.Now(), done: make(chan struct{})}
}

func (m *meter) Done() <-chan struct{} {
	if m.steps++; m.steps > maxSteps || (m.steps%64 == 0 && time.Since(m.began) > maxTime) {
		m.fail(errTooSlow)
	}
	return m.done
}

func (m *meter) Err() error { return m.err }

func (m *meter) fail(err error) {
	if m.err == nil {
		m.err = err
		close(m.done)
	}
}

// charge returns its argument itself, so that jq still knows the path to it.
func (m *meter) charge(value any) any {
	left := spend(value, maxValue)
	if m.built += maxValue - left; left < 0 || m.built > maxBuilt {
		m.fail(errTooLarge)
	}
	return value
}

// spend takes a value's size from a budget, and stops once that is negative. A part that the value
// holds twice counts twice, as it would when printed or compared.
func spend(value any, budget int) int {
	budget -= itemBytes
	switch value := value.(type) {
	case string:
		budget -= len(value)
	case []any:
		for i := 0; i < len(value) && budget >= 0; i++ {
			budget = spend(value[i], budget)
		}
	case map[string]any:
		for key, item := range value {
			if budget = spend(item, budget-len(key)); budget < 0 {
				break
			}
		}
	}
	return budget
}
