package notify

import (
	"context"
	"slices"
	"time"
)

// Flush waits, while Run runs, until nothing is queued or ctx is done. It counts for
// each channel what is left: on disk for a later process, and only in our memory.
func (o *Outbox) Flush(ctx context.Context) (stored, unstored map[Name]int) {
	o.rouse()
	poll(ctx, func() bool {
		stored, unstored = map[Name]int{}, map[Name]int{}
		count := func(in map[Name]int, channel Name, n int) {
			if n > 0 {
				in[channel] += n
			}
		}
		arriving := int(o.unstored.Load())
		for _, c := range o.couriers {
			count(unstored, c.channel.Name, arriving)
			for _, store := range o.stores() {
				if n := len(c.queueIn(store, maxBatch)); store.inMemory() {
					count(unstored, c.channel.Name, n)
				} else {
					count(stored, c.channel.Name, n)
				}
			}
		}
		return arriving+len(stored)+len(unstored) == 0
	})
	return stored, unstored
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
