package notify

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// An alert is marked as late after lateAfter, goes into a summary after
	// backlogAfter, and is given up after lifetime.
	lateAfter    = time.Minute
	backlogAfter = 10 * time.Minute
	lifetime     = 24 * time.Hour
	expired      = "not delivered within 24 hours"

	summaryLines = 6
)

// olderThan returns the parcels at the head of a queue that are past an age.
func olderThan(queue []parcel, now time.Time, age time.Duration) []parcel {
	if fresh := slices.IndexFunc(queue, func(p parcel) bool { return now.Sub(p.Time) <= age }); fresh >= 0 {
		return queue[:fresh]
	}
	return queue
}

// pack returns the next message for a queue, and the parcels that it stands for.
func pack(queue []parcel, now time.Time) (*Envelope, []parcel) {
	if backlog := olderThan(queue, now, backlogAfter); len(backlog) > 1 {
		return summarize(backlog), backlog
	}
	e := &Envelope{Alert: queue[0].Alert}
	if age := now.Sub(e.Time); age > lateAfter {
		e.Body += fmt.Sprintf("\n(Late: this is from %s, %s ago.)", e.Time.Format("15:04"), Span(age))
	}
	return e, queue[:1]
}

// summarize ends on the newest alerts, since those say how things stand now.
func summarize(backlog []parcel) *Envelope {
	var lines []string
	if left := len(backlog) - summaryLines; left > 0 {
		lines = append(lines, fmt.Sprintf("%d earlier ones are in `claude-rc history`.", left))
	}
	for _, p := range backlog[max(0, len(backlog)-summaryLines):] {
		lines = append(lines, p.Time.Format("15:04 ")+p.Title)
	}
	e := &Envelope{Alert: backlog[len(backlog)-1].Alert, Covers: len(backlog)}
	e.Title = fmt.Sprintf("%d late alerts from %s", len(backlog), e.Host)
	e.Body = strings.Join(append(lines, e.Body), "\n")
	return e
}

// Urgency returns how hard the message asks for attention. A summary is never silent.
func (e *Envelope) Urgency() Urgency {
	if e.Covers > 0 {
		return max(Normal, e.Kind.Urgency())
	}
	return e.Kind.Urgency()
}
