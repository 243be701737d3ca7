// The searchable fact picker: an ARIA combobox over a list that the server renders.
const NEW_FACT = "+";

function partsOf(element) {
  const picker = element.closest?.(".picker");
  return picker && {
    box: picker.querySelector("[role=combobox]"),
    list: picker.querySelector("[role=listbox]"),
    value: picker.querySelector("[type=hidden]"),
  };
}

// There is no option if nothing matches, in a list that cannot make a new fact.
function highlight({ box, list }, option) {
  for (const each of list.children) each.setAttribute("aria-selected", each === option);
  if (!option) return box.removeAttribute("aria-activedescendant");
  box.setAttribute("aria-activedescendant", option.id);
  option.scrollIntoView({ block: "nearest" });
}

function open(parts, query = "") {
  const words = query.toLowerCase().split(/\s+/);
  const options = [...parts.list.children];
  for (const option of options) {
    const text = option.textContent.toLowerCase();
    option.hidden = option.dataset.value !== NEW_FACT && !words.every((word) => text.includes(word));
  }
  parts.list.hidden = false;
  parts.box.setAttribute("aria-expanded", "true");
  const chosen = !query && options.find((option) => option.dataset.value === parts.value.value);
  highlight(parts, chosen || options.find((option) => !option.hidden));
}

function close({ box, list }) {
  list.hidden = true;
  box.setAttribute("aria-expanded", "false");
  box.removeAttribute("aria-activedescendant");
  box.value = box.defaultValue;
}

function choose(parts, option) {
  parts.value.value = option.dataset.value;
  parts.box.defaultValue = option.textContent;
  close(parts);
  parts.value.dispatchEvent(new Event("change", { bubbles: true }));
}

document.addEventListener("input", ({ target }) => {
  const parts = partsOf(target);
  if (parts) open(parts, parts.box.value);
});

// Only "is one of" needs other controls. Redrawing for the rest could undo what is chosen while the answer is on its way.
document.addEventListener("change", ({ target }) => {
  const drawnFor = target.dataset.drawnFor;
  if (drawnFor && (drawnFor === "in") !== (target.value === "in")) target.dispatchEvent(new Event("reshape"));
});

document.addEventListener("mousedown", (event) => {
  if (event.target.closest(".picker [role=listbox]")) event.preventDefault(); // Keeps the focus in the box.
});

document.addEventListener("click", ({ target }) => {
  const parts = partsOf(target);
  if (parts && target.matches("[role=option]")) choose(parts, target);
  else if (parts && parts.list.hidden) {
    parts.box.select();
    open(parts);
  }
});

document.addEventListener("focusout", ({ target }) => {
  const parts = partsOf(target);
  if (parts) close(parts);
});

document.addEventListener("keydown", (event) => {
  const parts = partsOf(event.target);
  if (!parts || !["ArrowDown", "ArrowUp", "Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  const shown = [...parts.list.children].filter((option) => !option.hidden);
  const at = shown.findIndex((option) => option.getAttribute("aria-selected") === "true");
  if (event.key === "Escape") close(parts);
  else if (parts.list.hidden) open(parts);
  else if (!shown.length) return;
  else if (event.key === "Enter") choose(parts, shown[at]);
  else highlight(parts, shown.at((at + (event.key === "ArrowDown" ? 1 : -1)) % shown.length));
});
