package manifest

import (
	"encoding/csv"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A form reads the lines of one kind of checksum file. They are neither empty nor comments.
type form func(line string) error

// formOf tells a file's form by its first line.
func (p *parser) formOf(first string) form {
	if len(first) == len("sep=,") && strings.HasPrefix(first, "sep=") { // as Excel writes before a header
		return func(string) error { return nil }
	}
	if t, ok := readTableHeader(first); ok {
		p.table = true
		p.form = func(line string) error { return p.readTableRow(t, line) }
		return func(string) error { return nil }
	}
	if p.form = p.readList; controlField().MatchString(first) {
		p.form = (&control{parser: p}).readLine
	}
	return p.form
}

// readList reads a line of sha256sum and its kin, or of certutil.
func (p *parser) readList(line string) error {
	line = strings.TrimLeft(line, blanks)
	if line == "CertUtil: -hashfile command completed successfully." {
		return nil
	}
	if r := p.certutil; r.name != "" {
		p.certutil = row{}
		r.digest = strings.ReplaceAll(line, " ", "")
		return p.add(r)
	}
	if tag, name, ok := strings.Cut(line, " hash of "); ok && algorithmCalled(tag) != "" && len(name) > 1 && strings.HasSuffix(name, ":") {
		p.certutil = row{tag: algorithmCalled(tag), name: strings.TrimSuffix(name, ":")}
		if short, older := strings.CutPrefix(p.certutil.name, "file "); older && short != "" {
			p.certutil.name, p.certutil.literal = short, p.certutil.name
		}
		return nil
	}
	r, err := p.parseLine(line)
	if err != nil {
		return err
	}
	if p.percentEscapes {
		r = unescapePercent(r)
	}
	return p.add(r)
}

// A table is the layout of the CSV that PowerShell's Get-FileHash | Export-Csv writes.
type table struct {
	separator             rune
	algorithm, hash, path int // columns; the first may be absent
	width                 int
}

func (t table) cells(line string) ([]string, error) {
	r := csv.NewReader(strings.NewReader(line))
	r.Comma = t.separator
	return r.Read()
}

func readTableHeader(line string) (table, bool) {
	for _, separator := range ",;\t" {
		t := table{separator: separator}
		cells, _ := t.cells(strings.ToLower(line)) // a line that is no CSV is no header
		column := func(name string) int {
			return slices.IndexFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) == name })
		}
		t.algorithm, t.hash, t.path, t.width = column("algorithm"), column("hash"), column("path"), len(cells)
		if t.hash >= 0 && t.path >= 0 {
			return t, true
		}
	}
	return table{}, false
}

func (p *parser) readTableRow(t table, line string) error {
	cells, err := t.cells(line)
	if again, isHeader := readTableHeader(line); isHeader && again == t || err == nil && strings.TrimSpace(strings.Join(cells, "")) == "" {
		return nil
	}
	if err != nil || len(cells) != t.width {
		return fmt.Errorf("expected a CSV row with %d cells, as the header has", t.width)
	}
	r := row{name: cells[t.path], digest: strings.TrimSpace(cells[t.hash])}
	if t.algorithm >= 0 {
		if r.tag, err = parseTag(strings.TrimSpace(cells[t.algorithm])); err != nil {
			return err
		}
	}
	return p.add(r)
}

// dropCommonFolder makes names relative if they all are absolute, and returns the folder it dropped.
func dropCommonFolder(entries []Entry) string {
	slashed := func(e Entry) string { return path.Clean(strings.ReplaceAll(e.Name, `\`, "/")) }
	common, _ := path.Split(slashed(entries[0]))
	for _, e := range entries {
		for name := slashed(e); !strings.HasPrefix(name, common); {
			common, _ = path.Split(strings.TrimSuffix(common, "/"))
		}
	}
	if !leavesFolder(common) || strings.HasPrefix(common, "..") {
		return ""
	}
	for i, e := range entries {
		entries[i].Name = strings.TrimPrefix(slashed(e), common)
	}
	return common
}

var (
	controlField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([A-Za-z][A-Za-z0-9-]*):(?:[ \t]+(.*))?$`) })
	controlRow   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[ \t]+([[:xdigit:]]{32,})[ \t]+[0-9]+[ \t]+(.*?)[ \t]*$`)
	})
)

// A control reads Debian's Release, .dsc and .changes files, where some fields list checksums.
type control struct {
	*parser
	field     string
	algorithm Algorithm // of the field, if it lists checksums
}

func (c *control) readLine(line string) error {
	if field := controlField().FindStringSubmatch(line); field != nil {
		c.field = strings.ToLower(field[1])
		if c.algorithm = algorithmCalled(strings.TrimSuffix(strings.TrimPrefix(c.field, "checksums-"), "sum")); c.field == "files" {
			c.algorithm = MD5
		}
		if c.algorithm != "" && strings.TrimSpace(field[2]) != "" {
			return fmt.Errorf(`expected lines of "DIGEST SIZE NAME" below %s:, and nothing beside it`, field[1])
		}
		return nil
	}
	cells := controlRow().FindStringSubmatch(line)
	switch {
	case !strings.ContainsRune(blanks, rune(line[0])):
		return errors.New(`the file starts as Debian's lists do, and this line is no "Field: value"; if the first line is a title, put # before it`)
	case c.algorithm == "" && cells == nil:
		return nil
	case c.algorithm == "":
		return fmt.Errorf("a checksum in the field %.40q, which names no algorithm that is read", c.field)
	case cells == nil || cells[2] == "":
		return errors.New(`expected "DIGEST SIZE NAME"`)
	}
	name := cells[2]
	if c.field == "files" { // a .changes file has a section and a priority before the name
		name = name[strings.LastIndexAny(name, blanks)+1:]
	}
	return c.add(row{name: name, digest: cells[1], tag: c.algorithm})
}
