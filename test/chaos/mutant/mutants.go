// Package mutant builds flotilla with one protection taken out, to show that package check notices.
// The product has no switch for this: the go command's -overlay flag replaces the files.
package mutant

import "flotilla.dev/flotilla/test/chaos/check"

// Mutant is flotilla without the protection of one promise.
type Mutant struct {
	Name    string
	Promise check.Promise
	Edits   []Edit
}

// Edit replaces a text that occurs once in a file, whose path is from the module's root.
type Edit struct{ File, Old, New string }

// The mutants. Each behaves as flotilla does until its fault strikes.
var (
	// NoGate takes a step that is out of reach, or broken, for one that has passed.
	NoGate = Mutant{"gate", check.NoEarlyWrite, []Edit{
		{"rollout/forward.go", "open = s.skipped && ", "open = (s.skipped || wait.blocked) && "},
	}}
	// NoFence goes on writing when it cannot renew its Lease.
	NoFence = Mutant{"fence", check.OneWriter, []Edit{
		{"shard/internal/protocol/holder.go", "m.due(now, s.safeUntil) || ", ""},
		{"shard/work.go", "fence.New(n.safe, ", "fence.New(func() bool { return true }, "},
	}}
	// NoAdoption does not know the hook that the last owner created for its own.
	NoAdoption = Mutant{"adoption", check.Once, []Edit{
		{"clusters/internal/engine/hook.go", "if !same {\n\t\tif live, err = p.makeRoom(", "if _ = same; true {\n\t\tif live, err = p.makeRoom("},
	}}
	// NoUID prunes by name and mark.
	NoUID = Mutant{"uid", check.OnlyOurs, []Edit{
		{"clusters/internal/engine/standing.go", "if entry.UID != \"\" {\n\t\treturn entry.UID == live.GetUID()\n\t}\n\t_, marked := e.marked(live, app)\n\treturn marked && ",
			"_, marked := e.marked(live, app)\n\treturn marked || "},
	}}
	// NoPatience ends an operation as Succeeded when the cluster neither takes nor rejects its writes.
	NoPatience = Mutant{"patience", check.TrueStatus, []Edit{
		{"clusters/internal/engine/pass.go", `w = waitFor(shortly, "cluster %s: %s", p.Conn.Name, clip(err.Error()))`, "return p.ledger.progress(v1alpha1.OperationSucceeded, message), nil"},
	}}
)
