package notify

import (
	"cmp"
	"context"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// ReasonChannel is the reason of an alert about a channel, and not about a session.
const ReasonChannel = "channel"

// OutboxConfig describes an outbox.
type OutboxConfig struct {
	Store    *Store // nil if the history cannot be opened
	LockDir  string
	Channels []Channel
	Keep     time.Duration // how long alerts stay in the history; 0 is for ever
	Quiet    QuietHours
	Log      *slog.Logger

	Now        func() time.Time // time.Now if nil
	FirstRetry time.Duration    // a second if 0

	// Open, if set, is tried from time to time for as long as Store is nil.
	Open func() (*Store, error)
}

// An Outbox takes alerts without ever making its caller wait, and sees them
// delivered. While the disk fails it queues in memory, and saves that afterwards.
type Outbox struct {
	OutboxConfig
	senders    []*sender
	journal    journal
	incidents  openIncidents
	posted     signal
	closed     chan struct{}
	saveFailed atomic.Bool

	mu sync.Mutex // guards Store
}

// NewOutbox returns an outbox, which owns the store from now on. Nothing is sent until Run.
func NewOutbox(config OutboxConfig) *Outbox {
	if config.Now == nil {
		config.Now = time.Now
	}
	config.FirstRetry = cmp.Or(config.FirstRetry, time.Second)
	o := &Outbox{OutboxConfig: config, incidents: openIncidents{onlyAsked: map[string]bool{}}, posted: newSignal(), closed: make(chan struct{})}
	for _, c := range config.Channels {
		o.senders = append(o.senders, newSender(o, c))
	}
	go o.keepSaving()
	if o.Store == nil && o.Open != nil {
		go o.keepOpening()
	}
	return o
}

// Post hands over an alert and returns at once.
func (o *Outbox) Post(a Alert) {
	o.journal.add(a, o.channelsFor(a))
	o.posted.raise()
}

// Add is Post for a caller that can wait until the alert is stored.
func (o *Outbox) Add(a Alert) { o.add(o.channelsFor(a), a) }

func (o *Outbox) add(channels []Channel, a Alert) *entry {
	e := o.journal.add(a, channels)
	o.save()
	o.posted.raise()
	return e
}

// keepSaving saves each alert as it is posted, and tries again until the history has it all.
func (o *Outbox) keepSaving() {
	for pause := idleInterval; ; {
		select {
		case <-o.closed:
			return
		case <-o.posted:
			pause = time.Second
		case <-time.After(UntilWake(time.Now(), pause)):
			pause = min(2*pause, idleInterval)
		}
		Guard(o.Log, func() {
			o.save()
			if open := o.journal.refresh(o.History(), o.Now()); !open {
				pause = idleInterval
			}
			if len(o.journal.snapshots((*entry).lacksOffer)) > 0 {
				o.wakeSenders()
			}
		})
	}
}

// keepOpening runs apart from saving, since a try can wait for a lock and alerts must not.
func (o *Outbox) keepOpening() {
	for pause := time.Second; ; pause = min(2*pause, idleInterval) {
		select {
		case <-o.closed:
			return
		case <-time.After(pause):
		}
		if store, err := o.Open(); err == nil {
			o.mu.Lock()
			defer o.mu.Unlock()
			if o.Store = store; o.isClosed() {
				_ = store.Close()
			}
			o.posted.raise()
			return
		}
	}
}

// save brings the history up to date with the journal, and wakes the senders if there is news.
func (o *Outbox) save() {
	released, err := o.journal.save(o.renew(nil))
	if IsDamaged(err) {
		var more []Alert
		more, err = o.journal.save(o.renew(err))
		released = append(released, more...)
	}
	if len(released) > 0 {
		o.wakeSenders()
	}
	for _, a := range released {
		o.Log.Info("alert", "kind", a.Kind, "incident", a.Incident, "project", a.Project, "reason", a.Reason, "text", a.Body)
	}
	if failedBefore := o.saveFailed.Swap(err != nil); err != nil && !failedBefore {
		o.Log.Warn("cannot write the history; alerts are kept in memory until that is possible", "error", err)
	}
}

// renew returns the history, after replacing it if its file is damaged or gone.
func (o *Outbox) renew(failure error) *Store {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.Store == nil || o.isClosed() {
		return o.Store
	}
	renewed, err := o.Store.Renew(failure)
	if err != nil {
		o.Log.Warn("cannot renew the history", "error", err)
	}
	if renewed != o.Store {
		o.Store = renewed
		o.posted.raise()
		if renewed.SetAside != "" {
			o.Log.Warn("the history was damaged and has been set aside", "path", renewed.SetAside)
		}
	}
	return renewed
}

func (o *Outbox) storeFailed(err error) {
	o.Log.Warn("cannot read the history", "error", err)
	o.renew(err)
}

// History returns the store on disk, or nil if there is none.
func (o *Outbox) History() *Store {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.Store
}

// List reads the history. Without one, it reads this process's own alerts.
func (o *Outbox) List(q Query) ([]Alert, error) {
	if store := o.renew(nil); store != nil {
		return store.List(q)
	}
	return o.journal.list(q)
}

func (o *Outbox) wakeSenders() {
	for _, s := range o.senders {
		s.wake.raise()
	}
}

const (
	// pruneDelay keeps pruning out of start-up.
	pruneDelay    = 2 * time.Second
	pruneInterval = 6 * time.Hour
)

// Run delivers, and prunes the history, until ctx is done. It may be run again afterwards.
func (o *Outbox) Run(ctx context.Context) {
	var senders sync.WaitGroup
	defer senders.Wait()
	for _, s := range o.senders {
		senders.Go(func() { s.run(ctx) })
	}
	for pause := pruneDelay; ; pause = pruneInterval {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		if store := o.History(); store != nil {
			if err := store.Prune(o.Now(), o.Keep); err != nil {
				o.storeFailed(err)
			}
		}
	}
}

// Close saves what it can, and closes the history.
func (o *Outbox) Close() error {
	o.save()
	close(o.closed)
	if store := o.History(); store != nil {
		return store.Close()
	}
	return nil
}

func (o *Outbox) isClosed() bool {
	select {
	case <-o.closed:
		return true
	default:
		return false
	}
}

// Guard runs work, and logs a panic in place of ending the process that holds the user's terminal.
func Guard(log *slog.Logger, work func()) {
	defer func() {
		if failure := recover(); failure != nil {
			log.Error("panic", "value", failure, "stack", string(debug.Stack()))
		}
	}()
	work()
}
