package notify

import "time"

// UntilMultiple returns the time until the clock next shows a multiple of an interval.
// Waking costs an idle process more than its work does, so its loops all wait by this,
// with intervals that are multiples of one another, and wake together.
func UntilMultiple(now time.Time, interval time.Duration) time.Duration {
	return now.Truncate(interval).Add(interval).Sub(now)
}
