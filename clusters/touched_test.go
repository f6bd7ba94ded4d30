package clusters

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestAppsThatComeAndGoAreForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const pace = touchedFor * 2 / 3
		c := &Cluster{subscribers: map[*func(string)]struct{}{}}
		for i := range 100 {
			c.publish(fmt.Sprint("previews/pr-", i))
			c.publish("shop/web")
			time.Sleep(pace)
		}
		if held := len(c.touched.at); held > 5 {
			t.Errorf("%d apps are held", held)
		}
		var told []string
		c.Subscribe(t.Context(), func(app string) { told = append(told, app) })
		if slices.Sort(told); !slices.Equal(told, []string{"previews/pr-99", "shop/web"}) {
			t.Errorf("a new subscriber is told of %v", told)
		}
	})
}
