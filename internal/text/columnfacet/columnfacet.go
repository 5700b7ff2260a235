// Package columnfacet reads OpenLineage's facet of column lineage.
package columnfacet

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/text/bounded"
	"github.com/record/record/internal/text/credentials"
)

// Every is the key of the inputs that bear on all columns, as the key of a join or a filter does.
const Every = ""

// An Input is a column that another was computed from. Its names hold no credentials.
type Input struct {
	Namespace, Name, Column string
	How                     string // such as "direct, aggregation", where the facet says
}

type inputRow struct {
	Namespace       string `json:"namespace"`
	Name            string `json:"name"`
	Field           string `json:"field"`
	Transformations []struct {
		Type    string `json:"type"`
		Subtype string `json:"subtype"`
		Masking bool   `json:"masking"`
	} `json:"transformations"`
}

// Parse returns the inputs of each column. A facet that is absent or malformed gives nil.
func Parse(facet jsontext.Value) map[string][]Input {
	var row struct {
		Fields map[string]struct {
			Inputs []inputRow `json:"inputFields"`
			Type   string     `json:"transformationType"`
		} `json:"fields"`
		Dataset []inputRow `json:"dataset"`
	}
	if json.Unmarshal(facet, &row, jsontext.AllowInvalidUTF8(true)) != nil || len(row.Fields)+len(row.Dataset) == 0 {
		return nil
	}
	columns := map[string][]Input{}
	for name, field := range row.Fields {
		columns[name] = inputs(field.Inputs, field.Type)
	}
	if len(row.Dataset) > 0 {
		columns[Every] = inputs(row.Dataset, "indirect")
	}
	return columns
}

func inputs(rows []inputRow, otherwise string) []Input {
	all := make([]Input, len(rows))
	for i, row := range rows {
		var ways []string
		for _, t := range row.Transformations {
			way := strings.TrimSpace(t.Type + " " + t.Subtype)
			if t.Masking {
				way += " masked"
			}
			ways = append(ways, way)
		}
		how := strings.ToLower(cmp.Or(strings.Join(ways, ", "), otherwise))
		all[i] = Input{credentials.Drop(row.Namespace), credentials.Drop(row.Name), row.Field, how}
	}
	return all
}

// LargestEvent and eventLimits are those of an import. A caller of the API can store other bytes as an event.
const LargestEvent = 64 << 20

var eventLimits = bounded.JSON{Items: 1_000_000, Members: 4_000_000}

// OfEvent returns the facets of an event's outputs, or of its one dataset, by namespace and name.
func OfEvent(event []byte) map[[2]string]map[string][]Input {
	type dataset struct {
		Namespace string `json:"namespace"`
		Name      string `json:"name"`
		Facets    struct {
			Columns jsontext.Value `json:"columnLineage"`
		} `json:"facets"`
	}
	var row struct {
		Outputs []dataset `json:"outputs"`
		Dataset dataset   `json:"dataset"`
	}
	if eventLimits.Check(event) != nil || json.Unmarshal(event, &row, jsontext.AllowInvalidUTF8(true)) != nil {
		return nil
	}
	facets := map[[2]string]map[string][]Input{}
	for _, d := range append(row.Outputs, row.Dataset) {
		if columns := Parse(d.Facets.Columns); columns != nil {
			facets[[2]string{credentials.Drop(d.Namespace), credentials.Drop(d.Name)}] = columns
		}
	}
	return facets
}
