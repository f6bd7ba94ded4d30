package mark

import "testing"

func FuzzAMarkSurvivesItsSpelling(f *testing.F) {
	f.Add("1 hub shop/web 7 apps/Deployment/shop/web")
	f.Add("1 hub shop/web 1 /ClusterRole//a name/with all")
	f.Add("2 hub shop/web 7 a/b/c/d")
	f.Fuzz(func(t *testing.T, value string) {
		m, ok := Parse(value)
		if again, okAgain := Parse(m.String()); ok && (!okAgain || again != m || value[:2] != format+" ") || !ok && m != (Mark{}) {
			t.Errorf("got %+v, %v, and then %+v, %v", m, ok, again, okAgain)
		}
	})
}
