package proctree

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// awaitUse measures a script until a window shows the use that is wanted.
func awaitUse(t *testing.T, script string, wanted func(Use) bool) {
	t.Helper()
	tree, meter := New(start(t, "echo; "+script)), Meter{Window: 300 * time.Millisecond}
	for deadline := time.Now().Add(30 * time.Second); !wanted(meter.Use(time.Now(), tree.Refresh())); time.Sleep(meter.Window) {
		if time.Now().After(deadline) {
			t.Fatalf("%s: the last use is %+v", script, meter.last)
		}
	}
}

func TestBuildOfShortProcessesIsLoad(t *testing.T) {
	awaitUse(t, `while :; do sh -c 'i=0; while [ $i -lt 5000 ]; do i=$((i+1)); done'; done`, func(u Use) bool { return u.Load >= minReapedLoad })
}

func TestWritesAreSeen(t *testing.T) {
	self, _ := Find(os.Getpid())
	path := filepath.Join(t.TempDir(), "data")
	before, _ := readUsage(self)
	if err := os.WriteFile(path, make([]byte, 1<<20), 0o600); err != nil {
		t.Fatal(err)
	}
	if after, err := readUsage(self); err == nil && after.written == before.written {
		t.Skip("the temporary folder is not on a disk")
	}
	awaitUse(t, `while :; do printf %9000s x >>'`+path+`'; sleep 0.1; done`, func(u Use) bool { return u.Wrote && !u.Unknown })
}

func TestProcessThatHasEndedIsNoFailedReading(t *testing.T) {
	p := start(t, "echo; exec sleep 600")
	New(p).End(0)
	if use := new(Meter).Use(time.Now(), []Process{p}); use != (Use{}) {
		t.Errorf("got %+v", use)
	}
}

func TestFileNamesOnlyFiles(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	path := filepath.Join(dir, "errors")
	p := start(t, "exec 2>'"+path+"'; echo; exec sleep 600")
	for descriptor, want := range map[int]string{1: "", 2: path, 99: ""} {
		if got, err := p.File(descriptor); got != want || err != nil {
			t.Errorf("%d: got %q and %v", descriptor, got, err)
		}
	}
}
