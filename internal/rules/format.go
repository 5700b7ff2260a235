package rules

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

// An EventType is an entry in a [Book].
type EventType struct {
	Name  string
	Since int // the first format that has it
	// Members lists what its body can have, at any depth.
	Members func() []Member

	decode func([]byte) (Body, error)
	added  func() []Member // those that came in a later format than the type
}

// A Member is a place in a body. A field that is tagged since:"2" exists from format 2 on, with all
// that is in it. Under an earlier format it is unknown, even if its value is empty.
type Member struct {
	Path  []string // JSON names, with anyKey for the keys of a map
	Since int
}

const anyKey = "*"

// Type describes the event type whose body is B, which exists from a format on.
func Type[B Body](since int) EventType {
	var zero B
	members := func() []Member { return membersOf(reflect.TypeFor[B](), Member{Since: since}) }
	return EventType{Name: zero.EventType(), Since: since, Members: members, decode: decoderOf[B](), added: sync.OnceValue(func() []Member {
		return slices.DeleteFunc(members(), func(m Member) bool { return m.Since == since })
	})}
}

// ByName makes the Types of a [Book].
func ByName(types ...EventType) map[string]EventType {
	byName := make(map[string]EventType, len(types))
	for _, t := range types {
		if _, taken := byName[t.Name]; taken {
			panic("rules: two event types are named " + t.Name)
		}
		byName[t.Name] = t
	}
	return byName
}

func membersOf(t reflect.Type, within Member) (members []Member) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return membersOf(t.Elem(), within)
	case reflect.Map:
		return membersOf(t.Elem(), Member{append(slices.Clip(within.Path), anyKey), within.Since})
	case reflect.Struct:
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name == "-" || (!field.IsExported() && !field.Anonymous) {
				continue
			}
			since, _ := strconv.Atoi(field.Tag.Get("since"))
			m := Member{within.Path, max(within.Since, since)}
			if name != "" || !field.Anonymous {
				m.Path = append(slices.Clip(m.Path), cmp.Or(name, field.Name))
				members = append(members, m)
			}
			members = append(members, membersOf(field.Type, m)...)
		}
	}
	return members
}

// checkInFormat refuses a type or a member that the format in force lacks, as a release that knew
// only that format did.
func checkInFormat(c *Context, e *Event) error {
	format := c.Format()
	if format == Format {
		return nil
	}
	t := c.Book.Types[e.Type]
	if created, ok := e.Content.(LedgerCreated); ok && format == 0 {
		format = created.Format
	}
	if t.Since > max(format, 1) {
		return unknownType(t.Name)
	}
	for _, m := range t.added() {
		if m.Since > format && m.isIn(e.Body) {
			return unknownMember(m.Path[len(m.Path)-1], t.Name)
		}
	}
	return nil
}

// isIn reads the body again only if the name may be in it, plainly or with escapes.
func (m Member) isIn(body []byte) bool {
	if !bytes.Contains(body, []byte(`"`+m.Path[len(m.Path)-1]+`"`)) && !bytes.Contains(body, []byte(`\u00`)) {
		return false
	}
	var value any
	return json.Unmarshal(body, &value) != nil || hasPath(value, m.Path)
}

func hasPath(value any, path []string) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, func(element any) bool { return hasPath(element, path) })
	case map[string]any:
		for name, member := range value {
			if (path[0] == name || path[0] == anyKey) && (len(path) == 1 || hasPath(member, path[1:])) {
				return true
			}
		}
	}
	return false
}
