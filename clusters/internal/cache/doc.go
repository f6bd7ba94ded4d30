// Package cache keeps the objects that flotilla manages in one cluster, fed by watches.
//
// A read gives the object, absent, or unknown with a cause. A kind is listed when an app first uses
// it, then watched, and dropped after at most 45 minutes without a read. Readers wait up to 5 s for a list.
// Changes are readable at once, flotilla's own writes before the watch reports them, and are saved
// half a second later in one transaction with the watch's resourceVersion. A version that comes
// without a change is saved within two minutes.
//
// It stays true like this:
//
//   - After a restart or a broken link, watches resume without a list. A server does not say when it
//     has replayed what was missed, so the cache waits for a gap of 200 ms in the stream.
//   - When history has expired, the kind is listed into a new table, which replaces the old one whole.
//     So is a custom kind whose CRD has changed, since an open watch would drop the new fields.
//   - After any new socket, the cluster's identity is read before the next write or event, and a GET
//     asks whether the server has reached the saved version. That finds another cluster at the
//     address, and a restored etcd.
//   - The audit lists each kind's metadata, and compares UID, resourceVersion, generation and write
//     times. That finds any lost event.
//   - HTTP/2 pings find a silent connection within 18 s. Without HTTP/2, watches are renewed every
//     15 to 23 s.
//   - The probe, a conditional GET of /apis, finds new APIs, refused credentials, and a server that
//     answers only pings. A replica probes each of up to 50 clusters every 5 s. With more it sends ten
//     probes a second, until each gets one every 30 s.
//   - A kind that cannot be listed or watched is unknown, and is tried again within 10 s, or 20 s if
//     the server asks for that.
//   - An object that loses flotilla's label is watched by name until it is repaired. Beyond 64 such
//     objects, and for kinds that cannot be watched, each comparison reads the server.
//
// An aggregated API whose resourceVersions are not numbers shows flotilla's own writes only once its
// watch does.
//
// A Secret's values and foreign annotations are replaced by keyed digests before they are stored,
// even in memory. So is its name, since a generated name ends in a hash of the values.
//
// The model test makes seeded random edits, expiries, refusals, restarts and file damage on a real
// server, after which the cache must equal a fresh list. FLOTILLA_CACHE_SEEDS=100 tries more seeds.
package cache
