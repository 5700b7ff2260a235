package ledger_test

import (
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	slsa "github.com/in-toto/attestation/go/predicates/provenance/v1"
	intoto "github.com/in-toto/attestation/go/v1"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/record/record/internal/dev/ledgertest"
	"github.com/record/record/internal/dev/testenv"
	"github.com/record/record/internal/workspace/recipe"
	"github.com/record/record/ledger"
)

// releaseOfTwoSteps holds a result and an added file, and leaves out a source and an intermediate output.
func releaseOfTwoSteps(t *testing.T) ledger.Release {
	p := newPublisher(t)
	run := func(words ...string) recipe.Recipe {
		return recipe.Recipe{Action: recipe.Action{Command: words, Folder: "."}}
	}
	raw, notes := p.add("raw.csv", "raw"), p.add("notes.txt", "notes")
	clean := p.step("clean", run("sort", "raw.csv"), []string{raw.ID}, ledger.File{Name: "clean.csv", At: "clean.csv", Text: "clean"})
	plot := p.step("plot", run("plot", "a b"), []string{clean[0].ID}, ledger.File{At: "out/caf\u00e9 #1 100%.svg", Text: "plot"})
	r, _ := p.releaseWith(ledger.ReleaseOptions{ReleaseRequest: only(plot[0].ID, notes.ID), WithCommands: true, Citation: ledger.Citation{
		Title: "Counts <by> site", License: "CC-BY-4.0", Authors: []string{"Ana Silva <https://orcid.org/0000-0002-1825-0097>", "Bo"},
	}})
	return r
}

type pemKey struct{ ed25519.PublicKey }

func (k pemKey) KeyID() (string, error)   { return dsse.SHA256KeyID(k.PublicKey) }
func (k pemKey) Public() crypto.PublicKey { return k.PublicKey }
func (k pemKey) Verify(_ context.Context, data, signature []byte) error {
	if !ed25519.Verify(k.PublicKey, data, signature) {
		return errors.New("bad signature")
	}
	return nil
}

func keyFromGuide(t *testing.T, r ledger.Release) pemKey {
	if runtime.GOOS != "linux" {
		t.Skip("the guide's commands are those of Linux")
	}
	page, err := os.ReadFile(filepath.Join(r.Dir, "README.md"))
	ledgertest.Check(t, err)
	script, _, _ := strings.Cut(string(page[strings.LastIndex(string(page), "```sh\n")+len("```sh\n"):]), "```")
	cmd := exec.Command("sh", "-c", script)
	cmd.Env = append(os.Environ(), "KEY="+r.PublicKey)
	text, err := cmd.Output()
	block, _ := pem.Decode(text)
	if err != nil || block == nil {
		t.Fatalf("the guide gives the key %q, %v", text, err)
	}
	key, err := x509.ParsePKIXPublicKey(block.Bytes)
	ledgertest.Check(t, err)
	return pemKey{key.(ed25519.PublicKey)}
}

func TestTheInTotoProjectsLibrariesAcceptARelease(t *testing.T) {
	r := releaseOfTwoSteps(t)
	verifier, err := dsse.NewEnvelopeVerifier(keyFromGuide(t, r))
	ledgertest.Check(t, err)
	bundle, err := os.ReadFile(filepath.Join(r.Dir, "provenance.intoto.jsonl"))
	ledgertest.Check(t, err)
	var told []string
	for line := range strings.Lines(string(bundle)) {
		var envelope dsse.Envelope
		ledgertest.Check(t, json.Unmarshal([]byte(line), &envelope))
		_, payload, err := verifier.VerifyAndDecode(t.Context(), &envelope)
		ledgertest.Check(t, err)
		var statement intoto.Statement
		var provenance slsa.Provenance
		ledgertest.Check(t, protojson.Unmarshal(payload, &statement))
		predicate, err := protojson.Marshal(statement.GetPredicate())
		ledgertest.Check(t, errors.Join(err, statement.Validate(), protojson.Unmarshal(predicate, &provenance), provenance.Validate()))
		if envelope.PayloadType != "application/vnd.in-toto+json" || statement.GetPredicateType() != "https://slsa.dev/provenance/v1" {
			t.Errorf("the types are %s and %s", envelope.PayloadType, statement.GetPredicateType())
		}

		subject, build := statement.GetSubject()[0], provenance.GetBuildDefinition()
		if data, err := os.ReadFile(filepath.Join(r.Dir, subject.GetName())); err == nil && subject.GetDigest()["sha256"] != fmt.Sprintf("%x", sha256.Sum256(data)) {
			t.Errorf("%s has another digest", subject.GetName())
		}
		said := subject.GetName() + ": " + build.GetExternalParameters().GetFields()["command"].GetStructValue().GetFields()["line"].GetStringValue()
		for _, input := range build.GetResolvedDependencies() {
			said += " from " + input.GetName()
		}
		told = append(told, said)
		if envelope.PayloadType = "text/plain"; !fails(verifier.Verify(t.Context(), &envelope)) {
			t.Error("a changed envelope verifies")
		}
	}
	want := "files/notes.txt: \nclean.csv: sort raw.csv from raw.csv\nfiles/out/caf\u00e9 #1 100%.svg: plot 'a b' from clean.csv"
	if got := strings.Join(told, "\n"); got != want {
		t.Errorf("the statements say\n%s\nwant\n%s", got, want)
	}
}

func fails[T any](_ T, err error) bool { return err != nil }

// readCrate runs the validator of the RO-Crate project's JavaScript library, and then reads the crate with it.
// For each context it gets the library's own copy of that of RO-Crate 1.2, so that the test needs no network.
const readCrate = `
const [library, dir] = process.argv.slice(1), fs = require("fs");
globalThis.fetch = async () => ({ ok: true, json: async () => require(library + "/lib/context.json") });
const { ROCrate, validate } = require(library);
const text = fs.readFileSync(dir + "/ro-crate-metadata.json", "utf8"), files = {};
for (const name of fs.readdirSync(dir, { recursive: true })) {
	files[name.split("/").map(encodeURIComponent).join("/") + (fs.statSync(dir + "/" + name).isDirectory() ? "/" : "")] = { exists: true };
}
ROCrate.create(JSON.parse(text), { array: true, link: true }).then(async (crate) => {
	for (const r of await validate(crate, files)) if (r.status != "success" && r.id != "validCrateDataEntityInCrateDir") console.log(r.status, r.message, r.entity);
	const root = crate.rootDataset;
	for (const entity of crate.entities()) for (const term of Object.keys(entity.toJSON())) if (term[0] != "@" && !crate.resolveTerm(term)) console.log("unknown", term);
	const names = (entities) => (entities ?? []).map((e) => e.name[0]).join(",");
	console.log(root.name[0], "|", root.license[0]["@id"], "|", names(root.author), root.author[0]["@id"], "|", root.conformsTo[0]["@id"], root.conformsTo[0]["@type"][0]);
	for (const a of root.mentions) console.log(a["@type"][0], a.instrument[0]["@type"][0], names(a.instrument), "|", names(a.agent), "|", names(a.object), "|", names(a.result));
});`

func TestTheROCrateProjectsLibraryAcceptsARelease(t *testing.T) {
	node, library := testenv.Program(t, "node"), filepath.Join(testenv.Root(), "node_modules", "ro-crate")
	if _, err := os.Stat(library); err != nil {
		testenv.Missing(t, "ro-crate, which npm ci installs,")
	}
	r := releaseOfTwoSteps(t)
	read := func() string {
		out, err := exec.Command(node, "-e", readCrate, library, r.Dir).CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return string(out)
	}
	want := `Counts <by> site | https://spdx.org/licenses/CC-BY-4.0 | Ana Silva,Bo https://orcid.org/0000-0002-1825-0097 | https://w3id.org/ro/wfrun/process/0.5 CreativeWork
CreateAction SoftwareApplication record | ana |  | notes.txt
CreateAction SoftwareApplication sort | ana | raw.csv | clean.csv
CreateAction SoftwareApplication plot | ana | clean.csv | out/caf` + "\u00e9 #1 100%.svg\n"
	if got := read(); got != want {
		t.Errorf("the library reads\n%s\nwant\n%s", got, want)
	}
	ledgertest.Check(t, os.Remove(filepath.Join(r.Dir, "files", "notes.txt")))
	if got := read(); !strings.Contains(got, "does not exist files/notes.txt") {
		t.Errorf("the validator misses a lost file:\n%s", got)
	}
}
