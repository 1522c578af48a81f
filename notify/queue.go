package notify

import (
	"database/sql"
	"errors"
	"time"
)

// A delivery is a [Delivery] with all that is stored about it.
type delivery struct {
	Delivery
	destination string
	receipt     string
	notBefore   time.Time

	unsaved  bool // the history has an older state of it
	declined bool // it is another process's, and the service has refused it from us
	offerDue bool // the channel shows offers, and has not had this alert's
}

// lacksOffer reports whether the alert has gone out without an offer that still stands.
func (d delivery) lacksOffer() bool { return d.offerDue && d.State == Sent }

func newDeliveries(channels []Channel) []delivery {
	all := make([]delivery, len(channels))
	for i, c := range channels {
		all[i] = delivery{Delivery: Delivery{Channel: c.Name, State: Queued}, destination: c.fingerprint()}
	}
	return all
}

// A queuedAlert is an alert that waits for one destination.
type queuedAlert struct {
	Alert
	attempts  int
	lastError string
	notBefore time.Time

	store *Store // nil if it is only in memory
	entry *entry // nil if the journal does not have it
}

func (a queuedAlert) position() position { return position{a.ID, a.attempts} }

// maxBatch bounds how many queued alerts are read at once, and so how many one summary covers.
const maxBatch = 1000

const queueQuery = `SELECT ` + alertColumns + `, d.attempts, d.error, d.not_before FROM deliveries d JOIN alerts a ON a.id = d.alert
	WHERE d.state = 'queued' AND d.destination = ? ORDER BY d.alert LIMIT ?`

func (s *Store) queued(destination string, limit int) ([]queuedAlert, error) {
	rows, err := s.queue.Query(destination, limit)
	if err != nil {
		return nil, err
	}
	return scanAll(rows, func(rows *sql.Rows) (a queuedAlert, err error) {
		var notBefore int64
		a.Alert, err = scanAlert(rows, &a.attempts, &a.lastError, &notBefore)
		a.notBefore, a.store = time.UnixMilli(notBefore), s
		return a, err
	})
}

// A series is alerts that belong together, as both the store and the journal can pick them.
type series struct {
	query Query
	has   func(Alert) bool
}

func incidentOf(a Alert) series {
	return series{Query{condition: "a.incident = ?", argument: a.Incident}, func(b Alert) bool { return b.Incident == a.Incident }}
}

// slotLife is how far back a slot's message is looked for.
const slotLife = 24 * time.Hour

func slotOf(a Alert) series {
	const condition = "(SELECT options ->> 'slot' FROM alert_options WHERE alert = a.id) = ?"
	return series{Query{Since: a.Time.Add(-slotLife), condition: condition, argument: a.Slot}, func(b Alert) bool { return b.Slot == a.Slot }}
}

// messages returns those of a series that a destination has, oldest first.
func (s *Store) messages(destination string, of series) ([]Posted, error) {
	where, args := of.query.where()
	return collect(s.db, func(rows *sql.Rows) (Posted, error) {
		var d delivery
		a, err := scanAlert(rows, &d.receipt, &d.Late)
		return a.posted(d), err
	}, `SELECT `+alertColumns+`, d.receipt, d.late FROM alerts a JOIN deliveries d ON d.alert = a.id
		WHERE `+where+` AND d.destination = ? AND d.receipt != '' ORDER BY a.id`, append(args, destination)...)
}

func (a Alert) posted(d delivery) Posted {
	return Posted{Kind: a.Kind, Receipt: d.receipt, OwnActions: len(a.Actions) > 0, late: d.Late}
}

// deliveries returns those of one alert.
func (s *Store) deliveries(alert int64) ([]delivery, error) {
	return collect(s.db, func(rows *sql.Rows) (d delivery, err error) {
		var notBefore int64
		err = rows.Scan(&d.destination, &d.Channel, &d.State, &d.Attempts, &d.Error, &d.Late, &d.receipt, &notBefore)
		d.notBefore = time.UnixMilli(notBefore)
		return d, err
	}, `SELECT destination, channel, state, attempts, error, late, receipt, not_before FROM deliveries WHERE alert = ?`, alert)
}

// Pauses returns, for each channel whose service has asked for a pause, the longest that it can still last.
func (s *Store) Pauses(now time.Time) (map[Name]time.Duration, error) {
	pauses := map[Name]time.Duration{}
	_, err := collect(s.db, func(rows *sql.Rows) (channel Name, err error) {
		var until int64
		err = rows.Scan(&channel, &until)
		pauses[channel] = min(time.UnixMilli(until).Sub(now), MaxPause)
		return channel, err
	}, `SELECT channel, max(not_before) FROM deliveries WHERE state = 'queued' AND not_before > ? GROUP BY channel`, now.UnixMilli())
	return pauses, err
}

// saveDelivery leaves alone one whose alert has been pruned, and one that has been
// settled meanwhile, unless the alert has gone out again in another message.
func saveDelivery(tx *sql.Tx, alert int64, d delivery) error {
	_, err := tx.Exec(`INSERT INTO deliveries (alert, destination, channel, state, attempts, error, late, receipt, not_before)
		SELECT id, ?, ?, ?, ?, ?, ?, ?, ? FROM alerts WHERE id = ?
		ON CONFLICT DO UPDATE SET state = excluded.state, attempts = excluded.attempts, error = excluded.error,
			late = excluded.late, receipt = excluded.receipt, not_before = excluded.not_before
		WHERE state = 'queued' OR excluded.receipt NOT IN ('', receipt)`,
		d.destination, d.Channel, d.State, d.Attempts, d.Error, d.Late, d.receipt, max(0, d.notBefore.UnixMilli()), alert)
	return err
}

// findAlert returns the id that an alert has in this history, or 0.
func findAlert(tx *sql.Tx, a Alert) (id int64, err error) {
	err = tx.QueryRow(`SELECT id FROM alerts WHERE time = ? AND incident = ? AND kind = ? AND title = ? AND body = ?`,
		a.Time.UnixMilli(), a.Incident, a.Kind, a.Title, a.Body).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, nil
	}
	return id, err
}
