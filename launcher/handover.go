package launcher

import (
	"io"
	"time"
)

// handOverAfter is how long a write may block before its goroutine is replaced.
const handOverAfter = 100 * time.Millisecond

// writeOrHandOver lets the goroutine that has read some bytes write them itself.
// Passing them to another would cost a wake-up for each key, which is most of a
// relay's latency. If the write blocks, a successor takes over the reading, and
// the caller is no longer on duty. A reader that has gone takes everything.
func writeOrHandOver(to io.Writer, data []byte, successor func()) (onDuty bool) {
	relief := time.AfterFunc(handOverAfter, successor)
	_, _ = to.Write(data)
	return relief.Stop()
}

// nudge wakes whoever waits on a channel with room for one, now or next.
func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
