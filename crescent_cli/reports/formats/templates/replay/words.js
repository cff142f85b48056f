// ---- Moves and positions in words

// The selector keeps phones from drawing a suit as an emoji.
const SYMBOLS = { C: "\u2663\ufe0e", D: "\u2666\ufe0e", H: "\u2665\ufe0e", S: "\u2660\ufe0e" };

const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const withSymbols = (text) =>
  text.replace(/\b([2-9ATJQK])([CDHS])\b/g, (_, rank, suit) => rank.replace("T", "10") + SYMBOLS[suit]);
const shortPlaceName = (place) => (isPile(place) ? `pile\u00a0${place}` : place.slice(0, -1));
const placeName = (place) => (isPile(place) ? shortPlaceName(place) : `the ${shortPlaceName(place)} foundation`);

function topCard({ places }, place, className = "") {
  const { name } = places[place].at(-1);
  return element("b", `suit-${name[1]} ${className}`, withSymbols(name));
}

/** What to do with real cards, as the parts of a sentence. */
function instruction(position, move) {
  if (move === RESHUFFLE) return [element("b", "", "Reshuffle:"), " move each pile's bottom card to the top of that pile."];
  const [source, target] = move.split("-");
  const verb = isPile(source) ? "Move" : isPile(target) ? "Take back" : "Transfer";
  return [
    `${verb} `,
    topCard(position, source, "moving"),
    ` from ${placeName(source)} onto `,
    topCard(position, target, "landing"),
    ` on ${placeName(target)}.`,
  ];
}

/** The same as the cells of a row in the list. */
function listCells(position, move) {
  if (move === RESHUFFLE) return [element("span", "wide", "Reshuffle: each bottom card to the top")];
  const [source, target] = move.split("-");
  return [
    topCard(position, source),
    element("span", "", `${shortPlaceName(source)} \u2192 ${shortPlaceName(target)}`),
    element("span", "", "on ", topCard(position, target)),
  ];
}

function whatIsLeft({ places, reshuffles }) {
  const cards = PILES.reduce((sum, pile) => sum + places[pile].length, 0);
  return `${counted(cards, "card")}, ${counted(reshuffles, "reshuffle")} left`;
}
