package launcher

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"claude-rc/launcher/internal/relay"
	"claude-rc/launcher/proctree"
)

// A terminalNote says that a process has changed a terminal, and how it found it.
type terminalNote struct {
	PID      int
	Start    string
	Settings unix.Termios
}

func notePrefix(device uint64) string { return fmt.Sprintf("terminal-%d-", device) }

// NoteTerminal leaves a note in a folder, from which [RepairTerminal] can put the
// terminal right if this process is killed. Call it before [Open], and forget after Close.
func NoteTerminal(dir string, stdin, stdout *os.File) (forget func()) {
	device, settings, ok := relay.OpenTerminal(stdin, stdout).Identity()
	if !ok {
		return func() {}
	}
	self, _ := proctree.Find(os.Getpid())
	path := filepath.Join(dir, fmt.Sprint(notePrefix(device), self.PID))
	data, _ := json.Marshal(terminalNote{self.PID, self.Start, settings})
	_ = os.WriteFile(path, data, 0o600) // Without it, the user has `reset`.
	return func() { _ = os.Remove(path) }
}

// RepairTerminal puts the terminal right if a process that had noted it has died:
// it ends raw mode, the alternate screen and the reports of the mouse.
func RepairTerminal(dir string, stdin, stdout *os.File) {
	terminal := relay.OpenTerminal(stdin, stdout)
	device, _, ok := terminal.Identity()
	if !ok {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), notePrefix(device)) {
			continue
		}
		var note terminalNote
		path := filepath.Join(dir, entry.Name())
		data, _ := os.ReadFile(path)
		err := json.Unmarshal(data, &note)
		if (proctree.Process{PID: note.PID, Start: note.Start}).Alive() {
			continue
		}
		if os.Remove(path) == nil && err == nil {
			terminal.Repair(note.Settings)
		}
	}
}

// Process returns the process of the present run, or none between runs.
func (l *Launcher) Process() proctree.Process {
	if c := l.child.Load(); c != nil {
		for _, p := range c.tree.Members() {
			if p.PID == c.cmd.Process.Pid {
				return p
			}
		}
	}
	return proctree.Process{}
}
