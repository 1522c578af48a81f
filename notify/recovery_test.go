package notify_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"

	"claude-rc/notify"
	"claude-rc/notify/order"
)

// history returns what a new process finds in the history, as "one sent, two queued".
func history(t *testing.T, dir string) string {
	t.Helper()
	store, err := notify.Open(filepath.Join(dir, "history.db"))
	must(t, err)
	defer store.Close()
	alerts, err := store.List(notify.Query{})
	must(t, err)
	var all []string
	for _, a := range alerts {
		for _, d := range a.Deliveries {
			all = append(all, a.Title+" "+string(d.State))
		}
	}
	return strings.Join(all, ", ")
}

func expectHistory(t *testing.T, dir, want string) {
	t.Helper()
	synctest.Wait()
	if got := history(t, dir); got != want {
		t.Errorf("the history is %q, want %q", got, want)
	}
}

func execute(t *testing.T, dir, statement string, args ...any) {
	db, err := sql.Open("sqlite", filepath.Join(dir, "history.db"))
	must(t, err)
	_, err = db.Exec(statement, args...)
	must(t, errors.Join(err, db.Close()))
}

func TestHistoryIsWholeAgainAfterItsFileIsHarmed(t *testing.T) {
	for harm, do := range map[string]func(dir string) error{
		"emptied":        func(dir string) error { return os.Truncate(filepath.Join(dir, "history.db"), 0) },
		"deleted":        func(dir string) error { return os.Remove(filepath.Join(dir, "history.db")) },
		"folder deleted": os.RemoveAll,
	} {
		t.Run(harm, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dir, in := t.TempDir(), &inbox{failure: errOutage}
				outbox, _ := runOutbox(t, dir, nil, in.channel("a"))
				outbox.Post(alert("before"))
				synctest.Wait()
				in.until = time.Now().Add(5 * time.Second)
				outbox.Post(alert("queued"))
				synctest.Wait()
				must(t, do(dir))
				outbox.Post(alert("after"))
				time.Sleep(time.Minute)
				in.expect(t, "before", "queued", "after")
				expectHistory(t, dir, "before sent, queued sent, after sent")
			})
		})
	}
}

func TestOnlyTheNewestSavedAlertsStayInMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		outbox, _ := runOutbox(t, dir, nil, new(inbox).channel("a"))
		for i := range 250 {
			outbox.Post(alert(fmt.Sprint(i)))
		}
		time.Sleep(time.Minute)
		_, err := outbox.Store.Add(outbox.Channels, alert("another tab's"))
		must(t, err)
		time.Sleep(time.Minute)
		must(t, os.Remove(filepath.Join(dir, "history.db")))
		time.Sleep(time.Minute)

		var newest []string
		for i := 50; i < 250; i++ {
			newest = append(newest, fmt.Sprint(i, " sent"))
		}
		expectHistory(t, dir, strings.Join(newest, ", "))
	})
}

func TestHistoryThatCouldNotBeOpenedGetsItsAlertsLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, in, mended := t.TempDir(), &inbox{}, atomic.Bool{}
		outbox, _ := runOutbox(t, dir, func(c *notify.OutboxConfig) {
			must(t, c.Store.Close())
			c.Store, c.Open = nil, func() (*notify.Store, error) {
				if !mended.Load() {
					return nil, errors.New("no space left on device")
				}
				return notify.Open(filepath.Join(dir, "history.db"))
			}
		}, in.channel("a"))
		outbox.Post(alert("one"))
		time.Sleep(2 * time.Hour)
		if d := deliveries(t, outbox); len(d) != 1 || d[0].State != notify.Sent {
			t.Errorf("listed as %+v", d)
		}
		mended.Store(true)
		time.Sleep(11 * time.Second)
		in.expect(t, "one")
		expectHistory(t, dir, "one sent")
	})
}

func TestQueueInMemoryIsLeftToTheNextProcessOnceTheDiskWorks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, in := t.TempDir(), failing(time.Minute, errOutage)
		outbox, stop := runOutbox(t, dir, nil, in.channel("a"))
		must(t, outbox.Store.RefuseWrites(true))
		outbox.Post(alert("one"))
		synctest.Wait()
		must(t, outbox.Store.RefuseWrites(false))
		stop()
		time.Sleep(time.Minute)
		runOutbox(t, dir, nil, in.channel("a"))
		in.expect(t, "one")
	})
}

func TestSenderTakesOverFromAHolderThatStandsStill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, in := t.TempDir(), &inbox{}
		outbox, _ := runOutbox(t, dir, nil, in.channel("a"))
		runOutbox(t, dir, nil, in.channel("a"))
		synctest.Wait()

		// This is all that others see of a stopped tab, of any release: its lock, and its alert in the queue.
		stopped := flock.New(filepath.Join(dir, "outbox-"+notify.Fingerprint("a ")+".lock"))
		must(t, stopped.Lock())
		defer stopped.Close()
		_, err := outbox.Store.Add(outbox.Channels, alert("theirs"))
		must(t, err)

		// While its attempts go on, it is left alone.
		for range 8 {
			time.Sleep(notify.SendTimeout)
			execute(t, dir, "UPDATE deliveries SET attempts = attempts + 1")
		}
		in.expect(t)
		time.Sleep(30 * time.Second)
		in.expect(t, "theirs")
		outbox.Post(alert("ours"))
		in.expect(t, "theirs", "ours")
	})
}

func TestTakeoverWaitsForAnotherButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, in := t.TempDir(), &inbox{}
		outbox, _ := runOutbox(t, dir, nil, in.channel("a"))
		for _, suffix := range []string{".lock", ".lock.takeover"} {
			held := flock.New(filepath.Join(dir, "outbox-"+notify.Fingerprint("a ")+suffix))
			must(t, held.Lock())
			t.Cleanup(func() { _ = held.Close() })
		}
		outbox.Post(alert("one"))
		time.Sleep(30 * time.Second)
		in.expect(t)
		time.Sleep(10 * time.Second)
		in.expect(t, "one")
	})
}

func TestStoredPauseIsCapped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, in := t.TempDir(), &inbox{}
		outbox, _ := runOutbox(t, dir, nil, in.channel("a"))
		synctest.Wait()
		_, err := outbox.Store.Add(outbox.Channels, alert("one"))
		must(t, err)
		execute(t, dir, "UPDATE deliveries SET not_before = ?", time.Now().Add(30*time.Minute).UnixMilli())
		if pauses, err := outbox.Store.Pauses(time.Now()); pauses["a"] != notify.MaxPause {
			t.Errorf("shown as %v (%v)", pauses, err)
		}
		time.Sleep(15 * time.Second)
		in.expect(t, "one")
	})
}

func TestLastingRedirectIsReportedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		moved, other := failing(time.Hour, notify.StatusError(301, "")), &inbox{}
		outbox, _ := runOutbox(t, t.TempDir(), nil, moved.channel("a"), other.channel("b"))
		outbox.Post(alert("one"))
		time.Sleep(9 * time.Minute)
		other.expect(t, "one")
		time.Sleep(30 * time.Minute)
		other.expect(t, "one", "Alerts to a are failing")
	})
}

func TestFailingDesktopHoldsUpNoExitAndItsAlertsExpire(t *testing.T) {
	for failure, longestWait := range map[error]time.Duration{errOutage: 100 * time.Millisecond, nil: 1100 * time.Millisecond} {
		synctest.Test(t, func(t *testing.T) {
			dir, in := t.TempDir(), failing(10*time.Minute, failure)
			channel := in.channel("desktop")
			channel.BestEffort = true
			outbox, _ := runOutbox(t, dir, nil, channel)
			outbox.Post(alert("one"))
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			began := time.Now()
			if left, lost := outbox.Flush(ctx); len(left)+len(lost) > 0 || time.Since(began) > longestWait {
				t.Errorf("after %v, the flush leaves %v and %v", time.Since(began), left, lost)
			}
			time.Sleep(7 * time.Minute)
			expectHistory(t, dir, "one failed")
		})
	}
}

func TestLevelAndActionsAreStoredInTheFirstSchema(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, in := t.TempDir(), &inbox{}
		outbox, _ := runOutbox(t, dir, nil, in.channel("a"))
		own := []notify.Action{{Label: "Pause", Verb: order.Pause}}
		outbox.Add(notify.Alert{Time: time.Now(), Kind: notify.Stalled, Title: "usual"})
		outbox.Add(notify.Alert{Time: time.Now(), Kind: notify.Stalled, Title: "record", Level: notify.LevelRecord, Actions: []notify.Action{}})
		outbox.Add(notify.Alert{Time: time.Now(), Kind: notify.Resumed, Title: "urgent", Level: notify.LevelUrgent, Actions: own,
			Name: "n", Slot: "s", Cure: "c", Loss: "l", Offer: &order.Offer{Text: "private"}})
		in.expect(t, "usual", "urgent")

		alerts, err := outbox.List(notify.Query{})
		must(t, err)
		if len(alerts[0].Offered()) != 2 || len(alerts[1].Offered()) != 0 || !reflect.DeepEqual(alerts[2].Offered(), own) || alerts[2].Urgency() != notify.Urgent {
			t.Errorf("read back as %+v", alerts)
		}
		if a := alerts[2]; a.Name+a.Slot+a.Cure+a.Loss != "nscl" || strings.Contains(read(t, filepath.Join(dir, "history.db-wal")), "private") {
			t.Errorf("read back as %+v, or the offer is stored", a)
		}
		db, err := sql.Open("sqlite", filepath.Join(dir, "history.db"))
		must(t, err)
		defer db.Close()
		var version int
		if err := db.QueryRow("PRAGMA user_version").Scan(&version); version != 1 {
			t.Errorf("the version is %d (%v), at which a tab of the first release stops recording", version, err)
		}
	})
}

func TestManualNamesEveryKind(t *testing.T) {
	manual := read(t, "../docs/channels.md")
	for _, kind := range notify.Kinds() {
		if !strings.Contains(manual, fmt.Sprintf("| `%s` |", kind)) {
			t.Errorf("%s has no row", kind)
		}
	}
}
