package gossip

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

type member struct {
	*Gossip
	noted  atomic.Value
	hinted []string
}

func start(t *testing.T, run string, key byte) *member {
	m := &member{}
	var err error
	m.Gossip, err = Start(Options{
		Run: run, Bind: netip.MustParseAddrPort("127.0.0.1:0"), Key: keyOf(key), Log: slog.New(slog.DiscardHandler),
		Heard: func(map[string]bool) {}, Noted: func(note string) { m.noted.Store(note) },
		Hinted: func(hint string) { m.hinted = append(m.hinted, hint) },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		ended, cancel := context.WithCancel(context.Background())
		cancel()
		m.Run(ended)
	})
	return m
}

func keyOf(b byte) []byte { return bytes.Repeat([]byte{b}, 32) }

func (m *member) said() Note { return ParseNote(m.noted.Load().(string)) }

// talks makes one exchange, in which each side must decrypt what the other sends.
func (m *member) talks(to *member) bool {
	_, err := m.list.Join([]string{to.said().Address})
	return err == nil
}

func TestANodeWithoutTheKeyCannotJoin(t *testing.T) {
	t.Parallel()
	a, b, outsider := start(t, "a", 1), start(t, "b", 1), start(t, "outsider", 2)
	if !b.talks(a) || outsider.talks(a) || a.talks(outsider) {
		t.Error("the key does not decide who can join")
	}
	if _, joined := a.living()["outsider"]; joined || len(outsider.living()) != 1 {
		t.Errorf("a hears %v, and the outsider %v", a.living(), outsider.living())
	}
}

func TestReplicasCanTalkAtEveryStepOfARotation(t *testing.T) {
	t.Parallel()
	a, b := start(t, "a", 1), start(t, "b", 1)
	aReads := func() { a.SetPeers(map[string]Note{"b": b.said()}) }
	bReads := func() { b.SetPeers(map[string]Note{"a": a.said()}) }
	for i, step := range []func(){aReads, bReads, func() { a.SetKey(keyOf(2)) }, aReads, bReads, func() { b.SetKey(keyOf(2)) }, aReads, bReads} {
		if step(); !a.talks(b) || !b.talks(a) {
			t.Fatalf("after step %d, a has the keys %v and b %v", i, a.said().Keys, b.said().Keys)
		}
	}
	if old := start(t, "old", 1); old.talks(a) || old.talks(b) || !start(t, "new", 2).talks(a) {
		t.Errorf("at the end, a has the keys %v and b %v", a.said().Keys, b.said().Keys)
	}
}

func TestEachHintInANoteIsReadOnce(t *testing.T) {
	t.Parallel()
	a := start(t, "a", 1)
	note := func(count int, key byte, hints ...string) Note {
		n := Note{HintCount: count}
		for _, hint := range hints {
			n.Hints = append(n.Hints, sealHint(keyOf(key), hint))
		}
		return n
	}
	for _, note := range []Note{
		note(1, 1, "before its start"),
		note(3, 1, "before its start", "x", "y"),
		note(3, 1, "before its start", "x", "y"),
		note(30, 1, "z"),
		note(31, 2, "under another key"),
	} {
		a.SetPeers(map[string]Note{"b": note})
	}
	if !slices.Equal(a.hinted, []string{"x", "y", "z"}) {
		t.Errorf("it read %q", a.hinted)
	}
}

func TestANoteShowsNoHintToOneWithoutTheKey(t *testing.T) {
	t.Parallel()
	const hint = "https://git.example/private"
	a, b := start(t, "a", 1), start(t, "b", 1)
	a.SetPeers(map[string]Note{"out of reach": {}})
	b.SetPeers(map[string]Note{})
	a.sending[hint] = true
	a.send(hint)
	note := a.said()
	if len(note.Hints) != 1 || bytes.Contains(note.Hints[0], []byte("git.example")) || strings.Contains(a.noted.Load().(string), "git.example") {
		t.Errorf("the note is %s", a.noted.Load())
	}
	note.Address = ""
	if b.SetPeers(map[string]Note{"a": note}); !slices.Equal(b.hinted, []string{hint}) {
		t.Errorf("a peer read %q", b.hinted)
	}
}

func TestAddresses(t *testing.T) {
	for flags, want := range map[[2]string]string{
		{":7946", ""}:                   "0.0.0.0:7946 invalid AddrPort",
		{"[::]:7946", "fd00::1"}:        "[::]:7946 [fd00::1]:0",
		{"127.0.0.1:0", "127.0.0.1:99"}: "127.0.0.1:0 127.0.0.1:99",
	} {
		bind, advertise, err := ParseAddresses(flags[0], flags[1])
		if got := fmt.Sprint(bind, advertise); err != nil || got != want {
			t.Errorf("%q gave %s, %v", flags, got, err)
		}
	}
}
