// Package complete offers a shell the ids, names and words that fit where the user is typing.
package complete

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/record/record/internal/cli/app"
	"github.com/record/record/internal/text/termtext"
	"github.com/record/record/ledger"
)

// These bound what a press of Tab reads, however large the ledger is.
const (
	MaxRows        = 100
	MaxEvents      = 500
	completeWithin = 3 * time.Second
)

// An offer is a word for the shell, and what it stands for.
type offer struct{ word, status, about string }

// Things is one sort of thing that a ledger can offer.
type Things struct {
	letter   string   // that their ids start with; names have none
	statuses []string // those that suit the command; none means any
	list     func(context.Context, *ledger.Ledger) (ledger.List[offer], error)
	// get, if set, finds by id what a list that was cut lacks.
	get func(context.Context, *ledger.Ledger, string) (offer, error)
}

// Offers reports no error, since the shell would print it in the middle of the user's line.
func Offers(ctx context.Context, a *app.App, c Completer, typed string) ([]string, cobra.ShellCompDirective) {
	var offers []offer
	for _, word := range c.words {
		offers = append(offers, offer{word: word})
	}
	offers = append(offers, offersOf(ctx, a, c.things, typed)...)

	var lines []string
	seen := map[string]bool{}
	for _, o := range offers {
		if seen[o.word] || !plainWord(o.word) || !strings.HasPrefix(o.word, typed) {
			continue
		}
		seen[o.word] = true
		if about := strings.Trim(o.status+": "+o.about, ": "); about != "" {
			o.word = cobra.CompletionWithDesc(o.word, termtext.Clip(about, 60))
		}
		lines = append(lines, o.word)
	}
	if len(lines) == 0 {
		return nil, c.otherwise
	}
	return lines, c.otherwise | cobra.ShellCompDirectiveKeepOrder
}

// plainWord keeps names that others chose off the user's command line, unless no shell can take
// them for more than a word.
func plainWord(word string) bool {
	for i, r := range word {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && (i == 0 || !unicode.IsMark(r) && !strings.ContainsRune("-_./@+", r)) {
			return false
		}
	}
	return word != ""
}

func offersOf(ctx context.Context, a *app.App, sorts []Things, typed string) (offers []offer) {
	sorts = slices.DeleteFunc(slices.Clone(sorts), func(t Things) bool {
		number, fits := strings.CutPrefix(strings.ToLower(typed), t.letter)
		return t.letter != "" && typed != "" && (!fits || strings.Trim(number, "0123456789") != "")
	})
	if len(sorts) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, completeWithin)
	defer cancel()
	l, err := a.OpenWith(ctx, ledger.Options{Actor: a.Actor})
	if err != nil {
		return nil
	}
	defer l.Close()
	for _, t := range sorts {
		list, _ := t.list(ctx, l)
		if list.Cut && t.get != nil && len(typed) > 1 {
			list.Items = append(list.Items, t.getAll(ctx, l, idsFrom(strings.ToLower(typed)))...)
		}
		for _, o := range list.Items {
			// A shell drops what does not start as typed, and ids are read in either case.
			if t.letter != "" && typed != "" {
				o.word = typed[:1] + strings.TrimPrefix(o.word, t.letter)
			}
			if len(t.statuses) == 0 || slices.Contains(t.statuses, o.status) {
				offers = append(offers, o)
			}
		}
	}
	return offers
}

func (t Things) getAll(ctx context.Context, l *ledger.Ledger, ids []string) (offers []offer) {
	for _, id := range ids {
		if o, err := t.get(ctx, l, id); err == nil {
			offers = append(offers, o)
		} else if ledger.Code(err) != "not-found" {
			break
		}
	}
	return offers
}

// idsFrom lists the id that was typed, and those that have one or two digits more.
func idsFrom(typed string) []string {
	ids := []string{typed}
	for i := 0; i <= 10; i++ {
		for digit := range 10 {
			ids = append(ids, ids[i]+strconv.Itoa(digit))
		}
	}
	return ids
}
