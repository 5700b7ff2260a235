package complete

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/record/record/ledger"
)

func offered[T any](list ledger.List[T], err error, describe func(T) offer) (ledger.List[offer], error) {
	offers := ledger.List[offer]{Cut: list.Cut}
	for _, item := range list.Items {
		offers.Items = append(offers.Items, describe(item))
	}
	return offers, err
}

func byID[T any](get func(*ledger.Ledger, context.Context, string) (T, error), describe func(T) offer) func(context.Context, *ledger.Ledger, string) (offer, error) {
	return func(ctx context.Context, l *ledger.Ledger, id string) (offer, error) {
		thing, err := get(l, ctx, id)
		return describe(thing), err
	}
}

// eventGist has the members of an event that say what it is about.
type eventGist struct {
	Need     string `json:"need"`
	Artifact string `json:"artifact"`
	Name     string `json:"name"`
	Answer   string `json:"answer"`
	Subject  string `json:"subject"`
}

// lately describes the events of one type at the chain's end, newest first. It serves for things of
// which the ledger keeps no list.
func lately(ctx context.Context, l *ledger.Ledger, eventType string, describe func(ledger.Event, eventGist) offer) (ledger.List[offer], error) {
	events, err := l.Log(ctx, ledger.LogRequest{Limit: MaxEvents})
	offers := ledger.List[offer]{Cut: events.Cut}
	for _, e := range slices.Backward(events.Items) {
		var gist eventGist
		if e.Type == eventType && len(offers.Items) < MaxRows && json.Unmarshal(e.Body, &gist) == nil {
			offers.Items = append(offers.Items, describe(e, gist))
		}
	}
	offers.Cut = offers.Cut || len(offers.Items) == MaxRows
	return offers, err
}

// NamedBy narrows things to those that late events of one type name, and that have a status now.
func (t Things) NamedBy(eventType, status string) Things {
	t.statuses = []string{status}
	t.list = func(ctx context.Context, l *ledger.Ledger) (ledger.List[offer], error) {
		named, err := lately(ctx, l, eventType, func(_ ledger.Event, gist eventGist) offer { return offer{word: cmp.Or(gist.Artifact, gist.Need)} })
		var ids []string
		for _, o := range named.Items {
			ids = append(ids, o.word)
		}
		return ledger.List[offer]{Items: t.getAll(ctx, l, ids), Cut: named.Cut}, err
	}
	return t
}

func needOffer(n ledger.Need) offer { return offer{n.ID, n.Status, n.Subject} }

// Needs takes statuses by which the ledger lists needs without a scan, which held is not.
func Needs(statuses ...string) Things {
	return Things{"n", statuses, func(ctx context.Context, l *ledger.Ledger) (ledger.List[offer], error) {
		var all ledger.List[ledger.Need]
		for _, status := range statuses {
			list, err := l.ListNeeds(ctx, ledger.ListNeedsRequest{Status: status, Limit: MaxRows})
			if err != nil {
				return offered(all, err, needOffer)
			}
			all.Items, all.Cut = append(all.Items, list.Items...), all.Cut || list.Cut
		}
		return offered(all, nil, needOffer)
	}, byID((*ledger.Ledger).GetNeed, needOffer)}
}

var (
	UnfinishedNeeds = Needs("claimed", "open", "pending", "parked")
	HeldNeeds       = UnfinishedNeeds.NamedBy("need.held", "held")

	anyNeeds = Things{letter: "n", get: UnfinishedNeeds.get, list: func(ctx context.Context, l *ledger.Ledger) (ledger.List[offer], error) {
		unfinished, _ := UnfinishedNeeds.list(ctx, l)
		posted, err := lately(ctx, l, "need.posted", func(e ledger.Event, gist eventGist) offer {
			return offer{word: fmt.Sprint("n", e.Seq), about: gist.Subject}
		})
		return ledger.List[offer]{Items: append(unfinished.Items, posted.Items...), Cut: posted.Cut}, err
	}}

	kindsOfNeed = Things{list: func(ctx context.Context, l *ledger.Ledger) (ledger.List[offer], error) {
		list, err := l.ListNeeds(ctx, ledger.ListNeedsRequest{Limit: MaxRows})
		return offered(list, err, func(n ledger.Need) offer { return offer{word: n.Kind, about: "such as " + n.Subject} })
	}}

	Artifacts = Things{letter: "a", list: func(ctx context.Context, l *ledger.Ledger) (ledger.List[offer], error) {
		return lately(ctx, l, "artifact.submitted", func(e ledger.Event, gist eventGist) offer {
			return offer{word: fmt.Sprint("a", e.Seq), about: artifactAbout(gist.Name, gist.Answer, gist.Need)}
		})
	}, get: byID((*ledger.Ledger).GetArtifact, func(f ledger.Artifact) offer {
		o := offer{word: f.ID, about: artifactAbout(f.Name, f.Answer, f.Need)}
		if f.Vetoed {
			o.status = "vetoed"
		}
		return o
	})}

	claims = Things{letter: "c", list: func(ctx context.Context, l *ledger.Ledger) (ledger.List[offer], error) {
		return lately(ctx, l, "claim.granted", func(e ledger.Event, gist eventGist) offer {
			return offer{word: fmt.Sprint("c", e.Seq), about: e.Actor + " on " + gist.Need}
		})
	}, get: byID((*ledger.Ledger).GetClaim, func(k ledger.Claim) offer { return offer{word: k.ID, about: k.Actor + " on " + k.Need} })}

	OwnNeeds = Things{letter: "n", list: func(ctx context.Context, l *ledger.Ledger) (ledger.List[offer], error) {
		brief, err := l.Brief(ctx)
		return offered(brief.Claims, err, needOffer)
	}}
)

func artifactAbout(name, answer, need string) string {
	return cmp.Or(name, answer, "a result") + " for " + need
}

func missionOffer(m ledger.Mission) offer { return offer{m.ID, m.Status, m.Name} }

// listMissions puts the running ones first, since the list of all starts with the oldest.
func listMissions(describe func(ledger.Mission) offer) func(context.Context, *ledger.Ledger) (ledger.List[offer], error) {
	return func(ctx context.Context, l *ledger.Ledger) (ledger.List[offer], error) {
		running, _ := l.ListMissions(ctx, ledger.ListMissionsRequest{Running: true, Limit: MaxRows})
		all, err := l.ListMissions(ctx, ledger.ListMissionsRequest{Limit: MaxRows})
		all.Items = append(running.Items, all.Items...)
		return offered(all, err, describe)
	}
}

var (
	Missions     = Things{letter: "m", list: listMissions(missionOffer), get: byID((*ledger.Ledger).GetMission, missionOffer)}
	MissionNames = Things{list: listMissions(func(m ledger.Mission) offer { return offer{m.Name, m.Status, m.ID} })}
)

func scopeOffer(s ledger.Scope) offer { return offer{word: s.ID, about: s.Actor + ": " + s.What} }

func agreementOffer(g ledger.Agreement) offer { return offer{g.ID, g.Status, g.Text} }

func messageOffer(m ledger.Message) offer { return offer{m.ID, m.Status, m.Text} }

func Agreements(statuses ...string) Things {
	return Things{"g", statuses, func(ctx context.Context, l *ledger.Ledger) (ledger.List[offer], error) {
		list, err := l.ListAgreements(ctx, ledger.ListAgreementsRequest{Limit: MaxRows})
		return offered(list, err, agreementOffer)
	}, byID((*ledger.Ledger).GetAgreement, agreementOffer)}
}

func mail(statuses []string, boxes ...ledger.InboxRequest) Things {
	return Things{"q", statuses, func(ctx context.Context, l *ledger.Ledger) (ledger.List[offer], error) {
		var all ledger.List[ledger.Message]
		for _, box := range boxes {
			box.Limit = MaxRows
			list, err := l.Inbox(ctx, box)
			if err != nil {
				return offered(all, err, messageOffer)
			}
			asked := slices.DeleteFunc(list.Items, func(m ledger.Message) bool { return m.Kind != "question" })
			all.Items, all.Cut = append(all.Items, asked...), all.Cut || list.Cut
		}
		return offered(all, nil, messageOffer)
	}, byID((*ledger.Ledger).GetMessage, messageOffer)}
}

var (
	Questions     = mail(nil, ledger.InboxRequest{Sent: true}, ledger.InboxRequest{}, ledger.InboxRequest{Human: true})
	OpenQuestions = mail([]string{"open", "overdue"}, ledger.InboxRequest{}, ledger.InboxRequest{Human: true})

	scopes = Things{letter: "s", list: func(ctx context.Context, l *ledger.Ledger) (ledger.List[offer], error) {
		list, err := l.ListScopes(ctx, ledger.ListScopesRequest{Limit: MaxRows})
		return offered(list, err, scopeOffer)
	}, get: byID((*ledger.Ledger).GetScope, scopeOffer)}

	OwnScopes = Things{letter: "s", list: func(ctx context.Context, l *ledger.Ledger) (ledger.List[offer], error) {
		brief, err := l.Brief(ctx)
		return offered(brief.Scopes, err, scopeOffer)
	}}

	Commitments = Things{list: func(ctx context.Context, l *ledger.Ledger) (ledger.List[offer], error) {
		brief, err := l.Brief(ctx)
		return offered(brief.Commitments, err, func(m ledger.Commitment) offer { return offer{m.Agreement + "/" + m.ID, m.Status, m.Text} })
	}}

	Actors = Things{list: func(ctx context.Context, l *ledger.Ledger) (ledger.List[offer], error) {
		list, err := l.Who(ctx, ledger.WhoRequest{Limit: MaxRows})
		return offered(list, err, func(p ledger.Presence) offer { return offer{word: p.Actor, status: p.Status} })
	}}

	addressees = Things{list: func(ctx context.Context, l *ledger.Ledger) (ledger.List[offer], error) {
		list, err := Actors.list(ctx, l)
		list.Items = append(list.Items, offer{word: ledger.Human, about: "whoever reads record status"})
		return list, err
	}}

	ActiveKeys = Things{statuses: []string{"active"}, list: func(ctx context.Context, l *ledger.Ledger) (ledger.List[offer], error) {
		list, err := l.ListKeys(ctx, ledger.ListKeysRequest{})
		return offered(list, err, func(k ledger.Key) offer { return offer{k.ID, k.Status, k.Actor + " " + k.Label} })
	}}
)
