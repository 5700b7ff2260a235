// Package credentials takes user names, passwords and tokens out of the addresses by which other tools
// name their data. What is left still names the same data, whoever logged in.
package credentials

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	secretKey = `[\w.-]*(?:password|passwd|passphrase|secret|token|credentials?|api[_-]?key|access[_-]?key(?:[_-]?id)?|account[_-]?key|p(?:rivate|vt)[_-]?key|signature|pwd)`
	// After a slash the others may name a partition, as in prices/token=eth/day=1.
	passwordKey = `password|passwd|pwd`
	// These are also the names of columns, so they count only among a URL's parameters.
	loginKey = `user(?:[_ ]?(?:name|id))?|uid|pass|sig|key|code|auth|[\w.-]*jaas[\w.-]*`
	value    = `\s*=\s*(?:\{(?:[^}]|\}\})*\}|"[^"]*"|'[^']*'|`
)

var patterns = sync.OnceValue(func() (p struct{ login, port, portThenPath, database, bare, oracle, parameter, anywhere *regexp.Regexp }) {
	// A password may hold @ and /, so a login runs to the last @. Without a password it stops at a /.
	p.login = regexp.MustCompile(`[\w+.-]*://(?:[^/:;?\s]*:\S*@|[^/:;?\s]*:[^\d/@][^/@\n]*@|[^/;?\s]*@)`)
	// A host with a port looks like a user with a password, if an @ comes later.
	p.port = regexp.MustCompile(`^[^/:@]*:\d{2,5}(?:/[^@;?]*)?[;?].*=`)
	p.portThenPath = regexp.MustCompile(`^[^/:@]*:(\d{2,5})/.*/`)
	// These have at most a name or two after the host, and no folders that could be called after a person.
	p.database = regexp.MustCompile(`(?i)sql|postgres|redshift|maria|oracle|db|teradata|vertica|snowflake|clickhouse|trino|presto|hive|cassandra|redis|amqp|kafka`)
	p.bare = regexp.MustCompile(`^[\w.-]+:[^\s:/]+@([a-zA-Z][\w.-]*:\d+|[\w-]+(?:\.[\w-]+)+|(?:tcp|unix)\()|^\w+/[^\s/]+@((?://)?[a-zA-Z][\w.-]*:\d{2,5}\b)`)
	p.oracle = regexp.MustCompile(`(?i)^((?:jdbc:)?oracle:\w+:)[^@]+@`)
	keys := `(?:` + secretKey + `|` + loginKey + `)`
	p.parameter = regexp.MustCompile(`(?i);\s*` + keys + value + `[^;]*)|[?&]` + keys + value + `[^&]*)`)
	p.anywhere = regexp.MustCompile(`(?i)(?:(?:^|[\s,:(])(?:` + secretKey + `)|/(?:` + passwordKey + `))` + value + `[^\s,;)]*)`)
	return p
})

// In these, what stands before the @ is a container, and part of the data's name.
var containerSchemes = []string{"abfs", "abfss", "wasb", "wasbs", "oci"}

// Drop returns text without its credentials.
func Drop(text string) string {
	if !strings.ContainsAny(text, "@=") {
		return text
	}
	p := patterns()
	text = p.login.ReplaceAllStringFunc(text, func(match string) string {
		scheme, login, _ := strings.Cut(match, "://")
		port := p.portThenPath.FindStringSubmatch(login)
		inPath := port != nil && (len(port[1]) < 5 || port[1] <= "65535") && (scheme == "dbfs" || !p.database.MatchString(scheme))
		if inPath || p.port.MatchString(login) || !strings.Contains(login, ":") && slices.Contains(containerSchemes, strings.ToLower(scheme)) {
			return match
		}
		return scheme + "://"
	})
	text = p.bare.ReplaceAllString(p.oracle.ReplaceAllString(text, "${1}@"), "$1$2")
	hadQuery := strings.Contains(text, "?")
	text = p.anywhere.ReplaceAllString(p.parameter.ReplaceAllString(text, ""), "")
	if hadQuery && !strings.Contains(text, "?") {
		text = strings.Replace(text, "&", "?", 1)
	}
	return text
}
