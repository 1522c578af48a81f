package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"claude-rc/cmd/claude-rc/internal/cli/doctor"
	"claude-rc/cmd/claude-rc/internal/cli/report"
)

func doctorCommand(version string) *cobra.Command {
	cmd := &cobra.Command{Use: "doctor", Short: "Check that all is well before you leave the desk", Args: cobra.NoArgs}
	addSettings(cmd, "notify", "no_desktop", "claude")
	asReport := cmd.Flags().Bool("report", false, "print a report for a bug, with no secret, path or name in it")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		a, err := load(cmd)
		if a == nil {
			return err
		}
		d := doctor.Doctor{Home: a.home, Settings: a.settings, SettingsErr: err, Getenv: os.Getenv}
		d.Claude, d.ClaudeErr = a.claude()
		if *asReport {
			d.Report(cmd.Context(), os.Stdout, version)
			return nil
		}
		return printFindings(d.Examine(cmd.Context()))
	}
	return cmd
}

func printFindings(findings []doctor.Finding) error {
	marks := map[doctor.Level]string{
		doctor.Fine:    style().Paint(report.Green, "ok     "),
		doctor.Note:    style().Paint(report.Yellow, "note   "),
		doctor.Problem: style().Paint(report.Red, "problem"),
	}
	var verdict error
	for _, finding := range findings {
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
