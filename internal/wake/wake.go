// Package wake lets event handlers, which must not block, wake a loop.
package wake

// Signal wakes the one goroutine that receives from it. Raising it many times is the same as once.
type Signal chan struct{}

// New returns a Signal that is not raised.
func New() Signal { return make(Signal, 1) }

// Raise never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
