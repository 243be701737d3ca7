// Keyboard shortcuts for rating. They act only while the focus is in the form, and never in a text box.
const form = document.querySelector("[data-shortcuts]");

form?.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("textarea, select, [type=text]")) return;
  const question = event.target.closest(".question");
  const key = CSS.escape(event.key.toLowerCase());
  const answer = question?.querySelector(`[data-key="${key}"]`);
  const control = answer || form.querySelector(`.actions [data-key="${key}"]`);
  if (!control) return;
  event.preventDefault();
  control.click();
  if (answer) (question.nextElementSibling.closest(".question")?.querySelector("input") || form.querySelector(".primary")).focus();
});
const first = form?.querySelector(".question:not(:has(:checked)) input") || form?.querySelector(".question :checked");
first?.focus({ preventScroll: true });
