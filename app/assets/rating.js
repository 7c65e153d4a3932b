// The form of the Rate page. Marks stay in the browser until they are saved, so keys act at once
// and an item costs one round trip. The study's text goes in by textContent, never as markup.

const TEXT_FIELDS = "textarea, input";
const RESEND_MS = 4000;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const form = parentElement.querySelector(".rating");
  const part = (name) => form.querySelector(`.${name}`);
  const [comment, save, skip, undo, status] = ["comment", "save", "skip", "undo", "status"].map(part);

  // Two marks for each answer: correct, then relevant. They outlast a rerun that brings the same item.
  if (form.dataset.card !== data.card) {
    form.dataset.card = data.card;
    form.marks = data.marks.length ? data.marks.flat() : Array(2 * data.answers.length).fill(null);
    form.cursor = 0;
    form.pending = null;
    comment.value = data.comment;
    comment.blur();
    parentElement.host.closest("[data-testid=stMain]").scrollTo(0, 0);
  }
  const { marks } = form;
  if (data.refusal) form.pending = null;
  status.textContent = data.refusal;

  function choice(index, title) {
    const button = (label, value) =>
      element("button", { className: label.toLowerCase(), onclick: () => mark(index, value) }, label);
    return element(
      "div",
      { className: "choice", role: "group", ariaLabel: title },
      element("span", {}, title),
      button("Yes", true),
      button("No", false),
    );
  }

  function draw() {
    form.querySelectorAll(".choice").forEach((group, index) => {
      group.classList.toggle("current", index === form.cursor);
      group.querySelector(".yes").ariaPressed = marks[index] === true;
      group.querySelector(".no").ariaPressed = marks[index] === false;
    });
    const waiting = form.pending !== null;
    form.ariaBusy = waiting;
    save.disabled = waiting || marks.includes(null);
    skip.disabled = waiting;
    undo.disabled = waiting || data.last === null;
  }

  function mark(index, value) {
    if (form.pending || index >= marks.length) return;
    marks[index] = value;
    form.cursor = index + 1;
    draw();
  }

  function move(step) {
    form.cursor = Math.max(0, Math.min(marks.length - 1, form.cursor + step));
    draw();
  }

  function send(kind, item, pairs = []) {
    form.pending = { kind, item, marks: pairs, comment: comment.value };
    draw();
    setTriggerValue("action", form.pending);
    form.sent = Date.now();
  }

  // Until the next item comes, as after a lost connection or a restart. The server ignores repeats.
  function resend() {
    if (!form.pending || Date.now() - form.sent < RESEND_MS) return;
    status.textContent = "Not saved yet. Waiting for the server…";
    setTriggerValue("action", form.pending);
    form.sent = Date.now();
  }

  const keys = {
    y: () => mark(form.cursor, true),
    n: () => mark(form.cursor, false),
    arrowup: () => move(-1),
    arrowleft: () => move(-1),
    arrowdown: () => move(1),
    arrowright: () => move(1),
    enter: () => save.click(),
    s: () => skip.click(),
    u: () => undo.click(),
    m: () => comment.focus(),
  };

  function onKey(event) {
    const [target, key] = [event.composedPath()[0], event.key.toLowerCase()];
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (target === comment && (key === "enter" || key === "escape")) return comment.blur();
    // Enter on a button or link reached by Tab keeps its usual meaning.
    if (target.matches(TEXT_FIELDS) || !(key in keys) || (key === "enter" && target.matches("button, a"))) return;
    event.preventDefault();
    if (!event.repeat) keys[key]();
  }

  part("pictures").replaceChildren(
    ...data.pictures.map((src, index) => element("img", { src, alt: `Picture ${index + 1}` })),
  );
  part("question").textContent = data.text;
  part("answers").replaceChildren(
    ...data.answers.map((answer, index) =>
      element(
        "li",
        {},
        element("p", { className: answer ? "answer" : "answer empty", dir: "auto" }, answer || "(no answer)"),
        choice(2 * index, "Correct"),
        choice(2 * index + 1, "Relevant"),
      ),
    ),
  );
  comment.maxLength = data.max_comment;
  form.onmousedown = (event) => {
    if (!event.target.closest("button")) return;
    event.preventDefault(); // a click leaves no focus on a button, so Enter still saves
    comment.blur();
  };
  save.onclick = () => send("rate", data.item, data.answers.map((_, index) => marks.slice(2 * index, 2 * index + 2)));
  skip.onclick = () => send("skip", data.item);
  undo.onclick = () => send("undo", data.last);
  draw();

  form.stop?.();
  const timer = setInterval(resend, RESEND_MS / 4);
  document.addEventListener("keydown", onKey);
  form.stop = () => {
    clearInterval(timer);
    document.removeEventListener("keydown", onKey);
  };
  return form.stop;
}
