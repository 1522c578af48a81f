//go:build real && linux

package night

import (
	"net/http"
	"syscall"
	"time"

	"claude-rc/cmd/claude-rc/test/rig"
	"claude-rc/watch"
)

// A trouble is a fault, or healthy work that looks like one.
type trouble struct {
	name         string
	class        class
	place        place
	onlyRestart  bool          // No smaller cure exists, so the work that a restart ends is not counted.
	soundsAtMost int           // on the phone
	work         string        // what the troubled step runs, if not its usual moment of sleep
	lingers      time.Duration // how long that step goes on after its effect
	needsNoCure  bool          // It passes by itself, or under a launcher has no effect, so no time is counted.
	prepare      func(*rig.World)

	// meet gets the model's reply at the trouble's place, and returns what Claude is sent.
	meet func(*incident, rig.Reply) rig.Reply
	// lasts reports whether a later request meets the trouble again. The first that does not has got past it.
	lasts func(*incident) bool
}

type class int

const (
	healthyWork class = iota
	fault
	passingError // of the API
	apiLimit
	approval // which no launcher may give by itself
)

// A place is where in a task a trouble comes.
type place int

const (
	atTroubledStep place = iota
	atFirstStep
	whileIdle // The turn has ended, and the job's report is to begin the next.
	onReturn  // with the first request that has got past another trouble
)

func (t *trouble) needsJob() bool { return t == backgroundJob || t.place == whileIdle }

func (t *trouble) fitsBeside(first *trouble) bool {
	switch t {
	case overloadOnReturn:
		return first.class == fault
	case backgroundJob:
		return !first.needsJob()
	default:
		return t != first
	}
}

const (
	overloaded = 529
	longReply  = 2 * busyTimeout
)

// troubles holds those that a task can have as its first.
var troubles = []*trouble{
	{name: "overload", class: passingError, meet: refuse(rig.Reply{Status: overloaded}, maxBackoff), lasts: forTurns(2)},
	{
		name: "overload that Claude retries", class: passingError, needsNoCure: true,
		meet: refuse(rig.Reply{Status: overloaded, Retry: true}, time.Second), lasts: func(i *incident) bool { return i.requests <= 2 },
	},
	{
		name: "dropped stream", class: passingError, prepare: func(w *rig.World) { w.Env["CLAUDE_CODE_MAX_RETRIES"] = "0" },
		meet: refuse(rig.Reply{Text: "The next step is", Drop: true}, maxBackoff/6), lasts: forTurns(1),
	},
	{name: "usage limit", class: apiLimit, soundsAtMost: 2, meet: limit, lasts: func(i *incident) bool { return time.Now().Before(i.reset()) }},
	{name: "hung stream", class: fault, onlyRestart: true, soundsAtMost: 2, meet: hang, lasts: func(i *incident) bool { return i.victim.Alive() }},
	{name: "stuck command", class: fault, soundsAtMost: 2, meet: stick(func(t task) string { return t.troubled })},
	{name: "stuck Stop hook", class: fault, place: whileIdle, soundsAtMost: 2, meet: stick(func(task) string { return "stop-hook" })},
	{name: "stuck guard hook", class: fault, onlyRestart: true, soundsAtMost: 2, meet: stick(func(task) string { return "guard-hook" })},
	{name: "freeze while busy", class: fault, onlyRestart: true, soundsAtMost: 2, meet: midReply(frozenTimeout, signal(syscall.SIGSTOP))},
	{name: "freeze while idle", class: fault, place: whileIdle, onlyRestart: true, soundsAtMost: 2, meet: freezeWhenIdle},
	{name: "crash in a reply", class: fault, onlyRestart: true, soundsAtMost: 2, meet: midReply(0, signal(syscall.SIGKILL))},
	{name: "crash in a command", class: fault, onlyRestart: true, soundsAtMost: 2, work: "sleep 4", meet: crashInCommand},
	{name: "crash after an effect", class: fault, onlyRestart: true, soundsAtMost: 2, lingers: 4 * time.Second, meet: crashAfterEffect},
	{name: "death of the launcher", class: fault, onlyRestart: true, soundsAtMost: 2, meet: midReply(0, func(i *incident) { i.CutPower(i.Cmd.Process.Pid) })},
	sleepingTerminal,
	lostApproval,

	{name: "long reply", meet: func(i *incident, r rig.Reply) rig.Reply {
		r.Text, r.Stream, r.Abandoned = "So much for that.", longReply, i.loseReply
		return r
	}},
	{name: "long thinking", meet: func(i *incident, r rig.Reply) rig.Reply {
		r.Think, r.Abandoned = longReply, i.loseReply
		return r
	}},
	compaction,
	{name: "quiet download", soundsAtMost: 1, work: "for i in $(seq 42); do printf %9000s x >>download; sleep 0.5; done"},
	backgroundJob,
}

var (
	backgroundJob    = &trouble{name: "background job"}
	compaction       = &trouble{name: "compaction", meet: fillContext}
	lostApproval     = &trouble{name: "lost approval", class: approval, meet: loseApproval}
	sleepingTerminal = &trouble{name: "sleeping terminal", class: fault, place: atFirstStep, needsNoCure: true, meet: stopTerminal}
	overloadOnReturn = &trouble{
		name: "overload on the return", class: passingError, place: onReturn,
		meet: refuse(rig.Reply{Status: overloaded}, maxBackoff/6), lasts: forTurns(1),
	}
)

// refuse answers with a failure. The pause is the back-off that follows the last of them.
func refuse(failure rig.Reply, pause time.Duration) func(*incident, rig.Reply) rig.Reply {
	return func(i *incident, _ rig.Reply) rig.Reply {
		i.strike(pause)
		return failure
	}
}

// forTurns makes a failure outlast Claude's own retries.
func forTurns(n int) func(*incident) bool { return func(i *incident) bool { return i.turns <= n } }

func (i *incident) reset() time.Time { return i.metAt.Add(4 * time.Second).Truncate(time.Second) }

func limit(i *incident, _ rig.Reply) rig.Reply {
	const grace = 2 * maxBackoff // Claude gets this long to go on by itself.
	i.strike(time.Until(i.reset()) + grace)
	return rig.Reply{Status: http.StatusTooManyRequests, Reset: i.reset()}
}

func hang(i *incident, _ rig.Reply) rig.Reply {
	if i.victim, _ = i.claude(); i.task.hasJob() {
		i.strike(workTimeout)
	} else {
		i.strike(busyTimeout)
	}
	return rig.Reply{Hang: true}
}

func stick(place func(task) string) func(*incident, rig.Reply) rig.Reply {
	return func(i *incident, r rig.Reply) rig.Reply {
		i.arm(place(i.task))
		i.strikeWhen(workTimeout, func() (found bool) {
			i.victim, found = i.stuck()
			return found
		})
		return r
	}
}

// midReply does something while a reply streams.
func midReply(timeout time.Duration, act func(*incident)) func(*incident, rig.Reply) rig.Reply {
	return func(i *incident, _ rig.Reply) rig.Reply {
		i.strikeWhen(timeout, func() bool { return time.Since(i.metAt) > time.Second/2 }, act)
		return rig.Reply{Text: "That was a long way round.", Stream: patience}
	}
}

func signal(sig syscall.Signal) func(*incident) {
	return func(i *incident) {
		if claude, _ := i.claude(); claude.Alive() {
			rig.Must(i.T, syscall.Kill(claude.PID, sig))
		}
	}
}

func crashInCommand(i *incident, r rig.Reply) rig.Reply {
	i.strikeWhen(0, func() bool {
		last := i.tries[len(i.tries)-1]
		return last.step == i.task.troubled && time.Since(last.seenAt) > time.Second
	}, signal(syscall.SIGKILL))
	return r
}

// crashAfterEffect leaves a step done, with nothing in the conversation to say so.
func crashAfterEffect(i *incident, r rig.Reply) rig.Reply {
	i.strikeWhen(0, func() bool { return timesDone(i.result(), step{name: i.task.troubled}) > 0 }, signal(syscall.SIGKILL))
	return r
}

func freezeWhenIdle(i *incident, r rig.Reply) rig.Reply {
	i.strikeWhen(frozenTimeout+killGrace, func() bool {
		var status watch.Status
		i.victim, status = i.claude()
		return i.victim.Alive() && status.State != watch.Busy && time.Since(i.metAt) > 2*time.Second
	}, func(i *incident) { rig.HoldMainThread(i.T, i.victim.PID) })
	return r
}

// stopTerminal stops the terminal until morning.
func stopTerminal(i *incident, r rig.Reply) rig.Reply {
	i.Halt()
	i.T.Cleanup(i.Flow)
	i.strike(0)
	return r
}

// loseApproval has every approval from the Claude app go missing until Claude has been started anew.
func loseApproval(i *incident, r rig.Reply) rig.Reply {
	i.strikeWhen(0, func() bool {
		var status watch.Status
		i.victim, status = i.claude()
		return status.State == watch.Waiting
	}, func(i *incident) { i.phone.unreachable = i.victim })
	return r
}

// fillContext has Claude compact the conversation after this step, and the summary take long.
func fillContext(_ *incident, r rig.Reply) rig.Reply {
	r.Context = 990_000
	return r
}
