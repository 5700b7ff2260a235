package lineage

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// A provDocument is W3C PROV-JSON: statements by their kind, and then by their name.
//
// An artifact is an entity, and its claim is the activity that generated it and used its parents.
// A step is an activity too. An actor is an agent. A need is a plan that the agent followed. A group is a collection.
type provDocument map[string]map[string]any

type provFields = map[string]any

func newProv(g *Graph, index map[string]int) provDocument {
	doc := provDocument{"prefix": {
		"record": "urn:record:term:",
		"ledger": "urn:record:ledger:" + provEscape(cmp.Or(g.Ledger, "unnamed")) + ":",
		"actor":  "urn:record:ledger:" + provEscape(cmp.Or(g.Ledger, "unnamed")) + ":actor:",
	}}
	for i := range g.Nodes {
		doc.addNode(&g.Nodes[i])
	}
	used := map[[2]string]bool{}
	for _, e := range g.Edges {
		from, to, claim := provName(e.From), provName(e.To), g.Nodes[index[e.To]].Claim
		kind := provTerm("record:" + provEscape(string(e.Kind)))
		switch {
		case e.Kind == Reads && g.Nodes[index[e.To]].Kind == Step:
			doc.relate("used", provFields{"prov:activity": to, "prov:entity": from})
			continue
		case e.Kind == Writes && g.Nodes[index[e.From]].Kind == Step:
			doc.relate("wasGeneratedBy", provFields{"prov:entity": to, "prov:activity": from})
			continue
		case e.Kind != Derives && e.Kind != Graft:
			doc.relate("wasInfluencedBy", provFields{"prov:influencer": from, "prov:influencee": to, "prov:type": kind, "record:count": e.Count})
			continue
		}
		doc.relate("wasDerivedFrom", provFields{"prov:usedEntity": from, "prov:generatedEntity": to, "prov:type": kind, "record:count": e.Count})
		if e.Kind == Graft {
			doc.relate("alternateOf", provFields{"prov:alternate1": to, "prov:alternate2": from})
		}
		if claim != "" && !used[[2]string{claim, from}] {
			used[[2]string{claim, from}] = true
			doc.relate("used", provFields{"prov:activity": provName(claim), "prov:entity": from})
		}
	}
	if g.Cut != (Cut{}) {
		doc.state("entity", "record:selection", provFields{
			"prov:type": provTerm("record:Selection"), "prov:label": g.Summary(),
			"record:cutBeyond": g.Cut.Beyond, "record:cutStatus": g.Cut.Status, "record:cutNeeds": g.Cut.Needs, "record:cutCommands": g.Cut.Commands,
			"record:cutDerives": g.Cut.Derives,
		})
	}
	return doc
}

func (doc provDocument) addStep(n *Node) {
	name := provName(n.ID)
	doc.state("activity", name, provFields{
		"prov:type": provTerm("record:Step"), "prov:label": n.Label, "record:status": n.Status, "record:cutUp": n.CutUp, "record:cutDown": n.CutDown,
	})
	if n.Actor != "" {
		doc.relate("wasAssociatedWith", provFields{"prov:activity": name, "prov:agent": doc.agent(n.Actor)})
	}
}

func (doc provDocument) addNode(n *Node) {
	if n.Kind == Step {
		doc.addStep(n)
		return
	}
	class := map[NodeKind]string{Artifact: "record:Artifact", Need: "prov:Plan", Group: "prov:Collection"}[n.Kind]
	entity := provFields{
		"prov:type": provTerm(class), "prov:label": n.Label, "record:status": n.Status, "record:type": n.Type,
		"record:path": n.Path, "record:reason": n.Reason, "record:blake3": n.Digest, "record:sha256": n.SHA256, "record:count": n.Count,
		"record:cutUp": n.CutUp, "record:cutDown": n.CutDown,
	}
	if n.Digest != "" {
		entity["record:size"] = n.Size
	}
	for _, mark := range n.Names() {
		entity["record:"+mark] = true
	}
	for _, r := range n.Remarks {
		said, _ := entity["record:remark"].([]string)
		entity["record:remark"] = append(said, joinWords(r.Mark+" by "+r.Actor, r.Reason, r.Source))
	}
	for name, value := range n.Attrs {
		entity["record:attribute-"+provEscape(name)] = value
	}
	name := provName(n.ID)
	doc.state("entity", name, entity)
	if n.Actor != "" {
		doc.relate("wasAttributedTo", provFields{"prov:entity": name, "prov:agent": doc.agent(n.Actor)})
	}
	generation := provFields{"prov:entity": name}
	if !n.Time.IsZero() {
		generation["prov:time"] = n.Time.UTC().Format(time.RFC3339Nano)
	}
	if n.Claim != "" && n.Kind == Artifact {
		generation["prov:activity"] = provName(n.Claim)
		doc.addClaim(Attempt{Claim: n.Claim, Actor: n.Actor}, n.Need)
	}
	if len(generation) > 1 {
		doc.relate("wasGeneratedBy", generation)
	}
	for _, attempt := range n.Attempts {
		doc.addClaim(attempt, n.ID)
	}
}

func (doc provDocument) addClaim(claim Attempt, need string) {
	name := provName(claim.Claim)
	if doc["activity"][name] != nil {
		return
	}
	doc.state("activity", name, provFields{"prov:type": provTerm("record:Claim"), "record:status": claim.Status, "record:reason": claim.Reason})
	association := provFields{"prov:activity": name}
	if claim.Actor != "" {
		association["prov:agent"] = doc.agent(claim.Actor)
	}
	if need != "" {
		association["prov:plan"] = provName(need)
	}
	doc.relate("wasAssociatedWith", association)
}

func (doc provDocument) agent(actor string) string {
	name := "actor:" + provEscape(actor)
	doc.state("agent", name, provFields{"prov:label": actor})
	return name
}

// state adds a statement, less its empty fields.
func (doc provDocument) state(kind, name string, fields provFields) {
	for field, value := range fields {
		if value == "" || value == 0 {
			delete(fields, field)
		}
	}
	if doc[kind] == nil {
		doc[kind] = map[string]any{}
	}
	doc[kind][name] = fields
}

// relate adds a statement that has no name of its own.
func (doc provDocument) relate(kind string, fields provFields) {
	doc.state(kind, fmt.Sprintf("_:%s%d", kind, len(doc[kind])+1), fields)
}

func provName(id string) string { return "ledger:" + provEscape(id) }

func provTerm(name string) provFields { return provFields{"$": name, "type": "prov:QUALIFIED_NAME"} }

// provEscape percent-encodes whatever a qualified name or a URN might not allow.
func provEscape(text string) string {
	var b strings.Builder
	for i, c := range []byte(text) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-' && i > 0 {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return b.String()
}
