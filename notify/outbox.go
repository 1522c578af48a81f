package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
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
	Log      *slog.Logger

	Now        func() time.Time // time.Now if nil
	FirstRetry time.Duration    // a second if 0
}

// An Outbox takes alerts without ever making its caller wait, and sees them
// delivered. When the disk fails it queues in memory.
type Outbox struct {
	OutboxConfig
	couriers []*courier
	intake   chan Alert
	unstored atomic.Int64
	closed   chan struct{}

	mu     sync.Mutex // guards Store too
	spare  *Store
	posted []int64 // the ids of the latest alerts that this process has stored
}

// intakeSize is how many alerts can wait for a disk that hangs.
const intakeSize = 256

// NewOutbox returns an outbox, which owns the store from now on. Nothing is sent until Run.
func NewOutbox(config OutboxConfig) *Outbox {
	if config.Now == nil {
		config.Now = time.Now
	}
	config.FirstRetry = cmp.Or(config.FirstRetry, time.Second)
	o := &Outbox{OutboxConfig: config, intake: make(chan Alert, intakeSize), closed: make(chan struct{})}
	for _, c := range config.Channels {
		o.couriers = append(o.couriers, newCourier(o, c))
	}
	go o.takeIn()
	return o
}

// Post hands over an alert and returns at once.
func (o *Outbox) Post(a Alert) {
	o.unstored.Add(1)
	select {
	case o.intake <- a:
	default:
		o.unstored.Add(-1)
		_, _ = o.addToSpare(o.channelsFor(a), a)
	}
}

func (o *Outbox) takeIn() {
	for {
		select {
		case a := <-o.intake:
			Guard(o.Log, func() { o.Add(a) })
			o.unstored.Add(-1)
		case <-o.closed:
			return
		}
	}
}

// Add is Post for a caller that can wait until the alert is stored.
func (o *Outbox) Add(a Alert) { o.add(o.channelsFor(a), a) }

func (o *Outbox) channelsFor(a Alert) []Channel {
	if a.level() == LevelRecord {
		return nil
	}
	return o.Channels
}

func (o *Outbox) add(channels []Channel, a Alert) (*Store, int64) {
	o.Log.Info("alert", "kind", a.Kind, "incident", a.Incident, "project", a.Project, "reason", a.Reason, "text", a.Body)
	var err error
	for range 2 { // the second try is for the successor of a damaged file
		store := o.renew(err)
		if store == nil {
			break
		}
		var id int64
		if id, err = store.Add(channels, a); err == nil {
			o.mu.Lock()
			o.posted = append(o.posted[max(0, len(o.posted)-maxBatch):], id)
			o.mu.Unlock()
			o.rouse()
			return store, id
		} else if !IsDamaged(err) {
			break
		}
	}
	if err != nil {
		o.Log.Warn("cannot store an alert; it is queued in memory", "error", err)
	}
	return o.addToSpare(channels, a)
}

func (o *Outbox) hasPosted(id int64) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Contains(o.posted, id)
}

func (o *Outbox) addToSpare(channels []Channel, a Alert) (store *Store, id int64) {
	defer o.rouse()
	o.mu.Lock()
	defer o.mu.Unlock()
	var err error
	if o.spare == nil {
		o.spare, err = openDatabase(":memory:")
	}
	if err == nil {
		id, err = o.spare.Add(channels, a)
	}
	if err != nil {
		o.Log.Error("cannot queue an alert", "error", err)
	}
	return o.spare, id
}

// renew returns the store on disk, after replacing it if that is called for.
func (o *Outbox) renew(failure error) *Store {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.Store == nil {
		return nil
	}
	renewed, err := o.Store.Renew(failure)
	if err != nil {
		o.Log.Warn("cannot renew the history", "error", err)
	}
	if renewed != o.Store && renewed.SetAside != "" {
		o.Log.Warn("the history was damaged and has been set aside", "path", renewed.SetAside)
	}
	o.Store = renewed
	return renewed
}

func (o *Outbox) storeFailed(err error) {
	o.Log.Warn("cannot read the history", "error", err)
	o.renew(err)
}

// stores returns the one on disk, then the one in memory, where they exist.
func (o *Outbox) stores() []*Store {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.DeleteFunc([]*Store{o.Store, o.spare}, func(s *Store) bool { return s == nil })
}

// History returns the store on disk, or nil if there is none.
func (o *Outbox) History() *Store {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.Store
}

// List reads the history.
func (o *Outbox) List(q Query) ([]Alert, error) {
	if stores := o.stores(); len(stores) > 0 {
		return stores[0].List(q)
	}
	return nil, nil
}

func (o *Outbox) rouse() {
	for _, c := range o.couriers {
		c.rouse()
	}
}

// reportFailure tells the other channels that one has refused an alert for good.
func (o *Outbox) reportFailure(broken Channel, refused Alert, cause string) {
	others := slices.DeleteFunc(slices.Clone(o.Channels), func(c Channel) bool { return c.Name == broken.Name })
	o.add(others, Alert{
		Time: o.Now(), Kind: Blocked, Reason: ReasonChannel, Incident: NewID(), Project: refused.Project, Host: refused.Host,
		Title: fmt.Sprintf("Alerts to %s are failing on %s", broken.Name, refused.Host),
		Body:  fmt.Sprintf("It answers: %s. Run `claude-rc setup %s`.", cause, broken.Name),
	})
}

const (
	// pruneDelay keeps pruning out of start-up.
	pruneDelay    = 2 * time.Second
	pruneInterval = 6 * time.Hour
)

// Run delivers, and prunes the history, until ctx is done. It may be run again afterwards.
func (o *Outbox) Run(ctx context.Context) {
	var couriers sync.WaitGroup
	defer couriers.Wait()
	for _, c := range o.couriers {
		couriers.Go(func() { c.run(ctx) })
	}
	for pause := pruneDelay; ; pause = pruneInterval {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		for _, store := range o.stores() {
			if err := store.Prune(o.Now(), o.Keep); err != nil {
				o.storeFailed(err)
			}
		}
	}
}

// Close closes the history.
func (o *Outbox) Close() error {
	close(o.closed)
	var err error
	for _, store := range o.stores() {
		err = errors.Join(err, store.Close())
	}
	return err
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
