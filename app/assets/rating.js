// The form of the Rate page. Marks stay in the browser until they are saved, so keys act at once
// and an item costs one round trip. The study's text goes in by textContent, never as markup.

const TEXT_FIELDS = "textarea, input";
const RESEND_MS = 4000;
const LOOK_MS = 10000; // between two looks for a question that another rater has left
const DOUBLE_TAP_MS = 500;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function entryList({ entries, pictures }) {
  return entries.flatMap((entry, index) => {
    const which = pictures.length > 1 ? `picture ${entry.of_picture + 1}` : "the picture";
    const title = entry.certain ? `Catalogue entry for ${which}` : `Catalogue entries that ${which} may show`;
    const facts = [...entry.facts, ...(entry.more ? [["…", `and ${entry.more} more facts`]] : [])];
    const isAlone = entries.filter((other) => other.of_picture === entry.of_picture).length === 1;
    const details = element(
      "details",
      { className: "entry", open: isAlone },
      element("summary", {}, entry.picture ? element("img", { src: entry.picture, alt: "" }) : "", entry.name),
      element("dl", {}, ...facts.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)])),
    );
    return entry.of_picture === entries[index - 1]?.of_picture ? [details] : [element("p", {}, title), details];
  });
}

export default function ({ data, parentElement, setTriggerValue }) {
  const form = parentElement.querySelector(".rating");
  const part = (name) => form.querySelector(`.${name}`);
  const [right, comment, save, skip, undo, status] = ["right", "comment", "save", "skip", "undo", "status"].map(part);

  // What outlasts a rerun. `marks` holds two for each answer: correct, then relevant.
  const state = (form.state ??= { card: undefined, marks: [], unsaved: false, pending: null, sent: 0, taps: {} });

  // Unsaved marks leave the screen only with the server's reply, whatever else it sends.
  function receive() {
    const { reply, card = null } = data;
    if (state.pending && reply?.to === state.pending.id) {
      if (state.pending.kind !== "look") status.textContent = reply.refusal;
      state.pending = null;
      state.unsaved = reply.stay;
    }
    const same = card?.study === state.card?.study && card?.item === state.card?.item && state.card !== undefined;
    const left = data.chosen_over?.includes(state.card?.study); // the rater has picked another study
    if (state.pending || (state.unsaved && !left)) return;
    state.undo = Number.isInteger(data.last) ? { study: data.study, item: data.last } : null;
    // Keys would otherwise go to the link or the list that led here.
    if (!same || state.study !== data.study) document.activeElement?.blur();
    state.study = data.study;
    if (!same) present(card);
  }

  function present(card) {
    Object.assign(state, { card, cursor: 0, unsaved: false, marks: [] });
    form.classList.toggle("idle", !card);
    part("answers").replaceChildren();
    if (!card) return;
    state.marks = card.marks.length ? card.marks.flat() : Array(2 * card.answers.length).fill(null);
    [right.value, comment.value] = [card.right_answer, card.comment];
    part("pictures").replaceChildren(
      ...card.pictures.map((src, index) => element("img", { src, alt: `Picture ${index + 1}` })),
    );
    part("entries").replaceChildren(...entryList(card));
    part("question").textContent = card.text;
    part("options").replaceChildren(...card.choices.map((option) => element("li", { dir: "auto" }, option)));
    part("answers").append(
      ...card.answers.map((answer, index) =>
        element(
          "li",
          {},
          element("p", { className: answer ? "answer" : "answer empty", dir: "auto" }, answer || "(no answer)"),
          choice(2 * index, "Correct"),
          choice(2 * index + 1, "Relevant"),
        ),
      ),
    );
    parentElement.host.closest("[data-testid=stMain]").scrollTo(0, 0);
  }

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
      group.classList.toggle("current", index === state.cursor);
      group.querySelector(".yes").ariaPressed = state.marks[index] === true;
      group.querySelector(".no").ariaPressed = state.marks[index] === false;
    });
    const waiting = state.pending !== null;
    form.ariaBusy = waiting;
    save.disabled = waiting || !state.card || state.marks.includes(null);
    skip.disabled = waiting || !state.card;
    undo.disabled = waiting || !state.undo;
  }

  function mark(index, value) {
    if (state.pending || index >= state.marks.length) return;
    state.marks[index] = value;
    Object.assign(state, { cursor: index + 1, unsaved: true, taps: {} });
    draw();
  }

  function move(step) {
    state.cursor = Math.max(0, Math.min(state.marks.length - 1, state.cursor + step));
    draw();
  }

  function send(kind, { study, item } = {}, marks = []) {
    const id = `${Date.now()} ${Math.random()}`;
    state.pending = { id, kind, study, item, marks, comment: comment.value, right_answer: right.value };
    state.sent = Date.now();
    draw();
    setTriggerValue("action", state.pending);
  }

  // A pending action is sent until its reply comes, as after a lost connection. The server ignores repeats.
  function tick() {
    const since = Date.now() - state.sent;
    if (state.pending && since > RESEND_MS) {
      if (state.pending.kind !== "look") status.textContent = "Not saved yet. Waiting for the server…";
      state.sent = Date.now();
      setTriggerValue("action", state.pending);
    } else if (!state.pending && !state.card && data.waiting && since > LOOK_MS) {
      send("look");
    }
  }

  // The next item can arrive between the two taps of a double tap, and the second must not act on it.
  function once(name, act) {
    return (event) => {
      const repeated = event.detail > 1 || event.timeStamp - (state.taps[name] ?? -Infinity) < DOUBLE_TAP_MS;
      if (repeated) return;
      state.taps = { [name]: event.timeStamp };
      act();
    };
  }

  const pairs = () => state.card.answers.map((_, index) => state.marks.slice(2 * index, 2 * index + 2));
  const actions = {
    save: () => save.disabled || send("rate", state.card, pairs()),
    skip: () => skip.disabled || send("skip", state.card),
    undo: () => undo.disabled || send("undo", state.undo),
  };
  const keys = {
    y: () => mark(state.cursor, true),
    n: () => mark(state.cursor, false),
    arrowup: () => move(-1),
    arrowleft: () => move(-1),
    arrowdown: () => move(1),
    arrowright: () => move(1),
    enter: actions.save,
    s: once("skip", actions.skip),
    u: actions.undo, // pressing it twice is the way to go back two, and loses nothing
    a: () => right.focus(),
    m: () => comment.focus(),
  };

  function onKey(event) {
    const [target, key] = [event.composedPath()[0], event.key.toLowerCase()];
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if ([right, comment].includes(target) && (key === "enter" || key === "escape")) return target.blur();
    // Enter on a button or link reached by Tab keeps its usual meaning, until a mark is made.
    if (target.matches(TEXT_FIELDS) || !(key in keys)) return;
    if (key === "enter" && target.matches("button, a, summary")) return;
    event.preventDefault();
    if (key === "y" || key === "n") target.blur();
    if (!event.repeat) keys[key](event);
  }

  right.maxLength = comment.maxLength = data.max_comment;
  right.oninput = comment.oninput = () => (state.unsaved = true);
  form.onmousedown = (event) => {
    if (!event.target.closest("button, summary")) return;
    event.preventDefault(); // a click leaves no focus anywhere, so Enter still saves
    document.activeElement?.blur();
  };
  for (const [name, act] of Object.entries(actions)) part(name).onclick = once(name, act);
  receive();
  draw();

  form.stop?.();
  const timer = setInterval(tick, RESEND_MS / 4);
  document.addEventListener("keydown", onKey);
  form.stop = () => {
    clearInterval(timer);
    document.removeEventListener("keydown", onKey);
  };
  return form.stop;
}
