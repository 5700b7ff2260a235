package server

import (
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/record/record/internal/storage/wire"
	"github.com/record/record/internal/text/apijson"
	"github.com/record/record/ledger"
)

type tree = map[string]any

var document = sync.OnceValue(describe)

func openAPI(w http.ResponseWriter, _ *http.Request, _ *ledger.Ledger) error {
	return reply(w, http.StatusOK, document())
}

func describe() tree {
	s := components{}
	paths := otherPaths(s)
	for _, op := range ledger.Operations() {
		paths[wire.Operations+op.Name] = describeOperation(s, op)
	}
	text := tree{"type": "string"}
	return tree{
		"openapi":  "3.1.0",
		"info":     tree{"title": "record", "version": "1", "description": "A hash-chained ledger of artifacts and their lineage."},
		"servers":  []any{tree{"url": "."}},
		"security": []any{tree{"key": []string{}}},
		"paths":    paths,
		"components": tree{
			"schemas":         s,
			"securitySchemes": tree{"key": tree{"type": "http", "scheme": "bearer", "description": "A key from record key add. One with the role worker may use only the operations that are tagged so, content, object and this document."}},
			"parameters": tree{
				"actor":     input("header", wire.ActorHeader, "A name below the key's actor to act as, such as ana/1. Percent-encoded.", text),
				"head":      input("header", wire.HeadHeader, "As the answer to an earlier write gave it. The write is refused if the ledger has lost events since.", text),
				"requestID": input("header", wire.RequestIDHeader, "Makes a write safe to retry: the same id and request get the first answer. Percent-encoded.", text),
			},
			"responses": tree{"failure": body("A refusal or a failure. Programs may rely on its class and code. After 408, 429 or 503 the same request may succeed; "+
				"429 says that the key is over its rate, and Retry-After when to try again. 413 with the code over-quota says that it may store no more.",
				"application/json", s.of(reflect.TypeFor[wire.Failure]()))},
		},
	}
}

func describeOperation(s components, op ledger.Operation) tree {
	id, request := strings.ReplaceAll(op.Name, ".", "_"), s.of(op.Request)
	answer := body("The reply.", "application/json", s.of(op.Reply))
	actor := tree{"$ref": "#/components/parameters/actor"}
	post := route(id, op.Summary, answer, actor)
	if op.Access != ledger.ReadAccess {
		post = route(id, op.Summary, answer, actor, tree{"$ref": "#/components/parameters/requestID"}, tree{"$ref": "#/components/parameters/head"})
	}
	accepted := tree{"application/json": tree{"schema": request}}
	fields := apijson.Members(op.Request)
	if slices.ContainsFunc(fields, holdsFiles) {
		accepted["multipart/form-data"] = tree{"schema": tree{
			"type": "object", "required": []string{wire.RequestPart}, "description": "The request must come first. The files are streamed.",
			"properties": formParts{request, tree{"type": "array", "items": tree{"type": "string", "format": "binary"}}},
		}, "encoding": tree{wire.RequestPart: tree{"contentType": "application/json"}}}
	}
	post["requestBody"] = tree{"required": true, "content": accepted}
	methods := tree{"post": post}
	if op.Access == ledger.ReadAccess && !slices.ContainsFunc(fields, isNested) {
		parameters := []any{actor}
		for _, m := range fields {
			parameters = append(parameters, tree{"name": m.Key, "in": "query", "required": !m.Optional, "schema": s.of(m.Type)})
		}
		methods["get"] = route(id+"_by_query", op.Summary, answer, parameters...)
	}
	roles, who := []ledger.Access{op.Access}, "Needs a key with at least the role "+string(op.Access)+"."
	if op.ForWorkers {
		roles, who = append(roles, ledger.WorkerAccess), who+" A worker's key may run it too, on what that key sees."
	}
	for _, method := range methods {
		method.(tree)["tags"], method.(tree)["description"] = roles, who
	}
	return methods
}

// formParts keeps its order in JSON, and a generated client sends the parts in that order.
type formParts struct {
	Request any `json:"request"`
	File    any `json:"file"`
}

func holdsFiles(m apijson.Member) bool {
	return m.Type == reflect.TypeFor[[]ledger.File]() || m.Type == reflect.TypeFor[*ledger.File]()
}

func isNested(m apijson.Member) bool {
	schema := schemaOf(m.Type)
	if schema.Items != nil {
		schema = schemaOf(m.Type.Elem())
	}
	return schema.Type == "object"
}

func otherPaths(s components) tree {
	text, count, binary := tree{"type": "string"}, tree{"type": "integer", "minimum": 0}, tree{"type": "string", "format": "binary"}
	offset := input("query", "offset", "How many stored bytes to leave out, to resume a transfer.", count)
	probe := route("health", "Say whether the server can reach a sound chain. It answers 503 if not.", body("Healthy.", "application/json", s.of(reflect.TypeFor[health]())))
	probe["security"] = []any{}
	probe["responses"].(tree)["503"] = body("Damaged or unreachable.", "application/json", s.of(reflect.TypeFor[health]()))
	events := func(id, summary string, schema tree) tree {
		post := route(id, summary, body("What was added.", "application/json", s.of(reflect.TypeFor[ledger.Imported]())))
		post["requestBody"] = body("As OpenLineage specifies. It may be compressed with gzip.", "application/json", schema)
		return tree{"post": post}
	}
	return tree{
		openLineagePath:      events("openlineage", "Record an OpenLineage event. Needs a key that may write.", tree{"type": "object"}),
		openLineageBatchPath: events("openlineage_batch", "Record several OpenLineage events.", tree{"type": "array", "items": tree{"type": "object"}}),
		eventsPath: tree{"get": route("events", "Follow the chain as server-sent events.",
			body("Each message has an event's seq as its id and its line as its data. A message of the type error is the last.", "text/event-stream", text),
			input("query", "from", "The first seq. The default is the next event to be written.", count),
			input("header", "Last-Event-ID", "The last seq that was received. It overrides from.", count))},
		contentPath + "{ref}": tree{"get": route("content", "Download an artifact's bytes. Those that are private to another voice get 403.",
			body("The bytes. The transfer breaks off if they do not match their digest. The header "+wire.MarksHeader+" lists the artifact's marks, if it has any.", "application/octet-stream", binary),
			input("path", "ref", "An artifact's id or digest, or a fulfilled need's id.", text))},
		wire.Objects + "{digest}": tree{"get": route("object", "Download an object as it is stored, unchecked. One that is private to another voice gets 403.",
			body("The bytes.", "application/octet-stream", binary), input("path", "digest", "Its BLAKE3 digest, in hex.", text), offset)},
		wire.ChainTip: tree{"get": route("chain_tip", "Say how far the chain is durable.", body("The tip.", "application/json", s.of(reflect.TypeFor[wire.Tip]())))},
		wire.ChainLines: tree{"get": route("chain_blocks", "Download the chain as it is stored, unchecked.",
			body(`Blocks, each a line {"source","line","size"} and then that many bytes. The last line is {"end":true} or {"error"}.`, "application/octet-stream", binary),
			input("query", "from", "The first seq.", count), input("query", "through", "The last seq. The default is all that is stored.", count), offset)},
		signInPath: tree{"post": route("sign_in", "Trade the code of a sign-in link, sent in place of a key, for a key. It works once.",
			body("The new key.", "application/json", s.of(reflect.TypeFor[ledger.IssuedKey]())))},
		healthPath:  tree{"get": probe},
		metricsPath: tree{"get": route("metrics", "Give the server's and the ledger's metrics.", body("In Prometheus's text format.", "text/plain", text))},
		openAPIPath: tree{"get": route("openapi", "Give this document.", body("OpenAPI 3.1.", "application/json", tree{"type": "object"}))},
	}
}

func route(id, summary string, answer tree, parameters ...any) tree {
	return tree{
		"operationId": id, "summary": summary, "parameters": parameters,
		"responses": tree{"200": answer, "default": tree{"$ref": "#/components/responses/failure"}},
	}
}

func body(description, mediaType string, schema any) tree {
	return tree{"description": description, "content": tree{mediaType: tree{"schema": schema}}}
}

func input(in, name, description string, schema any) tree {
	return tree{"in": in, "name": name, "description": description, "required": in == "path", "schema": schema}
}
