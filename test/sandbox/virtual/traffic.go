package virtual

import (
	"time"

	"flotilla.dev/flotilla/test/sandbox"
)

// Traffic is what one user has asked of one cluster.
type Traffic struct {
	// Requests counts by sandbox.Request.Class.
	Requests map[string]int
	// Lists counts the reads of a whole collection, by a list or by a watch.
	Lists int
	// Writes counts the accepted writes. FirstWrite and LastWrite are when they were answered.
	Writes                int
	FirstWrite, LastWrite time.Time
}

// TakeTraffic returns a user's traffic since the last call.
func (c *Cluster) TakeTraffic(user string) Traffic {
	c.mu.Lock()
	defer c.mu.Unlock()
	taken := c.traffic[user]
	if taken == nil {
		return Traffic{}
	}
	delete(c.traffic, user)
	return *taken
}

func (c *Cluster) count(user string, r sandbox.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.traffic[user]
	if t == nil {
		t = &Traffic{Requests: map[string]int{}}
		c.traffic[user] = t
	}
	t.Requests[r.Class()]++
	if r.IsList() {
		t.Lists++
	}
	if r.IsWrite() && r.Code < 300 {
		t.LastWrite = time.Now()
		if t.Writes++; t.Writes == 1 {
			t.FirstWrite = t.LastWrite
		}
	}
}
