// Package openlineage reads OpenLineage events (specification 2-0-2, and the 1.x ones that have the
// same fields), in any order, and sends what they report to a ledger.
package openlineage

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/importers/source"
	"github.com/record/record/internal/rules/foreign"
	"github.com/record/record/internal/text/columnfacet"
	"github.com/record/record/internal/text/credentials"
)

// longestName bounds an id, a namespace or a name.
const longestName = 16 << 10

type eventRow struct {
	Type     string `json:"eventType"`
	Time     string `json:"eventTime"`
	Producer string `json:"producer"`
	Run      *struct {
		ID     string `json:"runId"`
		Facets struct {
			Parent    parentFacet `json:"parent"`
			ParentRun parentFacet `json:"parentRun"` // its name in early Airflow integrations
		} `json:"facets"`
	} `json:"run"`
	Job *struct {
		foreign.Name
		Facets struct {
			JobType struct {
				Processing string `json:"processingType"`
			} `json:"jobType"`
		} `json:"facets"`
	} `json:"job"`
	Dataset *datasetRow  `json:"dataset"`
	Inputs  []datasetRow `json:"inputs"`
	Outputs []datasetRow `json:"outputs"`
}

type parentFacet struct {
	Run struct {
		ID string `json:"runId"`
	} `json:"run"`
}

type datasetRow struct {
	foreign.Name
	Facets struct {
		Symlinks struct {
			Identifiers []struct {
				foreign.Name
				Type string `json:"type"`
			} `json:"identifiers"`
		} `json:"symlinks"`
		Columns jsontext.Value `json:"columnLineage"`
	} `json:"facets"`
}

// An event is what the ledger needs of one, with no credentials in it.
type event struct {
	run, parent, producer string
	job                   foreign.Name
	aliases               []foreign.DatasetAliased
	foreign.Report

	names publicNames
}

func parseEvent(at source.Place, data []byte, names publicNames) (*event, error) {
	var row eventRow
	if err := at.Decode(data, &row); err != nil {
		return nil, err
	}
	if row.Time == "" {
		return nil, at.Errorf(`not an OpenLineage event: "eventTime" is missing`)
	}
	when, err := at.Time("eventTime", row.Time)
	if err != nil {
		return nil, err
	}
	e := &event{producer: credentials.Drop(row.Producer), names: names}
	if e.Time = when.Format(foreign.TimeLayout); len(e.Time) != len(foreign.TimeLayout) {
		return nil, at.Errorf(`"eventTime" is %.60q, which is not in the years 0 to 9999`, row.Time)
	}
	declares := row.Run == nil && row.Type == "" && (row.Job != nil || row.Dataset != nil)
	if declares && row.Job == nil {
		row.Outputs = []datasetRow{*row.Dataset}
	}
	if e.Inputs, err = e.readDatasets(at, row.Inputs); err != nil {
		return nil, err
	}
	if e.Outputs, err = e.readDatasets(at, row.Outputs); err != nil {
		return nil, err
	}
	e.Columns = slices.ContainsFunc(row.Outputs, func(d datasetRow) bool { return d.Facets.Columns.Kind() == '{' })
	if declares {
		err = e.readDeclaration(at, row)
	} else {
		err = e.readRun(at, row)
	}
	if err == nil && max(len(e.run), len(e.parent), len(e.producer), len(e.job.Namespace), len(e.job.Name)) > longestName {
		err = tooLong(at)
	}
	return e, err
}

func tooLong(at source.Place) error {
	return at.Errorf("an id or name is over the limit of %d KiB", longestName>>10)
}

// publicNames remembers names without their credentials. Events repeat the same few, and looking for
// credentials in one with an = or an @ costs more than reading its event.
type publicNames map[foreign.Name]foreign.Name

func (known publicNames) of(n foreign.Name) foreign.Name {
	public, ok := known[n]
	if !ok {
		public = foreign.Name{Namespace: credentials.Drop(n.Namespace), Name: credentials.Drop(n.Name)}
		known[n] = public
	}
	return public
}

func (known publicNames) ofJob(n foreign.Name) foreign.Name {
	n = known.of(n)
	n.Name = cmp.Or(strings.TrimSpace(n.Name), "unknown")
	return n
}

func distinct(names []foreign.Name) []foreign.Name {
	slices.SortFunc(names, foreign.Name.Compare)
	return slices.Compact(names)
}

func (e *event) readDatasets(at source.Place, rows []datasetRow) (names []foreign.Name, err error) {
	for _, row := range rows {
		name := e.names.of(row.Name)
		if strings.TrimSpace(name.Name) == "" {
			return nil, at.Errorf(`an input or output has no "name"`)
		}
		if max(len(name.Namespace), len(name.Name)) > longestName {
			return nil, tooLong(at)
		}
		names = append(names, name)
		for _, link := range row.Facets.Symlinks.Identifiers {
			alias := foreign.DatasetAliased{Dataset: e.names.of(link.Name), Alias: name}
			if strings.TrimSpace(alias.Dataset.Name) == "" || alias.Dataset == name {
				continue
			}
			if max(len(alias.Dataset.Namespace), len(alias.Dataset.Name)) > longestName {
				return nil, tooLong(at)
			}
			if strings.EqualFold(link.Type, "LOCATION") {
				alias.Dataset, alias.Alias = alias.Alias, alias.Dataset
			}
			e.aliases = append(e.aliases, alias)
		}
	}
	return distinct(names), nil
}

func (e *event) readRun(at source.Place, row eventRow) error {
	if row.Run == nil || row.Job == nil {
		return at.Errorf(`a run event must have both "run" and "job"`)
	}
	if err := at.Require("run/runId", runID(row.Run.ID), "job/name", row.Job.Name.Name); err != nil {
		return err
	}
	types := foreign.Phases[:slices.Index(foreign.Phases, foreign.Declared)]
	if e.Phase = cmp.Or(strings.ToUpper(strings.TrimSpace(row.Type)), foreign.Other); !slices.Contains(types, e.Phase) {
		return at.Errorf(`"eventType" is %.40q, and must be one of %s`, row.Type, strings.Join(types, ", "))
	}
	switch strings.ToUpper(row.Job.Facets.JobType.Processing) {
	case "STREAMING", "SERVICE":
		e.Mode = foreign.Streaming
	case "BATCH":
		e.Mode = foreign.Batch
	}
	e.run, e.job = runID(row.Run.ID), e.names.ofJob(row.Job.Name)
	if parent := runID(cmp.Or(row.Run.Facets.Parent.Run.ID, row.Run.Facets.ParentRun.Run.ID)); parent != e.run {
		e.parent = parent
	}
	return nil
}

// readDeclaration reads an event with no run. It gets an id from what it says, so that saying the same
// again adds nothing.
func (e *event) readDeclaration(at source.Place, row eventRow) error {
	if row.Job != nil {
		if err := at.Require("job/name", row.Job.Name.Name); err != nil {
			return err
		}
		e.job = e.names.ofJob(row.Job.Name)
	} else {
		e.job = e.names.ofJob(row.Dataset.Name)
	}
	said := sha256.New()
	for _, output := range row.Outputs {
		columns := columnfacet.Parse(output.Facets.Columns)
		for _, column := range slices.Sorted(maps.Keys(columns)) {
			for _, from := range columns[column] {
				_, _ = fmt.Fprintf(said, "%q %q\n", column, from)
				// A dataset event has no inputs but those that its columns name.
				if name := (foreign.Name{Namespace: from.Namespace, Name: from.Name}); row.Job == nil && strings.TrimSpace(name.Name) != "" {
					if max(len(name.Namespace), len(name.Name)) > longestName {
						return tooLong(at)
					}
					e.Inputs = append(e.Inputs, name)
				}
			}
		}
	}
	e.Phase, e.Inputs = foreign.Declared, distinct(e.Inputs)
	_, _ = fmt.Fprintf(said, "%q %q %q", e.job, e.Inputs, e.Outputs)
	e.run = fmt.Sprintf("declared-%x", said.Sum(nil)[:16])
	return nil
}

// runID spells a UUID one way.
func runID(id string) string { return strings.ToLower(strings.TrimSpace(credentials.Drop(id))) }
