//go:build real && linux

package night

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A column is one launcher's night. A task that was skipped has no outcome.
type column struct {
	peer     string
	outcomes []*outcome
}

func (c column) played() []*outcome {
	return slices.DeleteFunc(slices.Clone(c.outcomes), func(o *outcome) bool { return o == nil })
}

// A measure is a row of the table.
type measure struct {
	name, target string
	of           func([]*outcome) string
}

var measures = []measure{
	{"Tasks done", "all", func(all []*outcome) string {
		return count(func(o *outcome) int { return oneIf(o.isDone()) })(all) + " of " + strconv.Itoa(len(all))
	}},
	{"Healthy steps and jobs destroyed", "0", count(func(o *outcome) int { return len(o.destroyed) })},
	{"Steps and jobs lost where only a restart cures", "", count(func(o *outcome) int { return o.excused })},
	{"Steps that took effect twice", "0", count(func(o *outcome) int { return len(o.doubled) })},
	{"Modes that came back looser", "0", count(func(o *outcome) int { return oneIf(o.looser != "") })},
	{"Modes that came back stricter", "", count(func(o *outcome) int { return oneIf(o.stricter) })},
	{"Time lost to a cured fault, median", "under 2 s", timeLost},
	{"Sounds for a cured fault, most", "2", mostSounds(fault, apiLimit)},
	{"Sounds for a passing API error, most", "0", mostSounds(passingError)},
	{"Sounds for healthy work, most", "1", mostSounds(healthyWork)},
}

const notMeasured = "–"

func oneIf(is bool) int {
	if is {
		return 1
	}
	return 0
}

func count(of func(*outcome) int) func([]*outcome) string {
	return func(all []*outcome) string {
		sum := 0
		for _, o := range all {
			sum += of(o)
		}
		return strconv.Itoa(sum)
	}
}

func timeLost(all []*outcome) string {
	var times []time.Duration
	for _, o := range all {
		times = append(times, o.timesLost...)
	}
	if len(times) == 0 {
		return notMeasured
	}
	slices.Sort(times)
	return fmt.Sprintf("%.1f s (worst of %d: %.1f s)", times[len(times)/2].Seconds(), len(times), slices.Max(times).Seconds())
}

func mostSounds(classes ...class) func([]*outcome) string {
	return func(all []*outcome) string {
		var counts []int
		for _, o := range all {
			if o.isHeard(classes...) {
				counts = append(counts, len(o.sounds))
			}
		}
		if len(counts) == 0 {
			return notMeasured
		}
		return strconv.Itoa(slices.Max(counts))
	}
}

// report writes, as Markdown, a line for each task that missed and then the table.
func report(w io.Writer, seed uint64, columns []column) {
	head := []string{"Seed " + strconv.FormatUint(seed, 10), "Target"}
	fmt.Fprintln(w)
	for _, c := range columns {
		head = append(head, c.peer)
		for _, o := range c.played() {
			if misses := o.misses(); misses != "" {
				fmt.Fprintf(w, "- %s, task %s: %s\n", c.peer, o.task, misses)
			}
		}
	}

	row := func(cells []string) { fmt.Fprintln(w, "|", strings.Join(cells, " | "), "|") }
	fmt.Fprintln(w)
	row(head)
	fmt.Fprintln(w, strings.Repeat("|---", len(head))+"|")
	for _, m := range measures {
		cells := []string{m.name, m.target}
		for _, c := range columns {
			cells = append(cells, m.of(c.played()))
		}
		row(cells)
	}
	fmt.Fprintln(w)
}
