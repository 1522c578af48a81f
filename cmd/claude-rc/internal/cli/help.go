package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// addHelp gives the root its help and its version. It sets none of cobra's templates,
// because text/template keeps the linker from dropping unused methods.
func addHelp(root *cobra.Command, version string) {
	printVersion := func(cmd *cobra.Command, _ []string) error {
		_, err := fmt.Fprintln(cmd.OutOrStdout(), "claude-rc", version)
		return failed(err)
	}
	root.AddCommand(&cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, RunE: printVersion})
	root.SetUsageFunc(printUsage)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpFlag()

	asked, run := root.Flags().BoolP("version", "v", false, "version for claude-rc"), root.RunE
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if *asked {
			return printVersion(cmd, args)
		}
		return run(cmd, args)
	}
}

// printUsage prints what cobra would, with the flags wrapped to 80 columns.
func printUsage(cmd *cobra.Command) error {
	var forms, commands, footer string
	if cmd.Runnable() {
		forms = "  " + cmd.UseLine() + "\n"
	}
	if cmd.HasAvailableSubCommands() {
		forms += "  " + cmd.CommandPath() + " [command]\n"
		footer = fmt.Sprintf("\nUse \"%s [command] --help\" for more information about a command.\n", cmd.CommandPath())
	}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() || sub.Name() == "help" {
			commands += fmt.Sprintf("  %-*s %s\n", sub.NamePadding(), sub.Name(), sub.Short)
		}
	}

	var sections []string
	for _, section := range []struct{ title, text string }{
		{"Usage", forms}, {"Examples", cmd.Example}, {"Available Commands", commands}, {"Flags", cmd.Flags().FlagUsagesWrapped(80)},
	} {
		if section.text != "" {
			sections = append(sections, section.title+":\n"+strings.TrimRight(section.text, "\n")+"\n")
		}
	}
	_, err := fmt.Fprint(cmd.OutOrStderr(), strings.Join(sections, "\n"), footer)
	return err
}
