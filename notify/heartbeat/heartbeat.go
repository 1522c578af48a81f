// Package heartbeat pings a URL, so that a service can raise the alarm when the
// machine itself has gone silent.
package heartbeat

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"claude-rc/notify"
	"claude-rc/notify/internal/post"
)

// Run pings at once, and then at every interval until ctx is done.
func Run(ctx context.Context, target *url.URL, interval time.Duration, log *slog.Logger) {
	RunWhile(ctx, target, interval, nil, log)
}

// RunWhile is Run, but leaves out each ping for which alive returns false. A nil alive is always true.
func RunWhile(ctx context.Context, target *url.URL, interval time.Duration, alive func() bool, log *slog.Logger) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for failing := false; ; {
		var err error
		if alive == nil || alive() {
			err = ping(ctx, target)
		}
		if err != nil && !failing && ctx.Err() == nil {
			log.Warn("cannot ping the heartbeat URL", "error", notify.Describe(err, notify.URLSecrets(target)...))
		}
		failing = err != nil
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

func ping(ctx context.Context, target *url.URL) error {
	ctx, cancel := context.WithTimeout(ctx, notify.SendTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return err
	}
	reply, err := (&http.Client{Transport: post.Transport}).Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode >= http.StatusBadRequest {
		return notify.StatusError(reply.StatusCode, "")
	}
	return nil
}
