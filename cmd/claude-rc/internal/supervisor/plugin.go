package supervisor

import (
	"os"
	"path/filepath"

	"claude-rc/cmd/claude-rc/internal/supervisor/approval"
	"claude-rc/cmd/claude-rc/internal/supervisor/control"
)

// hookEnvironment returns the variables that Claude gets under --remote-approve.
func (s *Supervisor) hookEnvironment() []string {
	if !s.Settings.RemoteApprove {
		return nil
	}
	program, _ := os.Executable() // Without it the hook decides nothing.
	return approval.Environment(program, control.Dir(s.Home.Run()), s.Narrator.Tab)
}

// hookArguments returns the words that go before the arguments of each run. The plugin
// is written each time, since our folder may have been deleted.
func (s *Supervisor) hookArguments() []string {
	if !s.Settings.RemoteApprove {
		return nil
	}
	argument, err := approval.WritePlugin(filepath.Join(string(s.Home), "plugin"))
	if err != nil {
		s.Log.Warn("prompts cannot be answered from an alert", "error", err)
		return nil
	}
	return []string{argument}
}
