package jsonmerge

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/text/bounded"
	"github.com/record/record/internal/text/textfile"
)

// The limits of a document.
const (
	MaxSize  = 16 << 20
	MaxDepth = 100

	maxEntries = 2_000_000
)

// ErrNotObject reports bytes that do not set out to be one JSON object.
var ErrNotObject = errors.New("it is not a JSON object")

// A Value is a JSON value that keeps the order of its keys and the spelling of its numbers. A nil
// *Value is an absent one.
type Value struct {
	kind    jsontext.Kind
	text    string // of a string, a number or a literal
	items   []*Value
	keys    []string
	members map[string]*Value
}

// Read reads one JSON object.
func Read(r io.Reader) (*Value, error) {
	data, err := io.ReadAll(io.LimitReader(textfile.Decode(r), MaxSize+1))
	if err != nil {
		return nil, err
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	if decoder.PeekKind() != '{' {
		return nil, fmt.Errorf("%w, as it does not start with {", ErrNotObject)
	}
	if len(data) > MaxSize {
		return nil, &FormatError{fmt.Sprintf("it is over the limit of %d MiB", MaxSize>>20)}
	}
	if err := (bounded.JSON{Items: maxEntries, Members: maxEntries}).Check(data); err != nil {
		return nil, &FormatError{"it " + err.Error()}
	}
	object, err := readValue(decoder)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(data[:syntax.ByteOffset], []byte("\n"))
		return nil, &FormatError{fmt.Sprintf("its JSON is malformed at line %d: %v", line, syntax.Err)}
	}
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return nil, fmt.Errorf("%w, as more follows the first one", ErrNotObject)
	}
	return object, nil
}

// A FormatError reports an object that is malformed or past a limit.
type FormatError struct{ why string }

func (e *FormatError) Error() string { return e.why }

func readValue(decoder *jsontext.Decoder) (*Value, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	v := &Value{kind: token.Kind()}
	if v.kind != '{' && v.kind != '[' {
		v.text = token.String()
		return v, nil
	}
	if decoder.StackDepth() > MaxDepth {
		return nil, &FormatError{fmt.Sprintf("it nests deeper than the limit of %d", MaxDepth)}
	}
	for next := decoder.PeekKind(); next != '}' && next != ']'; next = decoder.PeekKind() {
		item, err := readValue(decoder)
		if err != nil {
			return nil, err
		}
		if v.kind == '[' {
			v.items = append(v.items, item)
			continue
		}
		member, err := readValue(decoder)
		if err != nil {
			return nil, err
		}
		v.set(item.text, member)
	}
	_, err = decoder.ReadToken()
	return v, err
}

func (v *Value) set(key string, member *Value) {
	if v.members == nil {
		v.members = map[string]*Value{}
	}
	v.keys, v.members[key] = append(v.keys, key), member
}

// MarshalJSONTo implements json.MarshalerTo.
func (v *Value) MarshalJSONTo(e *jsontext.Encoder) error {
	var err error
	switch v.kind {
	case '"':
		return e.WriteToken(jsontext.String(v.text))
	case '[':
		err = e.WriteToken(jsontext.BeginArray)
		for _, item := range v.items {
			err = errors.Join(err, item.MarshalJSONTo(e))
		}
		return errors.Join(err, e.WriteToken(jsontext.EndArray))
	case '{':
		err = e.WriteToken(jsontext.BeginObject)
		for _, key := range v.keys {
			err = errors.Join(err, e.WriteToken(jsontext.String(key)), v.members[key].MarshalJSONTo(e))
		}
		return errors.Join(err, e.WriteToken(jsontext.EndObject))
	}
	return e.WriteValue(jsontext.Value(v.text))
}
