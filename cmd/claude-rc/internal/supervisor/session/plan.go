package session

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

// A plan says how to start a run. Its zero value runs the user's own command line.
type plan struct {
	resume      launcher.Resume // without a mode in the zero plan
	modeInDoubt bool
	idle        bool
	queued      []string
	left        watch.Files // as the last run left them
}

func (p plan) commandLine(args launcher.Args) (words []string, prompt string) {
	if p.resume.Mode == "" {
		return args.First(), args.Prompt()
	}
	return args.Resume(p.resume), p.resume.Prompt
}

// replan returns the plan for the next run, from what the last one left behind.
func (s *Session) replan(last watch.Observation) plan {
	c := last.Conversation
	hasTranscript := last.Status.SessionID != "" && c.Legibility != watch.Missing
	if !s.memory.Up() || !hasTranscript && !c.EverFound {
		same := s.plan // this run got nowhere, so the next starts as it did
		same.left = last.Files
		return same
	}

	p := plan{left: last.Files, queued: c.Queued, idle: wasIdle(last)}
	if undelivered := !c.Prompted && s.plan.resume.Prompt != ""; undelivered {
		p.queued, p.idle = slices.Concat(s.plan.queued, c.Queued), p.idle && s.plan.idle
	}
	var sure bool
	p.resume.Mode, sure = s.tab.Args().SafeMode(launcher.Mode(c.Mode), typedSinceRecord(last))
	p.modeInDoubt = !sure
	// After /clear there may be no transcript yet. The first prompt is history even so.
	if hasTranscript {
		p.resume.SessionID, p.resume.Replied = last.Status.SessionID, c.Replied
		p.resume.Prompt = resumePrompt(cmp.Or(s.config.ResumePrompt, DefaultPrompt), p.idle, p.queued)
	}
	return p
}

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
