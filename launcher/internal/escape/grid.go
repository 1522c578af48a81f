package escape

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// A Grid follows the text that output leaves on a terminal's screen. It keeps no
// colours and no scrollback, so it stays small and can keep up with the relay.
type Grid struct {
	scanner       scanner
	columns       int
	rows          []row
	main          []row // the main screen, while the alternate one is shown
	cursor, saved position
	top, bottom   int // the first and the last row that scroll
	noWrap        bool
	partial       []byte // the start of a character that a read has cut
	charset       bool   // The next byte names a character set.

	widths [256]struct{ char, width rune } // a cache, since a look-up costs more than all else
}

// A position's column equals the screen's width when the next character will wrap.
type position struct{ row, column int }

// A row ends with its last cell that was written.
type row []cell

// A cell holds a character and at most one combining mark. The zero cell is blank.
type cell struct{ char, mark rune }

// rightHalf fills the second cell of a wide character.
var rightHalf = cell{char: -1}

// NewGrid returns an empty screen.
func NewGrid(columns, rows int) *Grid {
	g := &Grid{}
	g.Resize(columns, rows)
	return g
}

// Resize cuts or extends the screen. It does not wrap text anew, since Claude repaints.
func (g *Grid) Resize(columns, rows int) {
	columns, rows = max(columns, 2), max(rows, 1)
	scrolled := max(0, g.cursor.row-rows+1)
	g.rows = resized(g.rows[scrolled:], columns, rows)
	if g.main != nil {
		g.main = resized(g.main, columns, rows)
	}
	g.columns, g.top, g.bottom = columns, 0, rows-1
	g.moveTo(g.cursor.row, g.cursor.column)
}

func resized(old []row, columns, height int) []row {
	rows := make([]row, height)
	for i, r := range old[:min(len(old), height)] {
		rows[i] = r[:min(len(r), columns)]
	}
	return rows
}

// Follow takes the next piece of output.
func (g *Grid) Follow(output []byte) { g.scanner.scan(output, g) }

// Height returns the number of rows.
func (g *Grid) Height() int { return len(g.rows) }

// FirstChar returns the character in a row's first column, or 0 if there is none.
func (g *Grid) FirstChar(row int) rune {
	if len(g.rows[row]) == 0 {
		return 0
	}
	return g.rows[row][0].char
}

// Line returns the text of a row, without the blanks at its end.
func (g *Grid) Line(row int) string {
	var line strings.Builder
	line.Grow(len(g.rows[row]))
	for _, c := range g.rows[row] {
		if c != rightHalf {
			line.WriteRune(max(c.char, ' '))
		}
		if c.mark != 0 {
			line.WriteRune(c.mark)
		}
	}
	return strings.TrimRight(line.String(), " \u00a0")
}

// String returns the text of the screen, without the empty lines above and below it.
func (g *Grid) String() string {
	lines := make([]string, len(g.rows))
	for i := range lines {
		lines[i] = g.Line(i)
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

func (g *Grid) text(run []byte) {
	if g.charset {
		g.charset, run = false, run[1:]
	}
	if len(g.partial) > 0 {
		run, g.partial = append(g.partial, run...), nil
	}
	for len(run) > 0 {
		switch b := run[0]; {
		case isPlain(b):
			run = run[g.printPlain(run):]
		case b < utf8.RuneSelf:
			g.control(b)
			run = run[1:]
		case !utf8.FullRune(run):
			g.partial = bytes.Clone(run)
			return
		default:
			char, size := utf8.DecodeRune(run)
			if char >= '\u00a0' { // Those below are control characters.
				g.print(char, g.width(char))
			}
			run = run[size:]
		}
	}
}

func (g *Grid) width(char rune) int {
	cached := &g.widths[byte(char)]
	if cached.char != char {
		_, width := ansi.FirstGraphemeCluster(string(char), ansi.GraphemeWidth)
		cached.char, cached.width = char, rune(width)
	}
	return int(cached.width)
}

func isPlain(b byte) bool { return b >= ' ' && b <= '~' }

// plainPrefix counts the printable ASCII at the start of some text, eight bytes at a time.
func plainPrefix(text []byte) (n int) {
	const ones = 0x0101010101010101
	for ; n+8 <= len(text); n += 8 {
		// The top bit of a byte gets set if that byte is below ' ' or above '~'.
		if word := binary.LittleEndian.Uint64(text[n:]); ((word-' '*ones)|(word+ones)|word)&(0x80*ones) != 0 {
			break
		}
	}
	for n < len(text) && isPlain(text[n]) {
		n++
	}
	return n
}

// printPlain prints as much leading ASCII as fits in the row, and returns how much that was.
func (g *Grid) printPlain(run []byte) (n int) {
	g.makeRoom(1)
	n = plainPrefix(run[:min(len(run), g.columns-g.cursor.column)])
	cells := g.claim(n)
	for i, b := range run[:len(cells)] {
		cells[i] = cell{char: rune(b)}
	}
	return n
}

func (g *Grid) print(char rune, width int) {
	if width == 0 {
		r, at := g.rows[g.cursor.row], g.cursor.column-1
		if at > 0 && at < len(r) && r[at] == rightHalf {
			at--
		}
		if at >= 0 && at < len(r) {
			r[at].mark = char
		}
		return
	}
	g.makeRoom(width)
	cells := g.claim(width)
	cells[width-1] = rightHalf
	cells[0] = cell{char: char}
}

// makeRoom wraps, or with wrapping off steps back, until a character fits.
func (g *Grid) makeRoom(width int) {
	switch {
	case g.cursor.column+width <= g.columns:
	case g.noWrap:
		g.cursor.column = g.columns - width
	default:
		g.cursor.column = 0
		g.lineFeed()
	}
}

// claim returns the n cells at the cursor, to be overwritten, and moves the cursor past them.
func (g *Grid) claim(n int) []cell {
	from, r := g.cursor.column, &g.rows[g.cursor.row]
	r.splitAt(from)
	r.splitAt(from + n)
	if length := len(*r); length < from+n {
		if *r = slices.Grow(*r, g.columns-length)[:from+n]; length < from {
			clear((*r)[length:from])
		}
	}
	g.cursor.column += n
	return (*r)[from : from+n]
}

// splitAt blanks a wide character that lies across the left edge of a column.
func (r row) splitAt(column int) {
	if column > 0 && column < len(r) && r[column] == rightHalf {
		r[column-1], r[column] = cell{}, cell{}
	}
}
