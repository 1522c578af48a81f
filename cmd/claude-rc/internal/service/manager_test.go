package service

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"claude-rc/cmd/claude-rc/internal/config"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// install installs a unit with awkward paths in a new home, and returns what a fake manager was told.
func install(t *testing.T, goos string) (Manager, Unit, string) {
	home, path := t.TempDir(), os.Getenv("PATH")
	unit := Unit{Program: filepath.Join(home, "100% <R&D> $HOME é"), Home: config.Home(filepath.Join(home, `my "%h" \ 'rc'`))}
	must(t, os.WriteFile(unit.Program, []byte("#!/bin/sh\n"), 0o700))
	for _, name := range []string{"systemctl", "launchctl"} {
		must(t, os.WriteFile(filepath.Join(home, name), []byte("#!/bin/sh\necho \"$*\" >>\"$0.calls\"\n"), 0o700))
	}
	t.Setenv("PATH", home)
	manager := ManagerFor(goos, func(name string) string { return map[string]string{"HOME": home}[name] })
	must(t, manager.Install(t.Context(), unit))
	t.Setenv("PATH", path)

	logs, _ := filepath.Glob(filepath.Join(home, "*.calls"))
	calls, err := os.ReadFile(strings.Join(logs, ""))
	must(t, err)
	return manager, unit, string(calls)
}

func need(t *testing.T, program string) {
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(program + " is not installed")
	}
}

func TestSystemdAcceptsTheUnit(t *testing.T) {
	manager, unit, calls := install(t, "linux")
	if !strings.HasPrefix(calls, "--user daemon-reload\n--user enable claude-rc.service\n") || !strings.HasSuffix(calls, "--user restart claude-rc.service\n") {
		t.Errorf("systemctl was told:\n%s", calls)
	}

	need(t, "systemd-analyze")
	verify := exec.Command("systemd-analyze", "--user", "verify", manager.File)
	verify.Env = []string{"HOME=" + t.TempDir(), "XDG_RUNTIME_DIR=" + t.TempDir()}
	if output, err := verify.CombinedOutput(); err != nil || strings.Contains(string(output), unitName) {
		t.Errorf("%v:\n%s", err, output)
	}

	// At this level it also prints the unit as it has understood it.
	dump := exec.Command(verify.Path, verify.Args[1:]...)
	dump.Env = append([]string{"SYSTEMD_LOG_LEVEL=debug"}, verify.Env...)
	output, err := dump.Output()
	must(t, err)
	for _, want := range []string{"Environment: CLAUDE_RC_HOME=" + string(unit.Home), "KillMode: process", "Restart: on-failure"} {
		if !strings.Contains(string(output), "\t"+want+"\n") {
			t.Errorf("no %q in:\n%s", want, output)
		}
	}
}

func TestAgentIsAPropertyList(t *testing.T) {
	manager, unit, calls := install(t, "darwin")
	if want := fmt.Sprintf("bootstrap gui/%d %s\n", os.Getuid(), manager.File); !strings.HasPrefix(calls, "bootout") || !strings.HasSuffix(calls, want) {
		t.Errorf("launchctl was told:\n%s", calls)
	}

	need(t, "python3")
	const parse = "import json, plistlib, sys; json.dump(plistlib.load(open(sys.argv[1], 'rb')), sys.stdout)"
	output, err := exec.Command("python3", "-c", parse, manager.File).Output()
	must(t, err)
	var got map[string]any
	must(t, json.Unmarshal(output, &got))
	want := map[string]any{ // The keys and their types are those of launchd.plist(5).
		"Label":                strings.TrimSuffix(filepath.Base(manager.File), ".plist"),
		"ProgramArguments":     []any{unit.Program, "service", "run"},
		"EnvironmentVariables": map[string]any{"CLAUDE_RC_HOME": string(unit.Home)},
		"KeepAlive":            map[string]any{"SuccessfulExit": false},
		"RunAtLoad":            true, "AbandonProcessGroup": true, "ThrottleInterval": 30.0, "ProcessType": "Interactive",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestPathThatAUnitCannotHoldIsRefused(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	manager := ManagerFor("linux", func(string) string { return t.TempDir() })
	for _, program := range []string{"/bin/a\nExecStartPre=/bin/false", "/home/o'brien/claude-rc", "/bin/\xff"} {
		if err := manager.Install(t.Context(), Unit{Program: program, Home: "/home"}); err == nil || !strings.Contains(err.Error(), "path") || manager.Installed() {
			t.Errorf("%q: %v", program, err)
		}
	}
}
