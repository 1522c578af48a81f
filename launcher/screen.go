package launcher

import (
	"errors"
	"time"
)

const (
	// The screen has settled once there has been no output for settleTime.
	settleTime  = 150 * time.Millisecond
	repaintHold = time.Second
)

// Snapshot returns what a run has drawn, as lines of plain text, or "" once the run
// is over. It neither waits nor disturbs Claude, so it may catch a frame half drawn.
func (l *Launcher) Snapshot(run int) string {
	if c := l.current(run); c != nil {
		return c.display.text()
	}
	return ""
}

// Screen is like Snapshot, but first lets the screen settle, which can take a second.
func (l *Launcher) Screen(run int) (string, error) {
	c := l.current(run)
	if c == nil || !l.config.KeepScreen {
		return "", errors.New("there is no screen: Claude is not running")
	}
	c.settle()
	return c.display.text(), nil
}

// settle waits for a pause in the output. It gives up soon, since a spinner never pauses.
func (c *child) settle() {
	for range 4 {
		before := c.output.Load()
		if time.Sleep(settleTime); c.output.Load() == before {
			break
		}
	}
	c.resizing.Lock() // A probe must not be holding the pty at another size.
	defer c.resizing.Unlock()
}
