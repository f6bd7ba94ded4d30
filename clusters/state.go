package clusters

import (
	"errors"
	"time"

	"flotilla.dev/flotilla/clusters/internal/connect"
)

// State is what is known of a cluster's connection.
type State struct {
	Connected bool
	// Message says why the cluster is not connected.
	Message string
	// Connections counts the times that it has become connected.
	Connections int
	// Replaced says that another cluster answers at the address. This Cluster never connects again.
	Replaced bool
	// Identity is the UID by which the cluster is known.
	Identity string
	// Version is the API server's.
	Version string
	// Discovery is a digest of what the server has said of its APIs, or empty.
	Discovery string
}

// State returns the connection's state now.
func (c *Cluster) State() State {
	now := c.conn.State()
	state := State{Connected: now.Problem == nil, Connections: now.Links, Identity: now.Identity, Version: now.Version, Discovery: c.conn.APIs.Digest()}
	if now.Problem != nil {
		state.Message, state.Replaced = now.Problem.Error(), errors.Is(now.Problem, connect.ErrReplaced)
	}
	return state
}

// CacheStats describe a cluster's cache. The counts start at Open.
type CacheStats struct {
	// Objects and Bytes measure what is cached, and FileBytes the file that holds it.
	Objects, Bytes int
	FileBytes      int64
	// Lists counts the completed lists by reason. docs/monitoring.md has the reasons.
	Lists map[string]int
	// AuditDifferences counts the objects that audits found wrong.
	AuditDifferences int
	// FilesSetAside counts the files that could not be trusted.
	FilesSetAside int
	// LastContact is when the API server last answered, or zero.
	LastContact time.Time
	// Degraded says why the file cannot be written, or is empty.
	Degraded string
	// Unknown has the cause for each kind that cannot be watched.
	Unknown []string
}

// CacheStats returns the figures now.
func (c *Cluster) CacheStats() CacheStats {
	now := c.cache.Stats()
	stats := CacheStats{
		Objects: now.Values, Bytes: now.Bytes, FileBytes: now.FileBytes, Lists: map[string]int{},
		AuditDifferences: now.Differences, FilesSetAside: now.SetAside, LastContact: c.conn.LastContact(), Unknown: now.Unknown,
	}
	for reason, count := range now.Lists {
		stats.Lists[string(reason)] = count
	}
	if now.Problem != nil {
		stats.Degraded = now.Problem.Error()
	}
	return stats
}
