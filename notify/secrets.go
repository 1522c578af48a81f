package notify

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"html"
	"net/url"
	"strings"
)

const (
	// minSecret is the length below which striking out a guessed secret would only garble a message.
	minSecret = 6
	// secretRun is how much of a secret gives it away, where a server repeats only a part.
	secretRun = 12
)

// URLSecrets returns the parts of a URL that may be secret, for a URL that is itself the credential.
func URLSecrets(u *url.URL) []string {
	password, _ := u.User.Password()
	secrets := []string{u.String(), password}
	if u.User != nil {
		secrets = append(secrets, u.User.Username()+":"+password) // as in the Authorization header
		if password == "" {
			secrets = append(secrets, u.User.Username())
		}
	}
	for part := range strings.FieldsFuncSeq(u.Path+"/"+u.RawQuery, func(r rune) bool { return strings.ContainsRune("/&=", r) }) {
		if len(part) >= minSecret {
			secrets = append(secrets, part)
		}
	}
	return secrets
}

// redact strikes every form of the secrets out of a text, in any case of letters.
func redact(text string, secrets []string) string {
	folded, struck := foldASCII(text), make([]bool, len(text))
	strike := func(part string) {
		for at := 0; ; at++ {
			next := strings.Index(folded[at:], part)
			if next < 0 {
				return
			}
			at += next
			for i := range len(part) {
				struck[at+i] = true
			}
		}
	}
	for _, secret := range secrets {
		for _, form := range forms(secret) {
			form, run := foldASCII(form), min(len(form), secretRun)
			if strings.Contains(secret, "://") { // a URL's host is no secret by itself
				run = len(form)
			}
			for i := 0; run > 0 && i+run <= len(form); i++ {
				strike(form[i : i+run])
			}
		}
	}

	var out strings.Builder
	for i := range len(text) {
		if !struck[i] {
			out.WriteByte(text[i])
		} else if i == 0 || !struck[i-1] {
			out.WriteString("…")
		}
	}
	return out.String()
}

// forms returns the ways in which a server may write a secret that it repeats.
func forms(secret string) (all []string) {
	encoded := []string{secret}
	if len(secret) >= minSecret {
		encoded = append(encoded, hex.EncodeToString([]byte(secret)))
	}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		// Inside a longer text, a secret can begin at any of a group's three bytes.
		for skip := range min(3, len(secret)) {
			if form := encoding.EncodeToString([]byte(secret[skip:])); len(form) >= minSecret {
				encoded = append(encoded, form, form[:len(form)/4*4])
			}
		}
	}
	for _, form := range encoded {
		quoted, _ := json.Marshal(form)
		inJSON := string(quoted[1 : len(quoted)-1])
		all = append(all, form, url.QueryEscape(form), url.PathEscape(form), html.EscapeString(form), inJSON, strings.ReplaceAll(inJSON, "/", `\/`))
	}
	return all
}

// foldASCII is strings.ToLower that keeps every byte in its place.
func foldASCII(text string) string {
	folded := []byte(text)
	for i, b := range folded {
		if 'A' <= b && b <= 'Z' {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded)
}
