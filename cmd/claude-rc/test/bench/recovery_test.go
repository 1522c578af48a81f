//go:build real && linux

package bench

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"claude-rc/cmd/claude-rc/test/rig"
	"claude-rc/watch"
)

// timeout is the shortest at which claude-rc polls as it does at its defaults.
const timeout = 10 * time.Second

// rounds is how many stalls are measured. Each begins after a rest, at its own phase of the poll.
const rounds = 7

func phase(round int) time.Duration { return 5*time.Second + time.Duration(round)*time.Second/rounds }

func stallingWorld(b *testing.B) *rig.World {
	w := newWorld(b).Set("waiting_timeout=" + timeout.String())
	w.Env["WAITING_S"] = "10" // the baseline's
	return w
}

func reportMedianAndWorst(b *testing.B, name string, samples []time.Duration) {
	reportMillis(b, name, samples)
	b.ReportMetric(slices.Max(samples).Seconds()*1000, name+"-worst-ms")
}

func BenchmarkTimeoutToNewProcess(b *testing.B) {
	for _, p := range launchers() {
		var samples []time.Duration
		for round := range rounds {
			tab := p.open(stallingWorld(b))
			time.Sleep(phase(round))
			tab.Phone("do ask")
			samples = append(samples, tab.AwaitEvent("start", 2).Time.Sub(tab.AwaitEvent("asked", 1).Time)-timeout)
			tab.Close()
		}
		reportMedianAndWorst(b, p.name, samples)
	}
}

func BenchmarkTimeoutToResumePrompt(b *testing.B) {
	var samples []time.Duration
	for round := range rounds {
		w := stallingWorld(b)
		model := w.UseRealClaude(func(rig.Request) rig.Reply {
			reply := rig.Bash("touch x")
			reply.After = phase(round)
			return reply
		}, "app")
		tab, dir := w.Open("app", "hello"), watch.Dir(filepath.Join(w.Home, ".claude"))
		var status watch.Status
		rig.Await(b, "the prompt", func() bool {
			for _, pid := range dir.PIDs() {
				status, _ = dir.Status(pid)
			}
			return status.State == watch.Waiting
		})
		samples = append(samples, model.AwaitRequest("The last step stalled", 1).At.Sub(time.UnixMilli(status.ChangedAt))-timeout)
		tab.Close()
	}
	reportMedianAndWorst(b, "claude-rc", samples)
}

func BenchmarkVerdictToRequest(b *testing.B) {
	delays := make(chan time.Duration, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var alert struct {
			Time time.Time // of the observation that the verdict is on
			Kind string
		}
		if json.NewDecoder(r.Body).Decode(&alert) == nil && alert.Kind == "stalled" {
			delays <- time.Since(alert.Time)
		}
	}))
	defer server.Close()
	w := newWorld(b).Set("webhook_url="+server.URL, "waiting_timeout=1s")
	var samples []time.Duration
	for range 21 {
		tab := claudeRC().open(w, "do ask")
		samples = append(samples, <-delays)
		tab.Close()
	}
	reportMedianAndWorst(b, "claude-rc", samples)
}
