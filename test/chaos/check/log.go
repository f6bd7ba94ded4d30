package check

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"
)

// Log is the audit log of one API server. It reads each line of the growing file once, and keeps
// only what the rules need.
type Log struct {
	path string

	mu     sync.Mutex
	offset int64
	writes []write
	// open finds, by audit ID, the writes whose answer has not been read.
	open map[string]int
	// heard is when the first request of any kind arrived under each claim.
	heard map[claim]time.Time
}

// OpenLog follows the file at path, which is written under AuditPolicy.
func OpenLog(path string) *Log {
	return &Log{path: path, open: map[string]int{}, heard: map[claim]time.Time{}}
}

// event is one line of the file.
type event struct {
	AuditID, Level, Stage                    string
	Verb, RequestURI, UserAgent              string
	RequestReceivedTimestamp, StageTimestamp time.Time
	User                                     struct{ Username string }
	ObjectRef                                struct{ Resource, Subresource, Namespace, Name string }
	ResponseStatus                           struct{ Code int }
	RequestObject, ResponseObject            json.RawMessage
}

// until returns the writes as they stood at t, in the order of their arrival, refused ones included.
func (l *Log) until(t time.Time) ([]write, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.catchUp(); err != nil {
		return nil, fmt.Errorf("read the audit log %s at byte %d: %w", l.path, l.offset, err)
	}
	var writes []write
	for _, w := range l.writes {
		if !w.received.Before(t) {
			continue
		}
		if !w.answered.Before(t) {
			w.outcome, w.answered, w.created, w.got = unknown, never, false, object{}
		}
		writes = append(writes, w)
	}
	slices.SortStableFunc(writes, func(a, b write) int { return a.received.Compare(b.received) })
	return writes, nil
}

func (l *Log) firstHeard(c claim) (time.Time, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	at, ok := l.heard[c]
	return at, ok
}

func (l *Log) catchUp() error {
	file, err := os.Open(l.path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(l.offset, io.SeekStart); err != nil {
		return err
	}
	for lines := bufio.NewReaderSize(file, 1<<16); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = l.add(line)
		}
		if err != nil {
			return err
		}
		l.offset += int64(len(line))
	}
}

var eventStart = []byte(`{"kind":"Event","apiVersion":"audit.k8s.io/v1"`)

func (l *Log) add(line []byte) error {
	// A server that is killed may leave half a line, to which the next one appends.
	line = line[max(0, bytes.LastIndex(line, eventStart)):]
	var e event
	if err := json.Unmarshal(line, &e); err != nil {
		return err
	}
	if e.Stage == "RequestReceived" {
		c := claimOf(e.UserAgent)
		if first, known := l.heard[c]; !known || e.RequestReceivedTimestamp.Before(first) {
			l.heard[c] = e.RequestReceivedTimestamp
		}
		if e.writes() {
			l.open[e.AuditID] = len(l.writes)
			l.writes = append(l.writes, arrival(&e))
		}
		return nil
	}
	if !e.writes() {
		return nil
	}
	i, arrived := l.open[e.AuditID]
	switch {
	case !arrived && e.ResponseStatus.Code/100 == 2:
		return errors.New("a write was answered that never arrived: run the server with check.AuditPolicy")
	case !arrived:
		// It was turned away before the server knew who asked.
		return nil
	}
	if err := l.writes[i].answer(&e); err != nil {
		return fmt.Errorf("%s: %w", &l.writes[i], err)
	}
	delete(l.open, e.AuditID)
	return nil
}
