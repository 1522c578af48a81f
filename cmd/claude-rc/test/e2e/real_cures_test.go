//go:build real

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"claude-rc/cmd/claude-rc/test/rig"
	"claude-rc/launcher/proctree"
	"claude-rc/watch"
)

const (
	usersTask   = "Port the parser to Go"
	unsentDraft = "an unsent draft"
	overloaded  = 529
	stuckScript = "echo $$ >tool.pid; exec sleep 600"
)

var backAtWork = rig.Reply{Text: "Back at work."}

// goesOnWithTheTask reads a request that follows a cure. A scripted model would go on whatever it said.
func goesOnWithTheTask(t *testing.T, r rig.Request) {
	t.Helper()
	var call struct{ Messages json.RawMessage }
	rig.Must(t, json.Unmarshal([]byte(r.Body), &call))
	conversation := string(call.Messages)
	contains(t, conversation, usersTask)
	lacks(t, conversation, unsentDraft)
	equal(t, "the order to stop", rig.OrderToStop(conversation), "")
}

// useOldClaude has the world run the release that has no inbox.
func useOldClaude(w *rig.World) { w.Set("claude=" + os.Getenv("RIG_OLD_CLAUDE")) }

// A workplace is a session with all that a small cure must leave in place.
type workplace struct {
	*rig.Tab
	model       *rig.Model
	claude, job proctree.Process
}

// openWorkplace gives Claude the task, has it start a background job, and types a draft.
// Only then does the script take over.
func openWorkplace(t *testing.T, script func(rig.Request) rig.Reply, prepare func(*rig.World)) workplace {
	var ready atomic.Bool
	w, model := realWorld(t, func(r rig.Request) rig.Reply {
		if r.Replies == 0 {
			return rig.Job("sh -c 'echo $$ >job.pid; exec sleep 600'")
		}
		for !ready.Load() && t.Context().Err() == nil {
			time.Sleep(20 * time.Millisecond)
		}
		return script(r)
	}, "waiting_timeout=4s")
	prepare(w)
	p := workplace{Tab: w.Open("app", "--permission-mode", "acceptEdits", usersTask), model: model}
	rig.Await(t, "the job to run", func() (found bool) {
		p.job, found = rig.ProcessIn(filepath.Join(p.Dir, "job.pid"))
		return found
	})
	p.claude = claudeOf(w, "busy")
	p.Type(unsentDraft)
	p.AwaitScreen(unsentDraft)
	ready.Store(true)
	return p
}

func awaitClearedWithoutRestart(w *rig.World, reason string) {
	w.T.Helper()
	rig.Await(w.T, "the incident to end", func() bool { return strings.HasSuffix(w.Kinds(), "cleared") })
	equal(w.T, "reason", w.History()[0].Reason, reason)
	lacks(w.T, w.Kinds(), "killed")
}

// isAsItWas checks that the incident ended without a restart, and cost nothing.
func (p workplace) isAsItWas(reason string) {
	p.T.Helper()
	awaitClearedWithoutRestart(p.World, reason)
	equal(p.T, "Claude is alive", p.claude.Alive(), true)
	equal(p.T, "the job is alive", p.job.Alive(), true)
	p.AwaitScreen(unsentDraft)
	p.AwaitScreen("accept edits on")
}

func TestRealNudgeAfterAPassingError(t *testing.T) {
	t.Parallel()
	for reason, failure := range map[string]rig.Reply{
		"overload": {Status: overloaded},
		"network":  {Text: "The first words of", Drop: true},
		"throttle": {Status: http.StatusTooManyRequests},
	} {
		t.Run(reason, func(t *testing.T) {
			p := openWorkplace(t, func(r rig.Request) rig.Reply {
				if strings.Count(r.Body, watch.NoteMark) < 2 {
					return failure
				}
				return backAtWork
			}, func(w *rig.World) {
				w.Subscribe()
				w.Env["CLAUDE_CODE_MAX_RETRIES"] = "0"
			})
			p.AwaitScreen(backAtWork.Text)
			p.isAsItWas(reason)

			awaitStillness(p.World, 2*time.Second) // past the pause before a third try
			nudges := p.model.Requests(watch.NoteMark)
			last := nudges[len(nudges)-1]
			goesOnWithTheTask(t, last)
			contains(t, last.Last, "approves nothing")
			equal(t, "nudges", strings.Count(last.Body, watch.NoteMark), 2)
		})
	}
}

func TestRealNudgeAfterAUsageLimit(t *testing.T) {
	var reset atomic.Int64
	p := openWorkplace(t, func(r rig.Request) rig.Reply {
		if r.Says(watch.NoteMark) {
			return backAtWork
		}
		reset.CompareAndSwap(0, time.Now().Unix()+4)
		return rig.Reply{Status: http.StatusTooManyRequests, Reset: time.Unix(reset.Load(), 0)}
	}, (*rig.World).Subscribe)
	nudge := p.model.AwaitRequest(watch.NoteMark, 1)
	if early := time.Unix(reset.Load(), 0).Sub(nudge.At); early > 0 {
		t.Errorf("nudged %s before the reset", early)
	}
	goesOnWithTheTask(t, nudge)
	p.isAsItWas("usage_limit")
}

func TestRealStuckCommandIsEndedAlone(t *testing.T) {
	p := openWorkplace(t, func(r rig.Request) rig.Reply {
		if r.Replies == 1 {
			return rig.Bash("sh -c '" + stuckScript + "'")
		}
		return backAtWork
	}, func(w *rig.World) { w.Set("busy_timeout=4s") })
	tool := awaitTool(p.Tab)
	next := p.model.AwaitRequest("Exit code", 1)
	goesOnWithTheTask(t, next)
	contains(t, next.Body, watch.NoteMark, "has ended it")
	p.isAsItWas("busy")
	equal(t, "the command is alive", tool.Alive(), false)
}

func TestRealStuckCommandIsEndedWithoutANoteWhereThereIsNoInbox(t *testing.T) {
	w, model := realWorld(t, func(r rig.Request) rig.Reply {
		if r.Replies == 0 {
			return rig.Bash("sh -c '" + stuckScript + "'")
		}
		return backAtWork
	}, "busy_timeout=3s")
	useOldClaude(w)
	w.Open("app", usersTask)
	goesOnWithTheTask(t, model.AwaitRequest("Exit code", 1))
	awaitClearedWithoutRestart(w, "busy")
}

func TestRealStuckStopHookIsEndedAlone(t *testing.T) {
	p := openWorkplace(t, func(rig.Request) rig.Reply { return rig.Reply{Text: "All done."} }, func(w *rig.World) {
		w.Set("busy_timeout=4s").SetHook("Stop", stuckScript)
	})
	hook := awaitTool(p.Tab)
	p.isAsItWas("busy")
	equal(t, "the hook is alive", hook.Alive(), false)

	p.Type("\x15") // Ctrl-U clears the draft
	p.Submit("and now the tests")
	next := p.model.AwaitRequest("and now the tests", 1)
	goesOnWithTheTask(t, next)
	lacks(t, next.Body, watch.NoteMark)
}

// untilResumed scripts a model that gives one reply until it has been resumed.
func untilResumed(reply rig.Reply) func(rig.Request) rig.Reply {
	return func(r rig.Request) rig.Reply {
		if r.Says("restarted") {
			return backAtWork
		}
		return reply
	}
}

// awaitRestart waits for the resumed Claude's reply, and checks that no note came before it.
func awaitRestart(tab *rig.Tab, model *rig.Model) {
	t := tab.T.(*testing.T)
	t.Helper()
	goesOnWithTheTask(t, model.AwaitRequest("restarted", 1))
	tab.AwaitScreen(backAtWork.Text)
	contains(t, tab.Kinds(), "killed")
	lacks(t, transcripts(tab.World), watch.NoteMark)
}

func TestRealStuckGuardHookBringsARestartAndNoTool(t *testing.T) {
	w, model := realWorld(t, untilResumed(rig.Bash("sh -c 'touch x'")), "busy_timeout=4s")
	w.SetHook("PreToolUse", stuckScript)
	tab := w.Open("app", usersTask)
	guard := awaitTool(tab)
	awaitRestart(tab, model)
	equal(t, "the guard is alive", guard.Alive(), false)
	equal(t, "the tool has run", toolHasRun(tab), false)
}

func TestRealHungMCPCallBesideABusyServer(t *testing.T) {
	const busyTimeout = 4 * time.Second
	w, model := realWorld(t, func(r rig.Request) rig.Reply {
		if r.Replies == 0 {
			return rig.Reply{Text: "Ready."}
		}
		return untilResumed(rig.Reply{Tool: "mcp__slow__wait"})(r)
	}, "busy_timeout="+busyTimeout.String())
	w.Write(filepath.Join(w.Home, "slow.sh"), strings.Replace(slowServer, "sleep 9", "sleep 600", 1))
	// This one computes in bursts, at about a tenth of a core.
	w.Write(filepath.Join(w.Home, "busy.sh"), "while :; do i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done; sleep 0.2; done &\n"+slowServer)
	tab := w.Open("app", "hello", "--mcp-config",
		fmt.Sprintf(`{"mcpServers":{"slow":{"command":"sh","args":["%[1]s/slow.sh"]},"busy":{"command":"sh","args":["%[1]s/busy.sh"]}}}`, w.Home))
	tab.AwaitScreen("Ready.")
	tab.Submit(usersTask)
	awaitRestart(tab, model)
	if waited := model.AwaitRequest("restarted", 1).At.Sub(model.AwaitRequest(usersTask, 1).At); waited < 5*busyTimeout {
		t.Errorf("restarted after %s, although a server was at work", waited)
	}
}

func TestRealRestartTakesThePlaceOfANudge(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		option  string
		prepare func(*rig.World)
	}{
		"held by the user's settings": {prepare: func(w *rig.World) { w.SetClaudeSetting("crossSessionInbound", "hold") }},
		"refused by an option":        {option: `--settings={"crossSessionInbound":"refuse"}`},
		"bypass":                      {"--dangerously-skip-permissions", (*rig.World).AllowBypass},
		"a release without an inbox":  {prepare: useOldClaude},
	} {
		t.Run(name, func(t *testing.T) {
			w, model := realWorld(t, untilResumed(rig.Reply{Status: overloaded}))
			w.Env["CLAUDE_CODE_MAX_RETRIES"] = "0"
			if c.prepare != nil {
				c.prepare(w)
			}
			tab := w.Open("app", append(strings.Fields(c.option), usersTask)...)
			awaitRestart(tab, model)
			equal(t, "reason", w.History()[0].Reason, "overload")
			for _, record := range w.History() {
				lacks(t, record.Text, "never reached") // so no note was sent, which alone can raise the dialog
			}
			lacks(t, tab.Output(), watch.NoteMark)
		})
	}
}

func TestRealPromptThatIsTooLongIsNotRetried(t *testing.T) {
	w, model := realWorld(t, func(rig.Request) rig.Reply {
		return rig.Reply{Status: http.StatusBadRequest, Message: "prompt is too long: 250000 tokens > 200000 maximum"}
	})
	w.Open("app", usersTask)
	blocked := w.AwaitKinds("blocked")[0]
	contains(t, blocked.Text, "/compact", "rewind", "/clear")
	lacks(t, blocked.Text, "network")
	sent := len(model.Requests(""))
	awaitStillness(w, 3*time.Second) // a passing error would have had three tries
	equal(t, "requests", len(model.Requests("")), sent)
	historyIs(w, "blocked")
}

func TestRealWrapperWithItsOwnFolderIsFollowed(t *testing.T) {
	w, model := realWorld(t, func(r rig.Request) rig.Reply {
		if r.Says(watch.NoteMark) {
			return backAtWork
		}
		return rig.Reply{Status: overloaded}
	})
	dir, wrapper := filepath.Join(w.Home, "work"), filepath.Join(w.Home, "wrapper")
	rig.Must(t, os.Rename(filepath.Join(w.Home, ".claude"), dir))
	rig.Must(t, os.Rename(filepath.Join(w.Home, ".claude.json"), filepath.Join(dir, ".claude.json")))
	rig.Must(t, os.WriteFile(wrapper, []byte("#!/bin/sh\nexport CLAUDE_CONFIG_DIR=\"$HOME/work\"\nexec '"+rig.RealClaude()+"' \"$@\"\n"), 0o700))
	w.Set("claude="+wrapper).Open("app", usersTask)
	goesOnWithTheTask(t, model.AwaitRequest(watch.NoteMark, 1))
	w.AwaitKinds("stalled cleared")
}
