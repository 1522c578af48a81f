package notify

import (
	"context"
	"slices"
	"time"
)

// Flush waits, while Run runs, until nothing is queued or ctx is done. It returns
// how many alerts are still queued for each channel that has any.
func (o *Outbox) Flush(ctx context.Context) map[Name]int {
	left := map[Name]int{}
	o.rouse()
	poll(ctx, func() bool {
		unstored := int(o.unstored.Load())
		clear(left)
		for _, c := range o.couriers {
			queued := unstored
			for _, store := range o.stores() {
				queued += len(c.queueIn(store, maxBatch))
			}
			if queued > 0 {
				left[c.channel.Name] = queued
			}
		}
		return unstored == 0 && len(left) == 0
	})
	return left
}

// Try posts an alert and waits, while Run runs, until each channel has delivered it
// or failed at an attempt, or ctx is done.
func (o *Outbox) Try(ctx context.Context, a Alert) (deliveries []Delivery) {
	store, id := o.add(o.Channels, a)
	if store == nil {
		return nil
	}
	poll(ctx, func() bool {
		alerts, _ := store.List(Query{AfterID: id - 1})
		if len(alerts) == 0 {
			return false
		}
		deliveries = alerts[0].Deliveries
		for i, d := range deliveries {
			if d.State == Queued && d.Error == "" {
				deliveries[i].Error = o.stuckOn(d.Channel)
			}
		}
		return !slices.ContainsFunc(deliveries, func(d Delivery) bool { return d.State == Queued && d.Error == "" })
	})
	return deliveries
}

// stuckOn returns the passing error that holds up a channel's queue, if one does.
func (o *Outbox) stuckOn(channel Name) string {
	c := o.couriers[slices.IndexFunc(o.Channels, func(c Channel) bool { return c.Name == channel })]
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stuckOn
}

func poll(ctx context.Context, done func() bool) {
	for !done() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(10 * time.Millisecond):
		}
	}
}
