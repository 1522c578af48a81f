package launcher

import (
	"bytes"
	"strconv"
	"time"
)

// sequenceGap is the longest pause inside one escape sequence. After it, what
// looked like the start of a sequence was a key such as Alt-].
const sequenceGap = 100 * time.Millisecond

// A keyReader tells a person's keys from what a terminal sends by itself: focus
// changes, mouse motion and replies to queries.
type keyReader struct {
	scanner    scanner
	readAt     time.Time
	mouseBytes int // still to come of an X10 mouse report
	found      keys
}

type keys struct {
	typed   bool
	suspend bool // Ctrl-Z
	edit    bool // Ctrl-G, or the Ctrl-X of Ctrl-X Ctrl-E, which open an editor
}

// control notes a letter that was typed with Ctrl.
func (k *keys) control(letter int) {
	k.suspend = k.suspend || letter == 'z'
	k.edit = k.edit || letter == 'g' || letter == 'x'
}

func (k *keyReader) read(now time.Time, data []byte) keys {
	if now.Sub(k.readAt) > sequenceGap {
		k.scanner.state, k.mouseBytes = inText, 0
	}
	k.readAt, k.found = now, keys{}
	if k.scanner.state == inText && string(data) == "\x1b" {
		return keys{typed: true}
	}
	k.scanner.scan(data, k)
	return k.found
}

// motionBit marks mouse motion in a report's button number.
const motionBit = 32

func (k *keyReader) text(run []byte) {
	if k.mouseBytes == 3 && (run[0]-' ')&motionBit == 0 {
		k.found.typed = true
	}
	skip := min(k.mouseBytes, len(run))
	k.mouseBytes, run = k.mouseBytes-skip, run[skip:]
	k.found.typed = k.found.typed || len(run) > 0
	for _, b := range run {
		if b < ' ' {
			k.found.control(int(b) + 'a' - 1)
		}
	}
}

func (k *keyReader) escape(byte) { k.found.typed = true }

func (k *keyReader) csi(params []byte, final byte) {
	switch {
	case len(params) == 0 && final == 'M':
		k.mouseBytes = 3
	case bytes.HasPrefix(params, []byte("<")):
		button, _, _ := bytes.Cut(params[1:], []byte(";"))
		number, _ := strconv.Atoi(string(button))
		k.found.typed = k.found.typed || number&motionBit == 0
	case len(params) > 0 && params[0] > '<', bytes.IndexByte([]byte("IORcnty"), final) >= 0:
		// focus, or a reply
	default:
		k.found.typed = true
		// Ctrl and a letter, as modifyOtherKeys and the kitty keyboard protocol spell them
		if letter, found := bytes.CutPrefix(params, []byte("27;5;")); found && final == '~' {
			k.found.control(number(letter, 0))
		} else if end := bytes.IndexAny(params, ":;"); end > 0 && final == 'u' {
			k.found.control(number(params[:end], 0))
		}
	}
}
