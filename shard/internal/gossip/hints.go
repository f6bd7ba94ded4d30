package gossip

import (
	"bytes"
	"crypto/cipher"
	"sync"
	"sync/atomic"

	"flotilla.dev/flotilla/internal/seal"
)

const (
	// MaxHintLength is the longest hint that is passed on.
	MaxHintLength = 2048
	// notedHints is how many undelivered hints a Note holds. A new one causes a renewal at once.
	notedHints = 16
	// hintPrefix starts a message, and names its format.
	hintPrefix = "hint1 "
)

// Hint sends a hint to every peer, without blocking. If gossip does not get it to all of them, it
// goes in the Note.
func (g *Gossip) Hint(hint string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	// A burst of one hint is sent once more, after the sending that is under way.
	_, underWay := g.sending[hint]
	g.sending[hint] = true
	if !underWay {
		go func() {
			for g.send(hint) {
			}
		}()
	}
}

func (g *Gossip) send(hint string) (sent bool) {
	g.mu.Lock()
	if !g.sending[hint] {
		delete(g.sending, hint)
		g.mu.Unlock()
		return false
	}
	g.sending[hint] = false
	peers := g.peers
	g.mu.Unlock()

	var all sync.WaitGroup
	var missed atomic.Bool
	alive := g.living()
	for run := range peers {
		all.Go(func() {
			if node, heard := alive[run]; !heard || g.list.SendReliable(&node, []byte(hintPrefix+hint)) != nil {
				missed.Store(true)
			}
		})
	}
	all.Wait()
	if missed.Load() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.note.Hints = append(g.note.Hints[max(0, len(g.note.Hints)+1-notedHints):], sealHint(g.keyring.GetPrimaryKey(), hint))
		g.note.HintCount++
		g.publish()
	}
	return true
}

func (g *Gossip) receive(message []byte) {
	if hint, ok := bytes.CutPrefix(message, []byte(hintPrefix)); ok && len(hint) <= MaxHintLength {
		g.options.Hinted(string(hint))
	}
}

func (g *Gossip) readHints(old, note Note) {
	unread := min(max(0, note.HintCount-old.HintCount), len(note.Hints))
	for _, sealed := range note.Hints[len(note.Hints)-unread:] {
		for _, key := range g.keyring.GetKeys() {
			if hint, err := hintCipher(key).Open(nil, nil, sealed, nil); err == nil {
				g.options.Hinted(string(hint))
			}
		}
	}
}

func sealHint(key []byte, hint string) []byte {
	return hintCipher(key).Seal(nil, nil, []byte(hint), nil)
}

func hintCipher(key []byte) cipher.AEAD {
	// Only a key of under 14 bytes can be refused, and a keyring holds none.
	aead, _ := seal.New(key, "flotilla gossip hint 1")
	return aead
}
