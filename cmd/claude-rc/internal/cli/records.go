package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"claude-rc/cmd/claude-rc/internal/cli/report"
	"claude-rc/cmd/claude-rc/internal/config"
	"claude-rc/cmd/claude-rc/internal/supervisor/record"
	"claude-rc/cmd/claude-rc/internal/supervisor/sensor"
	"claude-rc/launcher"
	"claude-rc/notify"
)

const claudeDirVariable = "CLAUDE_CONFIG_DIR"

// newRecord returns the record of a session that is about to start.
func newRecord(cmd *cobra.Command, claude sensor.Claude, dir string, args []string) record.Record {
	return record.Record{ID: notify.NewID(), Files: claude.Dir(), Launch: record.Launch{
		Dir: dir, Claude: claude.Path, Args: args, Options: givenOptions(cmd),
		Path: claude.Getenv("PATH"), ConfigDir: claude.Getenv(claudeDirVariable),
	}}
}

// givenOptions returns the settings that have a flag and were given by it or by its variable.
func givenOptions(cmd *cobra.Command) map[string]string {
	options := map[string]string{}
	for _, s := range config.All() {
		switch flag := cmd.Flags().Lookup(s.Flag()); {
		case flag == nil || s.Key == "claude":
		case flag.Changed:
			options[s.Key] = flag.Value.String()
		case strings.TrimSpace(os.Getenv(config.Variable(s.Key))) != "":
			options[s.Key] = os.Getenv(config.Variable(s.Key))
		}
	}
	return options
}

// mentionCutOff tells of the sessions in a folder that wait to be brought back, and reports whether there are any.
func (a *app) mentionCutOff(dir string) bool {
	waiting := record.InFolder(record.StoreIn(a.home).CutOff(), dir)
	for _, r := range waiting {
		warn(fmt.Sprintf("%s was %s in this folder. This starts another session; `%s` brings that one back.", r.Label(), r.State(), r.ResumeCommand()))
	}
	return len(waiting) > 0
}

// listCutOff prints the sessions that wait to be brought back, if there are any.
func listCutOff() {
	home, _ := config.FindHome(os.Getenv)
	if waiting := record.StoreIn(home).CutOff(); len(waiting) > 0 {
		fmt.Println("\nThese were cut off. `claude-rc resume NAME` brings one back.")
		report.Records(os.Stdout, style(), waiting)
	}
}

// repairTerminal undoes what a claude-rc that was killed has left on this terminal.
func repairTerminal() {
	if home, err := config.FindHome(os.Getenv); err == nil {
		launcher.RepairTerminal(home.Run(), os.Stdin, os.Stdout)
	}
}
