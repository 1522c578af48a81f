package rig

import (
	"encoding/json"
	"maps"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// RealClaude returns the path of the Claude Code that `make test-real` has installed.
func RealClaude() string { return os.Getenv("RIG_CLAUDE") }

// UseRealClaude has the world's tabs run the real Claude Code in the given projects,
// with a made-up key and a model that follows the script.
func (w *World) UseRealClaude(script func(Request) Reply, projects ...string) *Model {
	if RealClaude() == "" {
		w.T.Fatal("RIG_CLAUDE is not set; run this through make")
	}
	interfaces, err := net.Interfaces()
	Must(w.T, err)
	for _, link := range interfaces {
		if runtime.GOOS == "linux" && link.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp {
			w.T.Fatalf("the network %s is up; run this through make", link.Name)
		}
	}
	model := &Model{t: w.T, script: script}
	server := httptest.NewServer(model)
	w.T.Cleanup(server.Close)

	const key = "made-up-key-for-a-scripted-model"
	w.Set("claude=" + RealClaude())
	maps.Copy(w.Env, map[string]string{
		"ANTHROPIC_BASE_URL": server.URL, "ANTHROPIC_API_KEY": key, "CLAUDE_CODE_TMPDIR": w.Home,
		"DISABLE_AUTOUPDATER": "1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "SHELL": "/bin/bash",
	})
	trusted := object{}
	for _, project := range projects {
		trusted[filepath.Join(w.Home, project)] = object{"hasTrustDialogAccepted": true}
	}
	w.writeJSON(".claude.json", object{
		"hasCompletedOnboarding": true, "hasSeenAutoDefaultNudge": true, "projects": trusted,
		"customApiKeyResponses": object{"approved": []string{key[len(key)-20:]}},
	})
	w.SetDefaultMode("default")
	return model
}

// SetDefaultMode writes the real Claude Code's settings, with the mode that it starts in.
func (w *World) SetDefaultMode(mode string) {
	w.writeJSON(".claude/settings.json", object{
		"permissions": object{"defaultMode": mode, "allow": []string{"Bash(sleep:*)", "Bash(sh:*)", "Agent", "mcp__slow"}},
	})
}

// SetHook adds a hook for an event to the user's settings.
func (w *World) SetHook(event, command string) {
	settings := struct{ Hooks object }{object{}}
	Must(w.T, json.Unmarshal([]byte(Read(filepath.Join(w.Home, ".claude/settings.json"))), &settings))
	settings.Hooks[event] = []object{{"hooks": []object{{"type": "command", "command": command}}}}
	w.SetClaudeSetting("hooks", settings.Hooks)
}

// Subscribe has Claude take itself for a subscriber's, who gets other words for a 429.
func (w *World) Subscribe() {
	w.Env["ANTHROPIC_API_KEY"], w.Env["CLAUDE_CODE_OAUTH_TOKEN"] = "", "made-up-token-for-a-scripted-model"
}

// Wrap puts a shell script in the place of the real Claude Code, whose path it has in $claude.
func (w *World) Wrap(script string) {
	path := filepath.Join(w.Home, "claude-wrapper")
	w.Write(path, "#!/bin/sh\nclaude='"+RealClaude()+"'\n"+script+"\n")
	Must(w.T, os.Chmod(path, 0o700))
	w.Set("claude=" + path)
}

func (w *World) writeJSON(name string, value object) {
	data, err := json.Marshal(value)
	Must(w.T, err)
	w.Write(filepath.Join(w.Home, name), string(data))
}

// Submit types a line for the real Claude Code, which takes an Enter that comes too soon for part of a paste.
func (t *Tab) Submit(line string) {
	t.T.Helper()
	t.Type(line)
	t.AwaitScreen(line)
	time.Sleep(400 * time.Millisecond)
	t.Type("\r")
}
