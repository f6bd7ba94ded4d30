package deletion

import (
	"testing"

	"pgregory.net/rapid"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/clusters/internal/directive"
)

var (
	namespace = v1alpha1.ObjectRef{Kind: "Namespace", Name: "shop"}
	crd       = v1alpha1.ObjectRef{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition", Name: "widgets.example.com"}
)

func TestDecide(t *testing.T) {
	type options = directive.Options
	const never, confirm = directive.Never, directive.Confirm
	keep := func(why string) Verdict { return Verdict{Action: Keep, Reason: why} }
	ask := func(why string) Verdict { return Verdict{Action: AwaitPerson, Reason: why} }
	for name, c := range map[string]struct {
		facts Facts
		want  Verdict
	}{
		"a plain object is pruned":           {Facts{}, Verdict{}},
		"a successor beats a confirmation":   {Facts{Successor: "b", Confirmed: true}, Verdict{Action: HandOver, Reason: "handed over to app b", Forget: true}},
		"a release beats a confirmation":     {Facts{Released: true, Confirmed: true}, Verdict{Action: Keep, Reason: "kept on request", Forget: true}},
		"Helm's keep stops a prune":          {Facts{HelmKeeps: true}, Verdict{Action: Keep, Reason: "helm.sh/resource-policy: keep", Forget: true}},
		"Prune=false stops a prune":          {Facts{Options: options{Prune: never}, Confirmed: true}, keep("Prune=false")},
		"Delete=false stops no prune":        {Facts{Options: options{Delete: never}}, Verdict{}},
		"Prune=false stops no deletion":      {Facts{Cause: AppDeletion, Options: options{Prune: never}}, Verdict{}},
		"Delete=false beats a person's word": {Facts{Cause: AppDeletion, ByHand: true, Options: options{Delete: never}}, keep("Delete=false")},
		"what is forbidden stays":            {Facts{Forbidden: "unreadable", Confirmed: true}, keep("unreadable")},
		"a CRD outlives its app":             {Facts{Cause: AppDeletion, Ref: crd}, keep("a CRD outlives its app")},
		"an empty CRD is pruned":             {Facts{Ref: crd}, Verdict{}},

		"doubt comes before data":           {Facts{Doubt: "typo", Data: "bound"}, Verdict{Action: AwaitEvidence, Reason: "typo"}},
		"doubt holds a deletion by hand":    {Facts{Cause: AppDeletion, ByHand: true, Doubt: "typo"}, Verdict{Action: AwaitEvidence, Reason: "typo"}},
		"a confirmation overrides doubt":    {Facts{Doubt: "typo", Data: "bound", Confirmed: true}, Verdict{}},
		"doubt is nothing to a hook":        {Facts{Cause: HookCleanup, Doubt: "typo"}, Verdict{}},
		"data waits in a prune":             {Facts{Data: "bound"}, ask("bound")},
		"data waits in a removal":           {Facts{Cause: AppDeletion, Data: "bound"}, ask("bound")},
		"data goes in a deletion by hand":   {Facts{Cause: AppDeletion, Data: "bound", ByHand: true}, Verdict{}},
		"others' objects wait even by hand": {Facts{Cause: AppDeletion, Ref: namespace, Contents: "theirs", ByHand: true}, ask("theirs")},
		"a Namespace waits for its claim":   {Facts{Ref: namespace, HoldsWaiting: "claim", Confirmed: true}, ask("claim")},
		"Prune=confirm holds all":           {Facts{Options: options{Prune: confirm}}, Verdict{Action: AwaitPerson, Reason: "it has Prune=confirm", HoldsAll: true}},
		"Delete=confirm holds even by hand": {Facts{Cause: AppDeletion, ByHand: true, Options: options{Delete: confirm}}, Verdict{Action: AwaitPerson, Reason: "it has Delete=confirm", HoldsAll: true}},

		"Force recreates":                  {Facts{Cause: Recreate}, Verdict{}},
		"Force waits for data":             {Facts{Cause: Recreate, Data: "bound"}, ask("bound")},
		"Force goes on once confirmed":     {Facts{Cause: Recreate, Data: "bound", Confirmed: true}, Verdict{}},
		"Force spares a Namespace":         {Facts{Cause: Recreate, Ref: namespace}, keep("all that it holds would go with it")},
		"Force spares either option":       {Facts{Cause: Recreate, Options: options{Prune: confirm}}, keep("Prune=confirm")},
		"a hook's policy spares data":      {Facts{Cause: HookCleanup, Data: "bound"}, keep("bound")},
		"a hook's policy spares the kept":  {Facts{Cause: HookCleanup, Options: options{Delete: never}}, keep("Delete=false")},
		"a hook's data goes with the word": {Facts{Cause: HookCleanup, Data: "bound", ByHand: true}, Verdict{}},
	} {
		if got := Decide(c.facts); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestNothingIsLostWithoutAPersonsWord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		maybe := func(name string) string { return rapid.SampledFrom([]string{"", "", name}).Draw(t, name) }
		consent := rapid.SampledFrom([]directive.Consent{directive.Allowed, directive.Allowed, directive.Never, directive.Confirm})
		f := Facts{
			Cause: Cause(rapid.IntRange(0, int(HookCleanup)).Draw(t, "cause")), Ref: rapid.SampledFrom([]v1alpha1.ObjectRef{{}, namespace, crd}).Draw(t, "ref"),
			Options:   directive.Options{Prune: consent.Draw(t, "prune"), Delete: consent.Draw(t, "delete")},
			Successor: maybe("successor"), Doubt: maybe("doubt"), Data: maybe("data"), Contents: maybe("contents"), HoldsWaiting: maybe("waiting"),
			ByHand: maybe("by hand") != "", Confirmed: maybe("confirmed") != "", Released: maybe("released") != "",
		}
		unasked := f.Data != "" && !f.ByHand || f.Contents != "" || f.Doubt != "" && f.Cause <= AppDeletion
		v := Decide(f)
		if v.Action == Delete && (f.Successor != "" || f.Released || f.HoldsWaiting != "" || unasked && !f.Confirmed) {
			t.Fatalf("deleted: %+v", f)
		}
		if v.Action != Delete && v.Reason == "" {
			t.Fatalf("%+v gives no reason for %+v", f, v)
		}
	})
}

func TestClaimTemplate(t *testing.T) {
	for claim, want := range map[string]string{"data-db-0": "data", "my-data-db-12": "my-data", "data-db-": "", "data-db": "", "data-db2-0": "", "db-0": ""} {
		if got, ok := ClaimTemplate(claim, "db"); ok != (want != "") || ok && got != want {
			t.Errorf("%s: got %q, %v", claim, got, ok)
		}
	}
}
