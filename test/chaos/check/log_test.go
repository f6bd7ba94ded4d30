package check

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

// rewritten returns the recording's history with each line of its logs passed through change.
func (s *recording) rewritten(change func(line []byte) []byte) History {
	h := s.history
	h.Until = s.now.Add(1)
	rewrite := func(file *os.File) *Log {
		data, err := os.ReadFile(file.Name())
		var out []byte
		for line := range bytes.Lines(data) {
			out = append(out, change(line)...)
		}
		if err == nil {
			err = os.WriteFile(file.Name()+".new", out, 0o600)
		}
		if err != nil {
			s.t.Fatal(err)
		}
		return OpenLog(file.Name() + ".new")
	}
	h.Hub, h.Clusters = rewrite(s.hub), slices.Clone(h.Clusters)
	members := rewrite(s.members)
	for i := range h.Clusters {
		h.Clusters[i].Log = members
	}
	return h
}

func isAnswer(line []byte) bool { return bytes.Contains(line, []byte("ResponseComplete")) }

func TestAGoodRunPassesWhicheverAnswersAreLost(t *testing.T) {
	s := goodRun(t)
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		share := []float64{0.02, 0.1, 0.5, 0.9}[seed%4]
		report, err := Judge(s.rewritten(func(line []byte) []byte {
			if isAnswer(line) && random.Float64() < share {
				// The server dies at any point of the line.
				return line[:random.IntN(len(line))]
			}
			return line
		}))
		if err != nil || len(report.Violations) > 0 {
			t.Fatalf("seed %d: %v %v", seed, err, report.Violations)
		}
	}
}

func TestReadingALogInPiecesGivesTheSameReport(t *testing.T) {
	s := newRecording(t)
	s.judge()
	s.rollOut("2")
	whole, err := Judge(s.rewritten(slices.Clone[[]byte]))
	if got := s.judge(); err != nil || got.String() != whole.String() {
		t.Errorf("in pieces:\n%s\nwhole (%v):\n%s", got, err, whole)
	}
}

func TestALogThatCannotBeJudgedIsRefused(t *testing.T) {
	replace := func(old, with string) func([]byte) []byte {
		return func(line []byte) []byte { return []byte(strings.NewReplacer(old, with).Replace(string(line))) }
	}
	for want, change := range map[string]func([]byte) []byte{
		"never arrived": func(line []byte) []byte {
			if isAnswer(line) {
				return line
			}
			return nil
		},
		"the answer is not logged": func(line []byte) []byte {
			return replace("responseObject", "other")(replace("RequestResponse", "Request")(line))
		},
		"only metadata":     replace(`"FleetApp"`, `"PartialObjectMetadata"`),
		"invalid character": replace(`"verb"`, `verb`),
	} {
		if _, err := Judge(newRecording(t).rewritten(change)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
