// Package bot obeys the paired user's commands and buttons in Telegram.
//
// Every claude-rc runs a [Bot], and the one that holds the [Seat] polls for all.
// Text from the chat only ever picks a verb and a session.
package bot

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/PaulSonOfLars/gotgbot/v2"
	"github.com/cenkalti/backoff/v5"

	"claude-rc/notify"
	"claude-rc/notify/order"
	"claude-rc/notify/telegram"
)

// Sessions reaches every running claude-rc.
type Sessions interface {
	List(ctx context.Context) []order.Session
	Give(ctx context.Context, o order.Order) (order.Reply, error)
}

// Bot is the two-way side of Telegram. With no owner it only completes pairings.
type Bot struct {
	Client   *telegram.Client
	Seat     *Seat
	Sessions Sessions
	History  func(notify.Query) ([]notify.Alert, error)
	Conflict func(cause string) // called once, if another program is using the bot
	Since    time.Time          // when the settings were read
	Log      *slog.Logger

	conflict sync.Once
	seen     []int64
	username string
}

const (
	pollSeconds = 50
	// keepSeen is how many update ids are remembered. A highest id would not do:
	// after an idle week, Telegram picks the next one at random.
	keepSeen = 200
	// jobQueue is how many orders can wait behind a slow one.
	jobQueue = 100
)

// Run polls whenever this process has the seat, until ctx is done.
func (b *Bot) Run(ctx context.Context) {
	if !b.Seat.take(ctx) {
		return
	}
	defer b.Seat.leave()
	b.Log.Info("polling Telegram")
	if data, err := os.ReadFile(b.Seat.base + ".seen"); err == nil {
		_ = json.Unmarshal(data, &b.seen) // at worst, Telegram's own record has to do
	}

	// Orders run beside the poll, so that the next press is acknowledged at once.
	jobs := make(chan func(context.Context), jobQueue)
	var worker sync.WaitGroup
	defer worker.Wait()
	defer close(jobs)
	worker.Go(func() {
		for job := range jobs {
			b.within(ctx, job)
		}
	})
	if b.Client.Config.Owner() != 0 {
		worker.Go(func() { b.within(ctx, b.publishMenu) })
	}
	b.poll(ctx, jobs)
}

func (b *Bot) within(ctx context.Context, job func(context.Context)) {
	ctx, cancel := context.WithTimeout(ctx, notify.SendTimeout)
	defer cancel()
	notify.Guard(b.Log, func() { job(ctx) })
}

func (b *Bot) poll(ctx context.Context, jobs chan<- func(context.Context)) {
	pauses := backoff.NewExponentialBackOff()
	pauses.MaxInterval = 30 * time.Second
	var offset int64
	for failing := false; ctx.Err() == nil; {
		began := time.Now()
		updates, err := b.fetch(ctx, offset)
		if b.superseded() {
			b.Log.Info("another chat or user has been paired, so a later claude-rc must poll")
			return // the updates are not confirmed, and come again
		}
		if err != nil {
			sleep(ctx, max(b.failed(ctx, err, !failing), pauses.NextBackOff()))
			failing = true
			continue
		}
		pauses.Reset()
		// An offset confirms what came before it, and a kept one could swallow a random next id.
		offset, failing = 0, false
		fresh := false
		for _, update := range updates {
			offset = update.UpdateId + 1
			if b.firstSight(update.UpdateId) {
				fresh = true
				b.within(ctx, func(ctx context.Context) {
					if job := b.accept(ctx, update); job != nil {
						jobs <- job
					}
				})
			}
		}
		if !fresh {
			sleep(ctx, time.Second/4-time.Since(began)) // in case a server does not hold the poll
		}
	}
}

func (b *Bot) fetch(ctx context.Context, offset int64) ([]gotgbot.Update, error) {
	ctx, cancel := context.WithTimeout(ctx, pollSeconds*time.Second+notify.SendTimeout)
	defer cancel()
	return b.Client.GetUpdatesWithContext(ctx, &gotgbot.GetUpdatesOpts{
		Offset: offset, Timeout: pollSeconds, AllowedUpdates: []string{"message", "callback_query"},
	})
}

// failed reports a failed poll, and returns the least time to wait.
func (b *Bot) failed(ctx context.Context, err error, first bool) time.Duration {
	if first && ctx.Err() == nil {
		b.Log.Warn("cannot poll Telegram", "error", err)
	}
	failure, ok := errors.AsType[*telegram.Error](err)
	if !ok {
		return 0
	}
	if failure.Code == http.StatusConflict {
		b.conflict.Do(func() { b.Conflict(failure.Cause) })
	}
	return failure.RetryAfter
}

// firstSight records an update before it is acted on, so that the next poller does not repeat it.
func (b *Bot) firstSight(id int64) bool {
	if slices.Contains(b.seen, id) {
		return false
	}
	b.seen = append(b.seen[max(0, len(b.seen)-keepSeen):], id)
	if err := writeJSON(b.Seat.base+".seen", b.seen); err != nil {
		b.Log.Warn("cannot record a Telegram update", "error", err)
	}
	return true
}

func writeJSON[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
