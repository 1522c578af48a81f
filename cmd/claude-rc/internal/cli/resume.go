package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"claude-rc/cmd/claude-rc/internal/cli/report"
	"claude-rc/cmd/claude-rc/internal/config"
	"claude-rc/cmd/claude-rc/internal/service"
	"claude-rc/cmd/claude-rc/internal/supervisor/alerts"
	"claude-rc/cmd/claude-rc/internal/supervisor/control"
	"claude-rc/cmd/claude-rc/internal/supervisor/record"
	"claude-rc/cmd/claude-rc/internal/supervisor/resume"
	"claude-rc/notify"
	"claude-rc/notify/order"
)

// resumeFlags are those that `resume` has beside the settings.
type resumeFlags struct{ list, yes, newConversation, unattended bool }

func resumeCommand() *cobra.Command {
	var f resumeFlags
	cmd := &cobra.Command{
		Use: "resume [name]", Short: "Bring back a session that was cut off or closed, in this tab", Args: notAPrompt(1),
		Long: `Brings a session back with its conversation, options and permission mode. With no
name it takes this folder's. A flag given here replaces the one that the session had.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			err := f.run(cmd, strings.Join(args, ""))
			if end, isExit := errors.AsType[exit](err); f.unattended && err != nil && (!isExit || end.err != nil) {
				return exit{service.StatusNotResumed, err}
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&f.list, "list", false, "only list the sessions that can be brought back")
	cmd.Flags().BoolVar(&f.yes, "yes", false, "take a session over from the service even if it is at work")
	cmd.Flags().BoolVar(&f.newConversation, service.FlagNew, false, "keep the folder, options and mode, but start a new conversation")
	cmd.Flags().BoolVar(&f.unattended, service.FlagUnattended, false, "")
	cmd.Flags().Lookup(service.FlagUnattended).Hidden = true
	addSettings(cmd)
	return cmd
}

// notAPrompt refuses more than so many arguments. The command's name could also begin a prompt.
func notAPrompt(limit int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) <= limit {
			return nil
		}
		words := strings.Join(append([]string{cmd.Name()}, args...), " ")
		return fmt.Errorf("see `%s --help`; if %q is a prompt for Claude, put it in quotes", cmd.CommandPath(), notify.PlainName(words))
	}
}

func (f resumeFlags) run(cmd *cobra.Command, name string) error {
	home, err := config.FindHome(os.Getenv)
	if err != nil {
		return err
	}
	store := record.StoreIn(home)
	if f.list {
		return listRecords(store)
	}
	r, err := pickRecord(store, name)
	if err != nil {
		return err
	}
	if err := f.resume(cmd, store, r); err != nil {
		if _, running := errors.AsType[*record.RunningError](err); running && f.unattended {
			return nil // Someone else has been quicker.
		} else if _, isExit := errors.AsType[exit](err); !isExit {
			return failed(fmt.Errorf("cannot resume %s: %w", r.Label(), err))
		}
		return err
	}
	return nil
}

func listRecords(store record.Store) error {
	records, unreadable := store.List()
	for _, bad := range unreadable {
		warn(bad.Error())
	}
	if choices := record.Choices(records); len(choices) > 0 {
		report.Records(os.Stdout, style(), choices)
	} else {
		fmt.Println("There is no session to bring back.")
	}
	return nil
}

// pickRecord returns the one session that is meant, or lists the choices.
func pickRecord(store record.Store, name string) (record.Record, error) {
	all, unreadable := store.List()
	found := record.Named(all, name)
	if dir, err := filepath.Abs(name); len(found) == 0 && err == nil {
		found = record.InFolder(all, dir)
	}
	choices := record.Choices(found)
	if len(choices) == 0 && len(found) > 0 {
		return found[0], nil // It is running, which is said later.
	}
	for _, bad := range unreadable {
		if bad.ID == name {
			return record.Record{}, failed(fmt.Errorf("%w; `claude-rc --resume` in its folder finds the conversation", bad))
		} else if !slices.ContainsFunc(choices, func(r record.Record) bool { return r.ID == name }) {
			warn(bad.Error()) // It may be the one that is meant.
		}
	}

	problem := "several sessions fit"
	switch {
	case len(choices) == 1:
		return choices[0], nil
	case len(choices) > 1:
	case name == "":
		problem, choices = "no session was started in this folder", record.Choices(all)
	default:
		problem, choices = fmt.Sprintf("no session is named %q", notify.PlainName(name)), record.Choices(all)
	}
	if len(choices) == 0 {
		return record.Record{}, failed(errors.New("there is no session to bring back; `claude-rc --resume` picks among Claude's own conversations"))
	}
	report.Records(os.Stdout, style(), choices)
	return record.Record{}, failed(errors.New(problem + "; run `claude-rc resume` with a name or an id from the list"))
}

func (f resumeFlags) resume(cmd *cobra.Command, store record.Store, r record.Record) error {
	if r.Running() && (f.unattended || !r.Unattended) {
		return &record.RunningError{Record: r}
	}
	if err := f.check(r); err != nil {
		return err
	}
	if err := enterLaunch(cmd, r.Launch); err != nil {
		return err
	}
	a, err := load(cmd)
	if err != nil {
		return err
	}
	claude, err := a.claude()
	if err != nil {
		return err
	}
	names, err := a.prepare(cmd.Context(), claude, false)
	if err != nil {
		return err
	}
	if r.Running() {
		if err := f.takeOver(cmd.Context(), control.Dir(a.home.Run()), r); err != nil {
			return err
		}
	}

	was, err := store.Claim(r.ID)
	if err != nil {
		return err
	}
	if err := was.EndLeftovers(a.settings.KillGrace); err != nil {
		return errors.Join(err, store.Unclaim(was))
	}
	r = was
	r.Claude, r.Options, r.Unattended = claude.Path, givenOptions(cmd), f.unattended
	if f.newConversation {
		r.Plan = resume.Plan{Begun: true, Prompted: true, Spoken: r.Plan.Spoken, Permission: r.Plan.Permission}
	}
	tab := a.newTab(claude, names, r)
	tab.Resumed = true
	if r.IsCutOff() && r.Incident == "" { // The user is here, so it is news for the history alone.
		tab.Record.Incident = notify.NewID()
		alert := alerts.CutOff(time.Now(), config.Host(), []record.Record{tab.Record}, alerts.Service{})[0]
		alert.Level = notify.LevelRecord
		tab.Outbox.Post(alert)
	}
	err = runTab(cmd.Context(), tab)
	if end, _ := errors.AsType[exit](err); end.err != nil { // Claude has not been started.
		_ = store.Unclaim(was) // Otherwise the session counts as cut off, and can be resumed all the same.
	}
	return err
}

func (f resumeFlags) check(r record.Record) error {
	if f.newConversation {
		r.Plan.SessionID = ""
	}
	err := r.Check()
	if errors.Is(err, record.ErrNoTranscript) {
		return fmt.Errorf("%w; `claude-rc resume --new %s` starts a new one with the same options", err, r.ID)
	}
	return err
}

// enterLaunch makes this process as the session's first was: in its folder, with its
// Claude, and with each of its options that has not been given anew.
func enterLaunch(cmd *cobra.Command, launch record.Launch) error {
	flags := cmd.Flags()
	if given, _ := flags.GetString("claude"); flags.Changed("claude") && !strings.Contains(given, "/") {
		launch.Claude = given
	} else if flags.Changed("claude") {
		launch.Claude, _ = filepath.Abs(config.ExpandTilde(given, os.Getenv))
	}
	err := flags.Set("claude", launch.Claude)
	for _, s := range config.All() {
		if value, had := launch.Options[s.Key]; had && s.Help != "" { // A flag beats its variable.
			err = errors.Join(err, os.Setenv(config.Variable(s.Key), value))
		}
	}

	home, _ := config.FindHome(os.Getenv) // It may be named relative to the folder that we are leaving.
	if variable := config.Variable("home"); os.Getenv(variable) != "" {
		err = errors.Join(err, os.Setenv(variable, string(home)))
	}
	if err = errors.Join(err, os.Unsetenv(claudeDirVariable)); launch.ConfigDir != "" {
		err = errors.Join(err, os.Setenv(claudeDirVariable, launch.ConfigDir))
	}
	return errors.Join(err, os.Setenv("PWD", launch.Dir), resume.Enter(launch.Dir))
}

// takeOver has the service's claude-rc give a session up, and waits until it has.
func (f resumeFlags) takeOver(ctx context.Context, tabs control.Dir, r record.Record) error {
	if (r.Plan.Working || len(r.Plan.Jobs) > 0) && !f.yes {
		if !isTerminal(os.Stdin) {
			return errors.New("it is at work under the service; --yes interrupts it and takes it over")
		}
		fmt.Printf("%s is at work under the service. Taking it over ends its present step and\nits background jobs, and tells it to carry on. Take it over? [y/N] ", r.Label())
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
			fmt.Println("It is left as it is.")
			return exit{status: statusFailed}
		}
	}

	reply, err := tabs.Give(ctx, order.Order{Verb: order.Release, Tab: r.Tab, Origin: order.FromTerminal})
	if err == nil && !reply.Done {
		return errors.New(reply.Text)
	} else if err != nil && r.Owner.Alive() {
		return err
	}
	const patience, pause = time.Minute, 20 * time.Millisecond
	for deadline := time.Now().Add(patience); r.Owner.Alive() && time.Now().Before(deadline); {
		time.Sleep(pause)
	}
	return nil // If it has not gone, the claim says so.
}
