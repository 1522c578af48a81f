package session

import "claude-rc/watch"

// Seen returns the run and what was last seen of it, without looking again. The run is 0 while no Claude runs.
func (s *Session) Seen() (run int, o watch.Observation) {
	if !s.state.name.watched() {
		return 0, watch.Observation{}
	}
	return s.run, s.memory.Last()
}
