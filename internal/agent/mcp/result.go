package mcp

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/record/record/internal/text/address"
	"github.com/record/record/ledger"
)

// A replyKind says what the first of a tool's texts is. Those after it are notes to the model.
type replyKind bool

const (
	jsonReply replyKind = true
	textReply replyKind = false
)

// result gives the same in content and in structuredContent, since a client shows its model only one of the two.
func result(kind replyKind, texts []string, err error) *sdk.CallToolResult {
	structured := map[string]any{}
	if len(texts) > 0 {
		var members map[string]jsontext.Value
		switch {
		case kind == textReply || json.Unmarshal([]byte(texts[0]), &members) != nil: // a reply that was cut is text too
			structured["text"] = texts[0]
		case err != nil:
			structured["kept"] = members
		default:
			for name, value := range members {
				structured[name] = value
			}
		}
	}
	if len(texts) > 1 {
		structured["notices"] = slices.Clone(texts[1:])
	}
	if err != nil {
		structured["error"] = map[string]string{"code": cmp.Or(ledger.Code(err), "failed"), "message": address.Scrub(err.Error())}
		texts = slices.Insert(texts, 0, string(encode(map[string]any{"error": structured["error"]})))
	}
	r := &sdk.CallToolResult{IsError: err != nil, StructuredContent: encode(structured)}
	for _, text := range texts {
		r.Content = append(r.Content, &sdk.TextContent{Text: text})
	}
	return r
}

func encode(value any) jsontext.Value {
	encoded, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return encoded
}
