package order

import (
	"strings"
	"testing"
)

func TestNamePicksItsSessions(t *testing.T) {
	sessions := []Session{
		{Tab: "1-a", PID: 1, Project: "app", Dir: "/app"},
		{Tab: "2-b", PID: 2, Project: "app", Dir: "/app", Name: "app-2"},
		{Tab: "3-c", PID: 3, Project: "api", Name: "Docs"},
		{Tab: "4-d", PID: 4, Project: "api", Name: "docs"},
	}
	for name, want := range map[string]string{
		"": "app app-2 Docs docs", "app": "app", "APP": "app", "App-2": "app-2", "/app": "app app-2", "api": "Docs docs",
		"docs": "docs", "DOCS": "Docs docs", "2": "app-2", "3-c": "Docs", "ap": "",
	} {
		var labels []string
		for _, s := range Matching(sessions, name) {
			labels = append(labels, s.Label())
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("%q picks %q, want %q", name, got, want)
		}
	}
}
