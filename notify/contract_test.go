package notify_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"claude-rc/notify"
	"claude-rc/notify/desktop"
	"claude-rc/notify/discord"
	"claude-rc/notify/ntfy"
	"claude-rc/notify/pushover"
	"claude-rc/notify/slack"
	"claude-rc/notify/telegram"
	"claude-rc/notify/webhook"
)

const secret = "SECRET-value_123"

// A service is a channel, with what its documentation says.
type service struct {
	open      func(server *url.URL) notify.Channel
	textField string
	limit     int           // of that field
	after429  time.Duration // 0 where 429 is final
}

var services = map[notify.Name]service{
	telegram.Name: {func(u *url.URL) notify.Channel {
		return telegram.NewClient(telegram.Config{API: u, Token: "1:" + secret, Chat: 1}).Channel()
	}, "text", 4096, 7 * time.Second},
	ntfy.Name:     {func(u *url.URL) notify.Channel { return ntfy.New(u.JoinPath(secret), secret) }, "message", 4095 / 3, 7 * time.Second},
	pushover.Name: {func(u *url.URL) notify.Channel { return pushover.New(u, secret, "user-"+secret) }, "message", 1024, 0},
	slack.Name:    {func(u *url.URL) notify.Channel { return slack.New(u.JoinPath(secret)) }, "text", 4000, 7 * time.Second},
	discord.Name:  {func(u *url.URL) notify.Channel { return discord.New(u.JoinPath(secret)) }, "content", 2000, 7 * time.Second},
	webhook.Name:  {func(u *url.URL) notify.Channel { return webhook.New(u.JoinPath(secret), secret) }, "text", 1 << 20, 7 * time.Second},
}

func (s service) at(t *testing.T, handler http.HandlerFunc) notify.Channel {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	if handler == nil {
		server.Close()
	}
	u, _ := url.Parse(server.URL)
	return s.open(u)
}

// refuse answers in every service's words at once, and repeats the secret as careless servers do.
func refuse(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "7")
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"ok":false,"error_code":%d,"parameters":{"retry_after":7},"description":%[2]q,"error":%[2]q,"errors":[%[2]q],"message":%[2]q}`,
			max(status, http.StatusBadRequest), "refused "+secret)
	}
}

// deliver sends one alert, and returns the fields of the request.
func (s service) deliver(t *testing.T, alert notify.Alert) map[string]string {
	t.Helper()
	fields := map[string]string{}
	channel := s.at(t, func(w http.ResponseWriter, r *http.Request) {
		var object map[string]json.RawMessage
		if r.ParseMultipartForm(1<<20) == nil {
			fields["text"] = r.FormValue("text")
		} else if err := json.NewDecoder(r.Body).Decode(&object); err != nil {
			t.Error(err)
		}
		for key, raw := range object {
			text := string(raw)
			_ = json.Unmarshal(raw, &text)
			fields[key] = text
		}
		fmt.Fprint(w, `{"ok":true,"result":{"message_id":1}}`)
	})
	if err := channel.Send(t.Context(), &notify.Envelope{Alert: alert}); err != nil {
		t.Fatal(err)
	}
	return fields
}

func TestEveryChannelKeepsTheContract(t *testing.T) {
	hang := func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}
	for name, s := range services {
		t.Run(string(name), func(t *testing.T) {
			t.Parallel()
			for trouble, c := range map[string]struct {
				handler http.HandlerFunc
				final   bool
				pause   time.Duration
			}{
				"429": {refuse(429), s.after429 == 0, s.after429}, "503": {refuse(503), false, 0},
				"401": {refuse(401), true, 0}, "404": {refuse(404), true, 0}, "302": {refuse(302), false, 0}, "307": {refuse(307), false, 0},
				"a hang": {hang, false, 0}, "no server": {nil, false, 0},
			} {
				limit := time.Minute
				if trouble == "a hang" {
					limit = 100 * time.Millisecond
				}
				ctx, cancel := context.WithTimeout(t.Context(), limit)
				err := s.at(t, c.handler).Send(ctx, &notify.Envelope{Alert: notify.Alert{Title: "title", Body: "body"}})
				cancel()
				if err == nil || err.Final != c.final || err.RetryAfter < c.pause || strings.Contains(err.Cause, secret) {
					t.Errorf("%s: got %#v", trouble, err)
				}
			}
			for _, unit := range []string{"한", "😀", "&", "*"} {
				long := strings.Repeat(unit, 5000)
				text := s.deliver(t, notify.Alert{Title: long, Body: long})[s.textField]
				if n := notify.Length(text); n == 0 || n > s.limit || strings.ContainsRune(text, utf8.RuneError) {
					t.Errorf("too many of %s: sent %d", unit, n)
				}
			}
			checkRecordsHoldNoSecret(t, s.at(t, refuse(401)))
		})
	}
}

func checkRecordsHoldNoSecret(t *testing.T, channel notify.Channel) {
	var log strings.Builder
	dir := t.TempDir()
	outbox, stop := runOutbox(t, dir, func(c *notify.OutboxConfig) { c.Log = slog.New(slog.NewTextHandler(&log, nil)) }, channel)
	deliveries := outbox.Try(t.Context(), alert("one"))
	stop()
	if len(deliveries) != 1 || !strings.HasPrefix(deliveries[0].Error, "401") {
		t.Errorf("deliveries: %+v", deliveries)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range files {
		log.WriteString(path + read(t, path))
	}
	if strings.Contains(log.String(), secret) {
		t.Error("the secret is in the log, the history or a file's name")
	}
}

func TestDesktopKeepsWhatAppliesOfTheContract(t *testing.T) {
	shown := filepath.Join(t.TempDir(), "shown")
	send := func(limit time.Duration, script string) *notify.SendError {
		ctx, cancel := context.WithTimeout(t.Context(), limit)
		defer cancel()
		channel := desktop.New([]string{"/bin/sh", "-c", script, shown}, []string{"PATH=/usr/bin:/bin"}, func(string) string { return "" })
		return channel.Send(ctx, &notify.Envelope{Alert: notify.Alert{Title: "a\x00\n\xff", Body: strings.Repeat("x", 5000)}})
	}
	for script, limit := range map[string]time.Duration{"sleep 600": 100 * time.Millisecond, "echo no daemon >&2; exit 1": time.Minute} {
		if err := send(limit, script); err == nil || err.Final {
			t.Errorf("%s: got %#v", script, err)
		}
	}
	if err, got := send(time.Minute, `cat >"$0"`), read(t, shown); err != nil || len(got) > 1100 || !strings.Contains(got, `"a� �"`) {
		t.Errorf("shown as %.40q, %d bytes (%v)", got, len(got), err)
	}
}

func TestPrioritiesLinksAndMarkup(t *testing.T) {
	const link = "https://claude.ai/code/session_1"
	for _, c := range []struct {
		channel notify.Name
		kind    notify.Kind
		want    map[string]string
	}{
		{ntfy.Name, notify.Killed, map[string]string{"priority": "2", "click": link, "topic": secret}},
		{ntfy.Name, notify.Blocked, map[string]string{"priority": "4", "title": "<!here> *@everyone*"}},
		{pushover.Name, notify.Cleared, map[string]string{"priority": "-1", "url": link}},
		{pushover.Name, notify.GaveUp, map[string]string{"priority": "1"}},
		{slack.Name, notify.Stalled, map[string]string{"text": "&lt;!here&gt; *@everyone*\n" + link, "mrkdwn": "false"}},
		{discord.Name, notify.Stalled, map[string]string{"content": `\<!here\> \*\@everyone\*` + "\n" + link, "allowed_mentions": `{"parse":[]}`}},
		{discord.Name, notify.Killed, map[string]string{"flags": "4100"}},
		{webhook.Name, notify.Resumed, map[string]string{"kind": "resumed", "url": link}},
	} {
		got := services[c.channel].deliver(t, notify.Alert{Kind: c.kind, Title: "<!here> *@everyone*", Body: link, URL: link})
		for key, want := range c.want {
			if got[key] != want {
				t.Errorf("%s, %s: %s is %q, want %q", c.channel, c.kind, key, got[key], want)
			}
		}
	}
}
