// Package resume works out how a restart gives back the session that it took: the
// same conversation, folder, options and permission mode.
package resume

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"claude-rc/launcher"
	"claude-rc/watch"
)

// The prompts that a resumed conversation gets.
const (
	DefaultPrompt = "The last step stalled and was interrupted, and this session has been restarted. " +
		"Check the history for what was under way and whether it took effect, then carry on. " +
		"Nothing was approved while you were away."
	idlePrompt = "This session was restarted while it was idle. Start nothing: " +
		"answer in a few words and wait for the user. Nothing was approved while you were away."
	queuedHeading = "\n\nThe user sent these messages before the restart, and they never reached you:"
	queuedCut     = "\n\n[The rest was too long to pass on. Ask the user to send it again.]"

	// maxPrompt stays under the 128 KiB that Linux allows one argument.
	maxPrompt = 100 << 10
)

// Setting is what stays the same from one run to the next.
type Setting struct {
	Args   launcher.Args
	Prompt string // the user's own resume prompt, if they have set one
}

// Evidence is what is known of a run, whether it goes on or has ended.
type Evidence struct {
	Last   watch.Observation
	Up     bool // the run has reported a status
	Traces launcher.Traces
}

// A Plan says how to start a run. Its zero value runs the user's own command line.
type Plan struct {
	Idle bool // the run is told to start nothing, so the end of its first turn proves nothing

	resume      launcher.Resume // without a mode in the zero plan
	modeInDoubt bool
	queued      []string
	jobs        int
	draft       bool
}

// Command returns the arguments of the run, and the prompt among them.
func (p Plan) Command(s Setting) (words []string, prompt string) {
	if p.resume.Mode == "" {
		return s.Args.First(), s.Args.Prompt()
	}
	return s.Args.Resume(p.resume), p.resume.Prompt
}

// After returns the plan for the next run, from what the run of this plan left behind.
func (p Plan) After(s Setting, e Evidence) Plan {
	c := e.Last.Conversation
	hasTranscript := e.Last.Status.SessionID != "" && c.Legibility != watch.Missing
	if !e.Up || !hasTranscript && !c.EverFound {
		return p // this run got nowhere, so the next starts as it did
	}

	next := Plan{queued: c.Queued, Idle: wasIdle(e.Last), jobs: e.Last.Commands + c.Tasks, draft: typedSinceRecord(e.Last)}
	if undelivered := !c.Prompted && p.resume.Prompt != ""; undelivered {
		next.queued, next.Idle = slices.Concat(p.queued, c.Queued), next.Idle && p.Idle
	}
	next.Idle = next.Idle && len(next.queued) == 0
	var sure bool
	next.resume.Mode, sure = p.Mode(s, e)
	next.modeInDoubt = !sure
	// After /clear there may be no transcript yet. The first prompt is history even so.
	if hasTranscript {
		next.resume.SessionID, next.resume.Replied = e.Last.Status.SessionID, c.Replied
		next.resume.Prompt = resumePrompt(cmp.Or(s.Prompt, DefaultPrompt), next.Idle, next.queued)
	}
	return next
}

// Mode returns a permission mode that is no looser than the one that the run of
// this plan is in, and whether it is sure to be that very mode.
func (p Plan) Mode(s Setting, e Evidence) (mode launcher.Mode, sure bool) {
	return s.Args.SafeMode(launcher.Mode(e.Last.Conversation.Mode), typedSinceRecord(e.Last))
}

// Outcome is what a restart has given back, and what it has lost.
type Outcome struct {
	Same   bool          // the conversation is the one that was left
	Mode   launcher.Mode // set if it may not be the user's own
	Queued int           // messages that were passed on
	Jobs   int           // commands and background tasks that were ended
	Draft  bool          // an unsent draft may be lost
}

// Check compares the status of the new run with what the plan was to give back.
func (p Plan) Check(status watch.Status) Outcome {
	o := Outcome{Same: p.resume.SessionID == status.SessionID, Queued: len(p.queued), Jobs: p.jobs, Draft: p.draft}
	if p.modeInDoubt {
		o.Mode = p.resume.Mode
	}
	return o
}

// Farewell returns the line for the terminal when the session is over, or "" if there is none.
func (Plan) Farewell(Setting, Evidence) string { return "" }

func wasIdle(o watch.Observation) bool {
	state := o.Status.State
	return !o.Conversation.InTurn && o.Conversation.Failure.Cause == "" && (state == watch.Idle || state == watch.Shell || o.Status.AtMenu())
}

// typedSinceRecord compares in milliseconds, which is all that a transcript keeps.
func typedSinceRecord(o watch.Observation) bool {
	return o.Terminal.LastKey.Truncate(time.Millisecond).After(o.Conversation.ModeAt)
}

func resumePrompt(prompt string, idle bool, queued []string) string {
	switch {
	case len(queued) > 0:
		prompt = strings.ReplaceAll(prompt+queuedHeading+"\n\n"+strings.Join(queued, "\n\n"), "\x00", "")
	case idle:
		return idlePrompt
	}
	if len(prompt) > maxPrompt {
		prompt = strings.ToValidUTF8(prompt[:maxPrompt], "") + queuedCut
	}
	return prompt
}
