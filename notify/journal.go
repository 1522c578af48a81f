package notify

import (
	"database/sql"
	"slices"
	"sync"
	"time"

	"claude-rc/notify/order"
)

const (
	// A process remembers its newest maxSaved alerts for keepSaved, in case the history is damaged or deleted.
	keepSaved = time.Hour
	maxSaved  = 200
	// maxEntries bounds the journal of a process that can never write the history.
	maxEntries = 10_000
)

// A journal is what this process knows and the history may lack: its own recent
// alerts, and the results of its attempts. Every change goes here first and is then
// saved, so a history that cannot be written loses nothing and has nothing sent twice.
type journal struct {
	saving     sync.Mutex   // allows one save at a time, which keeps the alerts in order
	committing sync.RWMutex // keeps a reader from seeing an alert both here and in the history, or in neither

	mu      sync.Mutex // is never held while the disk is used
	entries []*entry
}

type entry struct {
	alert      Alert
	deliveries []delivery
	store      *Store // the history in which the alert has its ID; nil until it has been saved
	own        bool   // this process has posted it
	sendable   bool   // saving it has been tried, which comes before sending
}

func (e *entry) delivery(destination string) *delivery {
	if i := slices.IndexFunc(e.deliveries, func(d delivery) bool { return d.destination == destination }); i >= 0 {
		return &e.deliveries[i]
	}
	return nil
}

func (e *entry) queued() bool {
	return slices.ContainsFunc(e.deliveries, func(d delivery) bool { return d.State == Queued })
}

func (e *entry) lacksOffer() bool { return slices.ContainsFunc(e.deliveries, delivery.lacksOffer) }

// setOffer gives the alert an offer, or none, for those of its channels that show one.
func (e *entry) setOffer(offer *order.Offer, channels []Channel) {
	e.alert.Offer = offer
	for i := range e.deliveries {
		e.deliveries[i].offerDue = offer != nil && channels[i].ShowsOffers
	}
}

// missingFrom reports whether a store, which may be nil, lacks an alert of our own.
func (e *entry) missingFrom(store *Store) bool { return e.own && (store == nil || e.store != store) }

func (e *entry) unsavedIn(store *Store) bool {
	return e.missingFrom(store) || e.store == store && slices.ContainsFunc(e.deliveries, func(d delivery) bool { return d.unsaved })
}

func (j *journal) add(a Alert, channels []Channel) *entry {
	j.mu.Lock()
	defer j.mu.Unlock()
	a.ID = 0
	e := &entry{alert: a, deliveries: newDeliveries(channels), own: true}
	e.setOffer(a.Offer, channels)
	for _, earlier := range j.entries {
		if earlier.alert.Offer != nil && earlier.alert.Incident == a.Incident && a.level() != LevelRecord {
			earlier.setOffer(nil, nil) // only an incident's latest alert says what can be answered
		}
	}
	j.entries = append(j.entries[max(0, len(j.entries)-maxEntries):], e)
	return e
}

// A snapshot is a copy of an entry, for use while the journal is not locked.
type snapshot struct {
	entry
	of *entry
}

func (j *journal) snapshots(wanted func(*entry) bool) (copies []snapshot) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, e := range j.entries {
		if wanted(e) {
			c := snapshot{*e, e}
			c.deliveries = slices.Clone(e.deliveries)
			copies = append(copies, c)
		}
	}
	return copies
}

// save writes all that the store lacks, and returns the alerts that may be sent from now on.
func (j *journal) save(store *Store) (released []Alert, err error) {
	j.saving.Lock()
	defer j.saving.Unlock()
	unsaved := j.snapshots(func(e *entry) bool { return e.unsavedIn(store) })
	if store != nil && len(unsaved) > 0 {
		beginCommit := sync.OnceFunc(j.committing.Lock)
		err = store.transact(func(tx *sql.Tx) error {
			defer beginCommit()
			return write(tx, store, unsaved)
		})
		beginCommit()
		defer j.committing.Unlock()
	}

	j.mu.Lock()
	defer j.mu.Unlock()
	for _, c := range unsaved {
		e := c.of
		if store != nil && err == nil {
			e.store, e.alert.ID = store, c.alert.ID
			for i, saved := range c.deliveries {
				e.deliveries[i].unsaved = e.deliveries[i].unsaved && e.deliveries[i] != saved
			}
		}
		if !e.sendable {
			e.sendable, released = true, append(released, e.alert)
		}
	}
	return released, err
}

// write stores snapshots, and gives each the id that it has in the store.
func write(tx *sql.Tx, store *Store, unsaved []snapshot) (err error) {
	for i := range unsaved {
		c := &unsaved[i]
		missing := c.missingFrom(store)
		if missing && c.store != nil { // the new history may be a copy of the old one
			if c.alert.ID, err = findAlert(tx, c.alert); err != nil {
				return err
			}
		}
		if c.alert.ID == 0 {
			if c.alert.ID, err = insertAlert(tx, c.alert); err != nil {
				return err
			}
		}
		for _, d := range c.deliveries {
			if !missing && !d.unsaved {
				continue
			}
			if err := saveDelivery(tx, c.alert.ID, d); err != nil {
				return err
			}
		}
	}
	return nil
}

// refresh learns what other processes have done with the queued deliveries, and
// forgets what is no longer needed. It reports whether anything is still open.
func (j *journal) refresh(store *Store, now time.Time) (open bool) {
	for _, c := range j.snapshots(func(e *entry) bool { return store != nil && e.store == store && e.queued() }) {
		stored, err := store.deliveries(c.alert.ID)
		j.mu.Lock()
		for i, before := range c.deliveries {
			at := slices.IndexFunc(stored, func(d delivery) bool { return d.destination == before.destination })
			switch current := &c.of.deliveries[i]; {
			case err != nil || *current != before || before.State != Queued:
			case at < 0: // it has been pruned
				current.State = Failed
			case stored[at].State != Queued || !before.unsaved && !before.declined:
				*current = stored[at]
				current.offerDue = before.offerDue
			}
		}
		j.mu.Unlock()
	}

	j.committing.Lock()
	defer j.committing.Unlock()
	j.mu.Lock()
	defer j.mu.Unlock()
	var kept []*entry
	newer := 0
	for _, e := range slices.Backward(j.entries) {
		unsettled := e.unsavedIn(store) || e.store == store && e.queued()
		recent := now.Sub(e.alert.Time) <= keepSaved && newer < maxSaved
		if unsettled || e.own && (recent || e.lacksOffer()) {
			kept = append(kept, e)
		}
		if open = open || unsettled; e.own {
			newer++
		}
	}
	slices.Reverse(kept)
	j.entries = kept
	return open
}

// An outcome is the result of one attempt.
type outcome struct {
	state     State
	cause     string
	refused   bool // by the service, for good
	late      bool
	offered   bool // the message had its alert's offer
	receipt   string
	notBefore time.Time
}

// note records an attempt. Another process's alert stays queued after a refusal,
// and is passed by from then on, since that process may have a newer token.
func (j *journal) note(alerts []queuedAlert, destination string, o outcome) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, a := range alerts {
		e := a.entry
		if e == nil {
			e = &entry{alert: a.Alert, store: a.store, sendable: true}
		}
		if !slices.Contains(j.entries, e) {
			j.entries = append(j.entries, e)
		}
		if e.delivery(destination) == nil {
			e.deliveries = append(e.deliveries, delivery{destination: destination})
		}
		d := e.delivery(destination)
		d.State, d.Attempts, d.Error, d.Late = o.state, a.attempts+1, o.cause, o.late
		d.receipt, d.notBefore, d.unsaved = o.receipt, o.notBefore, true
		d.offerDue = d.offerDue && !o.offered
		if o.refused && !e.own {
			d.State, d.declined = Queued, true
		}
	}
}

// queue returns the oldest alerts that wait for a destination: those in the store,
// corrected by what has not been saved, and those that are only here.
func (j *journal) queue(store *Store, destination string, limit int) (queue []queuedAlert, err error) {
	j.committing.RLock()
	defer j.committing.RUnlock()
	known := j.snapshots(func(e *entry) bool { return e.delivery(destination) != nil })
	passedBy := map[int64]bool{}
	saved := map[int64]snapshot{}
	var missing []queuedAlert
	for _, c := range known {
		d := c.delivery(destination)
		switch waits := d.State == Queued && !d.declined; {
		case c.missingFrom(store):
			if waits && c.sendable {
				missing = append(missing, queuedAlert{Alert: c.alert, attempts: d.Attempts, lastError: d.Error, notBefore: d.notBefore, entry: c.of})
			}
		case c.store != store:
		case waits:
			saved[c.alert.ID] = c
		case d.unsaved || d.declined:
			passedBy[c.alert.ID] = true
		}
	}

	var stored []queuedAlert
	if store != nil {
		stored, err = store.queued(destination, limit+len(passedBy))
	}
	for _, a := range stored {
		if passedBy[a.ID] {
			continue
		}
		if c, found := saved[a.ID]; found {
			a.entry, a.Offer = c.of, c.alert.Offer
			if d := c.delivery(destination); d.unsaved {
				a.attempts, a.lastError, a.notBefore = d.Attempts, d.Error, d.notBefore
			}
		}
		for len(missing) > 0 && missing[0].Time.Before(a.Time) {
			queue, missing = append(queue, missing[0]), missing[1:]
		}
		queue = append(queue, a)
	}
	if queue = append(queue, missing...); len(queue) == 0 {
		queue = lackingOffer(known, destination)
	}
	return queue[:min(limit, len(queue))], err
}

// lackingOffer returns an alert that has gone out without its offer, to be sent again without a sound.
// It returns only one, since several could go as a summary, which has no offer.
func lackingOffer(known []snapshot, destination string) []queuedAlert {
	for _, c := range known {
		if d := c.delivery(destination); d.lacksOffer() {
			c.alert.Level = LevelSilent
			return []queuedAlert{{Alert: c.alert, attempts: d.Attempts, store: c.store, entry: c.of}}
		}
	}
	return nil
}

// messages returns those of a series that a destination has, oldest first.
func (j *journal) messages(store *Store, destination string, of series) (all []Posted) {
	j.committing.RLock()
	defer j.committing.RUnlock()
	if store != nil {
		all, _ = store.messages(destination, of) // without it, the message only stands alone
	}
	for _, c := range j.snapshots(func(e *entry) bool { return of.has(e.alert) }) {
		if d := c.delivery(destination); d != nil && d.receipt != "" && (d.unsaved || c.missingFrom(store)) {
			all = append(all, c.alert.posted(*d))
		}
	}
	return all
}

// list answers a query from the journal alone.
func (j *journal) list(q Query) ([]Alert, error) {
	scratch, err := openDatabase(":memory:?")
	if err != nil {
		return nil, err
	}
	defer scratch.Close()
	own := j.snapshots(func(e *entry) bool { return e.own })
	if err := scratch.transact(func(tx *sql.Tx) error { return write(tx, scratch, own) }); err != nil {
		return nil, err
	}
	return scratch.List(q)
}
