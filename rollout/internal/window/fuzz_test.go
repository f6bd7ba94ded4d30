package window

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/robfig/cron/v3"

	"flotilla.dev/flotilla/api/v1alpha1"
)

// The reference asks of every minute on the wall clock whether a window starts then.
func FuzzNextOpenIsTheFirstOpenMinute(f *testing.F) {
	f.Add("0 22 * * 1-5", "*/20 * * * *", uint8(200), uint8(5), uint8(1), uint32(29_578_900))
	f.Add("@daily", "30 2 29 2,3 *", uint8(60), uint8(90), uint8(2), uint32(0))
	f.Add("", "0 0 31 2 *", uint8(0), uint8(0), uint8(0), uint32(0))
	f.Fuzz(func(t *testing.T, allow, deny string, allowMinutes, denyMinutes, zone uint8, minute uint32) {
		in := []string{"", "Europe/Paris", "Australia/Lord_Howe", "Asia/Kathmandu"}[zone%4]
		calendar, err := Parse([]v1alpha1.Window{
			{Kind: v1alpha1.WindowAllow, Schedule: allow, Duration: v1alpha1.Duration(fmt.Sprint(allowMinutes, "m")), TimeZone: in},
			{Kind: v1alpha1.WindowDeny, Schedule: deny, Duration: v1alpha1.Duration(fmt.Sprint(denyMinutes, "m")), TimeZone: in},
		})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "[") {
				t.Errorf("the error names no window: %v", err)
			}
			return
		}
		holds := func(w window, at time.Time) bool {
			local := at.In(w.zone)
			wall := time.Date(local.Year(), local.Month(), local.Day(), local.Hour(), local.Minute(), 0, 0, time.UTC)
			for back := time.Duration(0); back < w.length; back += time.Minute {
				if startsAt(w.schedule.(*cron.SpecSchedule), wall.Add(-back)) {
					return true
				}
			}
			return false
		}
		open := func(at time.Time) bool { return holds(calendar[0], at) && !holds(calendar[1], at) }
		now := time.Date(2026, 1, 1, 0, int(minute%(2*366*24*60)), 0, 0, time.UTC)
		got := calendar.NextOpen(now)
		if !got.IsZero() && (got.Before(now) || !open(got)) {
			t.Fatalf("at %v, got %v, when it is closed", now, got)
		}
		for at := now; !at.Equal(got) && at.Sub(now) < 6*time.Hour; at = at.Add(time.Minute) {
			if open(at) {
				t.Fatalf("at %v, got %v, but it is open at %v", now, got, at)
			}
		}
	})
}

func startsAt(s *cron.SpecSchedule, wall time.Time) bool {
	const star = 63
	has := func(set uint64, n int) bool { return set&(1<<n) != 0 }
	date, weekday := has(s.Dom, wall.Day()), has(s.Dow, int(wall.Weekday()))
	day := date && weekday || (date || weekday) && !has(s.Dom|s.Dow, star)
	return day && has(s.Month, int(wall.Month())) && has(s.Hour, wall.Hour()) && has(s.Minute, wall.Minute())
}
