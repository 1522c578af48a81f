package launcher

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
		if data = rest; found {
			s.state = afterEsc
		}
	}
}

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
		if b >= '@' && b <= '~' {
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
