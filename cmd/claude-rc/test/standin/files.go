package main

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"
)

type row map[string]any

type files struct {
	id         string
	status     string
	waitingFor string
	changedAt  time.Time
	bridge     *string
	name       string // the user's, if they gave one
	inbox      string
	alien      bool // writes formats that nobody knows
}

var (
	startedAt = time.Now()
	cwd, _    = os.Getwd()
	configDir = cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(os.Getenv("HOME"), ".claude"))
	project   = filepath.Join(configDir, "projects", regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(cwd, "-"))
	tempDir   = cmp.Or(os.Getenv("CLAUDE_CODE_TMPDIR"), os.TempDir())
	silenced  = os.Getenv("CLAUDE_CODE_CHILD_SESSION") != ""
)

func statusPath() string {
	return filepath.Join(configDir, "sessions", strconv.Itoa(os.Getpid())+".json")
}

func procStart() string {
	if runtime.GOOS == "linux" {
		stat, _ := os.ReadFile("/proc/self/stat")
		return strings.Fields(string(stat))[21]
	}
	ps := exec.Command("ps", "-o", "lstart=", "-p", strconv.Itoa(os.Getpid()))
	ps.Env = []string{"TZ=UTC", "LC_ALL=C"}
	started, _ := ps.Output()
	return strings.TrimSpace(string(started))
}

func newID() string { return strings.ToLower(rand.Text()) }

func (f *files) openConversation(o options) {
	f.name = cmp.Or(o.value("--name"), o.value("-n"))
	f.id = cmp.Or(o.value("--resume"), o.value("--session-id"), newID())
	if o.has("-c", "--continue") {
		paths, _ := filepath.Glob(filepath.Join(project, "*.jsonl"))
		var newest time.Time
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil && info.ModTime().After(newest) {
				newest, f.id = info.ModTime(), strings.TrimSuffix(filepath.Base(path), ".jsonl")
			}
		}
	}
	if !o.has("--resume", "-c", "--continue") {
		return
	}
	if f.transcript() == "" || o.has("--session-id") {
		fmt.Print("No conversation found\r\n")
		os.Exit(1)
	}
	f.append(row{"type": "user", "toolUseResult": "interrupted", "toolCallEnded": "end_unknown",
		"message": row{"role": "user", "content": []row{{"type": "tool_result", "tool_use_id": "earlier"}}}})
	f.append(assistant("<synthetic>", "stop_sequence", row{"type": "text", "text": "No response requested."}))
}

// transcript returns the conversation's file, or "" before the first prompt.
func (f *files) transcript() string {
	path := filepath.Join(project, f.id+".jsonl")
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}

func (f *files) append(r row) { f.appendTo(f.id+".jsonl", r) }

func (f *files) appendTo(name string, r row) {
	if silenced {
		return
	}
	if r["type"] != "permission-mode" {
		r["timestamp"] = time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
	}
	if f.alien {
		r = row{"kind": "entry", "payload": r}
	}
	path := filepath.Join(project, name)
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	appendJSON(path, r)
}

func assistant(model, stop string, block row) row {
	return row{"type": "assistant", "message": row{"role": "assistant", "model": model, "stop_reason": stop, "content": []row{block}}}
}

// setStatus moves the status time only on a change: it is no heartbeat.
func (f *files) setStatus(status, waitingFor string) {
	if status != f.status || waitingFor != f.waitingFor {
		f.status, f.waitingFor, f.changedAt = status, waitingFor, time.Now()
		f.writeStatus()
	}
}

// writeStatus is not atomic, so a reader can find the file empty.
func (f *files) writeStatus() {
	if silenced {
		return
	}
	status := row{
		"pid": os.Getpid(), "sessionId": f.id, "cwd": cwd, "startedAt": startedAt.UnixMilli(), "procStart": procStart(),
		"version": "2.1.358", "kind": "interactive", "bridgeSessionId": f.bridge,
	}
	if f.status != "" {
		status["status"], status["updatedAt"], status["statusUpdatedAt"] = f.status, time.Now().UnixMilli(), f.changedAt.UnixMilli()
	}
	status["name"], status["nameSource"] = filepath.Base(cwd)+"-8a", "derived"
	if f.name != "" {
		status["name"], status["nameSource"] = f.name, "user"
	}
	if f.inbox != "" {
		status["messagingSocketPath"] = f.inbox
	}
	if f.waitingFor != "" {
		status["waitingFor"] = f.waitingFor
	}
	data, err := json.Marshal(status)
	check(err)
	check(os.MkdirAll(filepath.Dir(statusPath()), 0o700))
	check(os.WriteFile(statusPath(), data, 0o600))
}
