package escape

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

const claudesModes = "\x1b[?1049h\x1b[?1000;1006h\x1b[?2004h\x1b[?25l\x1b[>1u\x1b[>4;2m"

func TestUndo(t *testing.T) {
	for output, want := range map[string]string{
		"plain text":                 "",
		"\x1b[?2004h\x1b[?2004l":     "",
		"\x1b[?25l\x1bc":             "",
		"\x1b]0;\x1b\\\x1b[1mbold":   "\x1b[0m",
		"\x1b[2;9r":                  "\x1b7\x1b[r\x1b8",
		"cut in a sequence \x1b[?10": "\x18",
		claudesModes:                 "\x1b[<1u\x1b[?1049l\x1b[?25h\x1b[?1000l\x1b[?1006l\x1b[?2004l\x1b[>4m",
	} {
		var m Settings
		if m.Follow([]byte(output)); string(m.Undo()) != want {
			t.Errorf("%q: got %q, want %q", output, m.Undo(), want)
		}
	}
}

// FuzzModes checks that undo leaves nothing to undo, however the output was cut.
func FuzzModes(f *testing.F) {
	f.Add([]byte(claudesModes), uint(5))
	f.Add([]byte(claudesModes+"\x1b[?25\x18h\x1b[?7\x1b[31m\x1b[?"+strings.Repeat("1;", maxParams)+"2h"), uint(0))
	f.Add([]byte("\x1b[>1u\x1b[?1049h\x1b[>3u\x1b[31m\x1b]0;title"), uint(9))
	f.Fuzz(func(t *testing.T, output []byte, cut uint) {
		var whole, pieces Settings
		whole.Follow(output)
		for piece := range slices.Chunk(output, 1+int(cut%64)) {
			pieces.Follow(piece)
		}
		if !bytes.Equal(whole.Undo(), pieces.Undo()) {
			t.Errorf("in pieces %q, whole %q", pieces.Undo(), whole.Undo())
		}
		if whole.Follow(whole.Undo()); len(whole.Undo()) > 0 {
			t.Errorf("still to undo: %q", whole.Undo())
		}
	})
}
