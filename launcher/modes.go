package launcher

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

const (
	modeWrap      = 7
	modeCursor    = 25
	modeAltScreen = 1049
	// maxModes and maxKeyboardDepth bound what garbage on the pty can make us keep.
	maxModes         = 64
	maxKeyboardDepth = 16
)

// modes follows the settings that a program's output leaves on a terminal.
type modes struct {
	scanner   scanner
	private   map[int]bool // the DEC private modes that were ever set or reset
	keyboard  [2][]int     // the kitty keyboard stacks of the main and the alternate screen
	pushed    bool         // either was ever used
	otherKeys int          // the level of modifyOtherKeys
	region    bool         // scrolling is confined
	styled    bool
}

func (m *modes) follow(output []byte) { m.scanner.scan(output, m) }

func (*modes) text([]byte) {}

func (m *modes) escape(final byte) {
	if final == 'c' { // a full reset
		*m = modes{}
	}
}

func (m *modes) csi(params []byte, final byte) {
	var marker byte
	if len(params) > 0 && params[0] >= '<' {
		marker, params = params[0], params[1:]
	}
	switch [2]byte{marker, final} {
	case [2]byte{0, 'm'}:
		m.styled = len(params) > 0 && string(params) != "0"
	case [2]byte{0, 'r'}:
		m.region = len(params) > 0
	case [2]byte{'?', 'h'}, [2]byte{'?', 'l'}:
		for param := range bytes.SplitSeq(params, []byte(";")) {
			m.setPrivate(number(param, 0), final == 'h')
		}
	case [2]byte{'>', 'm'}:
		if resource, level, _ := bytes.Cut(params, []byte(";")); number(resource, 4) == 4 {
			m.otherKeys = number(level, 0)
		}
	case [2]byte{'>', 'u'}:
		if stack := m.stack(); len(*stack) < maxKeyboardDepth {
			*stack, m.pushed = append(*stack, number(params, 0)), true
		}
	case [2]byte{'<', 'u'}:
		stack := m.stack()
		*stack = (*stack)[:max(0, len(*stack)-number(params, 1))]
	}
}

func number(digits []byte, fallback int) int {
	n, err := strconv.ParseUint(string(digits), 10, 16)
	if err != nil {
		return fallback
	}
	return int(n)
}

func (m *modes) setPrivate(mode int, on bool) {
	if m.private == nil {
		m.private = map[int]bool{}
	}
	if _, known := m.private[mode]; known || mode > 0 && len(m.private) < maxModes {
		m.private[mode] = on
	}
}

func (m *modes) stack() *[]int {
	if m.private[modeAltScreen] {
		return &m.keyboard[1]
	}
	return &m.keyboard[0]
}

// undo returns the output that puts the terminal back as it was. After a program
// that cleaned up behind itself, that is nothing.
func (m *modes) undo() []byte {
	var out []byte
	if m.scanner.state != inText {
		out = append(out, can)
	}
	if m.private[modeAltScreen] {
		out = fmt.Appendf(popKeyboard(out, len(m.keyboard[1])), "\x1b[?%dl", modeAltScreen)
	}
	out = popKeyboard(out, len(m.keyboard[0]))
	for _, mode := range slices.Sorted(maps.Keys(m.private)) {
		if usual := mode == modeWrap || mode == modeCursor; mode != modeAltScreen && m.private[mode] != usual {
			out = appendPrivate(out, mode, usual)
		}
	}
	if m.otherKeys != 0 {
		out = append(out, "\x1b[>4m"...)
	}
	if m.region {
		out = append(out, "\x1b7\x1b[r\x1b8"...) // the reset would move the cursor home
	}
	if m.styled {
		out = append(out, "\x1b[0m"...)
	}
	return out
}

// redo returns the output that brings a terminal which has missed some output to
// the present settings, with an empty screen.
func (m *modes) redo() []byte {
	out := []byte{can}
	for _, mode := range slices.Sorted(maps.Keys(m.private)) {
		out = appendPrivate(out, mode, m.private[mode])
	}
	if m.pushed {
		out = popKeyboard(out, maxKeyboardDepth)
	}
	for _, flags := range *m.stack() {
		out = fmt.Appendf(out, "\x1b[>%du", flags)
	}
	return fmt.Appendf(out, "\x1b[>4;%dm\x1b[0m\x1b[r\x1b[2J", m.otherKeys)
}

func popKeyboard(out []byte, depth int) []byte {
	if depth == 0 {
		return out
	}
	return fmt.Appendf(out, "\x1b[<%du", depth)
}

func appendPrivate(out []byte, mode int, on bool) []byte {
	if on {
		return fmt.Appendf(out, "\x1b[?%dh", mode)
	}
	return fmt.Appendf(out, "\x1b[?%dl", mode)
}
