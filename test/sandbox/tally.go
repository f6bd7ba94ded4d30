package sandbox

import (
	"cmp"
	"fmt"
	"strings"
)

// Class is what requests are counted by, such as "update fleetapps/status (409)" or "get /readyz".
func (r Request) Class() string {
	path, _, _ := strings.Cut(r.URI, "?")
	class := strings.TrimSuffix(r.Verb+" "+cmp.Or(r.Resource, path)+"/"+r.Subresource, "/")
	if r.DryRun {
		class += " (dry run)"
	}
	if r.Code >= 300 {
		class += fmt.Sprintf(" (%d)", r.Code)
	}
	return class
}

// Tally counts the requests of each Class.
func (rs Requests) Tally() map[string]int {
	counts := map[string]int{}
	for _, r := range rs {
		counts[r.Class()]++
	}
	return counts
}
