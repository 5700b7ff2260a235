package bounded

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

func wantError(t *testing.T, text string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("%.60q: got %v, want %q", text, err, want)
	}
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestJSON(t *testing.T) {
	for text, want := range map[string]string{
		`[1,{},[ ]]`:                            "",
		`[{},{}]`:                               "1 objects",
		`[1,[2],3]`:                             "3 items",
		`{"a":{"b":1}}`:                         "",
		`{"a":{"b":1},"c":2}`:                   "2 members",
		`["[,,,{\",,,\\", "//", 1]`:             "",
		`["\\",1,2,3]`:                          "3 items",
		"[1, // a \" and 1,2,3\n2, /* 3,4 */ ]": "",
		"// \"\n[1,2,3,4]":                      "3 items",
		`]]},,,,"`:                              "",
	} {
		wantError(t, text, JSON{Items: 3, Members: 2, Objects: 1}.Check([]byte(text)), want)
	}
	for text, want := range map[string]string{nested(JSONDepth) + "[]": "", nested(JSONDepth + 1): "deeper than the limit of 1,000"} {
		wantError(t, text, JSON{Items: 5000, Members: 5000}.Check([]byte(text)), want)
	}
}

func FuzzJSONCountsAsADecoderDoes(f *testing.F) {
	f.Add([]byte(`{"a":[1,"],\"",{"b":[[],{}]}],"c":null}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if _ = (JSON{}).Check(text); !jsontext.Value(text).IsValid() || len(text) > JSONDepth {
			return
		}
		var exact JSON
		for decoder := jsontext.NewDecoder(bytes.NewReader(text)); decoder.PeekKind() != 0; _, _ = decoder.ReadToken() {
			switch within, length := decoder.StackIndex(decoder.StackDepth()); {
			case within == '[' && decoder.PeekKind() != ']':
				exact.Items++
			case within == '{' && length%2 == 1:
				exact.Members++
			}
		}
		if exact.Check(text) != nil || exact.Items > 0 && (JSON{Items: exact.Items - 1, Members: exact.Members}).Check(text) == nil ||
			exact.Members > 0 && (JSON{Items: exact.Items, Members: exact.Members - 1}).Check(text) == nil {
			t.Fatalf("%s has %+v", text, exact)
		}
	})
}

func TestYAMLText(t *testing.T) {
	for text, want := range map[string]string{
		"a: " + nested(2000): "deeper",
		nested(2000):         "deeper",
		`["` + strings.Repeat("[0,1) ", 2000) + `"]`: "",
		strings.Repeat("- in [0 1)\n", 2000):         "",
		strings.Repeat("a-b ", 6000):                 "",
		strings.Repeat("- ", 5001):                   "5,000 separators",
	} {
		wantError(t, text, YAMLText([]byte(text), 5000), want)
	}
}

func TestYAMLTree(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := range 9 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 10))
	}
	for text, want := range map[string]string{
		nested(yamlDepth):     "",
		nested(yamlDepth + 1): "deeper",
		"&a [*a]":             "deeper",
		laughs:                "4,000,000 values",
		"[&a " + strings.Repeat("x", 1<<16) + strings.Repeat(", *a", 1<<10) + "]": "64 MiB",
	} {
		var root yaml.Node
		if err := yaml.Unmarshal([]byte(text), &root); err != nil {
			t.Fatal(err)
		}
		wantError(t, text, YAMLTree(&root), want)
	}
}

func FuzzMarksBoundTheNodes(f *testing.F) {
	for _, text := range []string{"a: [b, c: d, {e, f}]", "- - -\n-\n- ? a\n", "-\u0085-\u2028-", "{,a}", "&a !!str"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var root yaml.Node
		if yaml.Unmarshal(text, &root) != nil {
			return
		}
		nodes := 0
		for queue := root.Content; len(queue) > 0; queue = append(queue[1:], queue[0].Content...) {
			nodes++
		}
		if fewest := nodes / 3; fewest > 0 && YAMLText(text, fewest-1) == nil {
			t.Fatalf("%q makes %d nodes of fewer than %d marks", text, nodes, fewest)
		}
	})
}
