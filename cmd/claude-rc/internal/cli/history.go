package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"claude-rc/cmd/claude-rc/internal/cli/report"
	"claude-rc/cmd/claude-rc/internal/config"
	"claude-rc/notify"
)

// defaultLimit is how many alerts the table shows when nothing else narrows it.
const defaultLimit = 50

type historyFlags struct {
	query               notify.Query
	since               string
	kinds               []string
	follow, json, stats bool
}

func historyCommand() *cobra.Command {
	var f historyFlags
	cmd := &cobra.Command{
		Use: "history", Short: "Review past alerts", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.complete(time.Now(), cmd.Flags().Changed("limit")); err != nil {
				return err
			}
			a, err := load(cmd)
			if a == nil { // the history is worth reading whatever is wrong with the settings
				return err
			}
			store, err := a.openHistory()
			if err != nil {
				return failed(err)
			}
			return f.run(cmd.Context(), store)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.since, "since", "", "only from this `TIME` on: 8h, 3d, today, yesterday, 2026-12-24")
	flags.StringVar(&f.query.Project, "project", "", "only the project of this `NAME`")
	flags.StringSliceVar(&f.kinds, "kind", nil, "only this `LIST` of kinds, such as stalled,gave_up")
	flags.BoolVar(&f.query.Failed, "failed", false, "only alerts that a channel has failed to deliver")
	flags.IntVar(&f.query.Limit, "limit", 0, "only the newest `N`; 0 is all (the table shows 50 without --since)")
	flags.BoolVarP(&f.follow, "follow", "f", false, "go on showing new alerts")
	flags.BoolVar(&f.json, "json", false, "print one JSON object a line")
	flags.BoolVar(&f.stats, "stats", false, "show stalls by cause and by day, and the median time to recover")
	return cmd
}

func (f *historyFlags) complete(now time.Time, limited bool) (err error) {
	if f.query.Since, err = parseSince(strings.TrimSpace(f.since), now); err != nil {
		return err
	}
	for _, text := range f.kinds {
		kind := notify.Kind(strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(text))))
		if !slices.Contains(notify.Kinds(), kind) {
			return fmt.Errorf("--kind: %q is not a kind; choose from %v", notify.PlainName(text), notify.Kinds())
		}
		f.query.Kinds = append(f.query.Kinds, kind)
	}
	f.query.Project = notify.PlainName(strings.TrimRight(f.query.Project, "/"))
	switch {
	case f.query.Limit < 0:
		return errors.New("--limit: give a number of alerts, or 0 for all")
	case f.stats && f.follow:
		return errors.New("--stats cannot be followed; leave one of them out")
	case !limited && !f.json && !f.stats && f.since == "":
		f.query.Limit = defaultLimit
	}
	return nil
}

func parseSince(text string, now time.Time) (time.Time, error) {
	midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch text = strings.ToUpper(text); text {
	case "":
		return time.Time{}, nil
	case "TODAY":
		return midnight, nil
	case "YESTERDAY":
		return midnight.AddDate(0, 0, -1), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04", "2006-01-02T15:04:05", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, nil
		}
	}
	ago, err := config.ParseDuration(strings.TrimSuffix(text, " AGO"))
	if err != nil {
		return time.Time{}, errors.New("--since: write it like 8h, 3d, today, yesterday or 2026-12-24")
	}
	return now.Add(-ago), nil
}

func (f *historyFlags) run(ctx context.Context, store *notify.Store) error {
	defer func() { _ = store.Close() }()
	list := func(q notify.Query) ([]notify.Alert, error) {
		alerts, err := store.List(q)
		if renewed, _ := store.Renew(err); renewed != store {
			store = renewed
			warnIfSetAside(store)
			return store.List(q)
		}
		return alerts, err
	}
	alerts, err := list(f.query)
	if err != nil {
		return failed(fmt.Errorf("cannot read the history: %w", err))
	}

	switch {
	case f.stats && f.json:
		return printJSON(notify.Summarize(notify.Incidents(alerts)))
	case f.stats:
		report.Stats(os.Stdout, style(), notify.Summarize(notify.Incidents(alerts)))
		return nil
	case len(alerts) == 0 && !f.json && !f.follow:
		fmt.Println("No alerts.")
	}
	out := bufio.NewWriter(os.Stdout)
	table := &report.History{Out: out, Style: style()}
	for first, next := true, f.query; ; first = false {
		if f.json {
			err = printRecords(alerts)
		} else {
			table.Write(alerts, first)
			err = failed(out.Flush())
		}
		if len(alerts) > 0 {
			next.AfterID, next.Limit = alerts[len(alerts)-1].ID, 0
		}
		if err != nil || !f.follow || ctx.Err() != nil {
			return err
		}
		time.Sleep(followInterval)
		if alerts, err = list(next); err != nil {
			return failed(fmt.Errorf("cannot read the history: %w", err))
		}
		alerts = settled(alerts, time.Now())
	}
}

const followInterval = 300 * time.Millisecond

// settled holds back a new alert for a moment, so that it is shown with its results.
func settled(alerts []notify.Alert, now time.Time) []notify.Alert {
	const moment = 2 * time.Second
	for i, a := range alerts {
		if now.Sub(a.Time) < moment && slices.ContainsFunc(a.Deliveries, func(d notify.Delivery) bool { return d.Attempts == 0 }) {
			return alerts[:i]
		}
	}
	return alerts
}

func printRecords(alerts []notify.Alert) error {
	records := make([]notify.Record, len(alerts))
	for i, a := range alerts {
		records[i] = a.Record()
	}
	return printJSON(records...)
}
