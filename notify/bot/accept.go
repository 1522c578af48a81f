package bot

import (
	"context"
	"strings"
	"time"

	"github.com/PaulSonOfLars/gotgbot/v2"

	"claude-rc/notify/order"
)

// maxAge is how old a command may be. Telegram keeps one for a day while nobody polls.
const maxAge = 2 * time.Minute

// accept decides whether an update is to be obeyed, and returns the work if so.
// Anyone but the owner gets no answer at all.
func (b *Bot) accept(ctx context.Context, update gotgbot.Update) func(context.Context) {
	if press := update.CallbackQuery; press != nil && press.Message != nil {
		if !b.obeys(press.From, press.Message.GetChat()) {
			return nil
		}
		_, _ = b.Client.AnswerCallbackQueryWithContext(ctx, press.Id, nil) // only stops the button's spinner
		o, ok := order.Decode(press.Data)
		if !ok {
			return nil
		}
		return func(ctx context.Context) { b.pressed(ctx, o, press.Message.GetMessageId()) }
	}

	message := update.Message
	if message == nil || message.From == nil || message.ForwardOrigin != nil {
		return nil
	}
	if message.MigrateToChatId != 0 && message.Chat.Id == b.Client.Chat() {
		b.Client.Follow(message.MigrateToChatId)
	}
	name, addressee, argument := splitCommand(message.Text)
	sentAt := time.Unix(message.Date, 0)
	if name == "start" && b.pair(argument, message) {
		return nil
	}
	if !b.obeys(*message.From, message.Chat) || time.Since(sentAt) > maxAge {
		return nil
	}
	if name == "" && message.Chat.Type != gotgbot.ChatTypePrivate || addressee != "" && !b.isMe(ctx, addressee) {
		return nil
	}
	return func(ctx context.Context) { b.command(ctx, name, argument, sentAt) }
}

func (b *Bot) obeys(user gotgbot.User, chat gotgbot.Chat) bool {
	owner := b.Client.Config.Owner()
	return owner != 0 && user.Id == owner && chat.Id == b.Client.Chat()
}

// splitCommand reads "/name@bot argument". Other text has no name.
func splitCommand(text string) (name, addressee, argument string) {
	text, isCommand := strings.CutPrefix(strings.TrimSpace(text), "/")
	if !isCommand {
		return "", "", ""
	}
	word, argument, _ := strings.Cut(text, " ")
	name, addressee, _ = strings.Cut(word, "@")
	return strings.ToLower(name), addressee, strings.TrimSpace(argument)
}

func (b *Bot) isMe(ctx context.Context, username string) bool {
	if b.username == "" {
		if me, err := b.Client.GetMeWithContext(ctx, nil); err == nil {
			b.username = me.Username
		}
	}
	return strings.EqualFold(username, b.username)
}
