// Package source reads the JSON files that importers take, and says where in them a fault is.
package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/text/date"
)

// Place is a line of a file, or the whole file if Line is 0.
type Place struct {
	File string
	Line int
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Error is a fault in the source, as opposed to one of the machine.
type Error struct {
	At      Place
	Problem string
}

func (e *Error) Error() string { return e.At.String() + ": " + e.Problem }

// Errorf returns an *Error at p.
func (p Place) Errorf(format string, args ...any) error {
	return &Error{p, fmt.Sprintf(format, args...)}
}

// Require refuses the first of the field name and value pairs that has no value.
func (p Place) Require(pairs ...string) error {
	for i := 0; i < len(pairs); i += 2 {
		if strings.TrimSpace(pairs[i+1]) == "" {
			return p.Errorf("%q is missing or empty", pairs[i])
		}
	}
	return nil
}

// Unreadable turns the failure to open a file or folder into an *Error.
func Unreadable(err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return Place{File: path.Path}.Errorf("cannot be read: %v", path.Err)
	}
	return err
}

// Decode fills v, a pointer to a struct, from one JSON object. Unknown fields are ignored.
func (p Place) Decode(data []byte, v any) error {
	if jsontext.Value(data).Kind() != '{' {
		return p.Errorf("expected a JSON object, found %.40q", data)
	}
	// Half of a surrogate pair, left by cutting a string short, must not cost the whole record.
	err := json.Unmarshal(data, v, jsontext.AllowInvalidUTF8(true))
	if err != nil && bytes.Contains(data, []byte("}\r{")) {
		return p.Errorf("the lines end in CR alone; save the file with LF or CRLF")
	}
	if err != nil {
		return p.Errorf("%s", explain(err))
	}
	return nil
}

// Time reads a field's time. One with no zone is taken as UTC.
func (p Place) Time(field, text string) (time.Time, error) {
	t, err := date.Parse(text)
	if err != nil {
		return t, p.Errorf("%q is %.60q, which is not a time: %v", field, text, err)
	}
	return t, nil
}

func explain(err error) string {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return "the JSON is cut short; if the file is still being written, import it again later"
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return fmt.Sprintf("the field %q appears twice", syntax.JSONPointer.LastToken())
		}
		return fmt.Sprintf("not valid JSON: %v", syntax.Err)
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok && wrong.GoType != nil {
		return fmt.Sprintf("%q must be %s", strings.TrimPrefix(string(wrong.JSONPointer), "/"), describe(wrong.GoType))
	}
	return err.Error()
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Slice:
		return "a list"
	}
	return "an object"
}
