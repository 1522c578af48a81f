package session

import (
	"time"

	"claude-rc/launcher"
	"claude-rc/watch"
)

const (
	// healthyPerCure is how much healthy time takes one cure off the count.
	healthyPerCure = 30 * time.Minute
	// A session at work counts as healthy for this long after its last progress.
	healthyAfterProgress = 2 * time.Minute
	// longestLook bounds the time that one look can vouch for.
	longestLook = 5 * time.Second
)

// cureCount bounds every loop of restarts and ended steps. Only the user and healthy
// time lower it. A reply proves nothing, since a cure can bring one each time.
type cureCount struct {
	launcher.Budget
	healthy time.Duration
}

func (c *cureCount) reset() {
	c.Reset()
	c.healthy = 0
}

// take counts a cure, and returns the pause to make before a restart.
func (c *cureCount) take() time.Duration {
	c.healthy = 0
	return c.Take()
}

func (c *cureCount) addHealthy(d time.Duration) {
	if c.healthy += min(d, longestLook); c.healthy >= healthyPerCure {
		c.healthy = 0
		c.Restore()
	}
}

// healthy reports whether the session was well at the last judgement.
func (s *Session) healthy() bool {
	return s.state.name == watching && s.work.Action == watch.Leave && s.link.Drop == watch.NoDrop &&
		(s.memory.Last().BetweenTurns() || s.memory.SinceProgress() < healthyAfterProgress)
}
