// Package address tells a ledger's URL from a folder, and keeps passwords out of what is shown.
package address

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	// A single letter is a Windows drive. One slash is a slip, or a URL that was cleaned as a path.
	schemePattern = lazily(`^\s*(?i:([a-z][a-z0-9+.:-]+)://|(postgres|postgresql|https?):/)`)
	// libpq's other notation: host=db password=secret.
	keywordPattern = lazily(`(?i)^\s*(host|hostaddr|dbname|user|service)\s*=.*\s\w+\s*=|(^|\s)password\s*=`)

	userPattern   = lazily(`(?i)([a-z]:/+[^\s:/]*):\S*@`)
	secretPattern = lazily(`(?i)(password=)('[^']*'|[^\s"]*)`)
	keyPattern    = lazily(`\brk_[A-Za-z0-9]{22,}`)
)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Scheme returns a URL's scheme in lower case, or "" for a folder.
func Scheme(location string) string {
	if !strings.Contains(location, ":/") {
		return ""
	}
	found := schemePattern().FindStringSubmatch(location)
	if found == nil {
		return ""
	}
	return strings.ToLower(found[1] + found[2])
}

// IsURL reports whether a location is a URL, and so no path to make absolute or to look into.
func IsURL(location string) bool { return Scheme(location) != "" }

// Clean returns a URL without the space around it and with its scheme in lower case, and a folder
// as it is. It refuses a location in which a password cannot be told from the rest. Its errors quote
// nothing.
func Clean(location string) (string, error) {
	scheme := Scheme(location)
	if scheme == "" {
		if strings.Contains(location, "=") && keywordPattern().MatchString(location) {
			return "", errors.New("the ledger's location is a list of keywords; write it as a URL, such as postgres://USER@HOST/DATABASE")
		}
		return location, nil
	}
	rest, ok := strings.CutPrefix(strings.TrimSpace(location)[len(scheme):], "://")
	if !ok {
		return "", errors.New("the ledger's URL lacks a slash: it must start with " + scheme + "://")
	}
	if end := strings.IndexAny(rest, "/?#"); end >= 0 && strings.ContainsAny(rest[end:], "@#") {
		return "", errors.New("the ledger's URL is ambiguous; in a password or a parameter write @ as %40, / as %2F, ? as %3F and # as %23")
	}
	return scheme + "://" + rest, nil
}

// Public returns a location with no password or key in it.
func Public(location string) string {
	scheme := Scheme(location)
	cleaned, err := Clean(location)
	if err != nil {
		return strings.TrimPrefix(scheme+"://…", "://")
	}
	if scheme == "" {
		return location
	}
	rest, query, _ := strings.Cut(cleaned[len(scheme+"://"):], "?")
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		user, _, _ := strings.Cut(rest[:at], ":")
		rest = user + rest[at:]
	}
	kept := slices.DeleteFunc(strings.Split(query, "&"), isSecret)
	return hideKeys(strings.TrimSuffix(scheme+"://"+rest+"?"+strings.Join(kept, "&"), "?"))
}

// hideKeys covers a server's key that was typed where it does not belong.
func hideKeys(text string) string {
	if !strings.Contains(text, "rk_") {
		return text
	}
	return keyPattern().ReplaceAllString(text, "rk_…")
}

func isSecret(parameter string) bool {
	key, _, hasValue := strings.Cut(parameter, "=")
	key, err := url.QueryUnescape(key)
	return err != nil || !hasValue || strings.Contains(strings.ToLower(key), "password") || strings.EqualFold(key, "key")
}

// Scrub removes passwords and keys from a message that may quote what a user typed.
func Scrub(message string) string {
	if strings.Contains(message, ":/") {
		message = userPattern().ReplaceAllString(message, "$1@")
	}
	if strings.Contains(strings.ToLower(message), "password=") {
		message = secretPattern().ReplaceAllString(message, "$1…")
	}
	return hideKeys(message)
}
