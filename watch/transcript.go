package watch

// HasTranscript reports whether Claude Code has a conversation with the given id to resume.
func (d Dir) HasTranscript(sessionID string) bool {
	return identifier.MatchString(sessionID) && d.transcriptPath(sessionID) != ""
}
