package session

// FailedToStart reports whether the session's first run has never reported a status.
func (s *Session) FailedToStart() bool { return s.run <= 1 && !s.memory.Up() }
