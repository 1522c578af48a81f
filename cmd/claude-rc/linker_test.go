package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// One reachable call that looks a method up by reflection, as text/template does, makes
// the linker keep every exported method. That costs megabytes, much of it resident.
func TestLinkerCanDropUnusedMethods(t *testing.T) {
	if testing.Short() {
		t.Skip("it links the program")
	}
	graph, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w -dumpdep", "-o", os.DevNull, ".").CombinedOutput()
	if err != nil {
		t.Fatalf("cannot link: %v\n%s", err, graph[max(0, len(graph)-2000):])
	}

	// Each line names a symbol and one that it keeps. Only the first lookup is sure to be at fault, since it keeps the others.
	keptBy := map[string]string{}
	for line := range strings.Lines(string(graph)) {
		from, to, _ := strings.Cut(strings.TrimSpace(line), " -> ")
		keptBy[to] = from
		if strings.Contains(to, "<ReflectMethod>") {
			chain := []string{to}
			for ; from != "" && !slices.Contains(chain, from); from = keptBy[from] {
				chain = append(chain, from)
			}
			t.Fatalf("a method is looked up by reflection; each of these is kept by the next:\n%s", strings.Join(chain, "\n"))
		}
	}
	if keptBy["main.main"] == "" {
		t.Fatal("the linker's graph is not understood")
	}
}
