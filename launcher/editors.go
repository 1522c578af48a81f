package launcher

import (
	"slices"
	"sync"
	"time"

	"claude-rc/launcher/proctree"
)

// editors knows the external editors that Claude has opened. A cooked pty does not
// show them all, because one such as vim makes it raw again.
type editors struct {
	mu    sync.Mutex
	found []proctree.Process
}

// editorStart is how long Claude may take to start an editor.
const editorStart = 2 * time.Second

// expect is called before a key that may open an editor reaches Claude. What then
// joins Claude's process group is one, since a command gets a group of its own.
func (e *editors) expect(tree *proctree.Tree, group int) {
	before := tree.Refresh()
	time.AfterFunc(editorStart, func() {
		after := tree.Refresh()
		e.mu.Lock()
		defer e.mu.Unlock()
		for _, p := range after {
			if p.Group == group && !slices.ContainsFunc(before, func(old proctree.Process) bool { return old.PID == p.PID }) {
				e.found = append(e.found, p)
			}
		}
	})
}

func (e *editors) open() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.found = slices.DeleteFunc(e.found, func(p proctree.Process) bool { return !p.Alive() })
	return len(e.found) > 0
}
