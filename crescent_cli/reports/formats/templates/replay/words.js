// ---- Moves and positions in words

const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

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
