package record

import (
	"errors"
	"time"
)

// End says how a session ended. It is empty while it runs, and until a death is noticed.
type End string

// The ends.
const (
	Exited End = "exited"  // by the user's /exit or keys
	Closed End = "closed"  // with its tab, by a failure or for a takeover
	CutOff End = "cut_off" // without a goodbye

	// A shutdown sends these signals too, so each is later settled as Closed or CutOff.
	Terminated End = "terminated"
	HungUp     End = "hung_up"
)

func (e End) bySignal() bool { return e == Terminated || e == HungUp }

// shutdownTime is how long a machine must go on after a signal to show that it was not shutting down.
const shutdownTime = 2 * time.Minute

// A Witness is a claude-rc that looks at the records of others.
type Witness struct {
	Now, Started time.Time
	Service      bool // It is the service, which a login starts.
}

// settled returns how a session has ended, as far as the witness can tell.
func (r Record) settled(w Witness) End {
	switch {
	case r.End == "" && !r.Owner.Alive(), r.End.bySignal() && r.BeforeThisBoot():
		return CutOff
	case r.End == Terminated && w.Service && w.Started.After(r.EndedAt): // A logout ended both.
		return CutOff
	case r.End.bySignal() && w.Started.Before(r.EndedAt) && !w.Started.IsZero() && w.Now.Sub(r.EndedAt) > shutdownTime:
		return Closed
	case r.End == HungUp && w.Service && w.Started.After(r.EndedAt):
		return Closed
	default:
		return r.End
	}
}

// CloseSignalled settles each session that a signal has ended as closed. It is for a service that
// is about to be started by hand, and that would take those signals for a logout's.
func (s Store) CloseSignalled() error {
	records, _ := s.List()
	for _, seen := range filter(records, func(r Record) bool { return r.End.bySignal() }) {
		_, err := s.Change(seen.ID, func(r *Record) error {
			if r.End.bySignal() {
				r.End = Closed
			}
			return nil
		})
		if _, resumed := errors.AsType[*RunningError](err); err != nil && !resumed {
			return err
		}
	}
	return nil
}

const (
	// maxRestores bounds how often in a row the service brings back a session that keeps being cut off.
	maxRestores = 3
	// StableAfter is how long a session must run for its restores to be forgotten.
	StableAfter = 10 * time.Minute
	// restoreWithin keeps a service that is installed later from bringing back what the user has let lie.
	restoreWithin = time.Hour
)

// Restorable reports whether the service may bring the session back unasked.
func (r Record) Restorable(now time.Time) bool {
	return r.End == CutOff && !r.AskFirst && r.Restores < maxRestores && now.Sub(r.EndedAt) < restoreWithin
}
