// Adding words to a form's box: one that was suggested, or all those in a file.
import { warnOfLostContact } from "./notices.js";

const form = document.getElementById("item-form");
const plain = (word) => word.trim().toLowerCase();

// Returns those that were not there yet.
function addWords(words) {
  const box = form.querySelector("[data-words]");
  const present = new Set(box.value.split("\n").map(plain));
  const fresh = words.filter((word) => !present.has(plain(word)));
  box.value = [box.value.trimEnd(), ...fresh].filter(Boolean).join("\n");
  box.scrollTop = box.scrollHeight;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  return fresh;
}

async function addFile(input) {
  const [file] = input.files;
  if (!file) return;
  const says = document.getElementById("word-file-says");
  const sent = new FormData();
  sent.set("csrfmiddlewaretoken", new FormData(form).get("csrfmiddlewaretoken"));
  sent.set("file", file);
  says.textContent = `Reading ${file.name}…`;
  try {
    const headers = { Accept: "application/json" };
    const response = await fetch(input.dataset.wordFile, { method: "POST", headers, body: sent });
    const { words, problem } = await response.json();
    says.className = problem ? "notice warn" : "help";
    says.textContent = problem ?? whatWasAdded(addWords(words), file);
  } catch {
    says.textContent = `No words were added from ${file.name}. Choose it again.`;
    warnOfLostContact(true);
  }
  input.value = "";
}

function whatWasAdded(fresh, file) {
  if (!fresh.length) return `All the words in ${file.name} were there already.`;
  return `Added ${fresh.length.toLocaleString("en")} from ${file.name}, starting with “${fresh[0]}”. Look them over, then save.`;
}

document.addEventListener("change", ({ target }) => target.matches("[data-word-file]") && addFile(target));
document.addEventListener("click", ({ target }) => {
  const suggestion = target.closest("[data-add-words]");
  if (!suggestion) return;
  addWords([suggestion.dataset.addWords]);
  // The suggestions are about to be drawn again, which would leave the keyboard nowhere.
  form.querySelector("[data-words]").focus({ preventScroll: true });
});
