package address

import (
	"net/url"
	"strings"
	"testing"
)

const random = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

func TestPublic(t *testing.T) {
	for location, want := range map[string]string{
		`C:/ledgers/a`:         `C:/ledgers/a`,
		"runs/seed=1":          "runs/seed=1",
		"postgres://db/record": "postgres://db/record",
		" PostgreSQL://ana:hunter2@db/record\r\n":  "postgresql://ana@db/record",
		"postgres://ana:hun@ter2@a:1,b:2/record":   "postgres://ana@a:1,b:2/record",
		"postgres://db/r?password=hunter2&schema=": "postgres://db/r?schema=",
		"postgres://db/r?%70assword=hun&ter2":      "postgres://db/r",
		"postgres://db/r?sslpassword=hunter2":      "postgres://db/r",
		"postgres://ana:12/hunter2@db/record":      "postgres://…",
		"postgres://ana:hun#ter2@db/record":        "postgres://…",
		"postgres:/ana:hunter2@db/record":          "postgres://…",
		"jdbc:postgresql://ana:hunter2@db":         "jdbc:postgresql://ana@db",
		"http://rk_" + random + "@host":            "http://rk_…@host",
		"http://host/?token=rk_" + random:          "http://host/?token=rk_…",
		"host=db password=hunter2":                 "…",
	} {
		if got := Public(location); got != want {
			t.Errorf("Public(%q) = %q, want %q", location, got, want)
		}
	}
}

func TestScrub(t *testing.T) {
	for message, want := range map[string]string{
		`unknown command "postgres://ana:hun/ter2@db/r" for`: `unknown command "postgres://ana@db/r" for`,
		"open /tmp/postgres:/ana:hunter2@db/r: no such file": "open /tmp/postgres:/ana@db/r: no such file",
		`"postgres://db/r?password=hunter2" is no id`:        `"postgres://db/r?password=…" is no id`,
		"no key RECORD_KEY=rk_" + random:                     "no key RECORD_KEY=rk_…",
		"no file work_" + random:                             "no file work_" + random,
		"see http://127.0.0.1:80/x or ask ana@example.org":   "see http://127.0.0.1:80/x or ask ana@example.org",
	} {
		if got := Scrub(message); got != want {
			t.Errorf("Scrub(%q) = %q, want %q", message, got, want)
		}
	}
}

func FuzzPublic(f *testing.F) {
	f.Add("a@b", "/?")
	f.Fuzz(func(t *testing.T, before, after string) {
		const mark = "hunter2"
		for _, location := range []string{
			"postgres://ana:" + before + mark + after + "@db/record",
			"postgres://db/record?password=" + url.QueryEscape(before+mark+after),
		} {
			if got := Public(location); strings.Contains(got, mark) {
				t.Errorf("Public(%q) = %q", location, got)
			}
		}
	})
}
