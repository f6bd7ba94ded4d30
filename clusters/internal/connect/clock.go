package connect

import (
	"net/http"
	"time"
)

// Now is the time on the cluster, within two seconds, to compare with the times in its objects.
func (c *Conn) Now() time.Time { return time.Now().Add(time.Duration(c.skew.Load())) }

// noteDate takes an answer's Date header, which counts whole seconds.
func (c *Conn) noteDate(header string) {
	if date, err := http.ParseTime(header); err == nil && date.Sub(c.Now()).Abs() > 2*time.Second {
		c.skew.Store(int64(time.Until(date) + time.Second/2))
	}
}
