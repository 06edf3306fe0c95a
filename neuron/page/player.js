const [back, next, slider, number, stage, caption] =
  ["back", "next", "slider", "number", "stage", "caption"].map((id) => document.getElementById(id));
const slides = [...stage.children];
const last = slides.length - 1;
let current = 0;

function show(index) {
  slides[current].hidden = true;
  current = Math.max(0, Math.min(index, last));
  const slide = slides[current];
  slide.hidden = false;
  slider.value = current;
  number.textContent = `${current + 1} / ${slides.length}`;
  caption.textContent = slide.dataset.caption;
  // Not `disabled`: a disabled button that has the focus would swallow the keys.
  back.setAttribute("aria-disabled", current === 0);
  next.setAttribute("aria-disabled", current === last);
  bringIntoView(slide);
}

// On a small screen the picture scrolls, and follows the step.
function bringIntoView(slide) {
  document.body.classList.toggle("scrolls", stage.scrollWidth > stage.clientWidth);
  stage.scrollLeft = slide.dataset.focusX * stage.scrollWidth - stage.clientWidth / 2;
  stage.scrollTop = slide.dataset.focusY * stage.scrollHeight - stage.clientHeight / 2;
}

function onKey(event) {
  const targets = {
    ArrowLeft: current - 1,
    ArrowRight: current + 1,
    PageUp: current - 1, // a presenter's clicker sends these two
    PageDown: current + 1,
    Home: 0,
    End: last,
  };
  const isForTheBrowser = event.altKey || event.ctrlKey || event.metaKey;
  if (event.key in targets && !isForTheBrowser) {
    event.preventDefault(); // or the slider would take a step of its own
    show(targets[event.key]);
  }
}

slider.max = last;
number.style.minWidth = `${`${slides.length} / ${slides.length}`.length}ch`; // so the slider stays put
back.addEventListener("click", () => show(current - 1));
next.addEventListener("click", () => show(current + 1));
slider.addEventListener("input", () => show(slider.valueAsNumber));
document.addEventListener("keydown", onKey);
window.addEventListener("resize", () => show(current));
show(0);
