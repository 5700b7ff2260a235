package provenance

import (
	"cmp"
	"crypto/ed25519"
	"encoding/base64"
	"net/url"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"
)

// The in-toto project's own types are protocol buffers, which would slow down every start of the program.
// The tests read these statements with them.
type statement struct {
	Type          string     `json:"_type"`
	Subject       []resource `json:"subject"`
	PredicateType string     `json:"predicateType"`
	Predicate     struct {
		BuildDefinition struct {
			BuildType            string     `json:"buildType"`
			ExternalParameters   parameters `json:"externalParameters"`
			InternalParameters   operator   `json:"internalParameters"`
			ResolvedDependencies []resource `json:"resolvedDependencies,omitempty"`
		} `json:"buildDefinition"`
		RunDetails struct {
			Builder struct {
				ID string `json:"id"`
			} `json:"builder"`
			Metadata runMetadata `json:"metadata"`
		} `json:"runDetails"`
	} `json:"predicate"`
}

type resource struct {
	Name        string            `json:"name"`
	Digest      map[string]string `json:"digest"`
	Annotations annotations       `json:"annotations"`
}

type annotations struct {
	Artifact string   `json:"artifact"`
	Marks    []string `json:"marks,omitempty"`
}

type parameters struct {
	Subject string   `json:"subject"`
	Command *Command `json:"command,omitzero"`
}

type operator struct {
	Actor    string `json:"actor"`
	Ledger   string `json:"ledger,omitzero"`
	PulledBy string `json:"pulledBy,omitzero"`
}

type runMetadata struct {
	InvocationID string    `json:"invocationId"`
	StartedOn    time.Time `json:"startedOn"`
	FinishedOn   time.Time `json:"finishedOn"`
}

const payloadType = "application/vnd.in-toto+json"

// InToto returns an in-toto bundle: a signed DSSE envelope on each line. There is a statement for each
// activity that ran a command, read a file or made a file that is held.
func (h History) InToto(key ed25519.PrivateKey) (bundle []byte, err error) {
	keyID, err := dsse.SHA256KeyID(key.Public())
	if err != nil {
		return nil, err
	}
	for _, a := range h.Activities {
		if !a.telling() {
			continue
		}
		payload, err := json.Marshal(h.statementOf(a), json.Deterministic(true))
		if err != nil {
			return nil, err
		}
		signature := ed25519.Sign(key, dsse.PAE(payloadType, payload))
		line, err := json.Marshal(dsse.Envelope{
			PayloadType: payloadType, Payload: base64.StdEncoding.EncodeToString(payload),
			Signatures: []dsse.Signature{{KeyID: keyID, Sig: base64.StdEncoding.EncodeToString(signature)}},
		})
		if err != nil {
			return nil, err
		}
		bundle = append(append(bundle, line...), '\n')
	}
	return bundle, nil
}

// telling is false of the mere recording of sources that a release does not hold.
func (a *Activity) telling() bool {
	return a.Step || len(a.Inputs) > 0 || slices.ContainsFunc(a.Outputs, func(f *File) bool { return f.Held != "" })
}

func (h History) statementOf(a *Activity) statement {
	s := statement{Type: "https://in-toto.io/Statement/v1", Subject: resources(a.Outputs), PredicateType: "https://slsa.dev/provenance/v1"}
	build, run := &s.Predicate.BuildDefinition, &s.Predicate.RunDetails
	if build.BuildType = home + "/submission/v1"; a.Step {
		build.BuildType = home + "/step/v1"
	}
	build.ExternalParameters, build.InternalParameters, build.ResolvedDependencies = parameters{a.Subject, a.Command}, operator{a.Actor, a.Ledger, a.PulledBy}, resources(a.Inputs)
	run.Builder.ID = home + "?ledger=" + url.QueryEscape(h.Origin)
	run.Metadata = runMetadata{h.Origin + "/" + a.ID, a.Started, a.Ended}
	return s
}

func resources(files []*File) []resource {
	all := make([]resource, len(files))
	for i, f := range files {
		all[i] = resource{cmp.Or(f.Held, f.Name), map[string]string{"sha256": f.SHA256.String()}, annotations{f.ID, f.Marks}}
	}
	return all
}
