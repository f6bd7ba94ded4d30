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
		{"clusters/internal/engine/hooks.go", "if !decide.IsRun(h.owner, h.op, result, live) {\n\t\tif live, err = h.makeRoom(", "if true {\n\t\tif live, err = h.makeRoom("},
	}}
	// NoUID prunes by name and mark.
	NoUID = Mutant{"uid", check.OnlyOurs, []Edit{
		{"clusters/internal/engine/decide/owner.go", "if entry.UID != \"\" {\n\t\treturn entry.UID == live.GetUID()\n\t}\n\t_, marked := o.marked(live)\n\treturn marked && ",
			"_, marked := o.marked(live)\n\treturn marked || "},
	}}
	// NoPatience ends an operation as Succeeded when the cluster neither takes nor rejects its writes.
	NoPatience = Mutant{"patience", check.TrueStatus, []Edit{
		{"clusters/internal/engine/decide/outcome.go", `wait = syncerr.WaitFor(syncerr.Shortly, "cluster %s: %s", cluster, syncerr.Clip(err.Error()))`,
			"return l.Progress(v1alpha1.OperationSucceeded, Tally(l))"},
	}}
	// LastingApproval lets an approval that has not been used cover whatever is committed after it.
	LastingApproval = Mutant{"approval", check.NoEarlyWrite, []Edit{
		{"rollout/approval.go", "case guarded[0].gives:", "case guarded[0].gives && s.Phase.Passed():"},
	}}
	// FleetingApproval forgets an approval at a commit that changes another step.
	FleetingApproval = Mutant{"standing", check.TrueStatus, []Edit{
		{"rollout/approval.go", "case guarded[0].gives:", "case true:"},
	}}
	// NoSoak soaks only the first release.
	NoSoak = Mutant{"soak", check.NoEarlyWrite, []Edit{
		{"rollout/verify.go", "soaked := !now.Before(end)", `soaked := !now.Before(end) || status.CompletedRelease != ""`},
	}}
	// LastingSkip lets a skip cover the releases after its own.
	LastingSkip = Mutant{"waiver", check.NoEarlyWrite, []Edit{
		{"rollout/content.go", "status.Steps[i].Skipped, status.Steps[i].Spared = nil, false", "status.Steps[i].Spared = false"},
	}}
	// NoPin rolls a release out to pinned clusters.
	NoPin = Mutant{"pin", check.NoEarlyWrite, []Edit{
		{"rollout/step.go", "if app.Pinned {", "if false {"},
	}}
	// FleetingRollback gives a step what was rolled back there, at a commit that changes another step.
	FleetingRollback = Mutant{"rollback", check.NoEarlyWrite, []Edit{
		{"rollout/content.go", "if !stored || in.Strategy.Rolling() && ", "if !stored || in.Latest != s.status.KeptBack.Release || "},
	}}
	// BareJoin gives a new cluster the release as it was before the cluster's own file was committed.
	BareJoin = Mutant{"join", check.NoEarlyWrite, []Edit{
		{"fleet/internal/release/join.go", "if !slices.ContainsFunc(joiners, func(a App) bool { return a.Given != current.App(a.Name).Given }) {", "if true {"},
	}}
	// NoDataGuard prunes a volume claim as it does any object.
	NoDataGuard = Mutant{"data", check.NoLoss, []Edit{
		{"clusters/internal/deletion/decide.go", "if f.ByHand {", "if true {"},
	}}
	// NoRecall makes up a chart's passwords anew at each render.
	NoRecall = Mutant{"password", check.NoLoss, []Edit{
		{"fleet/internal/render/generated/recall.go", "s.old = cmp.Or(inCluster, entry, earlier); restoring", "s.old = nil; restoring"},
	}}
)
