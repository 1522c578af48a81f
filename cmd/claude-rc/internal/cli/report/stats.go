package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"claude-rc/notify"
)

// Stats writes the stalls by cause and by day, and the median time to recover.
func Stats(out io.Writer, style Style, stats notify.Stats) {
	if stats.Stalls == 0 {
		fmt.Fprintln(out, "No stalls.")
		return
	}
	chart(out, style, "Stalls by cause", stats.ByCause)
	chart(out, style, "Stalls by day", stats.ByDay)
	fmt.Fprintf(out, "Stalls: %d. Recovered by a restart: %d.", stats.Stalls, stats.Recovered)
	if stats.Recovered > 0 {
		fmt.Fprintf(out, " Median time to recover: %s.", notify.Span(time.Duration(stats.MedianSeconds*float64(time.Second))))
	}
	fmt.Fprintln(out)
}

func chart(out io.Writer, style Style, title string, counts []notify.Count) {
	const longestBar = 40
	most := longestBar / 4 // so that a few stalls make short bars
	for _, c := range counts {
		most = max(most, c.Count)
	}
	fmt.Fprintln(out, style.Paint(Bold, title))
	for _, c := range counts {
		bar := strings.Repeat("█", max(1, c.Count*longestBar/most))
		fmt.Fprintf(out, "  %s %6d  %s\n", cell(c.Label, 12), c.Count, style.Paint(Yellow, bar))
	}
	fmt.Fprintln(out)
}
