package notify

import (
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/gofrs/flock"
)

const (
	// patrolInterval is how often a courier looks for what another process has left.
	patrolInterval = 15 * time.Second
	// lockRetry is how soon it tries again while another process is sending.
	lockRetry  = 200 * time.Millisecond
	maxBackoff = time.Minute
)

// A courier delivers one channel's queue. Across processes, a lock on the
// destination lets one courier send at a time, and goes with a killed process.
type courier struct {
	outbox      *Outbox
	channel     Channel
	destination string
	wake        chan struct{}
	backoff     *backoff.ExponentialBackOff
	reported    bool // its final failure has been, since it last worked

	mu         sync.Mutex
	unrecorded []outcome // sent or refused while the disk was failing
	declined   []int64   // other processes' alerts, which the service has refused from us
	stuckOn    string    // the error of the last attempt, if it is to be made again
}

func newCourier(o *Outbox, c Channel) *courier {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = o.FirstRetry, maxBackoff
	return &courier{outbox: o, channel: c, destination: c.fingerprint(), wake: make(chan struct{}, 1), backoff: pauses}
}

func (c *courier) rouse() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *courier) run(ctx context.Context) {
	for ctx.Err() == nil {
		pause := patrolInterval
		Guard(c.outbox.Log, func() { pause = c.drain(ctx) })
		select {
		case <-ctx.Done():
		case <-c.wake:
		case <-time.After(pause):
		}
	}
}

// drain sends until the queue is empty or stuck, and returns how long to pause.
func (c *courier) drain(ctx context.Context) time.Duration {
	c.recordAgain()
	if _, queue := c.queue(1); len(queue) == 0 {
		return patrolInterval
	}
	// If the lock cannot even be made, a duplicate is better than silence.
	lock := flock.New(filepath.Join(c.outbox.LockDir, "outbox-"+c.destination+".lock"))
	if locked, err := lock.TryLock(); !locked && err == nil {
		return lockRetry
	}
	defer lock.Close()

	for ctx.Err() == nil {
		store, queue := c.queue(1)
		if len(queue) == 0 {
			break
		}
		now := c.outbox.Now()
		if now.Sub(queue[0].Time) > backlogAfter {
			if store, queue = c.queue(maxBatch); len(queue) == 0 {
				break
			}
		}
		if pause := c.deliver(ctx, store, queue, now); pause > 0 {
			return pause
		}
	}
	return patrolInterval
}

// deliver makes one attempt at the head of a queue, and returns how long to pause.
func (c *courier) deliver(ctx context.Context, store *Store, queue []parcel, now time.Time) time.Duration {
	if dead := olderThan(queue, now, lifetime); len(dead) > 0 {
		c.record(store, outcome{alerts: ids(dead), state: Failed, cause: expired})
		return 0
	}
	if wait := queue[0].notBefore.Sub(now); wait > 0 {
		return min(wait, patrolInterval)
	}

	envelope, covered := pack(queue, now)
	c.address(store, envelope, covered)
	failure := c.channel.Send(ctx, envelope)
	result := outcome{alerts: ids(covered), state: Sent, receipt: envelope.Receipt}
	var pause time.Duration
	switch {
	case failure == nil:
		result.late, c.reported = now.Sub(covered[0].Time) > lateAfter, false
		c.backoff.Reset()
	case ctx.Err() != nil:
		return lockRetry
	case failure.Final:
		result.state, result.cause = Failed, failure.Cause
		result.alerts = c.declineOthers(store, result)
		if !c.reported && envelope.Kind != Test && envelope.Reason != ReasonChannel {
			c.reported = true
			c.outbox.reportFailure(c.channel, envelope.Alert, failure.Cause)
		}
	default:
		result.state, result.cause = Queued, failure.Cause
		result.notBefore = c.outbox.Now().Add(failure.RetryAfter)
		pause = max(failure.RetryAfter, c.backoff.NextBackOff())
	}
	c.outbox.Log.Info("delivery", "channel", c.channel.Name, "alerts", result.alerts, "state", result.state, "error", result.cause)
	c.record(store, result)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stuckOn = ""; result.state == Queued {
		c.stuckOn = result.cause
	}
	return pause
}

// declineOthers returns those of the refused alerts that are this process's own. The
// rest stay queued, and we pass them by: another process may have a newer token.
func (c *courier) declineOthers(store *Store, refusal outcome) (own []int64) {
	others := outcome{state: Queued, cause: refusal.cause}
	for _, id := range refusal.alerts {
		if store.inMemory() || c.outbox.hasPosted(id) {
			own = append(own, id)
		} else {
			others.alerts = append(others.alerts, id)
		}
	}
	if others.alerts != nil {
		c.record(store, others)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.declined = append(c.declined, others.alerts...)
	}
	return own
}

// address links a message to the earlier ones of its incidents.
func (c *courier) address(store *Store, e *Envelope, covered []parcel) {
	done := map[string]bool{"": true}
	for _, p := range covered {
		if done[p.Incident] {
			continue
		}
		done[p.Incident] = true
		if thread, _ := store.thread(c.destination, p.Incident); len(thread) > 0 {
			e.Supersedes = append(e.Supersedes, thread[len(thread)-1])
			if p.Incident == e.Incident {
				e.Thread = thread[0].Receipt
			}
		}
	}
}

func ids(parcels []parcel) []int64 {
	all := make([]int64, len(parcels))
	for i, p := range parcels {
		all[i] = p.ID
	}
	return all
}

// queue returns the store that holds the oldest undelivered alert, and the start of its queue.
func (c *courier) queue(limit int) (from *Store, oldest []parcel) {
	for _, store := range c.outbox.stores() {
		if queue := c.queueIn(store, limit); len(queue) > 0 && (from == nil || queue[0].Time.Before(oldest[0].Time)) {
			from, oldest = store, queue
		}
	}
	return from, oldest
}

func (c *courier) queueIn(store *Store, limit int) []parcel {
	c.mu.Lock()
	handled := slices.Clone(c.declined)
	for _, o := range c.unrecorded {
		handled = append(handled, o.alerts...)
	}
	c.mu.Unlock()
	if store.inMemory() {
		handled = nil
	}
	queue, err := store.queued(c.destination, limit+len(handled))
	if err != nil {
		c.outbox.storeFailed(err)
	}
	return slices.DeleteFunc(queue, func(p parcel) bool { return slices.Contains(handled, p.ID) })
}

// record keeps in memory what the disk will not take, so that nothing is sent in a loop.
func (c *courier) record(store *Store, o outcome) {
	if err := store.record(c.destination, o); err != nil && o.state != Queued {
		c.outbox.Log.Warn("cannot record a delivery", "error", err)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.unrecorded = append(c.unrecorded, o)
	}
}

func (c *courier) recordAgain() {
	// Only this goroutine changes the list, and the lock must not wait on the disk.
	for len(c.unrecorded) > 0 && c.outbox.stores()[0].record(c.destination, c.unrecorded[0]) == nil {
		c.mu.Lock()
		c.unrecorded = c.unrecorded[1:]
		c.mu.Unlock()
	}
}
