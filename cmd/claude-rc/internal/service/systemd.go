package service

import (
	"fmt"
	"path/filepath"
	"strings"
)

const unitName = "claude-rc.service"

const unitText = `# Written by "claude-rc service install", which replaces any edit.
[Unit]
Description=claude-rc: phone commands, queued alerts, and sessions that were cut off
StartLimitIntervalSec=10min
StartLimitBurst=5

[Service]
ExecStart=%s service run
Environment=%s
Restart=on-failure
RestartSec=5
# The sessions that the service has started outlive it, and it outlives them.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=default.target
`

func systemd(getenv func(string) string) Manager {
	folder := getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(getenv("HOME"), ".config")
	}
	systemctl := func(words ...string) []string { return append([]string{"systemctl", "--user"}, words...) }
	return Manager{
		Name: "systemd", File: filepath.Join(folder, "systemd", "user", unitName), render: renderUnit,
		Advice: "It starts when you log in. To have it start at boot and outlast a logout, run `loginctl enable-linger`.",
		start: []step{
			{words: systemctl("daemon-reload")},
			{words: systemctl("enable", unitName)},
			{words: systemctl("reset-failed", unitName), mayFail: true}, // Starts by hand count towards the limit too.
			{words: systemctl("restart", unitName)},
		},
		stop: []step{{words: systemctl("disable", "--now", unitName)}},
	}
}

func renderUnit(unit Unit) (string, error) {
	if strings.ContainsAny(unit.Program, `"'\`) {
		return "", fmt.Errorf("systemd runs no program with a quote or a backslash in its path; move %s", unit.Program)
	}
	quote := func(text string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(text) + `"`
	}
	return fmt.Sprintf(unitText, quote(unit.Program), quote(homeVariable+"="+string(unit.Home))), nil
}
