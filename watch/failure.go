package watch

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"time"
)

// Failure is an API error that ended a turn. The zero value is none.
type Failure struct {
	Cause   Cause
	ResetAt time.Time // when a usage limit lifts, if the message says
}

func parseFailure(r row, at time.Time) Failure {
	switch {
	case r.Error == "authentication_failed" || r.APIStatus == http.StatusUnauthorized:
		return Failure{Cause: CauseLogin}
	case r.Error == "billing_error" || r.APIStatus == http.StatusPaymentRequired:
		return Failure{Cause: CauseBilling}
	case r.Error == "rate_limit" || r.APIStatus == http.StatusTooManyRequests:
		return Failure{Cause: CauseLimit, ResetAt: parseReset(r.Message.Content.text(), at)}
	case r.Error == "overloaded" || r.APIStatus >= http.StatusInternalServerError:
		return Failure{Cause: CauseOverload}
	default:
		return Failure{Cause: CauseAPIError}
	}
}

var (
	// Claude AI usage limit reached|1798221600
	resetEpoch = regexp.MustCompile(`limit reached\|(\d{10})\b`)
	// resets 3pm (Asia/Seoul); resets Jan 5, 3:30pm; will reset at 3pm
	resetClock = regexp.MustCompile(`resets? (?:at )?(?:([A-Z][a-z]{2} \d\d?)(?:,| at) )?(\d\d?)(:\d\d)? ?([ap]m)(?: \(([\w/+-]+)\))?`)
)

// parseReset returns the reset time that a message written at the given time
// names, or zero where it names none that lies ahead.
func parseReset(text string, at time.Time) time.Time {
	var reset time.Time
	if m := resetEpoch.FindStringSubmatch(text); m != nil {
		seconds, _ := strconv.ParseInt(m[1], 10, 64)
		reset = time.Unix(seconds, 0)
	} else if m := resetClock.FindStringSubmatch(text); m != nil {
		reset = nextOccurrence(m[1], m[2]+cmp.Or(m[3], ":00")+m[4], m[5], at)
	}
	if !reset.After(at) {
		return time.Time{}
	}
	return reset
}

func nextOccurrence(date, clock, zoneName string, at time.Time) time.Time {
	zone, err := time.LoadLocation(cmp.Or(zoneName, "Local"))
	if err != nil {
		return time.Time{}
	}
	at = at.In(zone)
	named, err := time.Parse("Jan 2 3:04pm", cmp.Or(date, at.Format("Jan 2"))+" "+clock)
	if err != nil {
		return time.Time{}
	}
	// The message leaves out the seconds, so only the next minute is sure to be past it.
	next := time.Date(at.Year(), named.Month(), named.Day(), named.Hour(), named.Minute()+1, 0, 0, zone)
	switch {
	case next.After(at):
		return next
	case date == "":
		return next.AddDate(0, 0, 1)
	default:
		return next.AddDate(1, 0, 0)
	}
}
