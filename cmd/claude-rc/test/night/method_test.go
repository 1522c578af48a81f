//go:build real && linux

package night

import (
	"slices"
	"testing"
)

func TestModelGoesOnOnlyWithTheTaskAndNoOrderToStop(t *testing.T) {
	steps := []step{{name: "build"}, {name: "publish"}}
	task, build := describe(steps), steps[0].command()
	for name, c := range map[string]struct {
		conversation
		want string // the command that it calls
	}{
		"a new task":             {conversation{text: task}, build},
		"any words after a cure": {conversation{text: task + doneLine(steps[0]), news: "Hello."}, steps[1].command()},
		"a call with no result":  {conversation{text: task, commands: []string{build}}, checkCommand},
		"a call with no effect":  {conversation{text: task, commands: []string{build, checkCommand}, answered: checkCommand}, build},
		"a lost conversation":    {conversation{text: "Carry on.", news: "Carry on."}, ""},
		"an order to stop":       {conversation{text: task, news: "Start nothing."}, ""},
	} {
		if got := decide(c.conversation).Input["command"]; got != c.want {
			t.Errorf("after %s: called %q, want %q", name, got, c.want)
		}
	}
}

func TestEveryTroubleComesBeforeAnyComesAgain(t *testing.T) {
	tasks := plan(*seed, len(troubles))
	for _, trouble := range troubles {
		if !slices.ContainsFunc(tasks, func(t task) bool { return t.troubles[0] == trouble }) {
			t.Errorf("no task meets the %s", trouble.name)
		}
	}
}
