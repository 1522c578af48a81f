package launcher

// Traces is what the keyboard and the screen have told of a run.
type Traces struct{}

// Traces returns the traces of the latest run, whether it goes on or has ended.
func (l *Launcher) Traces() Traces { return Traces{} }

// Snapshot returns the screen of a run as it stands, or "" once the run is over.
func (l *Launcher) Snapshot(run int) string {
	c := l.current(run)
	if c == nil || c.record == nil {
		return ""
	}
	size := l.terminal.size()
	return Render(c.record.bytes(), int(size.Col), int(size.Row))
}
