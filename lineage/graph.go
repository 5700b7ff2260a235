// Package lineage selects from a graph of needs, artifacts and steps, and writes the selection as a
// picture, a page or data. It knows nothing of ledgers: a [Source] supplies the graph.
//
// Every edge runs from the earlier node to the later one:
//
//	derives   a parent artifact    → its child
//	result    a need               → each artifact submitted for it
//	exposes   a need or artifact   → a need that it brought to light
//	after     a need               → a need that waits for it
//	graft     an original artifact → the same bytes under another parent
//	reads     an input             → the step that read it
//	writes    a step               → each of its outputs
//
// A step's inputs are the parents of its outputs. A source gives N inputs and M outputs as N + M
// edges, and [Select] adds the derives edges that they imply, up to [MaxImpliedEdges].
//
// [Select] reads the part of a source that a [Selection] asks for, and counts what it cuts off.
// [Write] turns the resulting [Graph] into any [Format]. The same graph gives the same bytes.
package lineage

import (
	"cmp"
	"time"
)

// NodeKind says what a node stands for.
type NodeKind string

// The kinds of node.
const (
	Need     NodeKind = "need"
	Artifact NodeKind = "artifact"
	Step     NodeKind = "step"  // one run of a command, or any list of inputs that several artifacts share
	Group    NodeKind = "group" // several nodes, folded by [Selection.Collapse]
)

// EdgeKind says how two nodes are related.
type EdgeKind string

// The kinds of edge. The package comment gives their directions.
const (
	Derives EdgeKind = "derives"
	Result  EdgeKind = "result"
	Exposes EdgeKind = "exposes"
	After   EdgeKind = "after"
	Graft   EdgeKind = "graft"
	Reads   EdgeKind = "reads"
	Writes  EdgeKind = "writes"
)

// A Graph is a selection: nodes, oldest first, and the edges between them.
type Graph struct {
	// Ledger identifies where the nodes' ids are unique.
	Ledger string `json:"ledger,omitempty"`
	// Title is a caption for pictures.
	Title string `json:"title,omitempty"`
	// Focus holds the ids that the selection was made around.
	Focus []string `json:"focus,omitempty"`
	Nodes []Node   `json:"nodes"`
	Edges []Edge   `json:"edges"`
	Cut   Cut      `json:"cut,omitzero"`
}

// Cut counts the nodes that a selection left out, each once.
type Cut struct {
	// Beyond counts the nodes one edge outside those shown. What lies past them is not read.
	Beyond int `json:"beyond"`
	// Status counts the nodes left out by [Selection.Status].
	Status int `json:"status"`
	// Needs counts the needs left out by [Selection.ArtifactsOnly] or [ByPath].
	Needs int `json:"needs"`
	// Commands counts the command lines, which are left out unless [Selection.Commands] is set.
	Commands int `json:"commands"`
	// Failed counts those of the nodes above that are known to be work which does not stand.
	Failed int `json:"failed,omitzero"`
	// Derives counts edges, not nodes: those that steps imply, and that are past [MaxImpliedEdges].
	Derives int `json:"derives,omitzero"`
}

// A Node is a need, an artifact, a step or a group of them.
type Node struct {
	ID   string   `json:"id"`
	Kind NodeKind `json:"kind"`
	// Status may be any word. One that this package does not know is drawn plainly, by name.
	Status string `json:"status"`
	Label  string `json:"label"`
	// Seq is the node's place in history. It is higher than that of every node above it, unless
	// [Selection.LateLinks] says otherwise.
	Seq uint64 `json:"seq"`
	// Type is an artifact's type or a need's kind.
	Type  string    `json:"type,omitempty"`
	Actor string    `json:"actor,omitempty"`
	Time  time.Time `json:"time,omitzero"`
	// Agent is who did the work, where Actor only imported its record.
	Agent string `json:"agent,omitempty"`
	// Signer names whose key signed the node's event, in a ledger that is signed.
	Signer string `json:"signer,omitempty"`
	// Reason says why the node has its status.
	Reason string `json:"reason,omitempty"`

	// Implicit marks a need that finished work made for itself, which nobody posted. It is also set
	// on such a need's artifacts that have a path.
	Implicit bool `json:"implicit,omitzero"`

	// Need and Claim are the ids that an artifact or a step was submitted under.
	Need   string `json:"need,omitempty"`
	Claim  string `json:"claim,omitempty"`
	Digest string `json:"digest,omitempty"`
	SHA256 string `json:"sha256,omitempty"`
	Size   int64  `json:"size,omitzero"`
	// Command marks an artifact that only holds the command line of its claim's other artifacts.
	Command bool `json:"command,omitzero"`
	// Path is where an artifact was in its workspace. The artifacts with one path are its versions.
	Path string `json:"path,omitempty"`
	// Namespace is that of an imported dataset or job, whose name there is the Label.
	Namespace string `json:"namespace,omitempty"`
	// Declared marks what another tool says that a job does, with no run to show for it.
	Declared bool `json:"declared,omitzero"`
	// Step is the id of the step that wrote an artifact.
	Step string `json:"step,omitempty"`
	// InputsChanged marks a step, and its outputs, if an input changed while the command ran.
	InputsChanged bool `json:"inputs_changed,omitzero"`
	Marks
	// Remarks give the reasons for the marks.
	Remarks []Remark `json:"remarks,omitempty"`

	// Recipe is the id of the artifact that holds a step's command.
	Recipe string `json:"recipe,omitempty"`
	// Changed names some of the inputs that changed while a step ran.
	Changed []string `json:"changed,omitempty"`
	// Reproduced lists the later runs that gave the same outputs as a step.
	Reproduced []Reproduction `json:"reproduced,omitempty"`

	// Attempts are a need's claims that ended with no result, and no artifact to say why.
	Attempts []Attempt `json:"attempts,omitempty"`
	// Attrs are further facts to show with the node.
	Attrs map[string]string `json:"attrs,omitempty"`

	// Count is the number of nodes in a group, Statuses and Marked have that number by status and
	// by mark, and Members holds the ids of the oldest hundred.
	Count    int            `json:"count,omitzero"`
	Statuses map[string]int `json:"statuses,omitempty"`
	Marked   map[string]int `json:"marked,omitempty"`
	Members  []string       `json:"members,omitempty"`

	// CutUp and CutDown count the node's edges, in and out, whose other end was left out.
	CutUp   int `json:"cut_up,omitzero"`
	CutDown int `json:"cut_down,omitzero"`
}

// By returns who did the work.
func (n *Node) By() string { return cmp.Or(n.Agent, n.Actor) }

// Marks are the judgements that an artifact carries beside its status. A group has a mark when
// any member has it, but is pruned only when all are.
type Marks struct {
	Vetoed    bool `json:"vetoed,omitzero"`
	Tainted   bool `json:"tainted,omitzero"`
	Disputed  bool `json:"disputed,omitzero"`
	Contested bool `json:"contested,omitzero"`
	Held      bool `json:"held,omitzero"`
	Pruned    bool `json:"pruned,omitzero"`
	Redacted  bool `json:"redacted,omitzero"`
}

// Names returns the JSON names of the marks that are set.
func (m Marks) Names() []string {
	var names []string
	for i, set := range [...]bool{m.Vetoed, m.Tainted, m.Disputed, m.Contested, m.Held, m.Pruned, m.Redacted} {
		if set {
			names = append(names, markNames[i])
		}
	}
	return names
}

var markNames = [...]string{"vetoed", "tainted", "disputed", "contested", "held", "pruned", "redacted"}

// A Remark says who gave a node a mark, and why.
type Remark struct {
	Mark   string `json:"mark"`
	Actor  string `json:"actor"`
	Reason string `json:"reason,omitempty"`
	Source string `json:"source,omitempty"`
}

// An Attempt is a claim that came to nothing.
type Attempt struct {
	Claim  string `json:"claim"`
	Actor  string `json:"actor"`
	Status string `json:"status"`
	Reason string `json:"reason,omitempty"`
}

// A Reproduction is a run that gave a step's outputs again.
type Reproduction struct {
	Claim string    `json:"claim"`
	Actor string    `json:"actor"`
	Time  time.Time `json:"time,omitzero"`
}

// An Edge joins two nodes by their ids.
type Edge struct {
	From string   `json:"from"`
	To   string   `json:"to"`
	Kind EdgeKind `json:"kind"`
	// Count is the number of edges that this one stands for in a collapsed graph.
	Count int `json:"count,omitzero"`
	// Declared marks an edge of a step that is only declared.
	Declared bool `json:"declared,omitzero"`
	// Step is set on a derives edge that a step of the graph implies, to that step's id.
	Step string `json:"step,omitempty"`
}
