// Package planfile reads the plan of an agreement from YAML or JSON.
package planfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/record/record/internal/text/bounded"
	"github.com/record/record/internal/text/duration"
	"github.com/record/record/internal/text/textfile"
	"github.com/record/record/ledger"
)

const maxSize = 1 << 20

// Read reads one plan. It refuses keys that it does not know, and leaves the rest to the rules.
func Read(r io.Reader) (plan ledger.Plan, err error) {
	text, err := textfile.ReadAll(r, "the plan", maxSize)
	if err != nil {
		return plan, err
	}
	top, err := onlyDocument(text)
	if err != nil {
		return plan, err
	}
	if err := bounded.YAMLTree(top); err != nil {
		return plan, fmt.Errorf("it %w", err)
	}
	err = fields(top, map[string]reader{
		"text":            scalar(&plan.Text),
		"target_branch":   scalar(&plan.TargetBranch),
		"on_lease_expiry": scalar(&plan.OnLeaseExpiry),
		"window": func(n *yaml.Node) (err error) {
			if plan.Window, err = duration.Parse(n.Value); err != nil {
				return fmt.Errorf("line %d: the window %.40q: %w", n.Line, n.Value, err)
			}
			return nil
		},
		"commitments": list(func(n *yaml.Node) error {
			m, err := commitment(n)
			plan.Commitments = append(plan.Commitments, m)
			return err
		}),
	})
	return plan, err
}

func onlyDocument(text []byte) (*yaml.Node, error) {
	var top *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && top == nil:
			return nil, errors.New("it is empty; for the form of a plan: record agree propose --help")
		case errors.Is(err, io.EOF):
			return top, nil
		case err != nil:
			return nil, fmt.Errorf("%w; look for tabs, no-break spaces, a code fence, or an unquoted text with a colon", err)
		case document.Content[0].Tag == "!!null":
		case top != nil:
			return nil, fmt.Errorf("line %d: a second document; give one plan", document.Line)
		default:
			top = document.Content[0]
		}
	}
}

func commitment(n *yaml.Node) (m ledger.PlannedCommitment, err error) {
	err = fields(n, map[string]reader{
		"id": scalar(&m.ID), "owner": scalar(&m.Owner), "text": scalar(&m.Text), "commit": scalar(&m.Commit),
		"depends_on": list(func(n *yaml.Node) error {
			m.DependsOn = append(m.DependsOn, "")
			return scalar(&m.DependsOn[len(m.DependsOn)-1])(n)
		}),
	})
	return m, err
}

type reader func(*yaml.Node) error

// from follows an alias, but only to text: one to a list could multiply the plan's size.
func (read reader) from(n *yaml.Node) error {
	if n.Kind == yaml.AliasNode && n.Alias.Kind != yaml.ScalarNode {
		return fmt.Errorf("line %d: an alias may stand only for a text; write this out", n.Line)
	}
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if n.Tag == "!!null" {
		return nil
	}
	return read(n)
}

func fields(n *yaml.Node, readers map[string]reader) error {
	keys := strings.Join(slices.Sorted(maps.Keys(readers)), ", ")
	if n.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: expected the keys %s", n.Line, keys)
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(pair[0].Value)), "-", "_")
		if readers[key] == nil {
			return fmt.Errorf("line %d: unknown key %.40q; the keys here are %s", pair[0].Line, pair[0].Value, keys)
		}
		if seen[key] {
			return fmt.Errorf("line %d: %s is given twice", pair[0].Line, key)
		}
		seen[key] = true
		if err := readers[key].from(pair[1]); err != nil {
			return err
		}
	}
	return nil
}

func scalar(into *string) reader {
	return func(n *yaml.Node) error {
		if *into = n.Value; n.Kind != yaml.ScalarNode {
			return fmt.Errorf("line %d: expected a text; put it in quotes", n.Line)
		}
		return nil
	}
}

// list takes one item by itself too.
func list(item reader) reader {
	return func(n *yaml.Node) error {
		if n.Kind != yaml.SequenceNode {
			return item(n)
		}
		for _, member := range n.Content {
			if err := item.from(member); err != nil {
				return err
			}
		}
		return nil
	}
}
