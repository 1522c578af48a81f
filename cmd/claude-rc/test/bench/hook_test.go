//go:build real && linux

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"claude-rc/cmd/claude-rc/test/rig"
)

// BenchmarkPrompt times the real Claude Code from a tool call to its dialog, with and without our hook.
func BenchmarkPrompt(b *testing.B) {
	names := []string{"plain", "hooked"}
	var tabs []*rig.Tab
	var replies []chan struct{}
	for _, name := range names {
		w, reply := newWorld(b).Set(fmt.Sprint("remote_approve=", name == "hooked")), make(chan struct{})
		w.UseRealClaude(func(r rig.Request) rig.Reply {
			select {
			case <-reply:
			case <-b.Context().Done():
			}
			return rig.Bash(fmt.Sprint("touch ", r.Replies))
		}, "app")
		tabs, replies = append(tabs, w.Open("app", "hello")), append(replies, reply)
	}

	const rest = 500 * time.Millisecond
	samples := make([][]time.Duration, len(tabs))
	for range 31 {
		for i, tab := range tabs {
			drawn := len(tab.Output())
			replies[i] <- struct{}{}
			began := time.Now()
			for !strings.Contains(tab.Output()[drawn:], "proceed?") {
				if time.Sleep(time.Millisecond); time.Since(began) > rig.Patience {
					b.Fatal("no dialog has come")
				}
			}
			samples[i] = append(samples[i], time.Since(began))
			time.Sleep(rest) // Claude ignores a key that comes at once.
			tab.Type("1")
			time.Sleep(rest)
		}
	}
	for i, name := range names {
		reportMillis(b, name, samples[i])
	}
}
