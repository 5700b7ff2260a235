package provenance

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	crateSpec  = "https://w3id.org/ro/crate/1.1"
	processRun = "https://w3id.org/ro/wfrun/process/0.5"
)

// A Citation is what a repository shows of a crate. Each field may be left zero.
type Citation struct {
	Title string
	// Authors are names, each of which may end with an address in angle brackets, such as an ORCID.
	Authors []string
	// License is an SPDX identifier, a URL, or else some words.
	License string
}

// A Part is a file or a folder beside the files that a history holds.
type Part struct{ Name, Description string }

type entity map[string]any

type reference struct {
	ID string `json:"@id"`
}

// A crate collects entities, each once.
type crate struct {
	graph []entity
	has   map[string]bool
}

func (c *crate) add(id, kind string, e entity) reference {
	if !c.has[id] {
		e["@id"], e["@type"], c.has[id] = id, kind, true
		c.graph = append(c.graph, e)
	}
	return reference{id}
}

// Crate returns the metadata file of an RO-Crate, which will have a name and lie beside some parts.
func (h History) Crate(name string, cite Citation, published time.Time, parts []Part) ([]byte, error) {
	c, root := crate{has: map[string]bool{}}, entity{"datePublished": published.UTC().Format(time.DateOnly)}
	c.add(name, "CreativeWork", entity{"conformsTo": reference{crateSpec}, "about": reference{"./"}})
	c.add("./", "Dataset", root)
	root["conformsTo"] = c.add(processRun, "CreativeWork", entity{"name": "Process Run Crate", "version": path.Base(processRun)})
	root["license"] = c.license(strings.TrimSpace(cite.License))
	root["name"] = cmp.Or(strings.TrimSpace(cite.Title), "A release of "+h.Origin)
	root["description"] = "Files and the signed record of how they were made. README.md says how to check them."

	var held, actions, authors []reference
	for _, f := range h.Files {
		if f.Held != "" {
			held = append(held, c.file(f))
		}
	}
	for _, part := range parts {
		kind := "File"
		if strings.HasSuffix(part.Name, "/") {
			kind = "Dataset"
		}
		held = append(held, c.add(part.Name, kind, entity{"name": part.Name, "description": part.Description}))
	}
	for _, a := range h.Activities {
		if a.telling() {
			actions = append(actions, c.action(a))
		}
	}
	for _, author := range cite.Authors {
		authors = append(authors, c.author(strings.TrimSpace(author)))
	}
	if root["hasPart"], root["mentions"] = held, actions; len(authors) > 0 {
		root["author"] = authors
	}
	text, err := json.Marshal(entity{"@context": []string{crateSpec + "/context", "https://w3id.org/ro/terms/workflow-run/context"}, "@graph": c.graph},
		json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))
	return append(text, '\n'), err
}

// file describes a file that is not held as a work, since a reader would look for a File on the disk.
func (c *crate) file(f *File) reference {
	e := entity{"name": f.Name, "identifier": f.ID, "sha256": f.SHA256.String(), "contentSize": strconv.FormatInt(f.Size, 10)}
	if len(f.Marks) > 0 {
		e["creativeWorkStatus"] = strings.Join(f.Marks, ", ")
	}
	if f.Held == "" {
		e["description"] = "The release does not hold these bytes."
		return c.add("#"+f.ID, "CreativeWork", e)
	}
	e["alternateName"] = f.Name
	return c.add((&url.URL{Path: f.Held}).EscapedPath(), "File", e)
}

func (c *crate) files(files []*File) []reference {
	all := make([]reference, len(files))
	for i, f := range files {
		all[i] = c.file(f)
	}
	return all
}

// agent keeps namesakes in different ledgers apart.
func (c *crate) agent(a *Activity) reference {
	id, e := "#actor-"+url.PathEscape(a.Actor), entity{"name": a.Actor}
	if a.Ledger != "" {
		id, e["description"] = id+"/"+a.Ledger, "An actor of the ledger "+a.Ledger+", whose work was pulled."
	}
	return c.add(id, "Person", e)
}

func (c *crate) action(a *Activity) reference {
	e := entity{
		"name": a.Subject, "startTime": a.Started, "endTime": a.Ended, "result": c.files(a.Outputs),
		"agent": c.agent(a),
	}
	if len(a.Inputs) > 0 {
		e["object"] = c.files(a.Inputs)
	}
	switch {
	case a.Command != nil:
		program := a.Command.Arguments[0]
		e["description"], e["instrument"] = a.Command.Line, c.add("#program-"+url.PathEscape(program), "SoftwareApplication", entity{"name": program})
	case a.Step:
		e["instrument"] = c.add("#program", "SoftwareApplication", entity{"name": "A command that the release does not publish"})
	default:
		e["description"] = "The files were handed in, and no command was recorded."
		e["instrument"] = c.add(home, "SoftwareApplication", entity{"name": "record", "url": home})
	}
	return c.add("#run-"+a.ID, "CreateAction", e)
}

func isAddress(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != "" && !strings.ContainsAny(text, " <>")
}

func (c *crate) license(license string) reference {
	id := "#license"
	if isAddress(license) {
		id = license
	} else if spdx, _ := regexp.MatchString(`^[A-Za-z0-9][A-Za-z0-9.+-]*$`, license); spdx {
		id = "https://spdx.org/licenses/" + license
	}
	name := cmp.Or(license, "No licence is stated")
	return c.add(id, "CreativeWork", entity{"name": name, "description": name})
}

func (c *crate) author(author string) reference {
	id, e := fmt.Sprintf("#author-%s", url.PathEscape(author)), entity{"name": author}
	if name, address, ok := strings.Cut(strings.TrimSuffix(author, ">"), "<"); ok && strings.HasSuffix(author, ">") {
		if e["name"] = cmp.Or(strings.TrimSpace(name), address); isAddress(address) {
			id = address
		} else {
			e["email"] = address
		}
	} else if isAddress(author) {
		id = author
	}
	return c.add(id, "Person", e)
}
