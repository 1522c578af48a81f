package notify

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Store is the history of alerts, and the queue of their deliveries. Any number of
// processes may share its file.
type Store struct {
	SetAside string // where a damaged predecessor was moved to, if there was one

	db     *sql.DB
	queue  *sql.Stmt // queueQuery, which every sender runs all night
	path   string
	file   os.FileInfo
	locked atomic.Bool // the last write gave up on another process
}

// Close closes the store.
func (s *Store) Close() error {
	if current, _ := os.Stat(s.path); s.file != nil && !os.SameFile(current, s.file) {
		s.keepLog()
	}
	return s.db.Close()
}

// keepLog keeps SQLite from deleting the log as it closes. It does that by name
// for a file that it has read as empty, and the name may now be a new history's.
func (s *Store) keepLog() {
	conn, err := s.db.Conn(context.Background())
	if err != nil {
		return
	}
	defer conn.Close()
	_ = conn.Raw(func(raw any) error {
		_, err := raw.(sqlite.FileControl).FileControlPersistWAL("main", 1)
		return err
	})
}

// transact runs a write. Once a write has given up on another process's lock, the
// next ones do not wait for it, so that a lock which stays does not delay every alert.
func (s *Store) transact(do func(*sql.Tx) error) error {
	ctx := context.Background()
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if s.locked.Load() {
		setTimeout := func(d time.Duration) {
			_, _ = conn.ExecContext(ctx, fmt.Sprint("PRAGMA busy_timeout = ", d.Milliseconds()))
		}
		setTimeout(0)
		defer setTimeout(busyTimeout)
	}
	tx, err := conn.BeginTx(ctx, nil)
	if s.locked.Store(hasCode(err, sqlite3.SQLITE_BUSY)); err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback() // a full disk has rolled it back already
		return err
	}
	return tx.Commit()
}

// Add commits alerts, each with a queued delivery for every channel, and returns
// the id of the last.
func (s *Store) Add(channels []Channel, alerts ...Alert) (id int64, err error) {
	deliveries := newDeliveries(channels)
	err = s.transact(func(tx *sql.Tx) (err error) {
		for _, a := range alerts {
			if id, err = insertAlert(tx, a); err != nil {
				return err
			}
			for _, d := range deliveries {
				if err := saveDelivery(tx, id, d); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return id, err
}

// options points to the fields of an alert that the first schema has no column for.
type options struct {
	Level   *Level    `json:"level"`
	Actions *[]Action `json:"actions"`
	Name    *string   `json:"name"`
	Slot    *string   `json:"slot"`
	Cure    *string   `json:"cure"`
	Loss    *string   `json:"loss"`
}

func optionsOf(a *Alert) *options {
	return &options{&a.Level, &a.Actions, &a.Name, &a.Slot, &a.Cure, &a.Loss}
}

func insertAlert(tx *sql.Tx, a Alert) (id int64, err error) {
	err = tx.QueryRow(`INSERT INTO alerts (time, kind, incident, project, host, session_id, reason, title, body, url, tab, run)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
		a.Time.UnixMilli(), a.Kind, a.Incident, a.Project, a.Host, a.SessionID, a.Reason, a.Title, a.Body, a.URL, a.Tab, a.Run).Scan(&id)
	if options, _ := json.Marshal(optionsOf(&a)); err == nil {
		if none, _ := json.Marshal(optionsOf(&Alert{})); !bytes.Equal(options, none) {
			_, err = tx.Exec(`INSERT INTO alert_options (alert, options) VALUES (?, ?)`, id, string(options))
		}
	}
	return id, err
}

// Query picks alerts. Its zero value picks all.
type Query struct {
	Since   time.Time
	AfterID int64
	Project string // or a session's name, in any case of ASCII letters
	Kinds   []Kind
	Failed  bool // with a delivery that has failed, or is being retried
	Queued  bool // with a delivery that is still to be made
	Limit   int  // the newest so many

	condition, argument string // a further condition in SQL, with one parameter
}

func (q Query) where() (clause string, args []any) {
	conditions := []string{"true"}
	add := func(wanted bool, condition string, values ...any) {
		if wanted {
			conditions, args = append(conditions, condition), append(args, values...)
		}
	}
	kinds, _ := json.Marshal(q.Kinds)
	// SQLite seeks to only one lower bound of the id, so a needless one could have it read every row.
	add(q.AfterID != 0, "a.id > ?", q.AfterID)
	add(!q.Since.IsZero(), "a.time >= ?", q.Since.UnixMilli())
	add(q.Project != "", `(a.project = ? COLLATE NOCASE OR
		(SELECT options ->> 'name' FROM alert_options WHERE alert = a.id) = ? COLLATE NOCASE)`, q.Project, q.Project)
	add(len(q.Kinds) > 0, "a.kind IN (SELECT value FROM json_each(?))", string(kinds))
	add(q.Failed, "a.id IN (SELECT alert FROM deliveries WHERE state != 'sent' AND error != '')")
	add(q.Queued, "a.id IN (SELECT alert FROM deliveries WHERE state = 'queued')")
	add(q.condition != "", q.condition, q.argument)
	return strings.Join(conditions, " AND "), args
}

const alertColumns = `a.id, a.time, a.kind, a.incident, a.project, a.host, a.session_id, a.reason, a.title, a.body, a.url, a.tab, a.run,
	coalesce((SELECT options FROM alert_options WHERE alert = a.id), '{}')`

// scanAlert reads alertColumns and then any others.
func scanAlert(rows *sql.Rows, others ...any) (Alert, error) {
	var a Alert
	var millis int64
	var options []byte
	err := rows.Scan(append([]any{
		&a.ID, &millis, &a.Kind, &a.Incident, &a.Project, &a.Host, &a.SessionID, &a.Reason, &a.Title, &a.Body, &a.URL, &a.Tab, &a.Run,
		&options,
	}, others...)...)
	if err == nil {
		err = json.Unmarshal(options, optionsOf(&a))
	}
	a.Time = time.UnixMilli(millis)
	return a, err
}

func collect[T any](db *sql.DB, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := db.Query(query, args...)
	if err != nil {
		return nil, err
	}
	return scanAll(rows, scan)
}

func scanAll[T any](rows *sql.Rows, scan func(*sql.Rows) (T, error)) ([]T, error) {
	defer rows.Close()
	var all []T
	for rows.Next() {
		one, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// List returns alerts with their deliveries, oldest first.
func (s *Store) List(q Query) ([]Alert, error) {
	where, args := q.where()
	limit := q.Limit
	if limit == 0 {
		limit = -1
	}
	alerts, err := collect(s.db, func(rows *sql.Rows) (Alert, error) {
		var deliveries []byte
		a, err := scanAlert(rows, &deliveries)
		return a, errors.Join(err, json.Unmarshal(deliveries, &a.Deliveries))
	}, `SELECT `+alertColumns+`, (
			SELECT json_group_array(json_object('channel', channel, 'state', state, 'attempts', attempts,
				'error', error, 'late', json(iif(late, 'true', 'false'))) ORDER BY channel)
			FROM deliveries WHERE alert = a.id)
		FROM alerts a WHERE `+where+` ORDER BY a.id DESC LIMIT ?`, append(args, limit)...)
	slices.Reverse(alerts)
	return alerts, err
}

// Prune deletes alerts older than keep, unless that is 0, and gives up on
// deliveries past their lifetime, whatever their destination.
func (s *Store) Prune(now time.Time, keep time.Duration) error {
	if keep > 0 {
		if _, err := s.db.Exec(`DELETE FROM alerts WHERE time < ?`, now.Add(-keep).UnixMilli()); err != nil {
			return err
		}
	}
	_, err := s.db.Exec(`UPDATE deliveries SET state = 'failed', error = ?
		WHERE state = 'queued' AND (SELECT time FROM alerts WHERE id = alert) < ?`, expiry(lifetime), now.Add(-lifetime).UnixMilli())
	return err
}
