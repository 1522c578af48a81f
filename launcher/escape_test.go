package launcher

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"
)

var keyCases = map[string]keys{
	"a": {typed: true}, "한": {typed: true}, "\r": {typed: true}, "\x1b": {typed: true}, "\x1bb": {typed: true},
	"\x1b[A": {typed: true}, "\x1b[Z": {typed: true}, "\x1bOP": {typed: true}, "\x1b[200~paste\x1b[201~": {typed: true},
	"\x1b[<0;5;5M": {typed: true}, "\x1b[<64;5;5M": {typed: true}, "\x1b[M !!": {typed: true}, "\x1b[I\x1b[97u": {typed: true},
	"\x1a": {typed: true, suspend: true}, "\x1b[122;5u": {typed: true, suspend: true}, "\x1b[27;5;122~": {typed: true, suspend: true},
	"\a": {typed: true, edit: true}, "\x18\x05": {typed: true, edit: true}, "\x1b[103;5u": {typed: true, edit: true},

	// What a terminal sends by itself.
	"\x1b[I": {}, "\x1b[O": {}, "\x1b[<35;5;5M": {}, "\x1b[MC!!": {}, "\x1b[?62;4c": {}, "\x1b[12;40R": {}, "\x1b[?997;1n": {},
	"\x1b[?1u": {}, "\x1b[?2026;2$y": {}, "\x1b]11;rgb:00/00/00\a": {}, "\x1bP>|tmux 3.3\x1b\\": {},
}

func TestKeysAreToldFromReports(t *testing.T) {
	for input, want := range keyCases {
		if got := new(keyReader).read(time.Now(), []byte(input)); got != want {
			t.Errorf("%q: got %+v, want %+v", input, got, want)
		}
	}
}

// FuzzKeys checks that nothing a terminal has sent can hide a later key, and that a cut between reads changes nothing.
func FuzzKeys(f *testing.F) {
	for input := range keyCases {
		f.Add([]byte(input), uint(3))
	}
	f.Fuzz(func(t *testing.T, input []byte, cut uint) {
		now := time.Now()
		var whole, pieces keyReader
		want := whole.read(now, input)
		head, tail := input[:cut%uint(len(input)+1)], input[cut%uint(len(input)+1):]
		if escape := []byte{esc}; !bytes.Equal(head, escape) && !bytes.Equal(tail, escape) { // alone in a read, that is the Esc key
			a, b := pieces.read(now, head), pieces.read(now, tail)
			if got := (keys{a.typed || b.typed, a.suspend || b.suspend, a.edit || b.edit}); got != want {
				t.Errorf("in pieces %+v, whole %+v", got, want)
			}
		}
		if !whole.read(now.Add(time.Second), []byte("x")).typed {
			t.Error("a later key is missed")
		}
	})
}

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
		var m modes
		if m.follow([]byte(output)); string(m.undo()) != want {
			t.Errorf("%q: got %q, want %q", output, m.undo(), want)
		}
	}
}

// FuzzModes checks that undo leaves nothing to undo, however the output was cut.
func FuzzModes(f *testing.F) {
	f.Add([]byte(claudesModes), uint(5))
	f.Add([]byte(claudesModes+"\x1b[?25\x18h\x1b[?7\x1b[31m\x1b[?"+strings.Repeat("1;", maxParams)+"2h"), uint(0))
	f.Add([]byte("\x1b[>1u\x1b[?1049h\x1b[>3u\x1b[31m\x1b]0;title"), uint(9))
	f.Fuzz(func(t *testing.T, output []byte, cut uint) {
		var whole, pieces modes
		whole.follow(output)
		for piece := range slices.Chunk(output, 1+int(cut%64)) {
			pieces.follow(piece)
		}
		if !bytes.Equal(whole.undo(), pieces.undo()) {
			t.Errorf("in pieces %q, whole %q", pieces.undo(), whole.undo())
		}
		if whole.follow(whole.undo()); len(whole.undo()) > 0 {
			t.Errorf("still to undo: %q", whole.undo())
		}
	})
}

func TestRenderShowsOnlyWhatIsOnTheScreen(t *testing.T) {
	output := "gone\x1b[2J\x1b[H\x1b[c1. Yes\r\x1b]0;✳ Claude Code\a\r\n\x1b]8;;https://x\x1b\\한글\x1b]8;;\x1b\\   "
	if got, want := Render([]byte(output), 20, 5), "1. Yes\n한글"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Render([]byte(strings.Repeat("\x1b[6n", 10000)+"x"), 20, 5); got != "x" {
		t.Errorf("after many queries: got %q", got)
	}
}
