package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"claude-rc/notify"
)

var tints = map[notify.Tone]Tint{notify.ToneNeutral: "", notify.ToneGood: Green, notify.ToneWarning: Yellow, notify.ToneBad: Red}

// History writes incidents, each under a heading. With an incident that has been
// written just before, it carries on under that heading.
type History struct {
	Out   io.Writer
	Style Style
	last  string
}

// Write writes alerts, grouped by incident.
func (h *History) Write(alerts []notify.Alert, whole bool) {
	for _, incident := range notify.Incidents(alerts) {
		first := incident[0]
		if first.Incident != h.last || h.last == "" {
			if h.last != "" {
				fmt.Fprintln(h.Out)
			}
			heading := first.Time.Format("Mon _2 Jan") + "  " + h.Style.Paint(Bold, cell(first.Project, 28)) + "  " + cell(first.Reason, 12)
			if whole {
				heading += "  " + outcome(incident)
			}
			fmt.Fprintln(h.Out, strings.TrimRight(heading, " "))
			h.last = first.Incident
		}
		for _, alert := range incident {
			h.writeAlert(alert)
		}
	}
}

func outcome(incident notify.Incident) string {
	if took, ok := incident.Recovery(); ok {
		return "recovered in " + notify.Span(took)
	}
	if i := slices.IndexFunc(incident, func(a notify.Alert) bool { return a.Kind == notify.Cleared }); i > 0 {
		return "cleared after " + notify.Span(incident[i].Time.Sub(incident[0].Time))
	}
	return ""
}

func (h *History) writeAlert(a notify.Alert) {
	const indent = 21
	margin := "  " + h.Style.Paint(Dim, a.Time.Format("15:04:05")) + "  " + h.Style.Paint(tints[a.Kind.Tone()], cell(string(a.Kind), 7)) + "  "
	write := func(tint Tint, text string) {
		for _, line := range Wrap(text, indent) {
			fmt.Fprintln(h.Out, margin+h.Style.Paint(tint, line))
			margin = strings.Repeat(" ", indent)
		}
	}
	if a.Reason == notify.ReasonChannel {
		write("", a.Title+".")
	}
	write("", a.Body)

	var fine []string
	for _, d := range a.Deliveries {
		if d.Error == "" {
			fine = append(fine, Delivery(d))
		}
	}
	if len(fine) > 0 {
		write(Dim, strings.Join(fine, ", "))
	}
	for _, d := range a.Deliveries {
		if d.Error != "" {
			write(Red, Delivery(d))
		}
	}
}

// Delivery words one channel's result.
func Delivery(d notify.Delivery) string {
	text := string(d.Channel) + " " + string(d.State)
	if d.Late {
		text += " late"
	}
	if d.Attempts > 1 {
		text += fmt.Sprintf(" (%d tries)", d.Attempts)
	}
	if d.Error != "" {
		text += ": " + d.Error
	}
	return text
}
