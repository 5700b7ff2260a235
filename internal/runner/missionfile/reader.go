package missionfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/record/record/internal/text/amount"
	"github.com/record/record/internal/text/duration"
	"github.com/record/record/ledger"
)

// A reader takes values from their text as written, so that 0.1 stays exact and the subject 007 stays
// 007. It keeps its first error, and gives zero values after it.
type reader struct {
	err error
}

func (r *reader) fail(at *yaml.Node, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("line %d: %s", at.Line, fmt.Sprintf(format, args...))
	}
}

func follow(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

type mapping struct {
	*reader
	node   *yaml.Node
	what   string
	values map[string]*yaml.Node
}

func (r *reader) mapping(node *yaml.Node, what string, keys ...string) mapping {
	m := mapping{reader: r, node: node, what: what, values: map[string]*yaml.Node{}}
	if r.err == nil {
		m.take(follow(node), keys, true)
	}
	return m
}

func (m mapping) take(node *yaml.Node, keys []string, own bool) {
	if node.Kind != yaml.MappingNode {
		m.fail(node, "%s must be keys and values, from: %s", m.what, strings.Join(keys, ", "))
		return
	}
	var merged *yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], follow(pair[1])
		switch {
		case m.err != nil:
			return
		case key.ShortTag() == "!!merge" && own && merged == nil:
			merged = value
		case !slices.Contains(keys, key.Value):
			m.fail(key, "%s has the unknown key %.80q; its keys are: %s", m.what, key.Value, strings.Join(keys, ", "))
		case !m.has(key.Value):
			m.values[key.Value] = value
		case own:
			m.fail(key, "%s has the key %s twice", m.what, key.Value)
		}
	}
	if merged != nil {
		m.take(merged, keys, false)
	}
}

func (m mapping) has(key string) bool { return m.values[key] != nil }

func (m mapping) require(keys ...string) {
	for _, key := range keys {
		if value := m.values[key]; value == nil || isNull(value) {
			m.fail(m.node, "%s has no %s", m.what, key)
		}
	}
}

func (m mapping) scalar(node *yaml.Node, key string) string {
	if node.Kind != yaml.ScalarNode || isNull(node) {
		m.fail(node, "%s must be one plain value; put text in quotes", key)
	}
	return node.Value
}

func (m mapping) text(key string) string {
	if !m.has(key) {
		return ""
	}
	return strings.TrimSpace(m.scalar(m.values[key], key))
}

// list gives a null as an empty list.
func (m mapping) list(key string) []*yaml.Node {
	node := m.values[key]
	if node == nil || m.err != nil || isNull(node) {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		m.fail(node, "%s must be a list", key)
		return nil
	}
	return node.Content
}

// texts takes a list of texts, or one by itself.
func (m mapping) texts(key string) (texts []string) {
	if node := m.values[key]; node != nil && node.Kind == yaml.ScalarNode && !isNull(node) {
		return []string{node.Value}
	}
	for _, node := range m.list(key) {
		texts = append(texts, m.scalar(follow(node), "each entry of "+key))
	}
	return texts
}

func (m mapping) number(key string, least int) int {
	n, err := strconv.Atoi(m.text(key))
	if m.has(key) && (err != nil || n < least) {
		m.fail(m.values[key], "%s must be a whole number of at least %d, not %.40q", key, least, m.text(key))
	}
	return n
}

func (m mapping) amount(key string) ledger.Amount {
	a, err := amount.Parse(m.text(key))
	if m.has(key) && err != nil {
		m.fail(m.values[key], "the %s %v", key, err)
	}
	return ledger.Amount(a)
}

func (m mapping) duration(key string) time.Duration {
	d, err := duration.Parse(m.text(key))
	if m.has(key) && err != nil {
		m.fail(m.values[key], "the %s is %.40q: %v", key, m.text(key), err)
	}
	return d
}
