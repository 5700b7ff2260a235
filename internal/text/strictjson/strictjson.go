// Package strictjson reads JSON that every reader must understand in the same way.
package strictjson

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
)

// An UnknownFieldError names a member that the Go type has no place for.
type UnknownFieldError struct{ Name string }

func (e *UnknownFieldError) Error() string { return fmt.Sprintf("unknown field %.80q", e.Name) }

var rejectUnknown = json.RejectUnknownMembers(true)

// Unmarshal refuses repeated keys, bad UTF-8 and known keys in another letter case. For a key that
// is simply unknown it fills v as far as it can, and returns an [*UnknownFieldError].
func Unmarshal[T any](data []byte, v *T) error {
	err := json.Unmarshal(data, v, rejectUnknown)
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok || !errors.Is(err, json.ErrUnknownName) {
		return err
	}
	name := semantic.JSONPointer.LastToken()

	anyCase := json.MatchCaseInsensitiveNames(true)
	err = json.Unmarshal(data, new(T), rejectUnknown, anyCase)
	if again, ok := errors.AsType[*json.SemanticError](err); !ok || again.JSONPointer != semantic.JSONPointer {
		return fmt.Errorf("the key %.80q is a known key in another spelling", name)
	}
	if err := json.Unmarshal(data, v, anyCase); err != nil {
		return err
	}
	return &UnknownFieldError{Name: name}
}
