package notify

import (
	"math/rand/v2"
	"time"
)

// wakePhase keeps processes from waking together, and so from racing for what they share.
var wakePhase = rand.N(time.Hour)

// UntilWake returns how long a loop that runs once in each interval is to sleep, which is at
// most that interval. Waking costs an idle process more than its work does, so its loops
// all sleep by this, with intervals that are multiples of 3 s, and wake together.
func UntilWake(now time.Time, interval time.Duration) time.Duration {
	now = now.Add(wakePhase)
	return now.Truncate(interval).Add(interval).Sub(now)
}
