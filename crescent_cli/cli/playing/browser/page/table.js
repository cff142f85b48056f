// ---- Drawing what the server sends

const RANK_NAMES = { A: "Ace", T: "10", J: "Jack", Q: "Queen", K: "King" };
const SUIT_NAMES = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
const MARK_NAMES = {
  anchor: "anchor",
  chosen: "chosen",
  lit: "a target",
  next: "moves next",
  target: "takes the next move",
  named: "named in the reason",
  losing: "its move lost the game",
};

let drawnPosition;

const spokenCard = (name) => (name === "??" ? "unseen card" : `${RANK_NAMES[name[0]] ?? name[0]} of ${SUIT_NAMES[name[1]]}`);

function drawTable({ title, status, places, move, cue, coaching, position }) {
  document.title = `Crescent: ${title}`;
  setText("title", title);
  setText("status", status);
  const focused = document.activeElement;
  const wereMarked = markedCards();
  drawBoard(places, move, finishPlace);
  drawCue(byId("cue"), cue);
  drawCue(byId("coaching"), coaching, element("b", "", "Coach: "));
  drawControls();
  if (!focused.isConnected) currentStop().focus({ preventScroll: true });
  if (position !== drawnPosition || markedCards() !== wereMarked) revealPlay();
  drawnPosition = position;
}

const MARKED = [".named", ".losing", ".target", ".next", ".chosen", ".lit"];
const markedCards = () => MARKED.map((mark) => document.querySelector(`.card${mark}`)?.ariaLabel).join();
const revealPlay = () => revealCards(...MARKED);

/** A screen reader would read out a text again that was only set again. */
function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** The top card and the base are buttons. A foundation shows only its top card. */
function finishPlace(place, cards) {
  const name = place.dataset.place;
  const faces = [...place.querySelectorAll(".card")];
  const shown = cards.slice(cards.length - faces.length);
  faces.forEach((face, height) => {
    const isTop = height === faces.length - 1;
    const isButton = isTop || face.matches(".base");
    const marks = Object.keys(MARK_NAMES).filter((mark) => face.classList.contains(mark));
    const where = isButton ? [`${isTop ? "on top of" : "the buried base of"} ${placeName(name)}`] : [];
    face.ariaLabel = [spokenCard(shown[height].name), ...where, ...marks.map((mark) => MARK_NAMES[mark])].join(", ");
    face.role = isButton ? "button" : "img";
    if (!isTop) face.dataset.height = height;
    if (shown[height].number) face.dataset.number = shown[height].number;
  });
  if (!faces.length) Object.assign(place.lastChild, { role: "button", ariaLabel: `${placeName(name)}, empty` });
  if (isPile(name)) place.firstChild.ariaHidden = true;
  else place.ariaLabel += ` of ${SUIT_NAMES[name.at(-1)]}`;
  markStops(place);
}

function drawCue(box, cue, ...lead) {
  const fresh = element("div", cue?.tone);
  if (cue?.paragraphs.length) {
    const words = element("div", "words", ...cue.paragraphs.map((text) => element("p", "", withSymbols(text))));
    words.firstChild.prepend(...lead);
    if (cue.moves.length) words.append(element("ol", "", ...cue.moves.map((text) => element("li", "", withSymbols(text)))));
    fresh.append(words, element("div", "offers", ...cue.offers.map(offerButton)));
  }
  if (!fresh.isEqualNode(box.firstChild)) box.replaceChildren(fresh);
}

function offerButton({ label, action, text }) {
  const button = element("button", "", label);
  Object.assign(button.dataset, { action, text });
  return button;
}

function drawControls() {
  setText("reshuffle", `Reshuffle (${table.reshuffles})`);
  // Not `disabled`, which would take the keyboard's focus away from the button.
  for (const [id, can] of Object.entries(table.can)) byId(id).ariaDisabled = !can;
  byId("coach").ariaPressed = table.coached;
  byId("correct").hidden = !table.isCompanion;
  for (const note of document.querySelectorAll(".unsaved")) note.hidden = !table.isUnsaved;
  drawNaming();
}
