package canvas

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	findfont "github.com/flopp/go-findfont"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/font/opentype/tables"
)

// installedFonts finds characters in the machine's fonts, reading no more of them than it must.
// The fontscan package does this too, but merely linking it slows every start of the program.
type installedFonts struct{ files []*fontFile }

type fontFile struct {
	path  string
	read  bool
	runes font.Cmap
	face  *font.Face
}

// with returns a face that has the character, or nil.
func (f *installedFonts) with(r rune) *font.Face {
	if f.files == nil {
		f.files = []*fontFile{}
		for _, path := range findfont.List() {
			f.files = append(f.files, &fontFile{path: path})
		}
		slices.SortStableFunc(f.files, func(a, b *fontFile) int { return cmp.Compare(b.merit(), a.merit()) })
	}
	for _, file := range f.files {
		if !file.read {
			file.read = true
			file.load(file.readRunes)
		}
		if file.runes == nil {
			continue
		}
		if _, ok := file.runes.Lookup(r); ok && file.face == nil {
			file.load(file.readFace)
		} else if !ok {
			continue
		}
		if file.face != nil {
			return file.face
		}
	}
	return nil
}

// merit puts emoji and upright sans-serif fonts first.
func (f *fontFile) merit() (merit int) {
	name := strings.ToLower(filepath.Base(f.path))
	for word, worth := range map[string]int{"emoji": 4, "sans": 2, "mono": -1, "bold": -3, "italic": -3, "oblique": -3, "lastresort": -9} {
		if strings.Contains(name, word) {
			merit += worth
		}
	}
	return merit
}

// load reads part of the file's first font. A file that cannot be read has no characters.
func (f *fontFile) load(read func(*opentype.Loader) error) {
	file, err := os.Open(f.path)
	if err != nil {
		f.runes = nil
		return
	}
	defer file.Close()
	if fonts, err := opentype.NewLoaders(file); err != nil || len(fonts) == 0 || read(fonts[0]) != nil {
		f.runes = nil
	}
}

func (f *fontFile) readRunes(loader *opentype.Loader) error {
	raw, err := loader.RawTable(opentype.MustNewTag("cmap"))
	if err != nil {
		return err
	}
	table, _, err := tables.ParseCmap(raw)
	if err != nil {
		return err
	}
	f.runes, _, err = font.ProcessCmap(table, tables.FPNone)
	return err
}

func (f *fontFile) readFace(loader *opentype.Loader) error {
	parsed, err := font.NewFont(loader)
	if err == nil {
		f.face = font.NewFace(parsed)
	}
	return err
}
