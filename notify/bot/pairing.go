package bot

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/PaulSonOfLars/gotgbot/v2"

	"claude-rc/notify"
)

// OfferLife is how long a pairing code works.
const OfferLife = 10 * time.Minute

// Pairing is who used a code, and where.
type Pairing struct {
	Chat, User, Thread int64
	Name               string
}

// An Offer is a code that pairs whoever sends it to the bot first. It lives in a
// file named after the code's hash, because the poller may be another process.
type Offer struct {
	Code string
	path string
}

func (s *Seat) offerPath(code string) string { return s.base + ".offer-" + notify.Fingerprint(code) }

// Offer makes a code that works until the given time.
func (s *Seat) Offer(until time.Time) (Offer, error) {
	code := rand.Text()
	offer := Offer{code, s.offerPath(code)}
	if err := writeJSON(offer.path, until); err != nil {
		return Offer{}, fmt.Errorf("cannot store the pairing code: %w", err)
	}
	return offer, nil
}

// Wait returns the pairing once some poller has seen the code, and then withdraws the offer.
func (o Offer) Wait(ctx context.Context) (p Pairing, err error) {
	defer os.Remove(o.path)
	defer os.Remove(o.path + ".taken")
	for sleep(ctx, 100*time.Millisecond) {
		if data, err := os.ReadFile(o.path + ".taken"); err == nil {
			err = json.Unmarshal(data, &p)
			return p, err
		}
	}
	return p, fmt.Errorf("nobody has used the code: %w", context.Cause(ctx))
}

// A pairingRecord is the last pairing that set-up has saved.
type pairingRecord struct {
	Chat, User int64
	At         time.Time
}

// Announce tells the running bots that a pairing has been saved.
func (s *Seat) Announce(chat, user int64) error {
	return writeJSON(s.base+".paired", pairingRecord{chat, user, time.Now()})
}

// superseded reports whether someone else has been paired since this bot read its settings.
func (b *Bot) superseded() bool {
	var last pairingRecord
	data, _ := os.ReadFile(b.Seat.base + ".paired")
	return json.Unmarshal(data, &last) == nil && last.At.After(b.Since) &&
		(last.Chat != b.Client.Config.Chat || last.User != b.Client.Config.Owner())
}

// pair reports whether the message holds an open offer's code, and uses it up.
func (b *Bot) pair(code string, message *gotgbot.Message) bool {
	path := b.Seat.offerPath(code)
	var until time.Time
	data, err := os.ReadFile(path)
	// A group's anonymous admin writes as a bot, and that id is the same for all of them.
	if err != nil || json.Unmarshal(data, &until) != nil || message.From.IsBot || os.Remove(path) != nil || time.Now().After(until) {
		return false
	}
	p := Pairing{Chat: message.Chat.Id, User: message.From.Id, Name: notify.PlainName(message.From.FirstName)}
	if message.IsTopicMessage {
		p.Thread = message.MessageThreadId
	}
	if err := writeJSON(path+".taken", p); err != nil {
		b.Log.Warn("cannot record a pairing", "error", err)
	}
	return true
}
