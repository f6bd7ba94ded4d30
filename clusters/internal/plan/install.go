package plan

import "flotilla.dev/flotilla/api/v1alpha1"

// Presence is what a cluster shows of one ordinary object, before the app has applied anything there.
type Presence struct {
	Ref    v1alpha1.ObjectRef
	Exists bool
	// Independent says that the object can be there without the app: it is kept when an app is
	// deleted, the cluster makes it, or someone else manages it too.
	Independent bool
}

// Installed reports whether someone has installed the app before: another tool, or an app of another name.
func Installed(objects []Presence) bool {
	some, all := false, true
	for _, obj := range objects {
		switch {
		case IsContainer(obj.Ref):
		case !obj.Exists:
			all = false
		case !obj.Independent || tier(obj.Ref) == tierWorkloads:
			return true
		default:
			some = true
		}
	}
	return some && all
}
