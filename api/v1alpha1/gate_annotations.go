package v1alpha1

// AnnotationGivenStep on a set's app names the step in which it was last given a release. If the app
// leaves the set, that step's gates hold its deletion even if the step no longer selects it.
const AnnotationGivenStep = "flotilla.dev/given-step"

// AnnotationProvedRenderers on a set's app lists, with commas, the builds of flotilla whose render of
// its release an earlier step has proved. No other build begins to deploy that release.
const AnnotationProvedRenderers = "flotilla.dev/proved-renderers"

// AnnotationRenderedByPrefix, followed by a build of flotilla, is where that build says on a set how it
// renders the steps before one that waits for it: the set's generation, the release, the number of
// those steps, and a digest.
const AnnotationRenderedByPrefix = "flotilla.dev/rendered-by-"

// ReasonUnprovedRenderer is the reason of an app that AnnotationProvedRenderers holds.
const ReasonUnprovedRenderer = "UnprovedRenderer"
