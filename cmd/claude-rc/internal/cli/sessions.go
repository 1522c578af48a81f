package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"claude-rc/cmd/claude-rc/internal/cli/report"
	"claude-rc/cmd/claude-rc/internal/config"
	"claude-rc/cmd/claude-rc/internal/supervisor/control"
	"claude-rc/notify"
	"claude-rc/notify/order"
)

func sockets() (control.Dir, error) {
	home, err := config.FindHome(os.Getenv)
	return control.Dir(home.Run()), err
}

func statusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "status", Short: "Show each running session and what happens next", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			tabs, err := sockets()
			if err != nil {
				return err
			}
			switch sessions := tabs.List(cmd.Context()); {
			case asJSON:
				return printJSON(sessions...)
			case len(sessions) == 0:
				fmt.Println("No session is running.")
			default:
				report.Status(os.Stdout, style(), sessions)
			}
			listCutOff()
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	return cmd
}

func restartCommand() *cobra.Command {
	return &cobra.Command{
		Use: "restart [project or pid]", Short: "Restart a session and resume its conversation", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			tabs, err := sockets()
			if err != nil {
				return err
			}
			session, err := pick(tabs.List(cmd.Context()), strings.TrimRight(strings.Join(args, ""), "/"))
			if err != nil {
				return err
			}
			reply, err := tabs.Give(cmd.Context(), order.Order{Verb: order.Restart, Tab: session.Tab, Run: session.Run, Origin: order.FromTerminal})
			if err != nil {
				return failed(err)
			}
			fmt.Println(notify.Plain(session.Project + ": " + reply.Text))
			if !reply.Done {
				return exit{status: statusFailed}
			}
			return nil
		},
	}
}

func pick(sessions []order.Session, name string) (order.Session, error) {
	found := order.Matching(sessions, name)
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(sessions) == 0:
		return order.Session{}, failed(errors.New("no session is running"))
	case len(found) == 0:
		return order.Session{}, failed(fmt.Errorf("no session is named %q; `claude-rc status` lists them", notify.PlainName(name)))
	}
	var choices []string
	for _, s := range found {
		choices = append(choices, fmt.Sprintf("%s (pid %d)", s.Project, s.PID))
	}
	return order.Session{}, fmt.Errorf("several sessions fit; name one by project or pid: %s", strings.Join(choices, ", "))
}
