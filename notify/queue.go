package notify

import (
	"database/sql"
	"time"
)

// A parcel is an alert that is queued for one destination.
type parcel struct {
	Alert
	notBefore time.Time
}

// maxBatch bounds how many parcels are in memory at once, and so how many one summary covers.
const maxBatch = 1000

func (s *Store) queued(destination string, limit int) ([]parcel, error) {
	return collect(s.db, func(rows *sql.Rows) (parcel, error) {
		var notBefore int64
		a, err := scanAlert(rows, &notBefore)
		return parcel{a, time.UnixMilli(notBefore)}, err
	}, `SELECT `+alertColumns+`, d.not_before FROM deliveries d JOIN alerts a ON a.id = d.alert
		WHERE d.state = 'queued' AND d.destination = ? ORDER BY d.alert LIMIT ?`, destination, limit)
}

// thread returns the messages of an incident that a destination has, oldest first.
func (s *Store) thread(destination, incident string) ([]Posted, error) {
	return collect(s.db, func(rows *sql.Rows) (Posted, error) {
		var receipt string
		a, err := scanAlert(rows, &receipt)
		return Posted{Kind: a.Kind, Receipt: receipt, OwnActions: len(a.Actions) > 0}, err
	}, `SELECT `+alertColumns+`, d.receipt FROM alerts a JOIN deliveries d ON d.alert = a.id
		WHERE a.incident = ? AND d.destination = ? AND d.receipt != '' ORDER BY a.id`, incident, destination)
}

// An outcome is the result of one attempt.
type outcome struct {
	alerts    []int64
	state     State
	cause     string
	late      bool
	receipt   string
	notBefore time.Time
}

func (s *Store) record(destination string, o outcome) error {
	return s.transact(func(tx *sql.Tx) error {
		for _, id := range o.alerts {
			_, err := tx.Exec(`UPDATE deliveries SET state = ?, attempts = attempts + 1, error = ?, late = ?, receipt = ?, not_before = ?
				WHERE alert = ? AND destination = ? AND state = 'queued'`,
				o.state, o.cause, o.late, o.receipt, max(0, o.notBefore.UnixMilli()), id, destination)
			if err != nil {
				return err
			}
		}
		return nil
	})
}
