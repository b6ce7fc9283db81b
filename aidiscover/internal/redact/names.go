package redact

import (
	"path"
	"slices"
	"strings"
)

// nameWords splits a name at punctuation and at changes of case,
// and returns its words in lower case.
func nameWords(name string) []string {
	isUpper := func(i int) bool { return 'A' <= name[i] && name[i] <= 'Z' }
	isLower := func(i int) bool { return i < len(name) && 'a' <= name[i] && name[i] <= 'z' }
	var words []string
	start := 0
	for i := 0; i <= len(name); i++ {
		separator := i == len(name) || !isAlphanumeric(name[i])
		if !separator && (i == start || !isUpper(i) || !isLower(i-1) && !isLower(i+1)) {
			continue
		}
		if i > start {
			words = append(words, strings.ToLower(name[start:i]))
		}
		if start = i; separator {
			start++
		}
	}
	return words
}

// isSecretName reports whether the value of a flag or a key is to be hidden.
func isSecretName(name string) bool {
	words := nameWords(name)
	// A change of case may also fall inside a word, as in "passWord".
	whole := isSecretWord(strings.ToLower(name[len(strings.TrimRight(name, letters)):]))
	return whole || slices.ContainsFunc(words, isSecretWord) && !isHarmlessLast(words)
}

func isSecretWord(word string) bool {
	word = strings.TrimRight(word, digits)
	endings := []string{
		"key", "token", "secret", "password", "passwd", "passphrase", "auth", "authorization", "bearer", "cookie",
		"credential", "credentials",
	}
	return slices.Contains([]string{"pat", "pass", "pwd", "pw", "jwt", "creds"}, word) ||
		slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

func isPluralSecretWord(word string) bool {
	singular, ok := strings.CutSuffix(word, "s")
	return ok && isSecretWord(singular)
}

// isHarmlessLast reports whether a name ends by saying that its value only
// points to a secret, or describes one.
func isHarmlessLast(words []string) bool {
	return slices.Contains([]string{"file", "path", "dir", "env", "url", "type", "mode"}, words[len(words)-1])
}

// namesCredential is isSecretName for raising an alarm. It leaves out names whose
// values are hidden to be safe, such as OAUTH_CLIENT_ID and JIRA_PROJECT_KEY.
func namesCredential(name string) bool {
	if !isSecretName(name) {
		return false
	}
	words := nameWords(name)
	describing := []string{
		"id", "name", "user", "username", "email", "method", "provider", "scheme", "strategy", "host", "domain", "server",
		"port", "uri", "endpoint", "issuer", "audience", "scope", "scopes", "header", "prefix", "var", "helper", "command",
		"store", "storage", "source", "enabled", "required", "limit", "timeout", "ttl", "expiry", "location", "profile",
	}
	qualifiers := []string{"public", "publishable", "project", "space", "partition", "sort", "cache", "env", "max"}
	return !slices.Contains(describing, words[len(words)-1]) &&
		(len(words) < 2 || !slices.Contains(qualifiers, words[len(words)-2]))
}

// isLiteral reports whether a value under a secret name may be the secret itself,
// and not a way to get it, a switch or a placeholder.
func isLiteral(value string) bool {
	lower := strings.ToLower(value)
	switch {
	case strings.Contains(mask(value), filler), strings.Contains(value, "$("), strings.HasPrefix(value, "`"),
		strings.Contains(value, "{{"), strings.Contains(value, "://"), strings.HasPrefix(value, "$") && isWordy(value[1:], 20):
		return false
	case isPath(value) && classChanges(value)*100 < 42*len(value),
		slices.Contains([]string{".json", ".pem", ".key", ".txt", ".p12", ".yaml", ".yml"}, path.Ext(lower)):
		return false
	case slices.Contains([]string{"true", "false", "yes", "no", "on", "off", "0", "1", "none", "null", "auto", "oauth", "oauth2"}, lower):
		return false
	}
	return value != "" && !isScheme(value) && !isPlaceholder(value)
}

// isPlaceholder reports whether a value asks its reader to put a secret there.
func isPlaceholder(value string) bool {
	lower := strings.ToLower(value)
	for _, pair := range []string{"<>", "[]", "{}"} {
		if strings.HasPrefix(value, pair[:1]) && strings.HasSuffix(value, pair[1:]) {
			return true
		}
	}
	if strings.Trim(lower, "x*.-_") == "" || strings.HasPrefix(lower, "your") && isWordy(value, 30) {
		return true
	}
	for _, text := range []string{"xxxxx", "...", "***", "…", "placeholder", "changeme", "redacted"} {
		if strings.Contains(lower, text) {
			return true
		}
	}
	words := nameWords(value)
	asks := []string{"your", "here", "replace", "insert", "paste", "enter", "change", "todo"}
	if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(asks, word) }) {
		return true
	}
	// The name of a variable, in the place of its value.
	return len(words) > 1 && span(value, uppercase+"_") == len(value) && isSecretWord(words[len(words)-1])
}
