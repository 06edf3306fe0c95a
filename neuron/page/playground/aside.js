// The playground sends each edit to Python, and hands the reply to the player.

const FIRST_FORMULA = "z = w*x + b; J = (z - y)^2";
const SAME_EDIT = 1000; // milliseconds: keys this close together are one entry in the history
const BEFORE_A_FAULT = 20; // letters: so few that the fault is in sight on a phone
const runtime = get("problem").dataset.runtime; // where Pyodide is, if there is no server

let typedNumbers = new Map(); // by name, even one that an edit has removed for the moment
let shownNumbers = {}; // those in the picture
let chosenName = ""; // to differentiate for, even if an edit has removed it for the moment
let isWaiting = false;
let lastEdit = -Infinity;
let worker = null;

const numberFields = () => [...get("numbers").querySelectorAll("input")];
const typedProblem = () => ({ formula: get("formula").value, numbers: Object.fromEntries(typedNumbers) });
const typedAnswer = () => ({ ...typedProblem(), name: get("name").value, answer: get("derivative").value });
const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

async function ask(what, request) {
  const body = JSON.stringify(request);
  try {
    if (runtime) return await askWorker(what, body);
    const headers = { "Content-Type": "application/json" };
    return await (await fetch(what, { method: "POST", headers, body })).json();
  } catch {
    const failure = "Python could not be loaded. This page must be opened from a web server.";
    return { error: runtime ? failure : "There is no reply: is `neuron play` still running?" };
  }
}

function askWorker(what, body) {
  return new Promise((resolve, reject) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = (event) => resolve(event.data);
    worker ??= new Worker("worker.js", { type: "module" });
    worker.onerror = () => reject((worker = null));
    worker.postMessage({ runtime, what, body }, [port2]);
  });
}

// One request at a time, so that quick typing builds no queue and no reply overtakes another.
async function refresh() {
  get("verdict").textContent = "";
  if (isWaiting) return;
  const problem = typedProblem();
  isWaiting = true;
  const reply = await ask("show", problem);
  isWaiting = false;
  if (!isSame(problem, typedProblem())) return refresh();
  get("loading").hidden = true;
  setStale(Boolean(reply.error));
  showError(reply.error);
  if (reply.error) return showFields(numbersBesideAFault(problem));
  shownNumbers = Object.fromEntries(reply.numbers);
  showFields(reply.numbers);
  showChoices(reply.output, reply.names);
  showDeck(reply.deck);
  keepAddress();
}

// A picture of an earlier formula fades, and nothing can be done with it.
function setStale(isStale) {
  document.body.classList.toggle("stale", isStale);
  get("panel").inert = isStale;
  for (const id of ["mark", "download"]) get(id).disabled = isStale;
}

// The parser adds two lines to its message: the formula, and a ^ under the fault.
function showError(error = "") {
  const [message, formula = "", pointer = ""] = error.split("\n");
  const start = Math.max(0, pointer.length - BEFORE_A_FAULT);
  const place = document.createElement("code");
  place.textContent = pointer && `\n${[...formula].slice(start).join("")}\n${pointer.slice(start)}`;
  get("error").replaceChildren(...(error ? [message, place] : []));
  if (error) get("error").scrollIntoView({ block: "nearest" });
}

// A number may be the fault, so each that the formula names needs a field.
function numbersBesideAFault({ formula, numbers }) {
  const words = formula.split(/[^\p{L}\p{N}_'′]+/u);
  const named = Object.entries(numbers).filter(([name]) => words.includes(name));
  return [...new Map([...numberFields().map((field) => [field.name, field.value]), ...named])];
}

// Someone who has reached the end wants to see an edit's effect on all the numbers.
function showDeck(deck) {
  const wasAtTheEnd = position > 0 && position === frames.length - 1;
  stage.innerHTML = deck.pictures.join(""); // it has no text: the frames bring that, as text
  if (wasAtTheEnd) position = deck.runs[0].length - 1;
  load(deck);
}

// A field that stays is left where it is, since it may have the cursor.
function showFields(numbers) {
  const wanted = new Map(numbers);
  for (const field of numberFields()) if (!wanted.has(field.name)) field.parentNode.remove();
  numbers.forEach(([name, text], place) => {
    const field = numberFields().find((each) => each.name === name) ?? addField(name, place);
    if (field.value !== text) field.value = text;
  });
}

function addField(name, place) {
  const placeholder = name === "e" ? "2.718…" : "";
  const field = Object.assign(document.createElement("input"), { name, placeholder, autocomplete: "off" });
  const label = Object.assign(document.createElement("label"), { className: "row" });
  label.append(`${name} =`, field);
  get("numbers").insertBefore(label, get("numbers").children[place]);
  return field;
}

function showChoices(output, names) {
  const optionFor = (name) => new Option(`∂${output}/∂${name}`, name, false, name === chosenName);
  get("name").replaceChildren(...names.map(optionFor));
}

// The problem stands after the #, as the formula and then each name with its number.
function addressOf({ formula, numbers }) {
  const fields = [["formula", formula], ...Object.entries(numbers), ...(isQuiz ? [["quiz", "on"]] : [])];
  return `#${new URLSearchParams(fields)}`.replaceAll("+", "%20"); // so that a + can stand for itself
}

function keepAddress() {
  history.replaceState(history.state, "", addressOf({ ...typedProblem(), numbers: shownNumbers }));
}

function openAddress() {
  const [first, ...rest] = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  get("formula").value = first?.[1] ?? FIRST_FORMULA;
  typedNumbers = new Map(rest.filter((pair) => !isSame(pair, ["quiz", "on"])));
  isQuiz = typedNumbers.size < rest.length;
  lastEdit = -Infinity;
  if (history.state) [chosenName, get("derivative").value] = [history.state.chosenName, history.state.answer];
  refresh();
}

function onEdit(event) {
  if (event.target !== get("formula")) { // whoever changes one number expects the others to stay
    for (const field of numberFields()) typedNumbers.set(field.name, field.value);
  }
  const isNewEdit = event.timeStamp - lastEdit > SAME_EDIT;
  lastEdit = event.timeStamp;
  history[isNewEdit ? "pushState" : "replaceState"](history.state, "", addressOf(typedProblem()));
  refresh();
}

function onAnswer() {
  chosenName = get("name").value;
  get("verdict").replaceChildren();
  history.replaceState({ chosenName, answer: get("derivative").value }, ""); // for a reload, or Back
}

async function markDerivative(event) {
  event.preventDefault();
  const request = typedAnswer();
  const reply = await ask("mark", request);
  if (!isSame(request, typedAnswer())) return;
  get("verdict").textContent = reply.error ?? reply.verdict;
  get("verdict").scrollIntoView({ block: "nearest" });
}

async function setPractice(level) {
  const reply = await ask("practice", { level });
  if (reply.error) return showError(reply.error);
  [isQuiz, position] = [true, 0];
  history.pushState(null, "", addressOf(reply));
  get("derivative").value = "";
  openAddress();
  scrollTo(0, 0); // on a phone, the picture is above the buttons
}

async function download() {
  const reply = await ask("download", typedProblem());
  if (reply.error) return showError(reply.error);
  const href = URL.createObjectURL(new Blob([reply.page], { type: "text/html" }));
  Object.assign(document.createElement("a"), { href, download: "slides.html" }).click();
}

get("problem").addEventListener("input", onEdit);
get("problem").addEventListener("submit", (event) => event.preventDefault());
get("marking").addEventListener("input", onAnswer);
get("marking").addEventListener("submit", markDerivative);
get("download").addEventListener("click", download);
for (const button of document.querySelectorAll("[data-level]")) {
  button.addEventListener("click", () => setPractice(button.dataset.level));
}
document.addEventListener("quiz", keepAddress);
window.addEventListener("popstate", openAddress);
openAddress();
