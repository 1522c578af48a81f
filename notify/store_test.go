package notify_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"claude-rc/notify"
)

// testdata holds a history in each released format. These files never change.
func TestEveryReleasedFormatOpensWhole(t *testing.T) {
	dumps, _ := filepath.Glob("testdata/history-*.sql")
	if len(dumps) == 0 {
		t.Fatal("no samples")
	}
	for _, dump := range dumps {
		path := filepath.Join(t.TempDir(), "history.db")
		db, err := sql.Open("sqlite", path)
		must(t, err)
		_, err = db.Exec(read(t, dump))
		must(t, err)
		must(t, db.Close())

		store, err := notify.Open(path)
		must(t, err)
		alerts, err := store.List(notify.Query{})
		must(t, err)
		must(t, store.Close())
		a := alerts[0]
		got := fmt.Sprint(len(alerts), a.Time.UTC(), a.Kind, " ", a.Project, " ", a.Text(), a.Deliveries)
		if want := "1 2026-12-24 22:00:00 +0000 UTCstalled 결제 title\nbody[{ntfy queued 2 502 Bad Gateway false}]"; got != want {
			t.Errorf("%s: got %q, want %q", dump, got, want)
		}
	}
}

func TestCutFileIsSetAsideWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history.db")
	store, err := notify.Open(path)
	must(t, err)
	_, err = store.Add(nil, make([]notify.Alert, 1000)...)
	must(t, err)
	must(t, store.Close())
	must(t, os.Truncate(path, 10000))
	cut := read(t, path)

	store, err = notify.Open(path)
	must(t, err)
	defer store.Close()
	if _, err := store.Add(nil, alert("one")); err != nil || read(t, store.SetAside) != cut {
		t.Errorf("set aside as %q (%v)", store.SetAside, err)
	}
}

func TestStats(t *testing.T) {
	noon := time.Date(2026, 12, 24, 12, 0, 0, 0, time.Local)
	at := func(incident string, kind notify.Kind, reason string, after time.Duration) notify.Alert {
		return notify.Alert{Incident: incident, Kind: kind, Reason: reason, Time: noon.Add(after)}
	}
	const day = 24 * time.Hour
	got := notify.Summarize(notify.Incidents([]notify.Alert{
		at("a", notify.Crashed, "crash", 0), at("b", notify.Stalled, "busy", 0), at("a", notify.Resumed, "", 2*time.Second),
		at("b", notify.Resumed, "", 30*time.Second), at("c", notify.Stalled, "busy", day), at("c", notify.Cleared, "", day),
		at("d", notify.Test, "test", day), at("e", notify.Blocked, notify.ReasonChannel, day),
	}))
	if want := "{3 [{busy 2} {crash 1}] [{2026-12-24 2} {2026-12-25 1}] 2 16}"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestClosingAnEmptiedHistoryLeavesTheLogOfTheNewOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history.db")
	open := func() *notify.Store {
		store, err := notify.Open(path)
		must(t, err)
		t.Cleanup(func() { _ = store.Close() })
		return store
	}
	must(t, open().Close())
	old := open()
	must(t, os.Truncate(path, 0))
	_, err := old.List(notify.Query{})
	renewed, err := old.Renew(err)
	must(t, err)
	defer renewed.Close()
	_, err = renewed.Add(nil, alert("new"))
	must(t, err)
	if _, err := os.Stat(path + "-wal"); err != nil {
		t.Errorf("other processes cannot see what is written: %v", err)
	}
}
