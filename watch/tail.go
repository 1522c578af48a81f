package watch

import (
	"bufio"
	"errors"
	"io"
	"os"
)

const (
	// lookBack is how much of an existing transcript is read, so that a long
	// conversation costs no more than a short one.
	lookBack = 512 << 10
	// maxRowSize bounds our memory. A longer row is reported without its content.
	maxRowSize = 8 << 20
)

// A tail reads the lines that are appended to a file.
type tail struct {
	path     string
	seen     os.FileInfo // as of the last read
	offset   int64       // where the first unread line starts
	midLine  bool        // offset is inside a line that will not be parsed
	oversize bool        // and that line is new
}

// continues reports whether the file is the one last read, and has only grown.
func (t *tail) continues(info os.FileInfo) bool {
	return t.seen != nil && os.SameFile(t.seen, info) && info.Size() >= t.seen.Size()
}

// read calls each for every new whole line; a line that is too long comes as nil.
func (t *tail) read(info os.FileInfo, each func(line []byte)) error {
	if !t.continues(info) {
		t.offset = max(0, info.Size()-lookBack)
		t.midLine, t.oversize = t.offset > 0, false
	} else if info.Size() == t.seen.Size() {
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
	for {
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
		}
		t.offset += int64(len(line))
		t.midLine, t.oversize, line = false, false, line[:0]
	}
}
