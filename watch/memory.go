package watch

import "time"

// Observation is all that is known of a session at one moment.
type Observation struct {
	Now   time.Time
	Until time.Time // when the looking ended, if that was after Now
	Files
	Terminal Terminal
	Stopped  bool    // by a signal
	Commands int     // command processes in Claude's tree
	Load     float64 // the share of a core that they use
	Signs    Signs
	LoggedIn Answer
	Online   Answer
}

// seenBy returns the latest time at which what the observation shows can have begun.
func (o Observation) seenBy() time.Time { return later(o.Now, o.Until) }

// halted reports whether the process is stopped, and not by the user's Ctrl-Z.
func (o Observation) halted() bool { return o.Stopped && !o.Terminal.Cooked }

// Terminal is what the relay sees. It is zero for a session in someone else's tab.
type Terminal struct {
	Relayed      bool
	Cooked       bool
	Output       uint64    // bytes so far
	LastKey      time.Time // of the user's, at the keyboard or from afar
	LastLocalKey time.Time // at the keyboard
}

// Answer is the result of a check that is made only when a verdict asks for it.
type Answer int

// The answers.
const (
	Unasked Answer = iota
	No
	Yes
)

// Link is the state of the Remote Control link.
type Link string

// The link's states.
const (
	LinkPending Link = "connecting" // not up since this run began
	LinkUp      Link = "up"
	LinkDown    Link = "down"
	LinkEnded   Link = "ended" // by the user
)

// Memory holds the clocks of a session. It measures only time that it watched pass:
// a clock starts at the end of the first observation that shows its state, and is
// read as of the beginning of the last. So a slow look never shortens a timeout.
type Memory struct {
	rules Rules
	last  Observation
	run   int

	everUp bool // some run has reported a status
	up     bool // this one has
	woke   bool // the clocks began again, and nothing has happened since

	repliedBefore time.Time // the last reply of an earlier run

	progressAt time.Time
	outputAt   time.Time
	runningAt  time.Time // the latest that the process can have been running
	legibleAt  time.Time // likewise, that its status can have been legible
	workAt     time.Time // and that work can have been in flight
	activeAt   time.Time
	holdUntil  time.Time

	probes   int       // since the last progress, or since Claude last drew unasked
	probedAt time.Time // of a probe that has had no answer
	answerBy time.Time // output until then may be the last probe's doing

	link      Link
	linkAt    time.Time
	drop      Drop
	loggedOut bool // seen since the present failure began

	promptRestarts int
	discounted     bool // the next turn that ends well
}

// NewMemory returns the memory of a session that has not started.
func NewMemory(rules Rules) *Memory { return &Memory{rules: rules} }

// Begin starts the clocks of a new run. The files are as they stood before it.
func (m *Memory) Begin(run int, now time.Time, before Files) {
	*m = Memory{
		rules: m.rules, run: run, everUp: m.everUp, promptRestarts: m.promptRestarts, link: LinkPending,
		repliedBefore: before.Conversation.RepliedAt,
		last:          Observation{Now: now, Files: Files{Conversation: before.Conversation}, Terminal: Terminal{LastKey: m.last.Terminal.LastKey}},
	}
	m.restartClocks(now)
}

// Observe folds in an observation. It reports whether that shows restarts to be
// worth trying again: the user has acted, or a turn has ended well.
func (m *Memory) Observe(o Observation) (heartening bool) {
	last, hadWork, seen := m.last, m.workInFlight(), o.seenBy()
	m.last = o

	// The monotonic clock stands still through a sleep; the wall clock does not.
	gap := max(o.Now.Sub(last.Now), o.Now.Round(0).Sub(last.Now.Round(0)).Abs())
	if gap > m.rules.maxGap() {
		m.restartClocks(seen)
		m.woke = true
	}
	if o.Legibility == Understood {
		m.up, m.everUp = true, true
	}
	if o.Legibility == Understood || last.Legibility == Understood {
		m.legibleAt = seen
	}

	typed := !o.Terminal.LastKey.Equal(last.Terminal.LastKey)
	if typed || o.Status.Stamp() != last.Status.Stamp() || o.Conversation.Steps != last.Conversation.Steps ||
		m.up && (last.Terminal.Cooked || last.Legibility != Understood) {
		m.progressAt, m.probes, m.probedAt, m.woke = seen, 0, time.Time{}, false
	}
	if o.Terminal.Output != last.Terminal.Output {
		m.outputAt, m.probedAt = seen, time.Time{}
		if o.Status.State == Busy && o.Now.After(m.answerBy) {
			m.probes = 0 // the spinner is back, so the next silence is a new spell
		}
	}
	if !o.halted() {
		m.woke = m.woke && !last.Stopped
	}
	if !o.halted() || !last.halted() {
		m.runningAt = seen
	}
	if m.workInFlight() || hadWork {
		m.workAt = seen
	}
	if m.workInFlight() && o.Load > activeLoad {
		m.activeAt = seen
	}
	m.loggedOut = o.Conversation.Failure.Cause == CauseLogin && (m.loggedOut || o.LoggedIn == No)
	m.observeLink(last, o)

	answered := last.Status.State == Waiting && !last.Status.AtMenu() && o.Status.Stamp() != last.Status.Stamp()
	if typed || answered || o.Conversation.Prompts != last.Conversation.Prompts {
		m.promptRestarts = 0
		return true
	}
	if o.Conversation.GoodTurns != last.Conversation.GoodTurns {
		heartening, m.discounted = !m.discounted, false
	}
	return heartening
}

// DiscountTurn says that this run's first turn has no work in it, so that its good end proves nothing.
func (m *Memory) DiscountTurn() { m.discounted = true }

func (m *Memory) restartClocks(now time.Time) {
	m.progressAt, m.outputAt, m.runningAt, m.legibleAt, m.linkAt = now, now, now, now, now
	m.probes, m.probedAt = 0, time.Time{}
}

// observeLink weighs the status file against the transcript. The file can go on
// naming a dead link, so a notice of a drop holds until the link shows life.
func (m *Memory) observeLink(last, o Observation) {
	linked := o.Status.Bridge != ""
	if o.Conversation.Drops != last.Conversation.Drops {
		m.drop = o.Conversation.Drop
	} else if linked && (o.Status.Bridge != last.Status.Bridge || o.Conversation.Prompts != last.Conversation.Prompts) {
		m.drop = NoDrop
	}

	link := LinkDown
	switch {
	case m.drop == DropMeant:
		link = LinkEnded
	case m.drop == NoDrop && linked:
		link = LinkUp
	case m.drop == NoDrop && m.link == LinkPending:
		link = LinkPending
	}
	if link != m.link {
		m.link, m.linkAt = link, o.seenBy()
	}
}

func (m *Memory) workInFlight() bool {
	c := m.last.Conversation
	calls := c.Calls
	if m.last.Status.State == Waiting {
		calls = c.Running
	}
	return calls+c.Tasks+m.last.Commands > 0
}

// Probed records that the probe which a verdict asked for has begun.
func (m *Memory) Probed() {
	m.probes++
	m.probedAt = m.last.seenBy()
	m.answerBy = m.probedAt.Add(m.rules.ProbeHold() + m.rules.Poll())
}

// Restarted records that a verdict was carried out.
func (m *Memory) Restarted(v Verdict) {
	if v.Cause == CauseWaiting {
		m.promptRestarts++
	}
}

// Attended records a command of the user's. That ends the longer waits at a
// prompt, but must not bring on a restart that the shorter wait makes overdue.
func (m *Memory) Attended(now time.Time) {
	breather := lead(m.rules.Waiting)
	if m.promptRestarts > 0 {
		breather = m.rules.Waiting
	}
	m.Hold(now.Add(breather))
	m.promptRestarts = 0
}

// Hold puts off any restart of this run.
func (m *Memory) Hold(until time.Time) { m.holdUntil = later(m.holdUntil, until) }

// Last returns the latest observation.
func (m *Memory) Last() Observation { return m.last }

// Run returns the number of the run.
func (m *Memory) Run() int { return m.run }

// Up reports whether this run has reported a status.
func (m *Memory) Up() bool { return m.up }

// Resting reports whether the session is idle and has drawn nothing of late. It
// cannot go to work without drawing, so until it does it can be observed less often.
func (m *Memory) Resting() bool {
	o := m.last
	return o.Legibility == Understood && o.Status.State == Idle && !o.Stopped && !m.workInFlight() &&
		o.Now.Sub(m.silentAt()) > m.rules.Rest()
}

// JustDrew reports whether the latest observation found new output.
func (m *Memory) JustDrew() bool { return m.outputAt.Equal(m.last.seenBy()) }

// Link returns the state of the link.
func (m *Memory) Link() Link { return m.link }

// SinceProgress returns how long the session has shown no progress.
func (m *Memory) SinceProgress() time.Duration { return max(0, m.last.Now.Sub(m.progressAt)) }
