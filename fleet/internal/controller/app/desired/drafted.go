package desired

// Drafted reports whether Keep has anything to write to the hub for t, which may be nil.
func (t *Target) Drafted() bool { return t != nil && t.draft != nil }
