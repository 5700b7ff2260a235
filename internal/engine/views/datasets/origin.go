package datasets

import (
	"strconv"
	"strings"

	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/rules/work"
)

// The types of the artifacts that stand for a version, and for an attempt that wrote none.
const (
	DatasetType  = "dataset"
	RunEventType = "run-event"
)

// Attributes of what is recorded.
const (
	AttrNamespace = "namespace"
	AttrDeclared  = "declared" // "true" on what a job or dataset event only declares
	AttrRunning   = "running"  // "true" on what a job wrote while it ran on
	AttrRepeats   = "repeats"  // on a further need of a run: its first
)

const (
	runPrefix     = "openlineage:run:"
	datasetPrefix = "openlineage:dataset:"
	versionMark   = " version "
	sourceVersion = "0"
)

// RunOrigin is the origin of the need of the first job that has a run id.
func RunOrigin(id string) string { return runPrefix + id }

// SharedRunOrigin is that of any other job with the same run id.
func SharedRunOrigin(id string, job foreign.Name) string { return RunOrigin(id) + " " + quoted(job) }

func quoted(n foreign.Name) string { return strconv.Quote(n.Namespace) + strconv.Quote(n.Name) }

// SourceOrigin is the origin of the version of a dataset from before any known write.
func SourceOrigin(dataset foreign.Name) string {
	return datasetPrefix + quoted(dataset) + versionMark + sourceVersion
}

// ClaimOrigin is the origin of the claim of a step that was recorded when a report closed it.
func (r Run) ClaimOrigin(anchor int) string {
	report := r.Reports[anchor]
	if report.Phase == foreign.Declared {
		return r.Origin + ":" + report.Phase
	}
	return r.Origin + ":" + report.Phase + "@" + report.Time
}

// EventOrigin is the origin of the artifact of a step that wrote nothing, given that of its claim.
func EventOrigin(claim string) string { return claim + ":event" }

// VersionOrigin is the origin of a step's version of a dataset, given that of its claim.
func VersionOrigin(claim string, dataset foreign.Name) string {
	start := datasetPrefix + quoted(dataset) + versionMark
	run := strings.TrimPrefix(claim, runPrefix)
	const completed = ":" + foreign.Complete + "@"
	if at := len(run) - len(completed) - len(foreign.TimeLayout); at >= 0 && strings.HasPrefix(run[at:], completed) {
		return start + run[at+len(completed):] + " " + run[:at]
	}
	return start + run
}

// NameOf returns the dataset that an artifact is a version of, as its run named it.
func NameOf(a work.ArtifactSubmitted) (foreign.Name, bool) {
	name, _, ok := splitOrigin(a.Origin)
	return name, ok && a.Type == DatasetType && a.Attrs[work.AttrSource] == work.OpenLineage
}

func splitOrigin(origin string) (name foreign.Name, version string, ok bool) {
	if origin, ok = strings.CutPrefix(origin, datasetPrefix); !ok {
		return name, "", false
	}
	for _, part := range []*string{&name.Namespace, &name.Name} {
		text, err := strconv.QuotedPrefix(origin)
		if err != nil {
			return name, "", false
		}
		*part, _ = strconv.Unquote(text) // QuotedPrefix has checked it
		origin = origin[len(text):]
	}
	version, ok = strings.CutPrefix(origin, versionMark)
	return name, version, ok
}
