package dashboard_test

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"flotilla.dev/flotilla/api/v1alpha1"
	"flotilla.dev/flotilla/test/e2e"
	"flotilla.dev/flotilla/test/sandbox"
	"flotilla.dev/flotilla/test/sandbox/gitserver"
)

func TestTheDialogsOfASuspendedSetSayWhatThenHappens(t *testing.T) {
	t.Parallel()
	b, e := newBrowser(t), e2e.New(t, "member")
	address := "https://" + e.Start(1)[0].HTTPAddress
	user, token := account(e, "sre", reads, shards, looks, steers, brakes, operates)
	commit := func(tag string) string {
		return e.Commit(gitserver.Files{"chart/Chart.yaml": chart("1")["chart/Chart.yaml"], "chart/templates/web.yaml": "--- " + deployment(`"{{ .Release.Name }}"`, "web:"+tag)})
	}
	devRuns := func(image string) {
		t.Helper()
		e2e.Await(e, e.Member("member"), "shop-dev", "runs "+image, func(d *appsv1.Deployment) bool { return d.Spec.Template.Spec.Containers[0].Image == image })
	}
	first := commit("1")
	e.Apply(shop)
	page := address + "/sets/" + e.Namespace + "/shop"
	b.phone()
	b.signIn(page, token)
	b.see("#standing", "approval")
	b.fits("approval-phone", "[data-action=Approve]")
	b.act("Approve", "")
	r1 := e.AwaitRollout("shop", first).Status.Release
	b.laptop()

	b.click("[data-action=Suspend]")
	b.fill("dialog [name=reason]", "   ")
	b.await("document.querySelector('dialog form').checkValidity()", "false")
	e2e.Must(t, ask(t, address+"/api/v1/sets/"+e.Namespace+"/shop/actions", `{"action": "Suspend", "reason": "  "}`, "Authorization: Bearer "+token).is(400, "needs a reason"))
	b.fill("dialog [name=reason]", "incident")
	b.fill("dialog [name=for]", "4h")
	b.confirm()
	b.see(".subtitle", "given to 2 of 2 apps")
	b.see("#standing", "until")
	b.await("/\\d\\dT\\d\\d:\\d\\d:\\d\\dZ|proved by 0/.test(document.body.innerText)", "false")
	e.AwaitApp("shop-dev", "is suspended", func(app *v1alpha1.FleetApp) bool { return app.Status.OnResume != nil })

	// Nothing has polled this commit when the previews are asked for.
	commit("2")
	e2e.WantText(t, e.CLI("resume", "set", "shop", "--dry-run"), "release r2-", "would start on 1 app at once")
	commit("3")
	b.click("[data-action=Unsuspend]")
	b.see("#writes", "release r3-", "shop-dev: would take release r3-")
	b.shoot("lift")
	e.CLI("suspend", "set", "shop", "--reason", "a colleague's")
	b.click("#confirm")
	b.see("dialog [role=alert]", "still suspended", "a colleague's")
	b.click("#close")
	b.see(".timeline", "Suspend by "+user, "Suspend by "+sandbox.UserAdmin, "The suspension by "+user+" was lifted by "+user)
	devRuns("web:1")
	b.click("[data-action=Unsuspend]")
	b.see("#lifted", "a colleague's")
	b.confirm()
	devRuns("web:3")
	r3 := e.AwaitSet("shop", "waits for prod", func(s *v1alpha1.FleetSet) bool {
		return s.Status.WaitingFor != nil && s.Status.WaitingFor.Reason == v1alpha1.WaitApproval
	}).Status.Release

	b.click("[data-action=Approve]")
	b.see("dialog", "Change the apps", "sandbox", "Deployment", "shop-prod")
	b.see("dialog .removed", "web:1")
	b.see("dialog .added", "web:3")
	b.shoot("approve")
	b.click("#close")
	b.click(".list a[href$=shop-prod]")
	b.click("#compare")
	b.see("#sync-diff", "would change nothing")
	b.see("#waiting-diff", r3, "-      - image: web:1", "+      - image: web:3")
	b.shoot("waiting")

	b.press("gv")
	b.see(".versions", "dev\n\nr3", "web:3", "prod\n\nr1")
	b.shoot("versions")
	b.open(page)
	b.click("[data-action=Rollback]")
	b.see("#effect", "from "+r3+" to "+r1)
	e.CLI("suspend", "set", "shop", "--reason", "again")
	e.AwaitApp("shop-dev", "is suspended", func(app *v1alpha1.FleetApp) bool { return app.Status.OnResume != nil })
	b.see("#effect", "from "+r3+" to "+r1, "waits for the resume")
	b.confirm()
	b.see("#standing", "waits for the resume of app shop-dev")
	b.await("document.querySelector('h1').innerText.concat(document.querySelector('#standing').innerText).toLowerCase().includes('rolled back')", "false")
	b.click("[data-action=Unsuspend]")
	b.see("#writes", "shop-dev: a sync of release "+r1+" would start")
	b.confirm()
	devRuns("web:1")
	b.press("gr")
	b.see(".rollout", "back on "+r1, "r3 rolled back")

	b.open(page)
	b.click("[data-action=Retry]")
	b.see("#effect", "Release "+r3+", which was rolled back, goes out again")
	b.confirm()
	b.see(".timeline", "Retry "+r3+" by", "Rollback "+r3+" to "+r1)
	devRuns("web:3")

	// Someone who cannot tell which replicas run still suspends, and is warned.
	_, token = account(e, "no-leases", reads, brakes)
	e2e.Must(t, ask(t, address+"/api/v1/sets/"+e.Namespace+"/shop/actions", `{"action": "Suspend", "reason": "fire"}`, "Authorization: Bearer "+token).is(200, "created, but is not confirmed"))
}
