package source

import "regexp"

var pinForm = regexp.MustCompile(`^(?:([^@\s]+)@)?sha256:([0-9a-f]{64})$`)

// splitPin reads "VERSION@sha256:SUM" or "sha256:SUM".
func splitPin(pinned string) (version, sum string, ok bool) {
	m := pinForm.FindStringSubmatch(pinned)
	if m == nil {
		return "", "", false
	}
	return m[1], m[2], true
}

// chartRange is the range that a chart's targetRevision stands for.
func chartRange(revision string) string {
	if revision == "" || revision == "HEAD" {
		return "*"
	}
	return revision
}
