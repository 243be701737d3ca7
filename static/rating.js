// The keys for rating, settling disputes and teaching. An answer's key goes to the current question, which is marked and
// kept in view. The focus rests on the case, so that Space and the arrows scroll it and never answer anything.
const area = document.querySelector("[data-shortcuts]");
const reading = area.querySelector(".reading");
const form = area.querySelector(".answering") ?? area;
const questions = [...form.querySelectorAll(".question:enabled")];
const prompt = form.querySelector("[data-prompt]");
const range = form.querySelector(".range select");
const LINE = 48;
let current = null;
let awaitsRangeEnd = false;

function numberBox(question) {
  return question.querySelector("[type=text]");
}

function isAnswered(question) {
  return Boolean(question.querySelector("[type=radio]:checked") || numberBox(question)?.value.trim());
}

function mark(question) {
  current?.classList.remove("current");
  current = question;
  current.classList.add("current");
  // On a phone the questions are below the case, which has to be read first.
  if (matchMedia("(max-width: 760px) and (hover: none)").matches) return;
  form.scrollIntoView({ block: "nearest" });
  current.scrollIntoView({ block: "nearest" });
}

function goTo(question) {
  mark(question);
  const box = numberBox(question);
  (box ?? reading).focus({ preventScroll: true });
  box?.select();
}

function step(by) {
  goTo(questions[questions.indexOf(current) + by] ?? current);
}

// With nothing left to answer the mark stays where it is, so another key corrects a slip.
function moveOn() {
  const later = questions.slice(questions.indexOf(current) + 1);
  goTo(later.find((question) => !isAnswered(question)) ?? later[0] ?? current);
}

function save() {
  const unanswered = questions.find((question) => !isAnswered(question));
  const needed = form.querySelector("[data-needed]");
  if (unanswered) {
    prompt.textContent = "Answer the marked question first.";
    goTo(unanswered);
  } else if (needed && !needed.value.trim()) {
    prompt.textContent = needed.dataset.needed;
    needed.focus();
  } else {
    form.querySelector(".primary")?.click(); // In teaching, a case has none until it is answered.
  }
}

function answer(radio) {
  if (range && current.contains(range)) range.value = "";
  radio.checked = true;
  radio.dispatchEvent(new Event("change", { bubbles: true }));
  moveOn();
}

function startRange() {
  const question = range.closest(".question");
  goTo(question);
  awaitsRangeEnd = isAnswered(question);
  prompt.textContent = awaitsRangeEnd ? "Press the number of the range’s other end." : "Choose one end of the range first.";
}

function endRange(radio) {
  range.value = radio.value;
  range.dispatchEvent(new Event("change", { bubbles: true }));
  moveOn();
}

function scrollDistance(event) {
  const page = reading.clientHeight - LINE;
  if (event.key === " ") return event.shiftKey ? -page : page;
  return { PageDown: page, PageUp: -page, ArrowDown: LINE, ArrowUp: -LINE }[event.key];
}

// Each of these returns what the key does, or nothing if it is the browser's to handle.
function shortcut(key) {
  const selector = `[data-key="${CSS.escape(key)}"]`;
  const radio = current?.querySelector(selector);
  if (radio && awaitsRangeEnd && key !== "c") return () => endRange(radio);
  if (radio) return () => answer(radio);
  if (current && key === "j") return () => step(1);
  if (current && key === "k") return () => step(-1);
  if (current && range && key === "t") return startRange;
  const control = form.querySelector(`:is(a, button, textarea)${selector}`);
  if (control?.matches("textarea")) return () => control.focus();
  if (control) return () => control.click();
}

function inNote(event) {
  if (event.key === "Escape") return () => reading.focus();
  if (event.key === "Enter" && !event.shiftKey) return save;
}

function inNumberBox(event) {
  const box = event.target;
  if (event.key === "Escape") return () => reading.focus();
  if (event.key === "Enter") return isAnswered(current) && current !== questions.at(-1) ? moveOn : save;
  // Once a number is begun, letters and spaces may be its unit.
  const isBegun = box.selectionEnd - box.selectionStart < box.value.length;
  if (isBegun && event.key.length === 1) return undefined;
  const distance = scrollDistance(event);
  if (distance) return () => reading.scrollBy(0, distance);
  return shortcut(event.key.toLowerCase());
}

function elsewhere(event) {
  const { key, target } = event;
  if (reading && key === "Enter" && !target.matches("a, button, summary, select")) return save;
  const distance = reading && target.matches("body, #messages, .notice, .reading") && scrollDistance(event);
  if (distance) return () => reading.scrollBy(0, distance);
  if (current && numberBox(current) && /^[\d.-]$/.test(key)) {
    goTo(current); // The browser then types the key into the box.
    return undefined;
  }
  return shortcut(key.toLowerCase());
}

function actionFor(event) {
  const { target } = event;
  if (target.matches("textarea")) return form.contains(target) ? inNote(event) : undefined;
  if (target.matches("[type=text]")) return inNumberBox(event);
  return elsewhere(event);
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (!event.target.matches("body, #messages, .notice") && !area.contains(event.target)) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  if (event.repeat && !scrollDistance(event)) return; // A key held down must not answer the next question too.
  awaitsRangeEnd = false;
  if (prompt) prompt.textContent = "";
  action();
});

for (const question of questions) {
  const box = numberBox(question);
  question.addEventListener("focusin", () => question === current || mark(question));
  // A number and "cannot tell" exclude each other: the later one stands.
  box?.addEventListener("input", () => (question.querySelector("[type=radio]").checked = false));
  question.addEventListener("change", ({ target, isTrusted }) => {
    if (target.type !== "radio") return;
    if (box) box.value = "";
    const wasClicked = isTrusted && !target.matches(":focus-visible");
    if (wasClicked) {
      mark(question);
      moveOn();
    }
  });
}

// Otherwise an earlier reply would be in view beside the question, and might be the one that is rated.
reading?.querySelector("[data-start-at-this-turn] .this-turn")?.scrollIntoView({ block: "nearest" });

if (questions.length) {
  goTo(questions.find((question) => !isAnswered(question)) ?? questions[0]);
} else {
  reading?.focus();
}
