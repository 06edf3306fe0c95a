// The playground sends each edit to Python, and hands the reply to the player.

const FIRST_FORMULA = "z = w*x + b; J = (z - y)^2";
const SAME_EDIT = 1000; // milliseconds: keys this close together are one entry in the history

let typedNumbers = new Map(); // by name, even one that an edit has removed for the moment
let shown = null; // the problem in the picture
let isWaiting = false;
let lastEdit = -Infinity;

const numberFields = () => [...get("numbers").querySelectorAll("input")];

function typedProblem() {
  const formula = get("formula").value;
  const isUsed = ([name]) => formula.normalize("NFKC").includes(name.normalize("NFKC"));
  return { formula, numbers: Object.fromEntries([...typedNumbers].filter(isUsed)) };
}

async function ask(what, request) {
  const options = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
  };
  try {
    return await (await fetch(what, options)).json();
  } catch {
    return { error: "There is no reply: is `neuron play` still running?" };
  }
}

// One request at a time, so that quick typing builds no queue and no reply overtakes another.
async function refresh() {
  if (isWaiting) return;
  const problem = typedProblem();
  isWaiting = true;
  const reply = await ask("show", problem);
  isWaiting = false;
  if (JSON.stringify(problem) !== JSON.stringify(typedProblem())) return refresh();
  get("error").textContent = reply.error ?? "";
  // A number may be the fault, so each that was sent needs a field.
  if (reply.error) return showFields(Object.entries({ ...shown?.numbers, ...problem.numbers }));
  shown = { formula: problem.formula, numbers: Object.fromEntries(reply.numbers) };
  showFields(reply.numbers);
  showChoices(reply.output, reply.names);
  showDeck(reply.deck);
  history.replaceState(null, "", addressOf(shown));
}

// Someone who has reached the end wants to see an edit's effect on all the numbers.
function showDeck(deck) {
  const wasAtTheEnd = position > 0 && position === frames.length - 1;
  stage.innerHTML = deck.pictures.join(""); // it has no text: the frames bring that, as text
  if (wasAtTheEnd) position = deck.runs[0].length - 1;
  load(deck);
}

function showFields(numbers) {
  const old = numberFields();
  const isSame = old.length === numbers.length && old.every((e, i) => e.name === numbers[i][0]);
  if (!isSame) get("numbers").replaceChildren(...numbers.map(([name]) => fieldFor(name)));
  numberFields().forEach((field, index) => {
    if (field.value !== numbers[index][1]) field.value = numbers[index][1];
  });
}

function fieldFor(name) {
  const field = Object.assign(document.createElement("input"), { name, autocomplete: "off" });
  const label = Object.assign(document.createElement("label"), { className: "row" });
  label.append(`${name} =`, field);
  return label;
}

function showChoices(output, names) {
  const chosen = get("name").value;
  const optionFor = (name) => new Option(`∂${output}/∂${name}`, name, false, name === chosen);
  get("name").replaceChildren(...names.map(optionFor));
  get("verdict").textContent = "";
}

// The problem stands after the #, as the formula and then each name with its number.
function addressOf({ formula, numbers }) {
  const fields = new URLSearchParams([["formula", formula], ...Object.entries(numbers)]);
  return `#${fields}`.replaceAll("+", "%20"); // so that a + can stand for itself
}

function openAddress() {
  const [first, ...numbers] = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  get("formula").value = first?.[1] ?? FIRST_FORMULA;
  typedNumbers = new Map(numbers);
  lastEdit = -Infinity;
  refresh();
}

function onEdit(event) {
  if (event.target !== get("formula")) { // whoever changes one number expects the others to stay
    for (const field of numberFields()) typedNumbers.set(field.name, field.value);
  }
  const isNewEdit = event.timeStamp - lastEdit > SAME_EDIT;
  lastEdit = event.timeStamp;
  history[isNewEdit ? "pushState" : "replaceState"](null, "", addressOf(typedProblem()));
  refresh();
}

async function markDerivative(event) {
  event.preventDefault();
  const request = { ...shown, name: get("name").value, answer: get("derivative").value };
  const reply = await ask("mark", request);
  get("verdict").textContent = reply.error ?? reply.verdict;
}

async function setPractice(level) {
  const reply = await ask("practice", { level });
  get("error").textContent = reply.error ?? "";
  if (reply.error) return;
  history.pushState(null, "", addressOf(reply));
  isQuiz = true;
  get("derivative").value = "";
  act("first");
  openAddress();
}

async function download() {
  const reply = await ask("download", shown);
  get("error").textContent = reply.error ?? "";
  if (reply.error) return;
  const href = URL.createObjectURL(new Blob([reply.page], { type: "text/html" }));
  Object.assign(document.createElement("a"), { href, download: "slides.html" }).click();
}

get("problem").addEventListener("input", onEdit);
get("problem").addEventListener("submit", (event) => event.preventDefault());
get("marking").addEventListener("submit", markDerivative);
get("download").addEventListener("click", download);
for (const button of document.querySelectorAll("[data-level]")) {
  button.addEventListener("click", () => setPractice(button.dataset.level));
}
window.addEventListener("popstate", openAddress);
openAddress();
