package fields

import "strings"

// stale reports whether a field that the manifest lacks holds a default of what its neighbour was.
// The server sets a default once, and leaves it when the field that it follows from changes.
func stale(parent cursor, name string, workload bool) bool {
	c := parent.field(name)
	// In a one-of, the member is named after the value of "type", as rollingUpdate is.
	tag := parent.field("type")
	was, _ := tag.live.(string)
	if _, member := c.live.(map[string]any); member && changes(tag) && strings.EqualFold(was, name) {
		return true
	}
	from := originsOf(c.owners)
	if !workload || from&fromController != 0 {
		return false
	}
	switch name {
	case "imagePullPolicy":
		image := parent.field("image")
		// A value that is not the default for the live image was chosen, unless someone has changed that image.
		wasDefault := c.live == pullPolicy(image.live) || from == 0 && !image.ours()
		return changes(image) && wasDefault && c.live != pullPolicy(image.want)
	case "serviceAccount":
		return leaves(parent.field("serviceAccountName"))
	case "serviceAccountName":
		// The server copies each of the two into the other, and this one wins.
		alias := parent.field("serviceAccount")
		return from&fromPerson == 0 && (leaves(alias) || changes(alias))
	}
	return false
}

func changes(c cursor) bool { return c.want != nil && c.live != nil && !equal(c.want, c.live) }

func leaves(c cursor) bool { return c.want == nil && originsOf(c.owners).only(fromFlotilla) }

// pullPolicy is the server's default for an image.
func pullPolicy(image any) string {
	reference, _ := image.(string)
	name, _, pinned := strings.Cut(reference, "@")
	_, tag, tagged := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ":")
	if tag == "latest" || !tagged && !pinned {
		return "Always"
	}
	return "IfNotPresent"
}
