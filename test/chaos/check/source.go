package check

import (
	"maps"
	"slices"
	"time"
)

// dir is the history of one directory in Git.
type dir struct {
	// contents are in the order of their commits. Commits that leave the directory alone share one.
	contents []*content
	at       map[string]*content
}

type content struct {
	index int
	// sha is the commit that brought it.
	sha       string
	committed time.Time
	objects   map[ref]Object
}

func (c *content) String() string { return short(c.sha) }

func short(sha string) string { return sha[:min(len(sha), 10)] }

// sorted keeps the order of messages the same from run to run.
func (c *content) sorted() []ref { return sortedRefs(c.objects) }

func readDirs(commits []Commit) map[string]*dir {
	dirs := map[string]*dir{}
	for _, commit := range commits {
		for name, listed := range commit.Dirs {
			if dirs[name] == nil {
				dirs[name] = &dir{at: map[string]*content{}}
			}
			d, objects := dirs[name], map[ref]Object{}
			for _, o := range listed {
				objects[ref{o.Resource, o.Name}] = o
			}
			if n := len(d.contents); n == 0 || !maps.Equal(d.contents[n-1].objects, objects) {
				d.contents = append(d.contents, &content{n, commit.SHA, commit.At, objects})
			}
			d.at[commit.SHA] = d.contents[len(d.contents)-1]
		}
	}
	return dirs
}

// since returns when a version of an object was first committed.
func (d *dir) since(key ref, version string) time.Time {
	if i := slices.IndexFunc(d.contents, func(c *content) bool { return c.objects[key].Version == version }); i >= 0 {
		return d.contents[i].committed
	}
	return never
}
