package watch

import "time"

// Action is what a verdict calls for.
type Action int

// The actions.
const (
	Leave   Action = iota // all is well
	Unsure                // too little has been seen; what was said before still stands
	Warn                  // stalled; a cure follows at Due, if there is one
	Restart               // stalled, and a cure is due
	Block                 // only the user can help
	GiveUp                // restarts have not helped
)

// Cause is why a session is stalled or blocked. The values are stored in the history.
type Cause string

// The causes.
const (
	CauseWaiting    Cause = "waiting"
	CauseBusy       Cause = "busy"
	CauseFrozen     Cause = "frozen"
	CauseNoStart    Cause = "no_start"
	CauseNoStatus   Cause = "no_status"
	CauseUnreadable Cause = "unreadable"
	CauseMenu       Cause = "menu"
	CauseLogin      Cause = "login"
	CauseBilling    Cause = "billing"
	CauseLimit      Cause = "usage_limit"
	CauseOverload   Cause = "overload"
	CauseAPIError   Cause = "api_error"
	CauseLink       Cause = "link"
	CauseDialog     Cause = "dialog"
	CauseThrottle   Cause = "throttle"
	CauseNetwork    Cause = "network"
	CauseRefused    Cause = "refused"
)

// IsStall reports whether the cause is one that a timeout ends with a restart. The
// others block a session, and get a restart only when they have passed.
func (c Cause) IsStall() bool {
	return c == CauseWaiting || c == CauseBusy || c == CauseFrozen || c == CauseNoStart
}

// IsPassing reports whether the cause is an API error that time alone can end.
func (c Cause) IsPassing() bool {
	return c == CauseOverload || c == CauseThrottle || c == CauseNetwork || c == CauseLimit
}

// Delay is the sign of life that puts off a cure.
type Delay int

// The delays.
const (
	NoDelay        Delay = iota
	DelayStep            // the step is long, and shows life
	DelayRetries         // Claude is retrying by itself
	DelayProcessor       // work uses the processor
	DelayOutput          // work prints or writes to disk
	DelayHelper          // an MCP server uses the processor
	DelayUnknown         // the processes cannot be read
)

// Verdict is the judgement of one run at one moment.
type Verdict struct {
	Run    int
	Action Action
	Cause  Cause
	For    time.Duration // how long the cause has lasted
	Due    time.Time     // when a cure comes if nothing changes; zero if none does

	Work   bool // work is in flight
	Active bool // and holds the restart off by using the processor
	Delay  Delay
	Lone   Lone // the part of the step that is stuck, if it can be ended alone
	Drop   Drop // why the link is down

	Probe      bool // find out whether Claude answers a resize
	AskLogin   bool // find out whether the user is logged in
	AskNetwork bool // find out whether the network is up
}

// Within returns the verdict as it stands where restarts are turned off, or used up.
func (v Verdict) Within(restartsOn, restartsSpent bool) Verdict {
	switch {
	case restartsOn && !restartsSpent:
		return v
	case restartsOn && v.Action == Restart:
		v.Action = GiveUp
	case restartsOn && v.Action == Warn && v.Delay == NoDelay && !v.Due.IsZero():
		v.Action = Unsure // a warning would promise a restart
	case v.Action == Restart && v.Cause.IsStall():
		v.Action = Warn
	case v.Action == Restart:
		v.Action = Block
	}
	v.Due = time.Time{}
	return v
}
