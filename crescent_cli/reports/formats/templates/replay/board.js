// ---- The positions of a game, and drawing one of them

const PILES = Array.from({ length: 16 }, (_, index) => String(index + 1));
const FOUNDATIONS = ["up", "down"].flatMap((way) => [..."CDHS"].map((suit) => way + suit));
const RESHUFFLE = "reshuffle";
const PILES_PER_ROW = 8;
const ROW_EXTRA = 2.5; // a pile's label and the rest of its top card, in covered cards
const OUTLINE = 4; // the pixels that the piles keep free for a mark

const byId = (id) => document.getElementById(id);
const isPile = (place) => PILES.includes(place);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** The position before each move and after the last. They share the piles that a move leaves alone. */
function positionsOf(game, moves) {
  const places = {};
  for (const [place, names] of Object.entries(game.places)) {
    places[place] = names.map((name, height) => ({ id: `${place}:${height}`, name, seen: height >= (game.unseen[place - 1] ?? 0) }));
  }
  const positions = [{ places, reshuffles: game.reshuffles }];
  for (const move of moves) positions.push(after(positions.at(-1), move));
  return positions;
}

function after(position, move) {
  const places = { ...position.places };
  const turned = (cards) => cards.map((card, height) => (height < cards.length - 1 ? card : { ...card, seen: true }));
  if (move === RESHUFFLE) {
    for (const pile of PILES) places[pile] = turned([...places[pile].slice(1), ...places[pile].slice(0, 1)]);
    return { places, reshuffles: position.reshuffles - 1 };
  }
  const [source, target] = move.split("-");
  places[target] = [...places[target], places[source].at(-1)];
  places[source] = turned(places[source].slice(0, -1));
  return { places, reshuffles: position.reshuffles };
}

/** Shares the height between the two rows of piles once for a whole game, so that only a pile that needs more moves them. */
function fitRows(positions) {
  const rows = [PILES.slice(0, PILES_PER_ROW), PILES.slice(PILES_PER_ROW)].map((piles) => {
    const tallestIn = ({ places }) => Math.max(...piles.map((pile) => places[pile].length));
    const tallest = positions.reduce((most, position) => Math.max(most, tallestIn(position)), 0);
    return `minmax(min-content, ${tallest + ROW_EXTRA}fr)`;
  });
  byId("piles").style.setProperty("--rows", rows.join(" "));
}

/** The ids of the cards that the reason for a loss names, by which the marks follow them from move to move. */
function namedIn(game) {
  const { places } = game.lines[0].positions[game.review?.firstLost ?? 0];
  return game.named.map(([pile, height]) => places[pile][height].id);
}

function drawCard({ id, name, seen }, peeking, named) {
  const shown = seen || peeking || named.includes(id); // the reason gives a named card away
  const face = element("div", `card suit-${name[1]}`, shown ? withSymbols(name) : "??");
  face.classList.toggle("unseen", !seen);
  face.classList.toggle("named", named.includes(id));
  face.dataset.card = shown ? name : "??";
  return face;
}

function drawPlace(name, cards, move, peeking, named) {
  const faces = (isPile(name) ? cards : cards.slice(-1)).map((card) => drawCard(card, peeking, named));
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

/** Marks the cards of `move`, which is still to be played. */
function drawBoard({ places }, move, peeking, named) {
  for (const name of [...FOUNDATIONS, ...PILES]) {
    const [old, fresh] = [byId(`place-${name}`), drawPlace(name, places[name], move, peeking, named)];
    if (!old) byId(isPile(name) ? "piles" : "foundations").append(fresh);
    else if (!old.isEqualNode(fresh)) old.replaceWith(fresh);
  }
  byId("legend").style.visibility = named.length ? "" : "hidden";
}

/** Scrolls the piles, and never the page, to the cards of the move. The one to move wins if both do not fit. */
function revealMove() {
  const piles = byId("piles");
  const frame = piles.getBoundingClientRect();
  piles.scrollTop = 0;
  for (const card of [piles.querySelector(".target"), piles.querySelector(".next")].filter(Boolean)) {
    const { top, bottom } = card.getBoundingClientRect();
    const margin = card.parentNode.firstChild.offsetHeight; // clears the pile's number above, and the fade below
    piles.scrollTop += Math.max(0, bottom + margin - frame.bottom) + Math.min(0, top - margin - frame.top);
  }
}

/** Phones hide their scroll bars, so a pile that is cut off must not look complete. */
function fadePiles() {
  const piles = byId("piles");
  piles.classList.toggle("more", piles.scrollHeight - piles.scrollTop > piles.clientHeight + OUTLINE);
  const { top } = piles.getBoundingClientRect();
  for (const place of piles.children) place.classList.toggle("cut", place.getBoundingClientRect().top < top - OUTLINE);
}
