package watch

import (
	"strings"
	"testing"
	"time"
)

// flood appends rows that are no steps, and that take several readings.
func flood(d *disk, last ...string) {
	d.append("one", retry)
	d.read()
	padded := `{"type":"api-request","id":"` + strings.Repeat("x", maxParsed/4) + `"}`
	for range 12 {
		d.append("one", padded)
	}
	d.append("one", last...)
}

func TestFloodIsReadInPartsThatCountAsProgress(t *testing.T) {
	d := newDisk(t)
	flood(d, toolUse)
	for reading := 1; reading <= 3; reading++ {
		if c := d.read().Conversation; c.Calls != 0 || c.Steps != reading {
			t.Fatalf("reading %d: got %+v", reading, c)
		}
	}
	for range 2 {
		if c := d.read().Conversation; c.Calls != 1 || c.Steps != 4 {
			t.Errorf("after catching up: got %+v", c)
		}
	}
}

func TestRowInAFloodIsNotDatedByItsLateReading(t *testing.T) {
	d := newDisk(t)
	flood(d, looserMode)
	written := time.Now()
	var c Conversation
	for range 4 {
		c = d.read().Conversation
	}
	if c.Mode != "acceptEdits" || c.ModeAt.After(written) {
		t.Errorf("got %s at %s, which was written by %s", c.Mode, c.ModeAt, written)
	}
}

func TestLastReadingOfARunReachesTheEnd(t *testing.T) {
	d := newDisk(t)
	flood(d, queue("enqueue", "and then the tests"))
	if c := d.reader.Read(time.Now(), nil).Conversation; len(c.Queued) != 1 {
		t.Errorf("got %+v", c)
	}
}

func TestEndlessLineIsPassedInParts(t *testing.T) {
	d := newDisk(t)
	d.append("one", retry)
	d.read()
	d.append("one", strings.Repeat("x", maxScanned+1<<20), toolUse)
	if first, second := d.read().Conversation, d.read().Conversation; first.Calls != 0 || second.Calls != 1 {
		t.Errorf("got %+v, and then %+v", first, second)
	}
}
