package expand

import (
	"fmt"
	"time"
)

// The limits of one string, and of all that a set's templates give together.
const (
	maxSteps = 100_000
	// maxBuilt bounds all that a string's functions make, since its variables may keep all of it.
	maxBuilt = 128 << 20
	maxTime  = 5 * time.Second

	maxSetOutput = 192 << 20
	maxSetTime   = 30 * time.Second
)

// budget counts the work of a set's templates.
type budget struct {
	// Of the string that is being expanded.
	steps, built int
	began        time.Time
	// Of the strings before it.
	output int
	spent  time.Duration
}

func (b *budget) begin() { b.steps, b.built, b.began = 0, 0, time.Now() }

func (b *budget) end(text string) error {
	b.output, b.spent = b.output+len(text), b.spent+time.Since(b.began)
	switch {
	case b.output > maxSetOutput:
		return fmt.Errorf("the set's templates give more than the limit of %d MiB together; move inline values to files, or split the set", maxSetOutput>>20)
	case b.spent > maxSetTime:
		return fmt.Errorf("the set's templates take longer than the limit of %g s together; simplify their loops, or split the set", maxSetTime.Seconds())
	}
	return nil
}

// step counts a loop round or a template call. It prints nothing.
func (b *budget) step() (string, error) {
	if b.steps++; b.steps > maxSteps {
		return "", fmt.Errorf("more than %d loop rounds and template calls", maxSteps)
	}
	return "", nil
}

func (b *budget) charge(bytes int) error {
	switch b.built += bytes; {
	case b.built > maxBuilt:
		return fmt.Errorf("the template builds more than the limit of %d MiB on the way", maxBuilt>>20)
	case time.Since(b.began) > maxTime:
		return fmt.Errorf("the template takes longer than the limit of %g s", maxTime.Seconds())
	}
	return nil
}
