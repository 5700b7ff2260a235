package conformance_test

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/record/record/chain"
)

var common = members{
	"kind": "count", "subject": "words", "subjects": []string{"this way", "that way"}, "reason": "a reason", "source": "the atlas",
	"vintage": "2020", "text": "a note", "for": "1h", "limit": 3, "files": []members{{"name": "a.txt", "text": "one"}},
	"objective": "count", "verified": "half", "unresolved": "the rest", "next": "go on",
}

// situations prepare the ledger for an operation of ana's, and return what its request must name.
// An operation that is not listed meets a need that ben has fulfilled.
var situations = map[string]func(*tour) members{
	"claim.await": (*tour).open, "claim": (*tour).open, "hold": (*tour).open, "stop": (*tour).open, "need.get": (*tour).open, "need.attempts": (*tour).claimed,
	"renew": (*tour).claimed, "unclaim": (*tour).claimed, "revoke": (*tour).claimed, "submit": (*tour).claimed, "handoff": (*tour).claimed,
	"mission.get": (*tour).mission, "mission.report": (*tour).mission, "gate.pending": (*tour).mission,
	"mission.start": (*tour).missionRequest, "page.get": (*tour).claimed, "merge": (*tour).branched, "merge.bases": (*tour).branched,

	// Actors who were last seen in the same millisecond are listed by name.
	"who": func(r *tour) members {
		time.Sleep(2 * time.Millisecond)
		return r.fulfilled()
	},
	"search":       func(*tour) members { return members{"words": "words"} },
	"release.plan": func(r *tour) members { return members{"ids": []any{r.fulfilled()["id"]}} },

	"claim.get":  func(r *tour) members { return members{"id": r.claimed()["claim"]} },
	"remark.get": func(r *tour) members { return members{"id": r.must(r.ana, "note", r.open())["id"]} },
	"graft":      func(r *tour) members { return with(r.fulfilled(), members{"onto": r.fulfilled()["id"]}) },
	"unhold":     after((*tour).open, "hold"),
	"hold.break": after((*tour).open, "hold"),
	"import": func(*tour) members {
		return members{"files": nil, "steps": []members{{"need": members{"origin": "old run", "kind": "count", "subject": "words"}}}}
	},
	"lineage.columns": func(r *tour) members {
		r.must(r.ana, "import.runs", r.jobRun())
		return members{"dataset": "t", "column": "id"}
	},
	"import.sources": (*tour).stepped,
	"import.step": func(*tour) members {
		return members{"origin": "a stage", "files": []members{{"name": "command.json", "text": "{}"}, {"name": "n.txt", "path": "n.txt", "text": "one"}}}
	},
	"pull.record": (*tour).pulledWork,
	"import.runs": (*tour).jobRun, "import.runs.check": (*tour).jobRun,
	"unveto":  after((*tour).fulfilled, "veto"),
	"resolve": after((*tour).fulfilled, "veto"),
	"need.reopen": func(r *tour) members {
		need := r.must(r.ana, "need.post", members{"attempts": 1})["id"]
		token := r.must(r.ana, "claim", members{"need": need})["token"]
		r.must(r.ana, "submit", members{"need": need, "token": token, "failed": "no luck"})
		return members{"id": need}
	},
	"mission.amend": func(r *tour) members { return with(r.mission(), members{"budget": "5", "time": "1h"}) },
	"spend": func(r *tour) members {
		// A worker holds it, since its holder can record no other work.
		return members{"token": r.must(r.ana.As("ana/1"), "claim", r.mission())["token"], "amount": "0.5"}
	},
	"gate.judge": func(r *tour) members {
		grant := r.must(r.ben, "claim", r.mission())
		return members{"result": firstArtifact(r.must(r.ben, "submit", members{"need": grant["need"], "token": grant["token"]}))}
	},

	"run.begin": (*tour).nothing, "run.check": (*tour).nothing, "run.end": (*tour).running, "steps.get": (*tour).stepped,
	"paths.list": (*tour).stepped, "paths.match": (*tour).stepped, "paths.history": (*tour).stepped, "steps.tagged": (*tour).stepped,
	"run.reproduce": (*tour).stepped, "run.sources": (*tour).stepped, "paths.standings": (*tour).stepped,

	"agree.propose": (*tour).proposal, "agree.get": (*tour).proposed, "agree.accept": (*tour).proposed, "agree.decline": (*tour).proposed,
	"ask": (*tour).toBen, "tell": (*tour).toBen, "answer": (*tour).asked, "mail.get": (*tour).asked, "resume": (*tour).claimedWithoutToken,
	"scope.declare": (*tour).scopeRequest, "scope.check": (*tour).declared, "scope.get": (*tour).declared, "scope.release": (*tour).declared,

	"agree.amend":    func(r *tour) members { return with(r.proposed(), members{"window": "2h"}) },
	"commitment.get": func(r *tour) members { return members{"id": fmt.Sprint(r.proposed()["id"], "/parser")} },
	"agree.deliver": func(r *tour) members {
		agreement := r.proposed()
		r.must(r.ana, "agree.accept", agreement)
		r.must(r.ben, "agree.accept", agreement)
		return members{"commitment": fmt.Sprint(agreement["id"], "/parser"), "commit": strings.Repeat("1", 40), "branch": "main"}
	},
}

func with(base, more members) members {
	all := maps.Clone(base)
	maps.Copy(all, more)
	return all
}

func after(situation func(*tour) members, operation string) func(*tour) members {
	return func(r *tour) members {
		named := situation(r)
		r.must(r.ana, operation, named)
		return named
	}
}

func firstArtifact(submission members) any { return submission["artifacts"].([]any)[0].(members)["id"] }

// pulledWork is one artifact of a ledger that is nowhere.
func (r *tour) pulledWork() members {
	digest := strings.Repeat("1", 64)
	line, err := chain.FormatLine(&chain.Event{
		Link: chain.Link{Head: chain.Head{Seq: 4}}, Time: time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC), Actor: "cy", Type: "artifact.submitted",
		Body: fmt.Appendf(nil, `{"need":"n2","claim":"c3","token_hash":%q,"digest":%[1]q,"sha256":%[1]q,"size":3,"status":"accepted"}`, digest),
	})
	check(r.t, err)
	return members{"results": []members{{"subject": "words", "pieces": []members{{"ledger": "record/afar", "line": []string{string(line)}}}}}}
}

func (*tour) jobRun() members {
	report := members{"phase": "COMPLETE", "time": "2026-03-01T10:00:00.000000000Z", "outputs": []members{{"namespace": "db", "name": "t"}}, "file": 0}
	return members{"runs": []members{{"id": "r1", "job": members{"namespace": "shop", "name": "load"}, "reports": []members{report}}}}
}

func (r *tour) open() members {
	need := r.must(r.ana, "need.post", nil)["id"]
	return members{"id": need, "need": need}
}

func (r *tour) claimed() members {
	need := r.open()
	grant := r.must(r.ana, "claim", need)
	return with(need, members{"token": grant["token"], "claim": grant["id"]})
}

func (r *tour) fulfilled() members {
	submission := r.must(r.ben, "add", members{"files": []members{{"text": fmt.Sprint("result ", len(r.answers))}}})
	a := submission["artifacts"].([]any)[0].(members)
	return members{"id": a["id"], "artifact": a["id"], "pick": a["id"], "need": a["need"]}
}

func (*tour) nothing() members { return members{} }

func (r *tour) running() members {
	begun := r.must(r.ana, "run.begin", members{"tag": "wc"})
	return members{
		"need": begun["claim"].(members)["need"], "token": begun["token"], "command": begun["command"],
		"files": []members{{"name": "n.txt", "path": "out/n.txt", "text": "one"}},
	}
}

func (r *tour) stepped() members {
	a := r.must(r.ana, "run.end", r.running())["artifacts"].([]any)[0].(members)
	return members{
		"id": a["inputs"], "step": a["inputs"], "path": a["path"], "ids": []any{a["id"]}, "tag": "wc", "digests": []any{a["digest"]},
		"held": []members{{"path": a["path"], "digest": a["digest"]}},
	}
}

func (r *tour) missionRequest() members {
	return members{
		"name": fmt.Sprint("survey", len(r.answers)), "deadline": "1h", "budget": members{"ceiling": "10", "reserve": "1"},
		"needs": []members{{"kind": "count", "subject": "words"}},
	}
}

func (r *tour) mission() members {
	id := r.must(r.ana, "mission.start", r.missionRequest())["id"]
	return members{"id": id, "mission": id}
}

func (r *tour) branched() members {
	version := func(text string, parents ...any) any {
		return firstArtifact(r.must(r.ben, "add", members{"files": []members{{"name": "settings.json", "text": text}}, "parents": parents}))
	}
	base := version(`{"rate":1,"depth":1}`)
	return members{"a": version(`{"rate":2,"depth":1}`, base), "b": version(`{"rate":1,"depth":2}`, base), "source": nil, "vintage": nil}
}
