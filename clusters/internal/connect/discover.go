package connect

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

const discoveryTimeout = 30 * time.Second

// Resolve is Lookup, but on a miss it reads discovery again. Concurrent callers share that request.
func (c *Conn) Resolve(ctx context.Context, kind schema.GroupVersionKind) (Resource, error) {
	if r, err := c.Lookup(kind); err == nil {
		return r, nil
	}
	if err := c.discover(ctx, true); err != nil {
		return Resource{}, fmt.Errorf("ask cluster %s whether it serves %s: %w", c.Name, kind.GroupKind(), err)
	}
	return c.Lookup(kind)
}

// discover costs one conditional request while nothing changes. A server without aggregated
// discovery does not show a new kind in an old group that way, so a miss reads all of it.
func (c *Conn) discover(ctx context.Context, missed bool) error {
	asked := time.Now()
	if err := c.discovering.take(ctx); err != nil {
		return err
	}
	defer c.discovering.release()
	last := c.catalog.Load()
	thorough := missed && c.etag == ""
	if !thorough && c.discovered.After(asked) {
		return nil
	}

	began := time.Now()
	groups, err := c.readListing(ctx, "/apis", c.etag)
	if err != nil {
		return err
	}
	tag := cmp.Or(groups.etag, strconv.FormatUint(xxhash.Sum64(groups.body), 16))
	if tag != c.tag || thorough {
		next, err := c.readCatalog(ctx, groups, last)
		if err != nil {
			return err
		}
		c.tag, c.etag = tag, groups.etag
		c.catalog.Store(next)
		if last.kinds != nil && !next.equal(last) {
			c.options.Changed()
		}
	}
	c.discovered = began
	return nil
}

func (c *Conn) readCatalog(ctx context.Context, groups listing, last *catalog) (*catalog, error) {
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	next, err := c.describe(ctx, groups, last)
	if err != nil {
		return nil, fmt.Errorf("read its APIs: %w", Plain(err))
	}
	// A lost kind makes its objects absent, so only a server that has finished starting may say so.
	if next.lacks(last) {
		if err := c.ready(ctx); err != nil {
			return nil, err
		}
	}
	return next, nil
}

// describe leaves a server without aggregated discovery to client-go, which asks about each group.
func (c *Conn) describe(ctx context.Context, groups listing, last *catalog) (*catalog, error) {
	if groups.whole {
		if core, err := c.readListing(ctx, "/api", ""); err == nil && core.whole {
			return sharedCatalog(core, groups, last)
		}
	}
	named, lists, err := c.discovery.ServerGroupsAndResourcesWithContext(ctx)
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return nil, err
	}
	return newCatalog(named, lists, failed, last), nil
}
