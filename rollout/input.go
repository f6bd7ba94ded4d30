// Package rollout decides which apps may take a release now. It is a pure function of state and
// time: all that it must remember is in the set's status. docs/reference/rollouts.md describes the rules.
//
// Plan is the entry. It sorts the apps into steps (step.go), and walks those forward (forward.go) or,
// in a rollback, backward. A step starts its apps (start.go) once the earlier steps prove the release
// (proof.go, verify.go) and its own gates are open (gates.go). Act applies a person's action.
package rollout

import (
	"time"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// Input is all that a decision depends on. Plan changes none of it.
type Input struct {
	Now time.Time
	// Set is the set's name, for messages.
	Set      string
	Strategy *v1alpha1.Strategy
	// Status is the last Decision's.
	Status v1alpha1.FleetSetStatus
	// Latest names the newest release.
	Latest string
	// Releases holds the apps, sorted by name, of Latest and of each release that Status names
	// outside its history.
	Releases map[string][]Target
	// Apps holds the state of the apps, by name. One that is absent has no release yet.
	Apps map[string]App
	// Dependencies are the sets that must be healthy on a cluster before an app there changes.
	Dependencies Dependencies
	// Leaving lists the set's apps that Latest does not hold, sorted by name.
	Leaving []Leaver
	// Roster is a digest of the names of Latest's apps. It is needed only while there are Leaving.
	Roster string
	// Guard, unless it is nil, makes a large deletion wait for a confirmation.
	Guard *Guard
	// HoldDeletions, if set, is why no app may be deleted now.
	HoldDeletions string
	// SetDeleted says that the set is being deleted, and that Latest has no apps for that reason.
	// They go step by step, through the gates, and no guard, rollback or abort keeps them.
	SetDeleted bool
	// Renders are the answers of the builds that have been compared.
	Renders []Render
	// Measurements are the results that have come in since the last Decision.
	Measurements []Measurement
	// NoRollback, if set, is why the last completed release cannot be restored.
	NoRollback string
}

// Target is what a release holds for one app.
type Target struct {
	Name   string
	Labels map[string]string
	// Digest is equal in two releases that give the app the same.
	Digest string
	// Joined is set if the app's cluster joined after the release was made.
	Joined bool
}

// State is how an app fares with the digest that it has been given.
type State int

// The states of an app.
const (
	// Pending covers all that is not known to be one of the others.
	Pending State = iota
	// Healthy means that a whole sync succeeded, and that the app is Synced and Healthy.
	Healthy
	Failed
	Unreachable
)

// App is the state of one app.
type App struct {
	// Release and Digest are what the app has been given, and Step is the step in which it was.
	Release, Digest, Step string
	// Rename is set if the app must be told of a release even though that leaves its digest as it is.
	Rename bool
	State  State
	// Cluster is where the release would put the app. It is needed only with Dependencies.
	Cluster *v1alpha1.FleetCluster
	// Renderer is the build of flotilla that renders the app, if that is known.
	Renderer string
	// RendererHeld is set while that build does not deploy what the app has been given, for want of a proof.
	RendererHeld bool
	// Confirmed is set when State was reported for the app's present spec, by a live owner of the cluster
	// that has re-checked it. Only then is Healthy a proof.
	Confirmed bool
	// Since is when the app's health last changed.
	Since time.Time
	// Cause says why the app is not proved.
	Cause string
	// HeldBy, if set, is why the app cannot be changed now.
	HeldBy string
	// AwaitsResume is set while a suspension keeps the app from syncing what it has been given.
	AwaitsResume bool
	// AwaitsPerson is set while the app goes no further until someone confirms a deletion, or recovers it.
	AwaitsPerson bool
	// Pinned is set while a hotfix keeps the app out of the rollout. It is not moved, and proves nothing.
	Pinned bool
	// Unpinned is set while the app still runs a hotfix that has been lifted.
	Unpinned bool
}

// Leaver is an app that its set no longer holds.
type Leaver struct {
	Name   string
	Labels map[string]string
	// Step names the step in which the app was last given a release, if that is known.
	Step string
	// Deployed is set if the app has ever been given a release.
	Deployed bool
	// Unregistered is set if its cluster is no longer registered, so that its deletion leaves its objects.
	Unregistered bool
	// HeldBy, if set, is why the app cannot be deleted now. Awaits is the same for a cause that will pass by itself.
	HeldBy, Awaits string
	// Deferred says that Awaits passes only when a parent app goes on, which may be waiting for this set.
	Deferred bool
	// Deleting is set once its deletion has begun. Cause then says what that waits for, and Stuck
	// that it will not end by itself.
	Deleting, Stuck bool
	Cause           string
}

// Render is how one build of flotilla renders the first steps of a release, with no cluster.
type Render struct {
	Build, Release string
	Steps          int
	Digest         string
}

// Measurement is one run of a check over a step's apps.
type Measurement struct {
	Step, Check string
	// round ties the result to the healthy stretch in which it was asked for.
	round time.Time
	// Apps are those to measure.
	Apps []string
	// Problem is why the measurement failed, or empty if it passed.
	Problem string
}

// Move gives an app a release.
type Move struct{ App, Release string }

// Decision is what to do now. Status must be stored before the rest is done, if Remembers is set.
type Decision struct {
	Status v1alpha1.FleetSetStatus
	// Remembers is set when Status differs from the Input's in more than counts and messages.
	Remembers bool
	Give      []Move
	// Delete names those of Input.Leaving that may be deleted now.
	Delete []string
	// Measure lists the measurements that are due. Each stays due until its result is passed in.
	Measure []Measurement
	// Unmatched names the apps that no step selects.
	Unmatched []string
	// Wake, unless it is zero, is when time alone changes the decision.
	Wake time.Time
}
