package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

const discoveryTimeout = 30 * time.Second

// Resolve is Lookup, but on a miss it reads discovery again. Concurrent callers share that request.
func (c *Catalog) Resolve(ctx context.Context, kind schema.GroupVersionKind) (Resource, error) {
	if r, err := c.Lookup(kind); err == nil {
		return r, nil
	}
	if err := c.discover(ctx, true); err != nil {
		return Resource{}, fmt.Errorf("ask cluster %s whether it serves %s: %w", c.conn.Name, kind.GroupKind(), err)
	}
	return c.Lookup(kind)
}

// resume takes up the snapshot of a digest, if this process has that and the server says that it
// still holds. A refusal is no error, since the server may be starting.
func (c *Catalog) resume(ctx context.Context, digest string) (resumed bool, err error) {
	found, _ := shared.Get(digest)
	known, _ := found.(*snapshot)
	if known == nil || known.etag == "" {
		return false, nil
	}
	if err := c.discovering.take(ctx); err != nil {
		return false, err
	}
	defer c.discovering.release()
	began := time.Now()
	groups, err := c.readListing(ctx, "/apis", known.etag)
	if _, refused := errors.AsType[*apierrors.StatusError](err); refused {
		return false, nil
	} else if err != nil || groups.body != nil {
		return false, err
	}
	c.tag, c.etag, c.discovered = known.etag, known.etag, began
	c.current.Store(known)
	return true, nil
}

// discover costs one conditional request while nothing changes. A server without aggregated
// discovery does not show a new kind in an old group that way, so a miss reads all of it.
func (c *Catalog) discover(ctx context.Context, missed bool) error {
	asked := time.Now()
	if err := c.discovering.take(ctx); err != nil {
		return err
	}
	defer c.discovering.release()
	last := c.current.Load()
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
		next, err := c.readSnapshot(ctx, groups, last)
		if err != nil {
			return err
		}
		c.tag, c.etag = tag, groups.etag
		c.current.Store(next)
		if last.kinds != nil && !next.equal(last) {
			c.conn.options.Changed()
		}
	}
	c.discovered = began
	return nil
}

func (c *Catalog) readSnapshot(ctx context.Context, groups listing, last *snapshot) (*snapshot, error) {
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	next, err := c.describe(ctx, groups, last)
	if err != nil {
		return nil, fmt.Errorf("read its APIs: %w", Plain(err))
	}
	// A lost kind makes its objects absent, so only a server that has finished starting may say so.
	if next.lacks(last) {
		if err := c.conn.ready(ctx); err != nil {
			return nil, err
		}
	}
	return next, nil
}

// describe leaves a server without aggregated discovery to client-go, which asks about each group.
func (c *Catalog) describe(ctx context.Context, groups listing, last *snapshot) (*snapshot, error) {
	if groups.whole {
		if core, err := c.readListing(ctx, "/api", ""); err == nil && core.whole {
			return sharedSnapshot(core, groups, last)
		}
	}
	client, err := discovery.NewDiscoveryClientForConfigAndClient(c.conn.options.Config, c.conn.http)
	if err != nil {
		return nil, err
	}
	named, lists, err := client.ServerGroupsAndResourcesWithContext(ctx)
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return nil, err
	}
	return newSnapshot(named, lists, failed, last), nil
}
