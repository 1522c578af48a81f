package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// request shows a permission prompt, and runs the plugin's hook beside it. The log has what the hook decides.
func (c *claude) request(file string) {
	input, err := os.ReadFile(file)
	check(err)
	hook := exec.Command("/bin/sh", "-c", pluginHook())
	hook.Stdin = bytes.NewReader(input)
	open := true
	defer func() { open = false }()
	go func() {
		decision, _ := hook.Output() // a hook that fails decides nothing
		c.mu.Lock()
		defer c.mu.Unlock()
		if len(decision) == 0 {
			return
		}
		c.log("decided", string(decision))
		if open && bytes.Contains(decision, []byte(`"behavior":"allow"`)) {
			c.submit("approve")
		} else if open {
			c.submit("deny")
		}
	}()
	c.ask(filepath.Base(file))
}

// pluginHook returns the command of the plugin's PermissionRequest hook, or "" if there is no plugin.
func pluginHook() string {
	for _, arg := range os.Args {
		if dir, found := strings.CutPrefix(arg, "--plugin-dir="); found {
			var plugin struct {
				Hooks map[string][]struct{ Hooks []struct{ Command string } }
			}
			data, err := os.ReadFile(filepath.Join(dir, "hooks", "hooks.json"))
			check(err)
			check(json.Unmarshal(data, &plugin))
			return plugin.Hooks["PermissionRequest"][0].Hooks[0].Command
		}
	}
	return ""
}
