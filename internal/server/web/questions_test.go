package web_test

import (
	"fmt"
	"time"

	"github.com/record/record/internal/dev/browsertest"
	"github.com/record/record/ledger"
)

func (p *page) stands(id, want string) {
	p.Helper()
	if q := must(p.l.GetMessage(p.Context(), id)); q.Answer+" by "+q.AnsweredBy != want {
		p.Errorf("%s is %+v, want %s", id, q, want)
	}
}

func (p *page) draft(question, text string) {
	p.Helper()
	p.Click(`[data-key="` + question + `"] textarea`)
	p.Press(text)
}

func (p *page) answerElsewhere(question, text string) {
	must(p.l.As("cy").Answer(p.Context(), ledger.AnswerRequest{ID: question, Text: text}))
}

func testQuestions(p *page) {
	first, second, third := p.ask("Which unit?", "metres"), p.ask("Which year?", "2025"), p.ask("Which river?", "the north one")
	note := must(p.l.As("ben").Tell(p.Context(), ledger.TellRequest{To: ledger.Human, Text: "The gauge is back"})).ID
	p.signIn()
	p.Expect("document.title", "(4) Overview · record")
	p.visit("questions", "The gauge is back")

	p.draft(second, "20")
	p.answerElsewhere(first, "feet")
	p.lists(waiting, second, third, note)
	p.Press("26" + browsertest.Control + browsertest.Enter)
	p.lists(waiting, third, note)
	p.stands(second, "2026 by mia")

	p.press(`[data-action="mark-read"]`)
	p.lists(waiting, third)
	p.press(`[data-action="agree"]`)
	p.lists(waiting)
	p.stands(third, "the north one by mia")

	late := must(p.l.As("ben").Ask(p.Context(), ledger.AskRequest{To: ledger.Human, Text: "Which month?", Default: "March", By: time.Millisecond})).ID
	p.lists("Earlier", late, note, third, second, first)
	p.lists(waiting)
	p.visit(late, "Which month?")
	p.draft(late, "April")
	p.press(".answer .primary")
	p.sees("#notice", "passed on as a late one")
	p.sees("#view", "late answer: April")
	p.Expect("faults", "")
}

func testLostReply(p *page) {
	question := p.ask("Which day?", "the first")
	p.signIn()
	p.visit(question, "Question or message")
	p.Eval(`globalThis.ids = [], (send => globalThis.fetch = async (path, options) => {
		if (path === "v1/answer") ids.push(options.headers["Idempotency-Key"]);
		const response = await send(path, options);
		if (ids.length === 1) throw new TypeError("the reply was lost");
		return response;
	})(fetch)`)
	p.draft(question, "14")
	p.press(".answer .primary")
	p.sees("#notice", "does not answer")
	p.sees("#trouble", "does not answer")
	p.press(".answer .primary")
	p.sees("#notice", question+" is recorded")
	p.Expect("ids[0] === ids[1]", "true")
	p.stands(question, "14 by mia")
}

func testAnsweredElsewhere(p *page) {
	question := p.ask("Which gauge?", "7")
	p.signIn()
	p.draft(question, "twelve")
	p.answerElsewhere(question, "nine")
	p.sees(`[aria-label="`+waiting+`"]`, "cy answered: nine")
	p.Press("2")
	p.Await(`[document.title, document.activeElement.value, ...[...document.querySelectorAll(".answer button")].map(b => b.textContent)]`,
		"Overview · record,twelve,Discard your unsent text")
	p.photograph("answered-elsewhere")
	p.press(`[data-action="discard"]`)
	p.lists(waiting)
	p.stands(question, "nine by cy")
}

func testDoubleClick(p *page) {
	var questions []string
	for i := range 4 {
		questions = append(questions, p.ask(fmt.Sprint("Keep gauge ", i, "?"), "yes"))
	}
	p.signIn()
	p.visit("questions", "Keep gauge 3")
	p.Eval(`globalThis.answers = new Set(), (send => globalThis.fetch = (path, options) => (path === "v1/answer" && answers.add(JSON.parse(options.body).id), send(path, options)))(fetch)`)
	x, y := p.settled(`[data-action="agree"]`)
	p.DoubleClickAt(x, y)
	p.lists(waiting, questions[1:]...)

	// The second click may come after the next question has moved up, and after any wait that the system allows.
	p.settled(`[data-action="agree"]`)
	p.Eval(fmt.Sprintf(`globalThis.click = detail => (e => (e.dispatchEvent(new MouseEvent("click", {detail, bubbles: true, cancelable: true})), e.dataset.id))(document.elementFromPoint(%f, %f))`, x, y))
	p.Expect("click(2)", questions[1])

	// A single click comes just as someone else's answer moves the list.
	p.Eval(`new MutationObserver((_, observer) => (observer.disconnect(), globalThis.hit = click(1))).observe(document.querySelector(".rows"), {childList: true})`)
	p.answerElsewhere(questions[1], "no")
	p.sees("#notice", "only just moved")
	p.Expect("[hit, ...answers]", questions[2]+","+questions[0])

	p.press(`[data-action="agree"]`)
	p.lists(waiting, questions[3])
	p.stands(questions[2], "yes by mia")
}
