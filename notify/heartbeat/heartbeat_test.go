package heartbeat

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync/atomic"
	"testing"
	"time"
)

func serve(t *testing.T, handler http.HandlerFunc) *url.URL {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	u, _ := url.Parse(server.URL + "/secret-check")
	return u
}

func TestRedirectIsAFailureAndIsNotFollowed(t *testing.T) {
	other := serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("followed, from %q", r.Referer()) })
	target := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other.String(), http.StatusFound) })
	if failure := Ping(t.Context(), target); failure == nil || failure.Status != http.StatusFound {
		t.Errorf("got %#v", failure)
	}
}

func TestUnknownCheckIsReportedOnceForEachSpell(t *testing.T) {
	answers := []string{"OK", "OK (not found)", "OK (not found)", "OK", "OK (not found)\n", "OK"}
	var pings atomic.Int32
	target := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, answers[pings.Add(1)-1]) })
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var reportedAt []int32
	Heartbeat{
		URL: target, Interval: time.Millisecond, Log: slog.New(slog.DiscardHandler),
		Refused: func(string) { reportedAt = append(reportedAt, pings.Load()) },
		Alive: func() bool {
			if int(pings.Load()) == len(answers) {
				cancel()
			}
			return true
		},
	}.Run(ctx)
	if !slices.Equal(reportedAt, []int32{2, 5}) {
		t.Errorf("reported at the pings %v", reportedAt)
	}
}

func TestNoPingUnlessAlive(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	looks := 0
	target := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("pinged") })
	Heartbeat{URL: target, Interval: time.Millisecond, Alive: func() bool {
		if looks++; looks == 5 {
			cancel()
		}
		return false
	}}.Run(ctx)
}
