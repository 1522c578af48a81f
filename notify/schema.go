package notify

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// migrations[n] takes the database from version n to n+1. A released entry never changes.
var migrations = []string{`
CREATE TABLE alerts (
	id         INTEGER PRIMARY KEY AUTOINCREMENT,
	time       INTEGER NOT NULL, -- Unix milliseconds
	kind       TEXT NOT NULL,
	incident   TEXT NOT NULL,
	project    TEXT NOT NULL,
	host       TEXT NOT NULL,
	session_id TEXT NOT NULL,
	reason     TEXT NOT NULL,
	title      TEXT NOT NULL,
	body       TEXT NOT NULL,
	url        TEXT NOT NULL,
	tab        TEXT NOT NULL,
	run        INTEGER NOT NULL
);
CREATE INDEX alerts_by_time ON alerts (time);
CREATE INDEX alerts_by_incident ON alerts (incident);
CREATE TABLE deliveries (
	alert       INTEGER NOT NULL REFERENCES alerts ON DELETE CASCADE,
	destination TEXT NOT NULL, -- a fingerprint
	channel     TEXT NOT NULL,
	state       TEXT NOT NULL DEFAULT 'queued',
	attempts    INTEGER NOT NULL DEFAULT 0,
	error       TEXT NOT NULL DEFAULT '',
	late        INTEGER NOT NULL DEFAULT 0,
	receipt     TEXT NOT NULL DEFAULT '',
	not_before  INTEGER NOT NULL DEFAULT 0, -- Unix milliseconds
	PRIMARY KEY (alert, destination)
) WITHOUT ROWID;
CREATE INDEX deliveries_queued ON deliveries (destination, alert) WHERE state = 'queued';
`}

// additions are tables that the first release does not know. They leave the version
// as it is, because a tab of that release stops recording when the version rises.
// Such a tab sends an alert of ours with the usual urgency and buttons of its kind.
const additions = `
CREATE TABLE IF NOT EXISTS alert_options (
	alert   INTEGER PRIMARY KEY REFERENCES alerts ON DELETE CASCADE,
	options TEXT NOT NULL -- JSON, so that a later release can add to it
)`

// ErrNewer means that a later release wrote the history.
var ErrNewer = errors.New("a newer claude-rc wrote it; upgrade this one")

// busyTimeout is how long to wait for another process that is writing.
const busyTimeout = 5 * time.Second

// Open opens the history, and creates or migrates it. A damaged file is set aside
// and a new one begun; [Store.SetAside] then says where it went.
func Open(path string) (*Store, error) { return open(path, nil) }

// open also sets the file aside if it is still the one that was found damaged.
func open(path string, damaged os.FileInfo) (store *Store, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot open %s: %w", path, err)
		}
	}()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	// Two first opens can fail each other in spite of the busy timeout.
	ctx, cancel := context.WithTimeout(context.Background(), busyTimeout)
	defer cancel()
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, err
	}
	defer lock.Close()

	if current, err := os.Stat(path); err != nil || !os.SameFile(current, damaged) && !emptied(path, current) {
		if store, err := openFile(path); !IsDamaged(err) {
			return store, err
		}
	}
	aside := path + ".damaged-" + time.Now().Format("20060102-150405.000")
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if store, err = openFile(path); err == nil {
		store.SetAside = aside
	}
	return store, err
}

// emptied reports whether a history has been cut to nothing while in use. SQLite
// would take it for a new one, and delete the log that other processes still write to.
func emptied(path string, file os.FileInfo) bool {
	if file.Size() > 0 {
		return false
	}
	_, err := os.Stat(path + "-wal")
	return err == nil
}

func openFile(path string) (*Store, error) {
	// SQLite would make the file readable to all, and gives the same mode to its log.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	}
	// With mode=rw, a later connection does not make the file again once it has been deleted.
	store, err := openDatabase((&url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: "mode=rw&"}).String())
	if err == nil {
		// A save and a pruning that wait for another process must not hold up a read.
		store.db.SetMaxOpenConns(3)
		store.db.SetMaxIdleConns(1)
		store.path = path
		store.file, _ = os.Stat(path)
	}
	return store, err
}

// openDatabase takes a name that ends where a query's next parameter can begin.
func openDatabase(name string) (*Store, error) {
	db, err := sql.Open("sqlite", fmt.Sprintf(
		"%s_txlock=immediate&_pragma=busy_timeout(%d)&_pragma=foreign_keys(1)&_pragma=cache_size(-128)", name, busyTimeout.Milliseconds()))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	store := &Store{db: db}
	if err = store.migrate(); err == nil {
		store.queue, err = db.Prepare(queueQuery)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return store, nil
}

func (s *Store) migrate() error {
	var version int
	if err := s.db.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version > len(migrations) || version < 0 {
		return ErrNewer
	}
	if _, err := s.db.Exec("PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	for ; version < len(migrations); version++ {
		err := s.transact(func(tx *sql.Tx) error {
			_, err := tx.Exec(fmt.Sprintf("%s PRAGMA user_version = %d", migrations[version], version+1))
			return err
		})
		if err != nil {
			return err
		}
	}
	if _, err := s.db.Exec(additions); err != nil {
		return err
	}
	// A full check would read the whole file. This much finds a cut or overwritten one.
	_, err := s.List(Query{Limit: 1})
	return err
}

// IsDamaged reports whether an error means that the history file is broken, and
// not merely busy or on a full disk.
func IsDamaged(err error) bool {
	return hasCode(err, sqlite3.SQLITE_CORRUPT) || hasCode(err, sqlite3.SQLITE_NOTADB)
}

func hasCode(err error, code int) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&0xff == code
}

// Renew returns a store to use in place of this one after it failed with the given
// error, or if its file has been set aside, emptied or deleted.
// Otherwise it returns s.
func (s *Store) Renew(failure error) (*Store, error) {
	current, _ := os.Stat(s.path)
	if !IsDamaged(failure) && os.SameFile(current, s.file) && current.Size() > 0 {
		return s, nil
	}
	renewed, err := open(s.path, s.file)
	if err != nil {
		return s, err
	}
	return renewed, s.Close()
}
