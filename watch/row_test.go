package watch

import (
	"testing"
	"time"
)

func TestCopyOfAResultDoesNotEndItsCall(t *testing.T) {
	var l ledger
	for _, line := range []string{
		`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t","name":"Bash","input":{"command":"make"}}]}}`,
		`{"type":"api-request-blob","message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"t"}]}}`,
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t"}]},"toolUseResult":{"backgroundTaskId":"b"}}`,
	} {
		l.addMain(parseRow([]byte(line)), time.Now())
	}
	if c := l.snapshot(); len(c.Jobs) != 1 || c.Jobs[0].Command != "make" || c.Steps != 2 {
		t.Errorf("got %+v", c)
	}
}
