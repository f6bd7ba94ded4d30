package destination

// LabelShard on an app is a hash of its cluster's name. It says that the app concerns no replica but the
// owners of that cluster and of its set. Cached apps do not show it, so no step, digest or page depends on it.
const LabelShard = "flotilla.dev/shard"
