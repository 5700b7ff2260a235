// Package portable makes file names that Linux, macOS, Windows and git all take as they are.
package portable

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// These leave room for a suffix, and for the folders above within Windows's 260 characters.
const (
	maxBytes          = 100
	maxPathBytes      = 200
	maxExtensionBytes = 16
)

// Name returns a safe name that stays close to the wanted one. It has no folder part, is never empty
// or hidden, and does not look like an option.
func Name(wanted string) string {
	name := fit(wanted, maxBytes)
	if name[0] == '.' || name[0] == '-' {
		return fit("_"+name, maxBytes)
	}
	return name
}

// fit changes a name only as far as a system or git requires, and cuts it to a length.
func fit(wanted string, most int) string {
	name := norm.NFC.String(strings.Map(safeRune, wanted))
	name = strings.TrimRight(strings.TrimLeft(name, " "), ". ")
	if name == "" {
		return "file"
	}
	if shortName().MatchString(name) {
		name = strings.ReplaceAll(name, "~", "_")
	}
	if slices.Contains(obeyed, strings.ToLower(name)) || isDevice(name) {
		name = "_" + name
	}
	if len(name) <= most {
		return name
	}
	stem, extension := split(name)
	return fit(strings.TrimRight(strings.ToValidUTF8(stem[:most-len(extension)], ""), ". ")+extension, most)
}

// obeyed are the names that git or record would act on.
var obeyed = []string{".git", ".gitattributes", ".gitignore", ".gitmodules", ".record"}

// shortName matches what may be Windows's short name for another file, such as LONGNA~1.TXT.
var shortName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^.]{0,6}~[0-9]{1,7}(\.[^.]{1,3})?$`) })

func safeRune(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case !unicode.IsGraphic(r), r == unicode.ReplacementChar, strings.ContainsRune(`<>:"/\|?*`, r):
		return '_'
	}
	return r
}

// isDevice reports whether Windows takes the name for a device, as it does with any extension.
func isDevice(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	stem = strings.TrimRight(stem, " ")
	if strings.HasPrefix(stem, "COM") || strings.HasPrefix(stem, "LPT") {
		number := []rune(stem[3:])
		return len(number) == 1 && strings.ContainsRune("0123456789¹²³", number[0])
	}
	return slices.Contains([]string{"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"}, stem)
}

// split keeps ".tar.gz" together.
func split(name string) (stem, extension string) {
	extension = path.Ext(name)
	if strings.EqualFold(path.Ext(strings.TrimSuffix(name, extension)), ".tar") {
		extension = name[len(name)-len(extension)-len(".tar"):]
	}
	if len(extension) > maxExtensionBytes {
		extension = ""
	}
	return strings.TrimSuffix(name, extension), extension
}

// Key is equal for names that some file system takes for the same.
func Key(name string) string {
	return norm.NFD.String(cases.Fold().String(strings.ToUpper(norm.NFD.String(name))))
}
