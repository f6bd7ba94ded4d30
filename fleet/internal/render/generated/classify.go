package generated

import (
	"slices"
	"strings"
)

// classify decides which calls are kept. The others are made anew, or computed from kept ones.
func (t *trace) classify() {
	shown := slices.DeleteFunc(slices.Clone(t.calls), func(c *call) bool { return !c.shown() })
	for _, c := range t.calls {
		if !c.shown() && c.anyDescendant((*call).isChecksum) {
			c.twin = twinOf(c, shown)
		}
	}
	for _, c := range t.calls {
		computed := (c.class == hash || c.class == edit) && (!c.shown() || c.isChecksum() || c.derived())
		c.kept = c.twin == nil && !computed && !restarts(c.reach())
	}
}

func (c *call) sites() []*site {
	if c.key == nil {
		return c.value.sites
	}
	return slices.Concat(c.value.sites, c.key.sites)
}

func (c *call) shown() bool { return len(c.value.sites) > 0 || (c.key != nil && len(c.key.sites) > 0) }

// derived reports whether a value that went into the call can be found in the objects.
func (c *call) derived() bool {
	return slices.ContainsFunc(c.parents, func(p *call) bool { return p.shown() || p.twin != nil || p.derived() })
}

// opaque reports whether chance went into the call, and nothing but its result shows what that was.
// The result cannot be checked against its arguments then.
func (c *call) opaque() bool { return len(c.parents) > 0 && !c.derived() }

func (c *call) anyDescendant(test func(*call) bool) bool {
	return slices.ContainsFunc(c.children, func(child *call) bool { return test(child) || child.anyDescendant(test) })
}

// isChecksum tells a hash that follows some content from one that is itself a credential.
func (c *call) isChecksum() bool {
	sites := c.sites()
	return c.hashed && len(sites) > 0 && !slices.ContainsFunc(sites, (*site).inSecret) && (c.mixed || all(sites, (*site).inMetadata))
}

// reach returns the call's sites, or if it has none, those of what is made of it alone.
func (c *call) reach() []*site {
	if c.shown() {
		return c.sites()
	}
	var sites []*site
	for _, child := range c.children {
		if !child.mixed || !child.isChecksum() {
			sites = append(sites, child.reach()...)
		}
	}
	return sites
}

// restarts reports whether a value with these sites is there only to restart pods, or to run a Job again.
func restarts(sites []*site) bool {
	if slices.ContainsFunc(sites, (*site).namesRun) {
		return !slices.ContainsFunc(sites, (*site).inSecret)
	}
	return len(sites) > 0 && all(sites, (*site).inPodMetadata)
}

// twinOf returns the call that is made by the same action of the same template, on the most similar way.
func twinOf(c *call, shown []*call) (twin *call) {
	// A position ends with a template's name and count, the function's name and count, and a line break.
	steps, best := strings.Split(c.position, "\n"), 0
	for _, other := range shown {
		others := strings.Split(other.position, "\n")
		n := commonSuffix(steps, others)
		if n > best && n >= 3 && steps[len(steps)-5] == others[len(others)-5] {
			twin, best = other, n
		}
	}
	return twin
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}
