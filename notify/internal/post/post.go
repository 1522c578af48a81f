// Package post sends one JSON request, for the channels that need no more.
package post

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"time"

	service "github.com/nikoksr/notify/service/http"

	"claude-rc/notify"
)

// Transport speaks HTTP/1, where a request that times out takes its connection with
// it. HTTP/2 would go on using one that a change of network has left dead.
var Transport = func() *http.Transport {
	t := &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: time.Minute, Protocols: new(http.Protocols)}
	t.Protocols.SetHTTP1(true)
	return t
}()

// Client follows no redirect: a POST would become a GET, and look like a success.
var Client = &http.Client{
	Transport:     Transport,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Request describes a channel's request.
type Request[Payload any] struct {
	URL     string
	Token   string // a bearer token, if the service needs one
	Payload func(subject, message string) Payload
	// Refine, if set, adds what the service's own conventions say about a failure.
	Refine func(failure *notify.SendError, status int, body []byte)
}

// maxReply is how much of an error's body is read.
const maxReply = 4 << 10

// Notifier returns a sender of the request.
func (r Request[Payload]) Notifier() notify.Notifier {
	header := http.Header{"User-Agent": {"claude-rc"}}
	if r.Token != "" {
		header.Set("Authorization", "Bearer "+r.Token)
	}
	sender := service.New()
	sender.WithClient(Client)
	sender.Serializer = plainJSON{}
	sender.AddReceivers(&service.Webhook{
		Method: http.MethodPost, URL: r.URL, ContentType: "application/json", Header: header,
		BuildPayload: func(subject, message string) any { return r.Payload(subject, message) },
	})
	sender.PostSend(func(_ *http.Request, reply *http.Response) error {
		body, _ := io.ReadAll(io.LimitReader(reply.Body, maxReply))
		if reply.StatusCode/100 == 2 {
			return nil
		}
		failure := notify.StatusError(reply.StatusCode, string(body))
		failure.RetryAfter = retryAfter(reply.Header.Get("Retry-After"))
		if r.Refine != nil {
			r.Refine(failure, reply.StatusCode, body)
		}
		return failure
	})
	return sender
}

func retryAfter(header string) time.Duration {
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	seconds, _ := strconv.ParseFloat(header, 64)
	return time.Duration(seconds * float64(time.Second))
}

// plainJSON leaves <, > and & as they are. Escaped, each takes six of ntfy's bytes.
type plainJSON struct{}

func (plainJSON) Marshal(_ string, payload any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(payload)
	return out.Bytes(), err
}
