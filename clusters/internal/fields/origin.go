package fields

import (
	"slices"
	"strings"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// origins is a set of the kinds of writer that own a field. Defaults and the work of webhooks have none.
type origins uint8

const (
	// fromApply is flotilla's apply, and fromUpdate any other write of flotilla's.
	fromApply origins = 1 << iota
	fromUpdate
	fromPerson
	// fromPredecessor is Helm or Argo CD.
	fromPredecessor
	// fromController is every writer that is not known to be something else.
	fromController

	fromFlotilla = fromApply | fromUpdate
)

// handTools are the field managers of the programs with which people edit objects, in lower case.
// A browser's requests are filed under "Mozilla". kubectl-rollout is left out: a restart or a pause is no edit.
var handTools = []string{
	"kubectl", "kubectl-annotate", "kubectl-client-side-apply", "kubectl-create", "kubectl-edit", "kubectl-expose",
	"kubectl-label", "kubectl-patch", "kubectl-replace", "kubectl-run", "kubectl-set",
	"curl", "dashboard", "freelens", "googlecloudconsole", "headlamp", "k9s", "lens", "mozilla", "oc", "openlens",
}

var predecessors = Tools("")

func (o owner) origin() origins {
	// A program that names no manager is filed under its file's name, such as kubectl.exe.
	program, _, _ := strings.Cut(o.manager, ".")
	_, predecessor := predecessors[o.manager]
	switch {
	case o.entry["subresource"] != nil:
		return fromController
	case o.manager == v1alpha1.FieldManager && o.entry["operation"] == "Apply":
		return fromApply
	case o.manager == v1alpha1.FieldManager:
		return fromUpdate
	case slices.Contains(handTools, strings.ToLower(program)):
		return fromPerson
	case predecessor:
		return fromPredecessor
	}
	return fromController
}

func originsOf(owners []owner) (all origins) {
	for _, o := range owners {
		all |= o.origin()
	}
	return all
}

func (o origins) only(allowed origins) bool { return o != 0 && o&^allowed == 0 }

// person names the program with which someone wrote the field, or is "".
func person(owners []owner) string {
	for _, o := range owners {
		if o.origin() == fromPerson {
			return o.manager
		}
	}
	return ""
}
