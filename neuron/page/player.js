// This only shows what Python has worked out: player.py says what a frame holds.

const CLOSE = 0.05; // as a share of an answer: the most that two digits can be off

const SCROLLS = { arrowleft: [-120, 0], arrowright: [120, 0], arrowup: [0, -80], arrowdown: [0, 80] };

const get = (id) => document.getElementById(id);
const [stage, slider, guess] = ["stage", "slider", "guess"].map(get);

let runs = [];
let frames = []; // those of the chosen run
let position = 0;
let isQuiz = false;
let solved = new Set(); // frames
let isStageTabbedTo = false; // then the arrows scroll it, if it is too wide
let beforeRestart = null; // what the key R has just wiped
let deckName = ""; // the same for the same problem

// What was answered, and the place, last through a reload. A notebook's frame may store nothing.
function load(deck) {
  const hash = (sum, letter) => (Math.imul(sum, 31) + letter.codePointAt(0)) | 0;
  [runs, beforeRestart] = [deck.runs, null];
  deckName = `neuron ${[...JSON.stringify(runs)].reduce(hash, 0)}`;
  let state = { answered: [], chosen: deck.chosen, position };
  try {
    state = JSON.parse(sessionStorage[deckName]);
  } catch {}
  const all = runs.flat();
  solved = new Set(state.answered.map((place) => all[place]));
  position = state.position;
  isQuiz ||= deck === ownDeck && Boolean(state.isQuiz);
  get("quiz").hidden = !all.some((frame) => frame.question);
  chooseRun(state.chosen);
}

function remember() {
  const answered = runs.flat().flatMap((frame, place) => (solved.has(frame) ? [place] : []));
  const state = { answered, chosen: runs.indexOf(frames), position, isQuiz };
  try {
    sessionStorage[deckName] = JSON.stringify(state);
  } catch {}
}

function chooseRun(index) {
  frames = runs[index];
  slider.max = frames.length - 1;
  document.querySelectorAll("[data-run]").forEach((button, place) => {
    button.setAttribute("aria-pressed", place === index);
  });
  show(position);
}

const isOpen = (frame) => isQuiz && "question" in frame && !solved.has(frame);

// The frames from the start of a pass to `index`. However one gets there, they stop at the first
// open question, so a quiz never shows a gradient that has not been typed.
function passUpTo(index) {
  const start = frames.findLastIndex((frame, place) => place <= index && "picture" in frame);
  const pass = frames.slice(start, index + 1);
  const open = pass.findIndex(isOpen);
  return open < 0 ? pass : pass.slice(0, open + 1);
}

function show(index, feedback = "") {
  const pass = passUpTo(Math.max(0, Math.min(index, frames.length - 1)));
  const frame = pass.at(-1);
  position = frames.indexOf(frame);
  showPanel(frame, feedback);
  showPicture(pass, frame);
  for (const [id, content] of Object.entries(gathered(pass, "parts"))) {
    if (get(id) instanceof SVGPathElement) get(id).setAttribute("d", content);
    else get(id).textContent = content;
  }
  remember();
}

// The latest of each text or part that these frames set
function gathered(pass, field) {
  return Object.assign({}, ...pass.filter((frame) => !isOpen(frame)).map((frame) => frame[field]));
}

function showPanel(frame, feedback) {
  slider.value = position;
  get("number").textContent = `${position + 1} / ${frames.length}`;
  get("caption").textContent = isOpen(frame) ? frame.question.text : frame.caption;
  get("feedback").textContent = feedback;
  get("words").scrollTop = 0;
  get("answer").hidden = !isOpen(frame);
  guess.value = "";
  // Not `disabled`: a disabled button that has the focus would swallow the keys.
  const isAtAnEnd = isOpen(frame) || frame === frames.at(-1);
  get("back").setAttribute("aria-disabled", position === 0);
  get("next").setAttribute("aria-disabled", isAtAnEnd);
  get("skip").setAttribute("aria-disabled", isAtAnEnd);
  get("hint").setAttribute("aria-disabled", !frame.question?.hint);
  get("quiz").setAttribute("aria-pressed", isQuiz);
}

function showPicture(pass, frame) {
  const picture = stage.children[pass[0].picture];
  for (const each of stage.children) each.toggleAttribute("hidden", each !== picture);
  const texts = gathered(pass, "texts");
  for (const text of picture.querySelectorAll("text")) text.textContent = texts[text.dataset.line];
  for (const part of picture.querySelectorAll("[data-id]")) {
    part.classList.toggle("lit", frame.lit.includes(part.dataset.id));
  }
  for (const edge of picture.querySelectorAll(".edge.lit")) edge.parentNode.append(edge); // on top
  stage.className = frame.phase;
  bringIntoView(picture.querySelector(".node.lit") ?? picture.querySelector(".lit"));
}

// Where the picture is larger than the stage, the stage follows the step.
function bringIntoView(part) {
  if (!part) return;
  const [box, room] = [part, stage].map((each) => each.getBoundingClientRect());
  stage.scrollLeft += box.x + box.width / 2 - (room.x + room.width / 2);
  stage.scrollTop += box.y + box.height / 2 - (room.y + room.height / 2);
}

// The last frame of this phase, or from there the last of the next
function endOfPhase() {
  const phase = frames[position + 1]?.phase;
  const isBeyond = (frame, index) =>
    index > position + 1 && (frame.phase !== phase || "picture" in frame);
  const beyond = frames.findIndex(isBeyond);
  return beyond < 0 ? frames.length : beyond - 1;
}

const actions = {
  back: () => show(position - 1),
  next: () => isOpen(frames[position]) || show(position + 1),
  skip: () => isOpen(frames[position]) || show(endOfPhase()),
  first: () => show(0),
  last: () => show(frames.length),
  restart() {
    solved.clear();
    show(0);
  },
  quiz() {
    isQuiz = !isQuiz;
    show(position);
    document.dispatchEvent(new Event("quiz"));
  },
  hint() {
    const { text, hint } = frames[position].question;
    if (hint) get("caption").textContent = text.replace(/.*/, () => hint); // its first line
  },
  reveal: () => solve(""),
};

const keys = {
  arrowleft: "back",
  arrowright: "next",
  pageup: "back", // a presenter's clicker sends these two
  pagedown: "next",
  home: "first",
  end: "last",
  n: "skip",
  r: "restart",
  q: "quiz",
};

function act(name) {
  if (!frames.length || get("panel").inert) return;
  actions[name]();
  if (isOpen(frames[position])) guess.focus({ preventScroll: true });
}

function solve(feedback) {
  solved.add(frames[position]);
  show(position, feedback);
  get("next").focus({ preventScroll: true });
}

function mark(event) {
  event.preventDefault();
  const { answer, right, wrong } = frames[position].question;
  const readings = readingsOf(guess.value);
  const isIn = (spans, number) => spans.some(([low, high]) => low <= number && number <= high);
  const isRight = (number) => isIn(right, number) && !isIn(wrong, number);
  const isClose = (number) => Math.abs(number - answer) <= CLOSE * Math.abs(answer);
  if (readings.some(isRight)) return solve("Right.");
  let feedback = "Not yet.";
  if (!readings.length) feedback = "Type a number, or arithmetic such as -1/4 or 2*exp(1).";
  else if (readings.some((number) => isRight(-number))) feedback = "Not yet: check the sign.";
  else if (readings.some(isClose)) feedback = "Close: check each term, and give three digits.";
  get("feedback").textContent = feedback;
  get("words").scrollTop = 0;
}

function onKey(event) {
  const key = event.key?.toLowerCase();
  const field = event.target.closest("input:not([type=range]), textarea, select");
  if (key === "escape") field?.blur(); // which frees the keys
  // In an empty answer, the keys that write nothing keep their meaning.
  const isTyping = field && (field !== guess || guess.value !== "" || key?.length === 1);
  if (isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
  if (key in SCROLLS && (event.shiftKey || (isStageTabbedTo && event.target === stage))) {
    event.preventDefault();
    return stage.scrollBy(...SCROLLS[key]);
  }
  const name = keys[key];
  // An r with more letters after it was the start of an answer, such as relu(2), and no command.
  if (beforeRestart && !name && /^[a-z]$/.test(key)) {
    solved = beforeRestart.solved;
    show(beforeRestart.position);
  }
  beforeRestart = name === "restart" ? { solved: new Set(solved), position } : null;
  if (!name) return;
  event.preventDefault(); // or the slider would take a step of its own
  act(name);
}

for (const name in actions) get(name)?.addEventListener("click", () => act(name));
document.querySelectorAll("[data-run]").forEach((button, index) => {
  actions[`run${index}`] = () => chooseRun(index);
  keys[index + 1] = `run${index}`;
  button.addEventListener("click", () => act(`run${index}`));
});
get("answer").addEventListener("submit", mark);
slider.addEventListener("input", () => show(slider.valueAsNumber));
stage.addEventListener("focus", () => {
  isStageTabbedTo = stage.matches(":focus-visible") && stage.scrollWidth > stage.clientWidth;
});
guess.addEventListener("input", () => get("feedback").replaceChildren());
document.addEventListener("keydown", onKey);
const ownDeck = JSON.parse(get("data").textContent);
if (ownDeck.runs.length) load(ownDeck); // the playground has none of its own
