package notify_test

import (
	"testing"
	"time"

	"claude-rc/notify"
)

func TestLoopsThatBeganApartWakeTogether(t *testing.T) {
	const short, long = 3 * time.Second, 9 * time.Second
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	wake := now.Add(notify.UntilWake(now, long))
	for _, c := range []struct {
		began          time.Time
		interval, want time.Duration
	}{
		{wake.Add(-time.Millisecond), short, time.Millisecond},
		{wake.Add(-short), short, short},
		{wake.Add(-4 * time.Second), short, time.Second},
		{wake.Add(-4 * time.Second), long, 4 * time.Second},
		{wake, long, long},
	} {
		if got := notify.UntilWake(c.began, c.interval); got != c.want {
			t.Errorf("%v before a wake, every %v: sleeps %v, want %v", wake.Sub(c.began), c.interval, got, c.want)
		}
	}
}
