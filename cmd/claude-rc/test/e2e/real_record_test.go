//go:build real

package e2e

import (
	"encoding/json"
	"flag"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"claude-rc/cmd/claude-rc/test/rig"
	"claude-rc/notify/order"
	"claude-rc/watch"
)

var recordInto = flag.String("record", "", "the `folder` that TestRecord fills")

// A recording is a session that is stopped in one state, once its transcripts hold some text.
type recording struct {
	replies []rig.Reply // in turn; the last repeats
	state   order.State
	text    string
	cure    bool // claude-rc may nudge
	old     bool // the release without an inbox
}

// TestRecord writes the files that the tests of package watch read.
func TestRecord(t *testing.T) {
	if *recordInto == "" {
		t.Skip("run this through make record")
	}
	job, command, done := rig.Job("sleep 600"), rig.Bash("sh -c 'sleep 600'"), rig.Reply{Text: "Done."}
	agent := rig.Reply{Tool: "Agent", Input: map[string]string{"description": "Wait", "prompt": "SUBAGENT", "subagent_type": "general-purpose"}}
	const failed, running = `"isApiErrorMessage":true`, `"command":"sh -c`
	for name, r := range map[string]recording{
		"turn":            {replies: []rig.Reply{rig.Bash("sleep 0"), done}, state: "idle", text: "turn_duration"},
		"prompt":          {replies: []rig.Reply{job, rig.Bash("touch x")}, state: "waiting", text: "touch x"},
		"command":         {replies: []rig.Reply{job, command}, state: "busy", text: running},
		"subagent":        {replies: []rig.Reply{agent, {Hang: true}}, state: "busy", text: running},
		"overload":        {replies: []rig.Reply{{Status: overloaded}}, state: "idle", text: failed},
		"dropped":         {replies: []rig.Reply{{Text: "The first words of", Drop: true}}, state: "idle", text: failed},
		"throttle":        {replies: []rig.Reply{{Status: http.StatusTooManyRequests}}, state: "idle", text: failed},
		"limit":           {replies: []rig.Reply{{Status: http.StatusTooManyRequests, Reset: time.Now().Add(time.Hour)}}, state: "idle", text: failed},
		"too-long":        {replies: []rig.Reply{{Status: http.StatusBadRequest, Message: "prompt is too long: 250000 tokens > 200000 maximum"}}, state: "idle", text: failed},
		"nudged":          {replies: []rig.Reply{{Status: overloaded}}, state: "idle", text: "turn_duration", cure: true},
		"2.1.150-command": {replies: []rig.Reply{job, command}, state: "busy", text: running, old: true},
		"2.1.150-dropped": {replies: []rig.Reply{{Text: "The first words of", Drop: true}}, state: "idle", text: failed, old: true},
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := realWorld(t, func(request rig.Request) rig.Reply {
				if strings.Contains(request.First, "SUBAGENT") {
					return command
				} else if request.Says(watch.NoteMark) {
					return done
				}
				return r.replies[min(request.Replies, len(r.replies)-1)]
			})
			r.record(w, filepath.Join(*recordInto, name))
		})
	}
}

func (r recording) record(w *rig.World, into string) {
	w.Subscribe()
	w.Env["CLAUDE_CODE_MAX_RETRIES"] = "0"
	if r.old {
		useOldClaude(w)
	}
	if !r.cure {
		w.Set("no_restart=true")
	}
	w.Open("app", usersTask)
	rig.Await(w.T, "the transcripts to hold "+r.text, func() (found bool) {
		for _, text := range claudesFiles(w) {
			found = found || strings.Contains(text, r.text)
		}
		return found
	})
	awaitSession(w, "app", "to come to rest", func(s order.Session) bool { return s.State == r.state && s.SinceProgress >= 2 })

	flatten := func(path string) string { return regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(path, "-") }
	paths := strings.NewReplacer(w.Home, "/home/dev", flatten(w.Home), "-home-dev")
	rig.Must(w.T, os.RemoveAll(into))
	for name, text := range claudesFiles(w) {
		var kept strings.Builder
		for _, row := range rig.Lines[map[string]json.RawMessage](w.T, strings.TrimSpace(paths.Replace(text))+"\n") {
			line, err := json.Marshal(trimmed(row))
			rig.Must(w.T, err)
			kept.Write(append(line, '\n'))
		}
		w.Write(filepath.Join(into, paths.Replace(name)), kept.String())
	}
}

// claudesFiles returns the status files and transcripts by their names in Claude's folder.
func claudesFiles(w *rig.World) map[string]string {
	dir, files := filepath.Join(w.Home, ".claude"), map[string]string{}
	for _, pattern := range []string{"sessions/*.json", "projects/*/*.jsonl", "projects/*/*/subagents/*.jsonl"} {
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			files[name] = rig.Read(filepath.Join(dir, name))
		}
	}
	return files
}

// trimmed keeps every row, but not the system prompt, the tools' descriptions or what names the machine.
func trimmed(row map[string]json.RawMessage) map[string]json.RawMessage {
	kind := strings.Trim(string(row["type"]), `"`)
	if kind == "attachment" || strings.HasPrefix(kind, "api-request") {
		for key := range row {
			if key != "type" && key != "timestamp" {
				delete(row, key)
			}
		}
	}
	delete(row, "pidDomain")
	if _, has := row["messagingSocketPath"]; has {
		row["messagingSocketPath"] = json.RawMessage(`"/home/dev/inbox.sock"`)
	}
	return row
}
