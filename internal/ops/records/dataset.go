package records

import (
	"fmt"
	"strings"

	"github.com/record/record/internal/engine/views/datasets"
	"github.com/record/record/internal/rules"
	"github.com/record/record/internal/text/apierr"
	"github.com/record/record/internal/text/credentials"
)

// FindDataset returns the imported dataset with a name, or with a namespace and a name, and its newest
// version. That is empty if there is no such dataset.
func FindDataset(v *rules.View, ref string) (d datasets.Dataset, newest string, err error) {
	var paths []string
	for _, candidate := range datasets.Called(v, credentials.Drop(strings.TrimSpace(ref))) {
		for id := range candidate.History(v) {
			d, newest, paths = candidate, id, append(paths, candidate.Title(v).Path())
			break
		}
	}
	if len(paths) < 2 {
		return d, newest, nil
	}
	if len(paths) > IDsInMessage {
		paths = append(paths[:IDsInMessage], "and more")
	}
	return "", "", &apierr.Error{Class: apierr.BadInput, Code: "ambiguous", Message: fmt.Sprintf(
		"%.200s names several datasets: %s; give one with its namespace", ref, strings.Join(paths, ", "))}
}
