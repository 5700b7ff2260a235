package scienceclaw

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/record/record/internal/dev/testenv"
)

// The script prints, for each payload and dialect, its hash and the payload as a file holds it.
const oracle = `
import hashlib, json, random, sys
random.seed(7)
letters = 'aZ "\\/\b\f\n\r\t\x00\x1f\x7f\x80é\u2028\uffff語😀<&'
text = lambda: ''.join(random.choices(letters, k=random.randrange(5)))
def value(depth):
    pick = random.randrange(5 if depth else 3)
    if pick == 0: return text()
    if pick == 1: return random.random() * 10.0 ** random.randrange(-30, 30)
    if pick == 2: return random.choice([None, True, -0.0, 1.0, 10**30, 'NaN', '"Infinity\\', float('nan'), float('inf'), -float('inf')])
    if pick == 3: return [value(depth - 1) for _ in range(random.randrange(4))]
    return {text(): value(depth - 1) for _ in range(random.randrange(5))}
def show(name, payload, **options):
    digest = hashlib.sha256(json.dumps(payload, sort_keys=True, **options).encode()).hexdigest()
    written = json.dumps(payload, ensure_ascii=name == 'run')
    sys.stdout.buffer.write(f'{name} {digest} {written}\n'.encode())
for payload in [{'v': value(4), '\uffff': 1, '😀': 2} for _ in range(300)] + [{10: 'a', 2: 'b'}, {'10': 'a', '2': 'b'}]:
    show('run', payload, separators=(',', ':'))
    show('store', payload, ensure_ascii=False)
show('run', {'cut': 'é\ud83d'}, separators=(',', ':'))
`

func TestHashesAgreeWithPython(t *testing.T) {
	out, err := exec.Command(testenv.Program(t, "python3"), "-c", oracle).Output()
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	if len(lines) != 605 {
		t.Fatalf("Python printed %d cases", len(lines))
	}
	for _, line := range lines {
		fields := strings.SplitN(line, " ", 3)
		d := map[string]dialect{"run": runDialect, "store": storeDialect}[fields[0]]
		if got, ok, err := d.check(hideNonFinite([]byte(fields[2])), fields[1]); !ok {
			t.Errorf("%s: got %s, %v", line, got, err)
		}
		if _, ok, _ := d.check(hideNonFinite([]byte("["+fields[2]+"]")), fields[1]); ok {
			t.Errorf("%s: another payload passed", line)
		}
	}
}

func FuzzDumpIsStable(f *testing.F) {
	f.Add([]byte(`{"b": [1.50, NaN, "\u00e9\ud83d"], "a": {"": -Infinity}}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		dump := func(data []byte) ([]byte, error) {
			tree, err := parse(jsontext.NewDecoder(bytes.NewBuffer(hideNonFinite(data)), jsontext.AllowInvalidUTF8(true)))
			if err != nil {
				return nil, err
			}
			return runDialect.dump(nil, tree), nil
		}
		once, err := dump(payload)
		if err != nil {
			return
		}
		if twice, err := dump(once); err != nil || !bytes.Equal(once, twice) {
			t.Fatalf("%q became %q, %v", once, twice, err)
		}
	})
}
