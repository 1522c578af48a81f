package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// permissionHooks returns the command lines of the PermissionRequest hooks in each --plugin-dir=FOLDER.
func (o options) permissionHooks() (lines []string) {
	for word := range o.values {
		dir, isPlugin := strings.CutPrefix(word, "--plugin-dir=")
		if !isPlugin {
			continue
		}
		var plugin struct {
			Hooks map[string][]struct{ Hooks []struct{ Command string } }
		}
		data, err := os.ReadFile(filepath.Join(dir, "hooks", "hooks.json"))
		check(err)
		check(json.Unmarshal(data, &plugin))
		for _, group := range plugin.Hooks["PermissionRequest"] {
			for _, hook := range group.Hooks {
				lines = append(lines, hook.Command)
			}
		}
	}
	return lines
}

// askHook runs a hook beside the dialog. Its decision counts only while that dialog stands.
func (c *claude) askHook(line, command string, stands *bool) {
	input, err := json.Marshal(row{"hook_event_name": "PermissionRequest", "cwd": project, "tool_name": "Bash", "tool_input": row{"command": command}})
	check(err)
	cmd := exec.Command("/bin/sh", "-c", line)
	cmd.Stdin, cmd.SysProcAttr = bytes.NewReader(input), &syscall.SysProcAttr{Setsid: true}
	output, _ := cmd.Output() // A hook that fails decides nothing.

	var reply struct {
		HookSpecificOutput struct{ Decision struct{ Behavior string } }
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if json.Unmarshal(output, &reply) == nil && *stands {
		c.submit(map[string]string{"allow": "approve", "deny": "deny"}[reply.HookSpecificOutput.Decision.Behavior])
	}
}
