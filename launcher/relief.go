package launcher

import (
	"io"
	"sync/atomic"
	"time"
)

// reliefAfter is the longest that a write may block before its goroutine is replaced.
const reliefAfter = drainWait / 2

// A relief lets the goroutine that has read some bytes write them itself. Passing
// them to another would cost a wake-up for each key, which is most of a relay's
// latency. It serves one write at a time.
type relief struct {
	successor atomic.Pointer[func()] // set during a write
	armed     atomic.Bool
}

// write reports false if the write took so long that successor has been started,
// to take over the caller's reading. A reader that has gone takes everything.
func (r *relief) write(to io.Writer, data []byte, successor func()) (onDuty bool) {
	r.successor.Store(&successor)
	if r.armed.CompareAndSwap(false, true) {
		time.AfterFunc(reliefAfter, r.relieve)
	}
	_, _ = to.Write(data)
	return r.successor.CompareAndSwap(&successor, nil)
}

// relieve may catch a write that has only just begun. That does no harm, and a
// timer for each write would wake the scheduler each time.
func (r *relief) relieve() {
	r.armed.Store(false)
	if successor := r.successor.Swap(nil); successor != nil {
		(*successor)()
	}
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
