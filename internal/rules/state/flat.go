package state

import (
	"encoding/binary"
	"reflect"
	"unsafe"
)

// A layout lists the values of a row type with its structs flattened. Nearly every event packs a row of
// some forty values, and walking them by reflection would be a tenth of a replay.
type layout []field

type field struct {
	kind   reflect.Kind
	offset uintptr
	size   int
	of     reflect.Type
}

func layoutOf(t reflect.Type, offset uintptr) (l layout) {
	if t.Kind() != reflect.Struct {
		return layout{{t.Kind(), offset, int(t.Size()), t}}
	}
	for f := range t.Fields() {
		l = append(l, layoutOf(f.Type, offset+f.Offset)...)
	}
	return l
}

// appendRow gives the bytes that the function of that name does. row must be of the layout's type.
func (l layout) appendRow(b []byte, row unsafe.Pointer) []byte {
	for i := range l {
		f := &l[i]
		switch at := unsafe.Add(row, f.offset); f.kind {
		case reflect.String:
			if text := *(*string)(at); text == "" {
				b = append(b, 0)
			} else {
				b = append(binary.AppendUvarint(b, uint64(len(text))), text...)
			}
		case reflect.Int:
			b = binary.AppendVarint(b, int64(*(*int)(at)))
		case reflect.Int64:
			b = binary.AppendVarint(b, *(*int64)(at))
		case reflect.Uint64:
			b = binary.AppendUvarint(b, *(*uint64)(at))
		case reflect.Bool, reflect.Array:
			b = append(b, unsafe.Slice((*byte)(at), f.size)...)
		case reflect.Slice, reflect.Map, reflect.Pointer:
			if *(*unsafe.Pointer)(at) == nil {
				b = append(b, 0)
				continue
			}
			fallthrough
		default:
			b = appendRow(b, reflect.NewAt(f.of, at).Elem())
		}
	}
	return b
}

// decodeRow fills a zero row of the layout's type.
func (l layout) decodeRow(data []byte, row unsafe.Pointer) error {
	d := decoder{rest: data}
	for i := range l {
		f := &l[i]
		switch at := unsafe.Add(row, f.offset); {
		case f.kind == reflect.Array:
			copy(unsafe.Slice((*byte)(at), f.size), d.bytes(uint64(f.size)))
		case len(d.rest) > 0 && d.rest[0] == 0:
			d.rest = d.rest[1:]
		case f.kind == reflect.String:
			*(*string)(at) = string(d.bytes(d.number()))
		default:
			d.read(reflect.NewAt(f.of, at).Elem())
		}
	}
	if d.failed || len(d.rest) > 0 {
		return errBadRow
	}
	return nil
}
