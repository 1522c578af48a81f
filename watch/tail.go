package watch

import (
	"bufio"
	"errors"
	"io"
	"os"
	"time"
)

const (
	// lookBack is how much of an existing transcript is read, so that a long
	// conversation costs no more than a short one.
	lookBack = 512 << 10
	// maxRowSize bounds our memory. A longer row is reported without its content.
	maxRowSize = 8 << 20
	// One read stops once it has parsed maxParsed bytes or gone through maxScanned, so
	// that a flood of rows does not hold up the caller. The next goes on from there.
	maxParsed  = 4 << 20
	maxScanned = 32 << 20
)

// A tail reads the lines that are appended to a file.
type tail struct {
	path     string
	seen     os.FileInfo // as of the last read
	offset   int64       // where the first unread line starts
	midLine  bool        // offset is inside a line that will not be parsed
	oversize bool        // and that line is new

	behind   bool      // the last read stopped short of the end
	newSince time.Time // the unread lines were written after this
}

// continues reports whether the file is the one last read, and has only grown.
func (t *tail) continues(info os.FileInfo) bool {
	return t.seen != nil && os.SameFile(t.seen, info) && info.Size() >= t.seen.Size()
}

// skipBacklog leaves one read's worth of lines to be read, for when no other read will
// follow. The newest rows are the ones that say how a run ended.
func (t *tail) skipBacklog() {
	if info, err := os.Stat(t.path); err == nil && t.continues(info) && info.Size()-t.offset > maxParsed {
		t.offset, t.midLine, t.oversize = info.Size()-maxParsed, true, true
	}
}

// read calls each for every new whole line; a line that is too long comes as nil.
func (t *tail) read(info os.FileInfo, each func(line []byte)) error {
	if !t.continues(info) {
		t.offset = max(0, info.Size()-lookBack)
		t.midLine, t.oversize = t.offset > 0, false
	} else if info.Size() == t.seen.Size() && !t.behind {
		return nil
	}

	file, err := os.Open(t.path)
	if err != nil {
		return err
	}
	defer file.Close()
	t.seen = info
	return t.scan(bufio.NewReader(io.NewSectionReader(file, t.offset, info.Size()-t.offset)), each)
}

func (t *tail) scan(lines *bufio.Reader, each func(line []byte)) error {
	var line []byte
	t.behind = false
	for start, parsed := t.offset, 0; ; {
		if len(line) == 0 && (parsed >= maxParsed || t.offset-start >= maxScanned) {
			_, err := lines.Peek(1)
			t.behind = err == nil
			return nil
		}
		part, err := lines.ReadSlice('\n')
		line = append(line, part...)
		if len(line) > maxRowSize {
			t.midLine, t.oversize = true, true
		}
		if t.midLine {
			t.offset += int64(len(line))
			line = line[:0]
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case errors.Is(err, io.EOF):
			return nil // half a line waits for its end
		case err != nil:
			return err
		case t.oversize:
			each(nil)
		case !t.midLine:
			each(line)
			parsed += len(line)
		}
		t.offset += int64(len(line))
		t.midLine, t.oversize, line = false, false, line[:0]
	}
}
