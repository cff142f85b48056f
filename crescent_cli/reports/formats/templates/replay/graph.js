// ---- A review's graph: the chance of winning after each number of moves

const percent = (share) => `${100 * share}%`;
const graphMoves = (game) => Math.max(1, ...game.lines.map((line) => line.moves.length));

function chanceInWords(chance) {
  if (chance > 0 && chance < 0.01) return "<1%";
  return chance > 0.99 && chance < 1 ? ">99%" : `${Math.round(100 * chance)}%`;
}

/** The engine's estimate may stay high after the loss, so a proof overrules it. */
const isProvedLost = (game, line, played) => line === game.lines[0] && played >= (game.review.firstLost ?? Infinity);
const isProvedWinnable = (game, line, played) => line !== game.lines[0] || played <= (game.review.lastWinnable ?? -1);
const chanceAt = (game, line, played) => (isProvedLost(game, line, played) ? 0 : line.chances[played]);

function drawGraph(game, shown) {
  const { lastWinnable, firstLost, losingMove, undecided } = game.review;
  const total = graphMoves(game);
  const band = (className, from, to, label) => {
    const made = element("div", className, element("span", "", label));
    Object.assign(made.style, { left: percent(from / total), width: percent((to - from) / total) });
    return made;
  };
  const curves = game.lines.map((line, index) => {
    const points = line.chances.map((_, played) => `${played},${1 - chanceAt(game, line, played)}`).slice(index ? lastWinnable : 0);
    return `<polyline class="${index ? "better" : "played"} ${line === shown ? "shown" : ""}" points="${points.join(" ")}"/>`;
  });
  const graph = byId("graph");
  graph.innerHTML = `<svg viewBox="0 0 ${total} 1" preserveAspectRatio="none">${curves.join("")}</svg>`;
  const end = game.lines[0].moves.length;
  if (firstLost !== null) graph.prepend(band("lost", firstLost, end, "proved lost"));
  if (undecided) graph.prepend(band("undecided", Math.max(0, undecided[0] - 1), Math.min(end, undecided[1] + 1), "undecided"));
  if (losingMove) graph.append(band("losing", losingMove - 1, losingMove, ""));
  graph.append(element("span", "top", "100%"), element("span", "bottom", "0%"), element("div", "cursor"));
}

function drawCursor(game, line, played) {
  const [chance, lost] = [chanceAt(game, line, played), isProvedLost(game, line, played)];
  Object.assign(byId("graph").querySelector(".cursor").style, {
    left: percent(played / graphMoves(game)),
    top: percent(1 - chance),
  });
  byId("proved").textContent = lost ? "Proved lost" : isProvedWinnable(game, line, played) ? "Proved winnable" : "Undecided";
  byId("chance").textContent = lost ? "" : `Engine's chance: ${chanceInWords(chance)}`;
}

function moveUnderPointer(game, event) {
  const { left, width } = byId("graph").getBoundingClientRect();
  return Math.round(((event.clientX - left) / width) * graphMoves(game));
}
