package report

import (
	"fmt"
	"io"
	"strconv"
	"time"

	"claude-rc/notify"
	"claude-rc/notify/order"
)

// Status writes a row for each session, with what happens next below it.
func Status(out io.Writer, style Style, sessions []order.Session) {
	row := func(project, pid, state, progress, link, restarts string) string {
		return fmt.Sprint(cell(project, 24), " ", cell(pid, 8), " ", cell(state, 11), " ", cell(progress, 11), " ", cell(link, 11), " ", restarts)
	}
	fmt.Fprintln(out, style.Paint(Bold, row("PROJECT", "PID", "STATE", "PROGRESS", "LINK", "RESTARTS")))
	for _, s := range sessions {
		progress := notify.Span(time.Duration(s.SinceProgress)*time.Second) + " ago"
		fmt.Fprintln(out, row(s.Project, strconv.Itoa(s.PID), string(s.State), progress, string(s.Link), strconv.Itoa(s.Restarts)))
		next := "next: " + s.Next
		if s.WaitingFor != "" {
			next = s.WaitingFor + "; " + next
		}
		lines := Wrap(next, 2)
		if s.LastCure != "" {
			lines = append(lines, Wrap("last cure: "+s.LastCure, 2)...)
		}
		for _, line := range lines {
			fmt.Fprintln(out, "  "+style.Paint(Dim, line))
		}
	}
}
