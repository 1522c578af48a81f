package escape

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// gridCases holds output, and what it leaves on a screen of 6 columns and 3 rows.
var gridCases = map[string]string{
	"abcdef\r\ng":                         "abcdef\ng",
	"abcdefg":                             "abcdef\ng",
	"\x1b[?7labcdefg":                     "abcdeg",
	"1\r\n2\r\n3\r\n4":                    "2\n3\n4",
	"abcdef\r\n\r\n\r\n\x1b[4Gx":          "   x",
	"abc\x1b[2;3Hx\x1b[Ay\x1b[2B\x1b[3Dz": "abcy\n  x\n z",
	"abcdef\x1b[3G\x1b[K":                 "ab",
	"abcdef\x1b[3G\x1b[1K":                "   def",
	"abcdef\x1b[2G\x1b[2X":                "a  def",
	"abcdef\x1b[2G\x1b[2P":                "adef",
	"abcdef\x1b[2G\x1b[2@":                "a  bcd",
	"1\r\n23\r\n4\x1b[2;2H\x1b[J":         "1\n2",
	"1\r\n2\r\n3\x1b[2H\x1b[L":            "1\n\n2",
	"1\r\n2\r\n3\x1b[H\x1b[M":             "2\n3",
	"1\r\n2\r\n3\x1b[1;2r\x1b[S\x1b[r":    "2\n\n3",
	"1\x1bM2":                             " 2\n1",
	"a\x1b7\r\nb\x1b8c":                   "ac\nb",
	"main\x1b[?1049h\x1b[Halt":            "alt",
	"ma\x1b[?1049hxx\x1b[?1049lin":        "main",
	"한글\x1b[5Gx":                          "한글x",
	"abcde한":                              "abcde\n한",
	"한글\x1b[2Gx":                          " x글",
	"e\u0301x":                            "e\u0301x",
	"\x1b(B\x1b[31ma\x1b]0;✳ title\ab":    "ab",
	"a\x1b[>1u\x1b[<u\x1b[?u\u009bb":      "ab",
	"gone\x1bcx":                          "x",
}

func TestGrid(t *testing.T) {
	for output, want := range gridCases {
		g := NewGrid(6, 3)
		if g.Follow([]byte(output)); g.String() != want {
			t.Errorf("%q: got %q, want %q", output, g.String(), want)
		}
	}
}

func TestGridKeepsTheCursorsRowWhenItShrinks(t *testing.T) {
	g := NewGrid(6, 3)
	g.Follow([]byte("1\r\n222222\r\n3"))
	g.Resize(4, 2)
	if g.Follow([]byte("x")); g.String() != "2222\n3x" {
		t.Errorf("got %q", g.String())
	}
}

// FuzzGrid checks that the screen keeps its size and holds only text, however the output was cut.
func FuzzGrid(f *testing.F) {
	for output := range gridCases {
		f.Add([]byte(output), uint(0))
	}
	f.Fuzz(func(t *testing.T, output []byte, cut uint) {
		whole, pieces := NewGrid(6, 3), NewGrid(6, 3)
		whole.Follow(output)
		for piece := range slices.Chunk(output, 1+int(cut%64)) {
			pieces.Follow(piece)
		}
		text := whole.String()
		if text != pieces.String() || !utf8.ValidString(text) || text != ansi.Strip(text) || strings.Count(text, "\n") > 2 {
			t.Errorf("in pieces %q, whole %q", pieces.String(), text)
		}
		whole.Resize(int(cut%9), int(cut%5))
		whole.Follow(output)
		for _, r := range whole.rows {
			if len(r) > whole.columns {
				t.Errorf("a row has %d cells of %d", len(r), whole.columns)
			}
		}
	})
}

func BenchmarkGrid(b *testing.B) {
	g, chunk := NewGrid(100, 30), []byte(strings.Repeat("\x1b[2K\x1b[38;5;7m   12345\x1b[0m  한글 and coloured text, as a build prints it, line after line\r\n", 40))
	b.SetBytes(int64(len(chunk)))
	for b.Loop() {
		g.Follow(chunk)
	}
}

func TestPlainPrefix(t *testing.T) {
	for b := range 256 {
		for at := range 17 {
			text, want := []byte("~ ~ plain text ~ "), at
			if text[at] = byte(b); isPlain(byte(b)) {
				want = len(text)
			}
			if got := plainPrefix(text); got != want {
				t.Fatalf("%q: got %d, want %d", text, got, want)
			}
		}
	}
}
