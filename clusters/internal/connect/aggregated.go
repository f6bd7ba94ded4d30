package connect

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"

	apidiscovery "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/utils/lru"
)

// listing is a server's answer about its APIs, under /api or /apis.
type listing struct {
	// body is nil if the ETag that was asked about still holds.
	body []byte
	etag string
	// whole says that it is of aggregated discovery, which has the resources as well as the groups.
	whole bool
}

func (c *Catalog) readListing(ctx context.Context, path, etag string) (listing, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	response, err := c.conn.send(ctx, Request{Path: path, Accept: discovery.AcceptV2 + "," + discovery.AcceptV1, etag: etag})
	if err != nil {
		return listing{}, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotModified {
		return listing{etag: etag}, nil
	}
	l := listing{etag: response.Header.Get("ETag")}
	l.whole, _ = discovery.ContentTypeIsGVK(response.Header.Get("Content-Type"), apidiscovery.SchemeGroupVersion.WithKind("APIGroupDiscoveryList"))
	l.body, err = io.ReadAll(io.LimitReader(response.Body, MaxObjectSize))
	return l, Plain(err)
}

// shared holds the latest snapshots, since the clusters of a fleet mostly serve the same APIs. They
// go by digests of the answers, not by ETags, which one cluster could claim for another's.
var shared = lru.New(32)

// sharedSnapshot parses two whole listings, unless some cluster has given the same before.
func sharedSnapshot(core, groups listing, last *snapshot) (*snapshot, error) {
	sum := sha256.Sum256(fmt.Appendf(nil, "%x %x %s", sha256.Sum256(core.body), sha256.Sum256(groups.body), groups.etag))
	key := hex.EncodeToString(sum[:16])
	if known, ok := shared.Get(key); ok {
		return known.(*snapshot), nil
	}
	var (
		all    []*metav1.APIGroup
		lists  []*metav1.APIResourceList
		failed = map[schema.GroupVersion]error{}
	)
	for _, l := range []listing{core, groups} {
		var parsed apidiscovery.APIGroupDiscoveryList
		if err := json.Unmarshal(l.body, &parsed); err != nil {
			return nil, fmt.Errorf("its discovery is not valid: %w", err)
		}
		named, resources, stale := discovery.SplitGroupsAndResources(parsed)
		for i := range named.Groups {
			all = append(all, &named.Groups[i])
		}
		lists = slices.AppendSeq(lists, maps.Values(resources))
		maps.Copy(failed, stale)
	}
	next := newSnapshot(all, lists, failed, last)
	if len(failed) > 0 {
		return next, nil // It holds what this one cluster served before.
	}
	// Clusters connect in crowds, so another may have been faster.
	if known, ok := shared.Get(key); ok {
		return known.(*snapshot), nil
	}
	next.digest, next.etag = key, groups.etag
	shared.Add(key, next)
	return next, nil
}
