package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"claude-rc/cmd/claude-rc/internal/cli/doctor"
	"claude-rc/cmd/claude-rc/internal/cli/report"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "doctor", Short: "Check that all is well before you leave the desk", Args: cobra.NoArgs, RunE: runDoctor}
	addSettings(cmd, "notify", "no_desktop", "claude")
	return cmd
}

func runDoctor(cmd *cobra.Command, _ []string) error {
	a, err := load(cmd)
	if a == nil {
		return err
	}
	d := doctor.Doctor{Home: a.home, Settings: a.settings, SettingsErr: err, Getenv: os.Getenv}
	d.Claude, d.ClaudeErr = a.claude()

	marks := map[doctor.Level]string{
		doctor.Fine:    style().Paint(report.Green, "ok     "),
		doctor.Note:    style().Paint(report.Yellow, "note   "),
		doctor.Problem: style().Paint(report.Red, "problem"),
	}
	var verdict error
	for _, finding := range d.Examine(cmd.Context()) {
		mark := marks[finding.Level]
		for _, line := range report.Wrap(strings.TrimSpace(finding.Text+" "+finding.Cure), len("problem  ")) {
			fmt.Printf("%7s  %s\n", mark, line)
			mark = ""
		}
		if finding.Level == doctor.Problem {
			verdict = exit{status: statusFailed}
		}
	}
	return verdict
}
