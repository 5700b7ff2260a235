package state

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"slices"
)

// A row is stored as its values in the order of its type, with no names. That is lossless, gives
// equal rows equal bytes, as an audit of the index needs, and spares a replay the cost of JSON.
// The length of a slice or map is stored plus one, and nil as zero.

// appendShape describes what the encoding of a type depends on. It panics at one that has none.
func appendShape(shape []byte, t reflect.Type) []byte {
	shape = append(shape, t.Kind().String()...)
	switch kind := t.Kind(); {
	case kind == reflect.Bool, kind == reflect.String, kind == reflect.Float64, reflect.Int <= kind && kind <= reflect.Uint64:
		return append(shape, ' ')
	case kind == reflect.Array && t.Elem().Kind() == reflect.Uint8:
		return binary.AppendUvarint(shape, uint64(t.Len()))
	case kind == reflect.Slice, kind == reflect.Pointer, kind == reflect.Map && t.Key().Kind() == reflect.String:
		return appendShape(shape, t.Elem())
	case kind == reflect.Struct && t.NumField() > 0:
		for field := range t.Fields() {
			if !field.IsExported() {
				panic("state: a row cannot hold the unexported fields of " + t.String())
			}
			shape = appendShape(append(append(shape, field.Name...), '='), field.Type)
		}
		return append(shape, ';')
	}
	panic("state: a row cannot hold " + t.String())
}

func appendRow(b []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.String:
		text := v.String()
		return append(binary.AppendUvarint(b, uint64(len(text))), text...)
	case reflect.Struct:
		for i := range v.NumField() {
			b = appendRow(b, v.Field(i))
		}
		return b
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return binary.AppendVarint(b, v.Int())
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return binary.AppendUvarint(b, v.Uint())
	case reflect.Float64:
		return binary.AppendUvarint(b, math.Float64bits(v.Float()))
	case reflect.Array:
		return append(b, addressable(v).Bytes()...)
	case reflect.Bool:
		if v.Bool() {
			return append(b, 1)
		}
		return append(b, 0)
	default:
		return appendNillable(b, v)
	}
}

func appendNillable(b []byte, v reflect.Value) []byte {
	if v.IsNil() {
		return append(b, 0)
	}
	if v.Kind() == reflect.Pointer {
		return appendRow(append(b, 1), v.Elem())
	}
	b = binary.AppendUvarint(b, uint64(v.Len())+1)
	switch {
	case v.Kind() == reflect.Map:
		for _, key := range slices.SortedFunc(v.Seq(), func(x, y reflect.Value) int { return cmp.Compare(x.String(), y.String()) }) {
			b = appendRow(appendRow(b, key), v.MapIndex(key))
		}
	case v.Type().Elem().Kind() == reflect.Uint8:
		b = append(b, v.Bytes()...)
	default:
		for i := range v.Len() {
			b = appendRow(b, v.Index(i))
		}
	}
	return b
}

// addressable copies what a map holds, whose bytes cannot be sliced in place.
func addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

var errBadRow = errors.New("a stored row is malformed")

type decoder struct {
	rest   []byte
	failed bool
}

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.failed = true
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

// bounded refuses a length that the bytes left cannot fill, since every value takes at least one.
func (d *decoder) bounded(length uint64) int {
	if length > uint64(len(d.rest)) {
		d.failed = true
		return 0
	}
	return int(length)
}

func (d *decoder) bytes(length uint64) []byte {
	taken := d.rest[:d.bounded(length)]
	d.rest = d.rest[len(taken):]
	return taken
}

func (d *decoder) read(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(string(d.bytes(d.number())))
	case reflect.Struct:
		for i := range v.NumField() {
			d.read(v.Field(i))
		}
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		zigzag := d.number()
		v.SetInt(int64(zigzag>>1) ^ -int64(zigzag&1))
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		v.SetUint(d.number())
	case reflect.Float64:
		v.SetFloat(math.Float64frombits(d.number()))
	case reflect.Array:
		copy(v.Bytes(), d.bytes(uint64(v.Len())))
	case reflect.Bool:
		v.SetBool(d.number() != 0)
	default:
		if lengthOrNil := d.number(); lengthOrNil != 0 {
			d.readNillable(v, d.bounded(lengthOrNil-1))
		}
	}
}

func (d *decoder) readNillable(v reflect.Value, length int) {
	switch t := v.Type(); {
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		d.read(v.Elem())
	case t.Kind() == reflect.Map:
		v.Set(reflect.MakeMapWithSize(t, length))
		for range length {
			key, value := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			d.read(key)
			d.read(value)
			v.SetMapIndex(key, value)
		}
	case t.Elem().Kind() == reflect.Uint8:
		v.SetBytes(slices.Clone(d.bytes(uint64(length))))
	default:
		v.Set(reflect.MakeSlice(t, length, length))
		for i := range length {
			d.read(v.Index(i))
		}
	}
}
