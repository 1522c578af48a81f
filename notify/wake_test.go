package notify_test

import (
	"testing"
	"time"

	"claude-rc/notify"
)

func TestLoopsThatBeganApartWakeTogether(t *testing.T) {
	midnight := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct{ began, interval, wakes time.Duration }{
		{100 * time.Millisecond, 9 * time.Second, 9 * time.Second},
		{6 * time.Second, 3 * time.Second, 9 * time.Second},
		{8999 * time.Millisecond, 3 * time.Second, 9 * time.Second},
		{9 * time.Second, 9 * time.Second, 18 * time.Second},
	} {
		if wakes := c.began + notify.UntilMultiple(midnight.Add(c.began), c.interval); wakes != c.wakes {
			t.Errorf("from %v, every %v: wakes at %v, want %v", c.began, c.interval, wakes, c.wakes)
		}
	}
}
