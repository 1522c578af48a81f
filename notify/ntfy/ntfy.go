// Package ntfy sends alerts to a topic on an ntfy server.
package ntfy

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"claude-rc/notify"
	"claude-rc/notify/internal/post"
)

// Name is the channel's name.
const Name notify.Name = "ntfy"

// A message may have 4095 bytes, and a character takes up to three for each unit of its length.
const (
	maxTitle   = 200
	maxMessage = 1100
)

// refill is how often the server grants a new request to a client over its limit.
// It sends no Retry-After.
const refill = 5 * time.Second

type payload struct {
	Topic    string `json:"topic"`
	Title    string `json:"title"`
	Message  string `json:"message"`
	Priority int    `json:"priority"`
	Click    string `json:"click,omitempty"`
}

// New returns the channel for a topic's URL, which may hold a user and a password.
func New(topicURL *url.URL, token string) notify.Channel {
	// JSON goes to the server's root. Posted to the topic, it would be the message.
	root := *topicURL
	folder, topic := path.Split(strings.TrimRight(topicURL.Path, "/"))
	root.Path, root.RawPath = folder, ""

	return notify.Channel{
		Name: Name, Destination: root.Host + folder + topic,
		Secrets: append(notify.URLSecrets(topicURL), topic, token),
		Notifier: func(e *notify.Envelope) notify.Notifier {
			sender := post.Request[payload]{
				URL: root.String(), Token: token, Refine: refine,
				Payload: func(subject, message string) payload {
					const defaultPriority = 3
					return payload{topic, notify.Clip(subject, maxTitle), notify.Clip(message, maxMessage), defaultPriority + int(e.Urgency()), e.URL}
				},
			}.Notifier()
			if token == "" && topicURL.User == nil {
				return sender
			}
			return retryForbidden(sender)
		},
	}
}

// retryForbidden repeats a request that is answered with 403. The server (2.21.0) keeps one
// login for each client address, and any request from there clears it, so a phone
// on the same network can get a valid token refused. A wrong one gets 401.
func retryForbidden(sender notify.Notifier) notify.NotifierFunc {
	const (
		tries = 5
		pause = 200 * time.Millisecond
	)
	return func(ctx context.Context, subject, message string) error {
		_, err := backoff.Retry(ctx, func() (struct{}, error) {
			err := sender.Send(ctx, subject, message)
			if failure, ok := errors.AsType[*notify.SendError](err); !ok || failure.Status != http.StatusForbidden {
				err = backoff.Permanent(err)
			}
			return struct{}{}, err
		}, backoff.WithMaxTries(tries), backoff.WithBackOff(backoff.NewConstantBackOff(pause)))
		return err
	}
}

func refine(failure *notify.SendError, status int, body []byte) {
	var reply struct{ Error string }
	if json.Unmarshal(body, &reply) == nil && reply.Error != "" {
		failure.Cause = notify.StatusError(status, reply.Error).Cause
	}
	if status == http.StatusTooManyRequests && failure.RetryAfter == 0 {
		failure.RetryAfter = refill
	}
}
