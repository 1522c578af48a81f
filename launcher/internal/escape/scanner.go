// Package escape reads the byte streams of a terminal: the keys in its input, and the
// settings and the text that its output leaves behind.
package escape

import "bytes"

const (
	esc = 0x1b
	bel = 0x07
	can = 0x18 // cancels a sequence in progress
	sub = 0x1a // does too, and is also Ctrl-Z
)

type scanState uint8

const (
	inText scanState = iota
	afterEsc
	inCSI
	inString // OSC, DCS, APC and their like
	inStringAfterEsc
)

// maxParams bounds what is kept of one control sequence.
const maxParams = 128

// A sink receives the parts of a terminal's byte stream.
type sink interface {
	text(run []byte)
	escape(final byte)
	csi(params []byte, final byte)
}

// A scanner splits a byte stream at its escape sequences, however it is cut into reads.
type scanner struct {
	state  scanState
	params []byte
}

func (s *scanner) scan(data []byte, to sink) {
	for len(data) > 0 {
		if s.state != inText {
			s.step(data[0], to)
			data = data[1:]
			continue
		}
		run, rest, found := bytes.Cut(data, []byte{esc})
		if len(run) > 0 {
			to.text(run)
		}
		if end := csiEnd(rest); end > 0 { // most sequences come whole, and are not worth stepping through
			to.csi(rest[1:end], rest[end])
			rest = rest[end+1:]
		} else if found {
			s.state = afterEsc
		}
		data = rest
	}
}

// csiEnd returns the index of the final byte if a plain control sequence follows an ESC, and else 0.
func csiEnd(data []byte) int {
	if len(data) == 0 || data[0] != '[' {
		return 0
	}
	end := 1
	for end < len(data) && data[end] >= ' ' && data[end] < '@' {
		end++
	}
	if end == len(data) || end > maxParams || !isFinal(data[end]) {
		return 0
	}
	return end
}

func isFinal(b byte) bool { return b >= '@' && b <= '~' }

func (s *scanner) step(b byte, to sink) {
	switch {
	case b == can || b == sub:
		s.state = inText
		to.text([]byte{b})
	case s.state == inString && b == bel, s.state == inStringAfterEsc && b == '\\':
		s.state = inText
	case s.state == inString:
		if b == esc {
			s.state = inStringAfterEsc
		}
	case b == esc:
		if s.state == afterEsc {
			to.escape(esc)
		}
		s.state = afterEsc
	case s.state == inCSI:
		if isFinal(b) {
			s.state = inText
			to.csi(s.params, b)
		} else if len(s.params) < maxParams {
			s.params = append(s.params, b)
		}
	case b == '[':
		s.state, s.params = inCSI, s.params[:0]
	case b == ']' || b == 'P' || b == '_' || b == '^':
		s.state = inString
	default:
		s.state = inText
		to.escape(b)
	}
}

// param returns the nth number of a control sequence, without its sub-parameters.
func param(params []byte, n, fallback int) int {
	for range n {
		_, params, _ = bytes.Cut(params, []byte(";"))
	}
	end := 0
	for end < len(params) && params[end] != ';' && params[end] != ':' {
		end++
	}
	return number(params[:end], fallback)
}
