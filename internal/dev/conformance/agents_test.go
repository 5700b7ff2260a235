package conformance_test

import "fmt"

func (r *tour) toBen() members { return with(r.fulfilled(), members{"to": "ben"}) }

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
