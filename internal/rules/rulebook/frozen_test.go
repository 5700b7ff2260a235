package rulebook

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/chain"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/glob"
	"github.com/record/record/internal/rules/state"
)

// frozen returns the lines of a fixture. These never change: see the README beside them.
func frozen(t *testing.T, name string) []string {
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "fixtures", "format-1-rules", name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

type frozenEvent struct {
	Seq         uint64
	Time        time.Time
	Actor, Type string
	More        bool
	Request     chain.Request
	Body        jsontext.Value
}

// play fills the gap before an event, and applies it.
func play(s *state.State, f frozenEvent) error {
	if f.Seq > rules.Head(s).Seq+1 {
		filler := frozenEvent{Seq: f.Seq - 1, Time: f.Time, Actor: "filler", Type: "actor.seen", Body: []byte(`{}`)}
		if filler.Seq == 1 {
			filler.Type, filler.Body = "ledger.created", []byte(`{"format":1,"id":"frozen","pressure":"urgency"}`)
		}
		if err := play(s, filler); err != nil {
			return fmt.Errorf("a filler was refused: %s", err.Error())
		}
	}
	e := chain.Event{Time: f.Time, Actor: f.Actor, Type: f.Type, More: f.More, Request: f.Request, Body: []byte(f.Body)}
	e.Seq = f.Seq
	decoded, err := Decode(e)
	if err != nil {
		return err
	}
	return Apply(s, decoded)
}

func codeOf(err error) string {
	refusal, refused := errors.AsType[*rules.Refusal](err)
	switch {
	case refused:
		return refusal.Code
	case errors.Is(err, chain.ErrNewer):
		return "needs-upgrade"
	case err != nil:
		return "no refusal"
	}
	return "admitted"
}

func TestFormat1JudgesTheFrozenCasesAsItDid(t *testing.T) {
	for i, line := range frozen(t, "cases.jsonl") {
		var c struct {
			Code, Why string
			Events    []frozenEvent
		}
		if err := json.Unmarshal([]byte(line), &c, json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true)); err != nil {
			t.Fatal(err)
		}
		s := state.New(nil)
		for at, e := range c.Events {
			want := "admitted"
			if at == len(c.Events)-1 {
				want = c.Code
			}
			if err := play(s, e); codeOf(err) != want {
				t.Errorf("line %d, event %d: got %s (%v), want %s (%s)", i+1, e.Seq, codeOf(err), err, want, cmp.Or(c.Why, "all admitted"))
				break
			}
		}
	}
}

func wantFrozen(t *testing.T, name string, got []string, advice string) {
	t.Helper()
	want := frozen(t, name)
	for _, line := range slices.Concat(got, want) {
		if !slices.Contains(want, line) {
			t.Errorf("%s lacks %q: %s", name, line, advice)
		} else if !slices.Contains(got, line) {
			t.Errorf("%q of %s no longer holds", line, name)
		}
	}
}

func TestFormat1HasTheFrozenTypesAndMembers(t *testing.T) {
	var got []string
	for _, name := range Types() {
		if book.Types[name].Since == 1 {
			got = append(got, name)
		}
		for _, m := range book.Types[name].Members() {
			if m.Since == 1 {
				got = append(got, name+" "+strings.Join(m.Path, "."))
			}
		}
	}
	wantFrozen(t, "members.txt", got, `tag a new member since:"2", and list a new type with 2`)
}

func TestTheLibrariesAnswerAsFormat1Assumes(t *testing.T) {
	var got []string
	note := func(name string, answers func(io.Writer)) {
		sum := sha256.New()
		answers(sum)
		got = append(got, fmt.Sprintf("%s %x", name, sum.Sum(nil)))
	}
	// A mapping is told by the characters that it changes, and a class by those that it has.
	mapping := func(name string, to func(rune) rune) {
		note(name, func(w io.Writer) {
			for r := range unicode.MaxRune + 1 {
				if mapped := to(r); mapped != r {
					_ = binary.Write(w, binary.BigEndian, []rune{r, mapped})
				}
			}
		})
	}
	class := func(name string, has func(rune) bool) {
		mapping(name, func(r rune) rune {
			if has(r) {
				return -1
			}
			return r
		})
	}
	class("control", unicode.IsControl)
	class("space", unicode.IsSpace)
	class("letter-mark-digit", func(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) })
	mapping("lower", unicode.ToLower)
	mapping("fold", unicode.SimpleFold)
	note("patterns", func(w io.Writer) { checkPatterns(w, "", 5) })
	wantFrozen(t, "tables.txt", got, "this version of Go or doublestar would admit other events; give the rules a copy of what they relied on")
}

// checkPatterns writes each admitted pattern that goes on from start with up to so many characters.
func checkPatterns(w io.Writer, start string, more int) {
	if glob.Check(start) == nil {
		fmt.Fprintln(w, start)
	}
	for _, r := range `é/*?[]{},!^-\` {
		if more > 0 {
			checkPatterns(w, start+string(r), more-1)
		}
	}
}
