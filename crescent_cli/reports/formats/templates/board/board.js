// ---- Drawing a board, for the pages that replay a game and the one that plays it

const PILES = Array.from({ length: 16 }, (_, index) => String(index + 1));
const FOUNDATIONS = ["up", "down"].flatMap((way) => [..."CDHS"].map((suit) => way + suit));
const RESHUFFLE = "reshuffle";
const OUTLINE = 4; // the pixels that the piles keep free for a mark
// The selector keeps phones from drawing a suit as an emoji.
const SYMBOLS = { C: "\u2663\ufe0e", D: "\u2666\ufe0e", H: "\u2665\ufe0e", S: "\u2660\ufe0e" };

const byId = (id) => document.getElementById(id);
const isPile = (place) => PILES.includes(place);
const withSymbols = (text) =>
  text.replace(/\b([2-9ATJQK])([CDHS])\b/g, (_, rank, suit) => rank.replace("T", "10") + SYMBOLS[suit]);
const shortPlaceName = (place) => (isPile(place) ? `pile\u00a0${place}` : place.slice(0, -1));
const placeName = (place) => (isPile(place) ? shortPlaceName(place) : `the ${shortPlaceName(place)} foundation`);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function drawCard({ name, marks }) {
  const face = element("div", ["card", `suit-${name[1]}`, ...marks].join(" "), withSymbols(name));
  face.dataset.card = name;
  return face;
}

function drawPlace(name, cards, move) {
  const faces = (isPile(name) ? cards : cards.slice(-1)).map(drawCard);
  const place = element("div", "place", ...(faces.length ? faces : [element("div", "empty")]));
  if (isPile(name)) place.prepend(element("h2", "", name));
  place.id = `place-${name}`;
  place.dataset.place = name;
  place.setAttribute("role", "group");
  place.setAttribute("aria-label", placeName(name));
  const [source, target] = move.split("-");
  place.classList.toggle("in-move", name === source || name === target);
  if (name === source) faces.at(-1).classList.add("next");
  if (name === target) faces.at(-1).classList.add("target");
  if (move === RESHUFFLE && faces.length > 1) faces[0].classList.add("next");
  return place;
}

/** `places` has each card's name and marks. `move` is still to be played. `finish` may add to each place. */
function drawBoard(places, move, finish = () => {}) {
  for (const name of [...FOUNDATIONS, ...PILES]) {
    const [old, fresh] = [byId(`place-${name}`), drawPlace(name, places[name], move)];
    finish(fresh, places[name]);
    fresh.classList.toggle("cut", !!old?.matches(".cut"));
    if (!old) byId(isPile(name) ? "piles" : "foundations").append(fresh);
    else if (!old.isEqualNode(fresh)) old.replaceWith(fresh);
  }
}

/** Scrolls the piles, and never the page, to the cards of each selector. A later one wins if not all fit. */
function revealCards(...selectors) {
  const piles = byId("piles");
  const frame = piles.getBoundingClientRect();
  for (const card of selectors.flatMap((selector) => [...piles.querySelectorAll(selector)])) {
    const { top, bottom } = card.getBoundingClientRect();
    const margin = card.parentNode.firstChild.offsetHeight; // clears the pile's number above, and the fade below
    piles.scrollTop += Math.max(0, bottom + margin - frame.bottom) + Math.min(0, top - margin - frame.top);
  }
  fadePiles();
}

/** Phones hide their scroll bars, so a pile that is cut off must not look complete. */
function fadePiles() {
  const piles = byId("piles");
  piles.classList.toggle("more", piles.scrollHeight - piles.scrollTop > piles.clientHeight + OUTLINE);
  const { top } = piles.getBoundingClientRect();
  for (const place of piles.children) place.classList.toggle("cut", place.getBoundingClientRect().top < top - OUTLINE);
}

/** Calls `reveal` whenever the piles get another shape, as when a phone is turned. */
function watchPiles(reveal) {
  new ResizeObserver(reveal).observe(byId("piles"));
  byId("piles").onscroll = fadePiles;
}
