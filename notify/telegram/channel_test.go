package telegram

import (
	"net/http"
	"net/url"
	"slices"
	"testing"

	"claude-rc/notify"
	"claude-rc/notify/telegram/telegramtest"
)

func TestUpgradedGroupIsFollowedAndNobodyIsMentioned(t *testing.T) {
	server := telegramtest.New(t)
	server.Refuse(func(_ string, chat int64) *telegramtest.Refusal {
		if chat == telegramtest.Group {
			return nil
		}
		return &telegramtest.Refusal{Code: http.StatusBadRequest, Description: "group chat was upgraded", MigrateTo: telegramtest.Group}
	})
	api, _ := url.Parse(server.URL)
	channel := NewClient(Config{API: api, Token: telegramtest.Token, Chat: -5, Thread: 9}).Channel()
	if err := channel.Send(t.Context(), &notify.Envelope{Alert: notify.Alert{Title: "😀 @everyone", Body: "body"}}); err != nil {
		t.Fatal(err)
	}
	if m := server.Messages()[0]; m.Thread != 9 || !slices.Equal(m.Entities, []telegramtest.Entity{{Type: "code", Offset: 3, Length: 9}}) {
		t.Errorf("sent %+v", m)
	}
}
