package proctree

import "time"

// Split divides the descendants of the Claude with the given pid. A command runs
// in a session of its own; a helper, such as an MCP server, stays in Claude's
// process group. Each passes its kind on to its own descendants. The members must
// be in order of depth.
func Split(members []Process, claude int) (commands, helpers []Process) {
	var group int
	isCommand := map[int]bool{}
	for _, p := range members {
		inherited, below := isCommand[p.Parent]
		switch {
		case p.PID == claude:
			group = p.Group
			continue
		case p.Parent == claude:
			isCommand[p.PID] = p.Group != group
		case below:
			isCommand[p.PID] = inherited
		default:
			continue // a wrapper, or something else that it started
		}
		if isCommand[p.PID] {
			commands = append(commands, p)
		} else {
			helpers = append(helpers, p)
		}
	}
	return commands, helpers
}

// A Meter measures the processor load of a changing set of processes.
type Meter struct {
	Window time.Duration // between samples; on macOS a sample runs ps for each process

	at   time.Time
	used map[int]time.Duration
	load float64
}

// Load returns the share of one core that the processes used in the last full window.
func (m *Meter) Load(now time.Time, processes []Process) float64 {
	if len(processes) == 0 {
		m.used, m.load = nil, 0
		return 0
	}
	if m.used != nil && now.Sub(m.at) < m.Window {
		return m.load
	}
	used := make(map[int]time.Duration, len(processes))
	var spent time.Duration
	for _, p := range processes {
		used[p.PID] = p.cpuTime()
		earlier, known := m.used[p.PID]
		spent += max(0, used[p.PID]-earlier)
		if !known && !countsReaped {
			spent += m.Window // it stands for any number that began and ended unseen, as in a build
		}
	}
	if m.used != nil {
		m.load = spent.Seconds() / now.Sub(m.at).Seconds()
	}
	m.at, m.used = now, used
	return m.load
}
