package conformance_test

import (
	"fmt"
	"maps"
	"strings"
)

func init() {
	toBen := func(r *tour) members { return with(r.fulfilled(), members{"to": "ben"}) }
	maps.Copy(situations, map[string]func(*tour) members{
		"agree.propose": (*tour).proposal, "agree.get": (*tour).proposed, "agree.accept": (*tour).proposed, "agree.decline": (*tour).proposed,
		"ask": toBen, "tell": toBen, "answer": (*tour).asked, "mail.get": (*tour).asked, "resume": (*tour).claimedWithoutToken,
		"scope.declare": (*tour).scopeRequest, "scope.check": (*tour).declared, "scope.get": (*tour).declared, "scope.release": (*tour).declared,

		"agree.amend":    func(r *tour) members { return with(r.proposed(), members{"window": "2h"}) },
		"commitment.get": func(r *tour) members { return members{"id": fmt.Sprint(r.proposed()["id"], "/parser")} },
		"agree.deliver": func(r *tour) members {
			agreement := r.proposed()
			r.must(r.ana, "agree.accept", agreement)
			r.must(r.ben, "agree.accept", agreement)
			return members{"commitment": fmt.Sprint(agreement["id"], "/parser"), "commit": strings.Repeat("1", 40), "branch": "main"}
		},
	})
}

func (r *tour) proposal() members {
	r.fulfilled() // which makes ben known
	return members{"with": []string{"ben"}, "plan": members{
		"text": "split the work", "window": "1h", "on_lease_expiry": "release",
		"commitments": []members{{"id": "parser", "owner": "ana", "text": "write the parser"}},
	}}
}

func (r *tour) proposed() members {
	r.open() // which makes ana known
	return members{"id": r.must(r.ana, "agree.propose", r.proposal())["id"], "version": 1}
}

func (r *tour) asked() members {
	r.open()
	return members{"id": r.must(r.ben, "ask", members{"to": "ana"})["id"]}
}

func (r *tour) claimedWithoutToken() members { return members{"id": r.claimed()["claim"]} }

func (r *tour) scopeRequest() members {
	return members{"paths": []string{fmt.Sprint("src/part", len(r.answers), ".go")}, "what": "the parser"}
}

func (r *tour) declared() members {
	request := r.scopeRequest()
	id := r.must(r.ana, "scope.declare", request)["id"]
	return with(request, members{"id": id, "ids": []any{id}})
}
