package resume

import (
	"strings"
	"testing"
)

func TestQueuedMessagesFitOneArgument(t *testing.T) {
	prompt := resumePrompt(DefaultPrompt, false, []string{"a\x00b", strings.Repeat("한", 1<<20)})
	if len(prompt) >= 128<<10 || !strings.Contains(prompt, "\nab\n") || !strings.HasSuffix(prompt, "한"+queuedCut) {
		t.Errorf("%d bytes: %.400q", len(prompt), prompt)
	}
}
