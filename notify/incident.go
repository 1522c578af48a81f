package notify

import (
	"cmp"
	"slices"
	"time"
)

// Incident is the alerts about one spell of trouble, oldest first.
type Incident []Alert

// Incidents groups alerts, in the order in which each incident began.
func Incidents(alerts []Alert) []Incident {
	var incidents []Incident
	place := map[string]int{}
	for _, a := range alerts {
		i, known := place[a.Incident]
		if !known || a.Incident == "" {
			i, place[a.Incident] = len(incidents), len(incidents)
			incidents = append(incidents, nil)
		}
		incidents[i] = append(incidents[i], a)
	}
	return incidents
}

// Recovery returns the time from the first sign of trouble to the conversation's
// return, for an incident that has both.
func (in Incident) Recovery() (time.Duration, bool) {
	end := slices.IndexFunc(in, func(a Alert) bool { return a.Kind == Resumed })
	if end < 1 {
		return 0, false
	}
	return in[end].Time.Sub(in[0].Time), true
}

// Count is one bar of a chart.
type Count struct {
	Label string `json:"label"`
	Count int    `json:"count"`
}

// Stats sums up incidents.
type Stats struct {
	Stalls        int     `json:"stalls"`
	ByCause       []Count `json:"by_cause"` // most first
	ByDay         []Count `json:"by_day"`   // oldest first, in local time, days without a stall left out
	Recovered     int     `json:"recovered"`
	MedianSeconds float64 `json:"median_recovery_seconds"`
}

// Summarize counts the incidents in which a session stalled, crashed or was blocked.
func Summarize(incidents []Incident) Stats {
	stats := Stats{ByCause: []Count{}, ByDay: []Count{}}
	var recoveries []time.Duration
	for _, in := range incidents {
		i := slices.IndexFunc(in, func(a Alert) bool { return a.Kind.IsStall() && a.Reason != ReasonChannel })
		if i < 0 {
			continue
		}
		stats.Stalls++
		stats.ByCause = tally(stats.ByCause, in[i].Reason)
		stats.ByDay = tally(stats.ByDay, in[i].Time.Format(time.DateOnly))
		if took, ok := in.Recovery(); ok {
			recoveries = append(recoveries, took)
		}
	}
	slices.SortStableFunc(stats.ByCause, func(a, b Count) int { return b.Count - a.Count })
	slices.SortFunc(stats.ByDay, func(a, b Count) int { return cmp.Compare(a.Label, b.Label) })
	if n := len(recoveries); n > 0 {
		slices.Sort(recoveries)
		stats.Recovered, stats.MedianSeconds = n, (recoveries[(n-1)/2]+recoveries[n/2]).Seconds()/2
	}
	return stats
}

func tally(counts []Count, label string) []Count {
	i := slices.IndexFunc(counts, func(c Count) bool { return c.Label == label })
	if i < 0 {
		return append(counts, Count{label, 1})
	}
	counts[i].Count++
	return counts
}
