package agreement

import (
	"fmt"

	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/rules/contest"
	"github.com/record/record/internal/rules/mail"
	"github.com/record/record/internal/rules/state"
	"github.com/record/record/internal/rules/work"
)

// AdmitEscalation refuses any question but the one that a lapse just before it calls for.
func AdmitEscalation(c *rules.Context, b mail.QuestionAsked) error {
	if id, due := escalations.Get(c.State, state.Num(c.Seq)); due && (b.To != mail.Human || b.About != id) {
		return rules.Invalid("the term of %s is escalate, so its lapse must go on with a question about it to human", id)
	}
	return nil
}

// AdmitRuling treats an escalation as the question of every party, whoever happened to record it.
func AdmitRuling(c *rules.Context, b mail.QuestionAnswered) error {
	q, _ := mail.Get(&c.View, b.Question)
	g, _ := Stored(&c.View, q.About)
	for _, party := range g.Parties {
		if err := b.CheckNotOwn(c, q, rules.Author{Actor: party}); err != nil {
			return err
		}
	}
	return nil
}

// AdmitResult refuses a result for a commitment that is no delivery, or that a lapsed agreement has withdrawn.
func AdmitResult(c *rules.Context, body rules.Body) error {
	b, ok := body.(work.ArtifactSubmitted)
	if !ok || b.Status != work.Accepted {
		return nil
	}
	if _, bound := byNeed.Get(c.State, state.ID(b.Need)); !bound {
		return nil
	}
	if g, due := ReleaseDue(&c.View, b.Need); due {
		return rules.Refuse(Lapsed, "%s was withdrawn when the window of %s lapsed, and that must be recorded first", b.Need, g.ID)
	}
	return checkDelivery(c, b)
}

// ReleaseDue returns the agreement whose term has withdrawn a need, though no event says so yet.
func ReleaseDue(v *rules.View, need string) (Agreement, bool) {
	if n, _ := work.Needs.Get(v.State, state.ID(need)); n.Kind != NeedKind || n.Done() || n.Status == work.Stopped {
		return Agreement{}, false
	}
	g, _ := OfNeed(v, need)
	return g, g.Bound.Status == Active && g.Bound.OnLeaseExpiry == Release && v.Now >= g.Bound.Expires
}

var escalations = state.NewTable[string]("agree-ask") // by the seq that the question must have

// bind puts the offer in force. Its new needs are the events just before this one.
func bind(c *rules.Context, g Agreement, needs map[string]string) error {
	if len(needs) != len(g.Offer.Commitments) {
		return rules.Invalid("the last acceptance must name one need for each commitment")
	}
	fresh := map[uint64]bool{}
	for _, m := range g.Offer.Commitments {
		n, err := work.Touch(c, needs[m.ID])
		if err != nil {
			return err
		}
		carried, carries := g.Carried(&c.View, m, needs)
		_, taken := byNeed.Get(c.State, state.ID(n.ID))
		if carries && n.ID != carried || !carries && (taken || n.Actor != c.Actor || !m.describes(n, needs)) {
			return rules.Invalid("%s is not the need for the commitment %s", n.ID, m.ID)
		}
		if !carries {
			fresh[state.Seq(n.ID)] = true
		}
		byNeed.Put(c.State, state.ID(n.ID), g.ID)
		reserve(c, n, m.Owner, fmt.Sprintf("version %d of %s gives it to %s", g.Offer.Number, g.ID, m.Owner))
	}
	for back := range uint64(len(fresh)) {
		if !fresh[c.Seq-1-back] {
			return rules.Invalid("new needs must be posted just before the acceptance that binds them")
		}
	}
	for _, m := range g.Bound.Commitments {
		if id := g.Bound.Needs[m.ID]; id != needs[m.ID] {
			withdraw(c, id, fmt.Sprintf("version %d of %s replaces it", g.Offer.Number, g.ID))
		}
	}
	g.Bound, g.Offer = g.Offer, Version{}
	g.Bound.Status, g.Bound.Needs = Active, needs
	save(c, g)
	return nil
}

// reserve keeps a need that has no result for its owner, and takes it from any other claimant.
func reserve(c *rules.Context, n work.Need, owner, why string) {
	if n.Done() {
		return
	}
	if k, _ := work.GetClaim(&c.View, n.Claim); n.Claim != "" && k.Actor != owner {
		n = work.EndClaim(c, n, work.Revoked, why)
	}
	n.Owner = owner
	work.SaveNeed(c, n)
}

func withdraw(c *rules.Context, id, why string) {
	if n, _ := work.Touch(c, id); !n.Done() && n.Status != work.Stopped {
		contest.Retire(c, n, why)
	}
}

// Lapse records that a version's window has closed, and applies its term. Anyone may write it.
type Lapse struct {
	Agreement string `json:"agreement"`
	Version   int    `json:"version"`
}

// EventType implements rules.Body.
func (Lapse) EventType() string { return "agreement.lapsed" }

// Admit implements rules.Body.
func (b Lapse) Admit(c *rules.Context) error {
	g, err := Stored(&c.View, b.Agreement)
	if err != nil {
		return err
	}
	p, now := &g.Offer, g.At(&c.View).Offer
	if b.Version == g.Bound.Number {
		p, now = &g.Bound, g.At(&c.View).Bound
	}
	if b.Version != p.Number || p.Status == Lapsed || now.Status != Lapsed {
		return rules.Refuse("not-overdue", "version %d of %s has no window that is overdue", b.Version, g.ID)
	}
	p.Status = Lapsed
	save(c, g)
	if p.OnLeaseExpiry == Escalate {
		escalations.Put(c.State, state.Num(c.Seq+1), g.ID)
		c.Expect(mail.QuestionAsked{})
		return nil
	}
	for _, m := range p.Commitments {
		n, err := work.Touch(c, p.Needs[m.ID])
		switch {
		case err != nil || n.Done(): // an offer has no needs
		case p.OnLeaseExpiry == Release:
			withdraw(c, n.ID, fmt.Sprintf("the window of %s lapsed, and its term is release", g.ID))
		default:
			n.Owner = ""
			work.SaveNeed(c, n)
		}
	}
	return nil
}

// Completion records that every commitment of the bound version is delivered. Anyone may write it.
type Completion struct {
	Agreement string `json:"agreement"`
}

// EventType implements rules.Body.
func (Completion) EventType() string { return "agreement.completed" }

// Admit implements rules.Body.
func (b Completion) Admit(c *rules.Context) error {
	g, err := Stored(&c.View, b.Agreement)
	if err != nil {
		return err
	}
	if g.Bound.Status == Completed || g.At(&c.View).Bound.Status != Completed {
		return rules.Refuse("not-completed", "%s has not just had its last commitment delivered", g.ID)
	}
	g.Bound.Status = Completed
	save(c, g)
	return nil
}
