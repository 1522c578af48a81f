package rig

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
)

// SetClaudeSetting sets one key in the user's settings of the real Claude Code.
func (w *World) SetClaudeSetting(key string, value any) {
	const name = ".claude/settings.json"
	settings := object{}
	Must(w.T, json.Unmarshal([]byte(Read(filepath.Join(w.Home, name))), &settings))
	settings[key] = value
	w.writeJSON(name, settings)
}

// AllowBypass prepares the real Claude Code for bypass mode, which it refuses to root.
// Under root it is run as nobody, who is given the home.
func (w *World) AllowBypass() {
	w.SetClaudeSetting("skipDangerousModePermissionPrompt", true)
	if os.Getuid() != 0 {
		return
	}
	const asNobody = "setpriv --reuid 65534 --regid 65534 --clear-groups "
	if exec.Command("/bin/sh", "-c", asNobody+`test -x "$0"`, RealClaude()).Run() != nil {
		w.T.Skip("there is no other user who can run Claude Code here")
	}
	wrapper := filepath.Join(w.Home, "as-nobody")
	Must(w.T, os.Chmod(filepath.Dir(w.Home), 0o711))
	Must(w.T, os.WriteFile(wrapper, []byte("#!/bin/sh\nchown -R 65534:65534 \"$HOME\"\nexec "+asNobody+"'"+RealClaude()+"' \"$@\"\n"), 0o700))
	w.Set("claude=" + wrapper)
}
