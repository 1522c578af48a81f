package launcher

import "time"

const (
	// MaxRestarts is how many automatic restarts in a row are tried before giving up.
	MaxRestarts = 5
	// retryFactor times the longest back-off is the pause between tries after giving up.
	retryFactor = 15
)

// Budget is the policy for automatic restarts: how long to wait, and when to stop.
type Budget struct {
	MaxBackoff time.Duration
	used       int
}

// Spent reports whether it is time to give up.
func (b *Budget) Spent() bool { return b.used >= MaxRestarts }

// Take counts a restart and returns the pause to make before it.
func (b *Budget) Take() time.Duration {
	if b.Spent() {
		return retryFactor * b.MaxBackoff
	}
	sixtieths := [MaxRestarts]time.Duration{0, 1, 4, 15, 60}
	b.used++
	return b.MaxBackoff * sixtieths[b.used-1] / 60
}

// Restore takes one restart off the count.
func (b *Budget) Restore() { b.used = max(0, b.used-1) }

// Reset starts the count again.
func (b *Budget) Reset() { b.used = 0 }
