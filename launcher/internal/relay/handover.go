package relay

import (
	"io"
	"sync/atomic"
	"time"
)

// HandoverAfter is the longest that a write may block before another goroutine takes over the reading.
const HandoverAfter = 250 * time.Millisecond

// A Handover lets the goroutine that has read some bytes write them itself, and
// replaces that goroutine if the write blocks. Passing the bytes to a writer would
// cost a wake-up for each key, which is most of a relay's latency. It serves one
// write at a time.
type Handover struct {
	successor atomic.Pointer[func()] // set during a write
	armed     atomic.Bool
}

// Write writes data and ignores errors. If that takes too long, successor is started
// to go on with the caller's reading, and Write reports false.
func (h *Handover) Write(to io.Writer, data []byte, successor func()) (stillReader bool) {
	h.successor.Store(&successor)
	if h.armed.CompareAndSwap(false, true) {
		time.AfterFunc(HandoverAfter, h.handOver)
	}
	_, _ = to.Write(data)
	return h.successor.CompareAndSwap(&successor, nil)
}

// handOver may catch a write that has only just begun. That does no harm, and a
// timer for each write would wake the scheduler each time.
func (h *Handover) handOver() {
	h.armed.Store(false)
	if successor := h.successor.Swap(nil); successor != nil {
		(*successor)()
	}
}

// Wake wakes whoever waits, now or next, on a channel that has room for one value.
func Wake(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Closed reports whether a channel on which nothing is sent has been closed.
func Closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
