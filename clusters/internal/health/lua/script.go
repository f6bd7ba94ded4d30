// Package lua runs Argo CD's health checks in child processes. The interpreter cannot limit its memory
// or leave a pattern that backtracks, but a process can be ended.
package lua

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/yuin/gopher-lua/parse"
)

// The limits of one run. The time is processor time, so that a busy machine fails no script.
const (
	timeLimit   = time.Second
	memoryLimit = 128 << 20
)

var (
	errTime   = fmt.Errorf("it runs longer than the limit of %s", timeLimit)
	errMemory = fmt.Errorf("it needs more than the limit of %d MiB of memory", memoryLimit>>20)
)

const (
	// A script that has gone over a limit for maxOverruns objects in a row is not run for restTime,
	// so that thousands of its objects do not cost a second each.
	maxOverruns = 3
	restTime    = time.Minute
	// maxRemembered bounds the objects for which a script is known to go over a limit.
	maxRemembered = 1000
)

// Result is what a script returned.
type Result struct {
	Status, Message string
	// None says that it returned nothing, or an empty table.
	None bool
}

// Script is one check. It runs for one object at a time, so that it never holds more than one worker.
type Script struct {
	// Invalid is its error of syntax, if it has one.
	Invalid error
	// ReadsClock says that it names os, whose only functions tell the time.
	ReadsClock bool
	source     string

	mu sync.Mutex
	// overran is by the digest of the object.
	overran   map[uint64]error
	overruns  int
	restUntil time.Time
	restCause error
}

var namesOS = regexp.MustCompile(`\bos\b`)

// New parses a script, and runs nothing.
func New(source string) *Script {
	s := &Script{ReadsClock: namesOS.MatchString(source), source: strings.TrimPrefix(source, "\ufeff"), overran: map[uint64]error{}}
	if _, err := parse.Parse(strings.NewReader(s.source), chunkName); err != nil {
		s.Invalid = errors.New(strings.Join(strings.Fields(err.Error()), " "))
	}
	return s
}

// Run runs the script with an object as its obj.
func (s *Script) Run(obj map[string]any) (Result, error) {
	if s.Invalid != nil {
		return Result{}, s.Invalid
	}
	object, err := json.Marshal(obj)
	if err != nil {
		return Result{}, err
	}
	digest := xxhash.Sum64(object)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.overran[digest]; err != nil {
		return Result{}, err
	}
	if time.Now().Before(s.restUntil) {
		return Result{}, s.restCause
	}
	answer, err := runInWorker(&job{Source: s.source, Object: object})
	if errors.Is(err, errTime) || errors.Is(err, errMemory) {
		s.noteOverrun(digest, err)
		return Result{}, err
	}
	if s.overruns = 0; err == nil && answer.Error != "" {
		err = errors.New(answer.Error)
	}
	return answer.Result, err
}

func (s *Script) noteOverrun(digest uint64, cause error) {
	if len(s.overran) >= maxRemembered {
		clear(s.overran)
	}
	s.overran[digest] = cause
	if s.overruns++; s.overruns >= maxOverruns {
		s.restUntil, s.restCause = time.Now().Add(restTime), cause
	}
}
