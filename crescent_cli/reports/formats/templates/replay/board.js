// ---- The positions of a game, and drawing one of them

const PILES = Array.from({ length: 16 }, (_, index) => String(index + 1));
const FOUNDATIONS = ["up", "down"].flatMap((way) => [..."CDHS"].map((suit) => way + suit));
const RESHUFFLE = "reshuffle";
const PILES_PER_ROW = 8;
const ROW_EXTRA = 2.5; // a pile's label and the rest of its top card, in covered cards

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
    places[place] = names.map((name, height) => ({ name, seen: height >= (game.unseen[place - 1] ?? 0) }));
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

/** Shares the height between the two rows of piles once for a whole game, so that nothing jumps. */
function fitRows(positions) {
  const rows = [PILES.slice(0, PILES_PER_ROW), PILES.slice(PILES_PER_ROW)].map((piles) => {
    const tallestIn = ({ places }) => Math.max(...piles.map((pile) => places[pile].length));
    const tallest = positions.reduce((most, position) => Math.max(most, tallestIn(position)), 0);
    return `minmax(var(--lowest-row), ${tallest + ROW_EXTRA}fr)`;
  });
  byId("piles").style.setProperty("--rows", rows.join(" "));
}

function drawCard({ name, seen }, peeking) {
  const face = element("div", `card suit-${name[1]}`, seen || peeking ? withSymbols(name) : "??");
  face.classList.toggle("unseen", !seen);
  face.dataset.card = seen || peeking ? name : "??";
  return face;
}

function drawPlace(name, cards, move, peeking) {
  const faces = (isPile(name) ? cards : cards.slice(-1)).map((card) => drawCard(card, peeking));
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
function drawBoard({ places }, move, peeking) {
  for (const name of [...FOUNDATIONS, ...PILES]) {
    const [old, fresh] = [byId(`place-${name}`), drawPlace(name, places[name], move, peeking)];
    if (!old) byId(isPile(name) ? "piles" : "foundations").append(fresh);
    else if (!old.isEqualNode(fresh)) old.replaceWith(fresh);
  }
}
