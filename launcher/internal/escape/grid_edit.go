package escape

import (
	"bytes"
	"slices"
)

// The methods in this file act on control characters and sequences. The names in
// their comments are those of ECMA-48 and of xterm's manual.

func (g *Grid) control(b byte) {
	const tabWidth = 8
	switch at := g.cursor; b {
	case '\r':
		g.cursor.column = 0
	case '\n', '\v', '\f':
		g.lineFeed()
	case '\b':
		g.moveTo(at.row, min(at.column, g.columns-1)-1)
	case '\t':
		g.moveTo(at.row, at.column+tabWidth-at.column%tabWidth)
	}
}

func (g *Grid) escape(final byte) {
	switch final {
	case '(', ')', '*', '+':
		g.charset = true
	case '7': // DECSC
		g.saved = g.cursor
	case '8': // DECRC
		g.moveTo(g.saved.row, g.saved.column)
	case 'D': // IND
		g.lineFeed()
	case 'E': // NEL
		g.cursor.column = 0
		g.lineFeed()
	case 'M': // RI
		if g.cursor.row == g.top {
			g.scrollDown(g.top, 1)
		} else {
			g.moveTo(g.cursor.row-1, g.cursor.column)
		}
	case 'c': // RIS
		*g = *NewGrid(g.columns, len(g.rows))
	}
}

func (g *Grid) csi(params []byte, final byte) {
	switch {
	case final == 'm': // Colours are the most common sequence, and are not kept.
	case len(params) == 0 || params[0] < '<':
		g.moveCursor(params, final)
		g.edit(params, final)
	case params[0] == '?' && (final == 'h' || final == 'l'):
		for mode := range bytes.SplitSeq(params[1:], []byte(";")) {
			g.setPrivate(number(mode, 0), final == 'h')
		}
	}
}

func (g *Grid) moveCursor(params []byte, final byte) {
	n, at := max(1, param(params, 0, 1)), g.cursor
	switch final {
	case 'A': // CUU
		g.moveTo(at.row-n, at.column)
	case 'B': // CUD
		g.moveTo(at.row+n, at.column)
	case 'C': // CUF
		g.moveTo(at.row, at.column+n)
	case 'D': // CUB
		g.moveTo(at.row, min(at.column, g.columns-1)-n)
	case 'E': // CNL
		g.moveTo(at.row+n, 0)
	case 'F': // CPL
		g.moveTo(at.row-n, 0)
	case 'G', '`': // CHA, HPA
		g.moveTo(at.row, n-1)
	case 'd': // VPA
		g.moveTo(n-1, at.column)
	case 'H', 'f': // CUP, HVP
		g.moveTo(n-1, param(params, 1, 1)-1)
	case 's': // SCOSC
		g.escape('7')
	case 'u': // SCORC
		g.escape('8')
	case 'r': // DECSTBM
		if last := min(param(params, 1, len(g.rows)), len(g.rows)); n < last {
			g.top, g.bottom, g.cursor = n-1, last-1, position{}
		}
	}
}

func (g *Grid) edit(params []byte, final byte) {
	part, at := param(params, 0, 0), g.cursor
	n, r, column := max(1, part), &g.rows[at.row], min(at.column, g.columns-1)
	switch scrolls := at.row >= g.top && at.row <= g.bottom; {
	case final == 'K': // EL
		g.eraseInLine(part)
	case final == 'J': // ED
		g.eraseInDisplay(part)
	case final == 'X': // ECH
		r.erase(column, column+n)
	case final == 'P' && column < len(*r): // DCH
		*r = slices.Delete(*r, column, min(column+n, len(*r)))
	case final == '@' && column < len(*r): // ICH
		*r = slices.Insert(*r, column, make(row, min(n, g.columns))...)
		r.erase(g.columns, len(*r))
	case final == 'S': // SU
		g.scrollUp(g.top, n)
	case final == 'T': // SD
		g.scrollDown(g.top, n)
	case final == 'M' && scrolls: // DL
		g.scrollUp(at.row, n)
		g.cursor.column = 0
	case final == 'L' && scrolls: // IL
		g.scrollDown(at.row, n)
		g.cursor.column = 0
	}
}

func (g *Grid) setPrivate(mode int, on bool) {
	switch {
	case mode == modeWrap:
		g.noWrap = !on
	case mode == modeAltScreen && on:
		if g.main == nil {
			g.main, g.saved = g.rows, g.cursor
		}
		g.rows = make([]row, len(g.rows))
	case mode == modeAltScreen && g.main != nil:
		g.rows, g.main = g.main, nil
		g.moveTo(g.saved.row, g.saved.column)
	}
}

func (g *Grid) moveTo(row, column int) {
	g.cursor = position{max(0, min(row, len(g.rows)-1)), max(0, min(column, g.columns-1))}
}

func (g *Grid) lineFeed() {
	if g.cursor.row == g.bottom {
		g.scrollUp(g.top, 1)
	} else if g.cursor.row < len(g.rows)-1 {
		g.cursor.row++
	}
}

// scrollUp moves the rows from one down to the last that scrolls. It reuses their memory.
func (g *Grid) scrollUp(from, n int) {
	rows := g.rows[from : g.bottom+1]
	for range min(n, len(rows)) {
		gone := rows[0]
		copy(rows, rows[1:])
		rows[len(rows)-1] = gone[:0]
	}
}

func (g *Grid) scrollDown(from, n int) {
	rows := g.rows[from : g.bottom+1]
	for range min(n, len(rows)) {
		gone := rows[len(rows)-1]
		copy(rows[1:], rows)
		rows[0] = gone[:0]
	}
}

// The parts of a line or a screen that can be erased.
const (
	fromCursor = iota
	toCursor
	whole
)

func (g *Grid) eraseInLine(part int) {
	switch r, column := &g.rows[g.cursor.row], min(g.cursor.column, g.columns-1); part {
	case fromCursor:
		r.erase(column, g.columns)
	case toCursor:
		r.erase(0, column+1)
	case whole:
		r.erase(0, g.columns)
	}
}

func (g *Grid) eraseInDisplay(part int) {
	g.eraseInLine(part)
	for i := range g.rows {
		if part == whole || part == fromCursor && i > g.cursor.row || part == toCursor && i < g.cursor.row {
			g.rows[i] = g.rows[i][:0]
		}
	}
}

func (r *row) erase(from, to int) {
	r.splitAt(from)
	r.splitAt(to)
	if to < len(*r) {
		clear((*r)[from:to])
	} else {
		*r = (*r)[:min(from, len(*r))]
	}
}
