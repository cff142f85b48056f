// ---- What is shown: a game, one of its lines (as played, or a review's or a baseline's), and a number of moves played

const PAGE = 10;
// Browsers ignore or refuse more than about 100 changes of the address in 10 s, which a held key exceeds.
const ADDRESS = { burst: 60, period: 10_000, delay: 300 };
// A window this low has no room for the graph as well as the cards.
const LOW_WINDOW = matchMedia("screen and (max-height: 30rem), screen and (max-height: 44rem) and (max-width: 40rem)");
const SIDEWAYS = matchMedia("screen and (orientation: landscape)");
// The reason has a column of its own here.
const WIDE_WINDOW = matchMedia("screen and (orientation: landscape) and (min-width: 66rem)");

const games = JSON.parse(byId("games").textContent);
let game, line, played, peeking = false;
let autoplayTimer, addressTimer, recentAddresses = 0;

const isReasoning = () => document.body.matches(".reasoning");
const inBetterLine = () => line !== game.lines[0];
const isLosingMove = (number) => !inBetterLine() && number === game.review?.losingMove;
const isBetterMove = (number) => inBetterLine() && number === turningPoint() + 1;
const turningPoint = () => game.takeover?.played ?? game.review?.lastWinnable ?? 0;
const otherLine = () => (game.takeover ? "Baseline's" : "Better");
const lastSuspect = () => game.review.firstLost ?? line.moves.length;
const isSuspect = (number) => !inBetterLine() && !!game.review?.undecided && number > turningPoint() && number <= lastSuspect();
const namedAt = (played) => (inBetterLine() || played < turningPoint() ? [] : namedIn(game));

function open(gameIndex, lineIndex) {
  game = games[gameIndex] ?? games[0];
  line = game.lines[lineIndex] ?? game.lines[0];
  for (const each of game.lines) each.positions ??= positionsOf(game, each.moves);
  fitRows(game.lines.flatMap((each) => each.positions));
  byId("game").selectedIndex = games.indexOf(game);
  byId("title").textContent = byId("title").title = game.title;
  const rules = game.rules.length ? [`Rules: ${game.rules.join(", ")}.`] : [];
  const nothingToPlay = game.lines.every((each) => !each.moves.length);
  // A review's verdict, or how a game was lost, goes above the board. With no moves, the cue says it all.
  const notes = nothingToPlay ? [] : game.notes.map(withSymbols);
  byId("verdict").hidden = nothingToPlay || (!game.review && !game.takeover && line.result === "Won");
  byId("verdict").textContent = byId("verdict").hidden ? "" : notes.shift();
  byId("why").hidden = nothingToPlay || (!game.takeover && (game.review?.firstLost ?? null) === null);
  byId("note").replaceChildren(...[...notes, ...rules].map((note) => element("p", "", note)));
  byId("legend").hidden = !game.named.length;
  document.body.classList.toggle("still", nothingToPlay);
  byId("peek").hidden = !game.unseen.some(Boolean);
  byId("slider").max = line.moves.length;
  listMoves();
  byId("graph").hidden = !game.review || nothingToPlay;
  byId("review").hidden = byId("graph").hidden && !game.takeover;
  document.body.classList.toggle("reviewing", !byId("review").hidden);
  byId("switch").textContent = inBetterLine() ? "As played" : game.takeover ? "Baseline" : "Better line";
  if (game.review) openReview();
  if (game.takeover) byId("turning").textContent = "The decision";
}

function openReview() {
  const { losingMove, lastWinnable } = game.review;
  drawGraph(game, line);
  byId("turning").hidden = byId("switch").hidden = game.lines.length === 1;
  byId("turning").hidden ||= lastWinnable === game.lines[0].moves.length;
  byId("turning").textContent = losingMove ? "Losing move" : "Last known win";
}

function placeGraph() {
  if (LOW_WINDOW.matches) byId("moves").before(byId("graph"));
  else byId("review").append(byId("graph"));
}

function suspicion() {
  const [first, last] = [turningPoint() + 1, lastSuspect()];
  const moves = first === last ? "This move" : `One of moves ${first} to ${last}`;
  return `${moves} ${game.review.verdict === "thrown_away" ? "loses" : "may lose"} the game`;
}

function listMoves() {
  const list = byId("moves");
  list.replaceChildren();
  line.moves.forEach((move, index) => {
    const item = element("li", "", element("span", "", index + 1), ...listCells(line.positions[index], move));
    item.classList.toggle(RESHUFFLE, move === RESHUFFLE);
    if (isLosingMove(index + 1)) item.append(element("strong", "wide losing", "This move loses the game"));
    item.classList.toggle("suspect", isSuspect(index + 1));
    if (isSuspect(index + 1) && !isSuspect(index)) item.append(element("strong", "wide suspect", suspicion()));
    if (isBetterMove(index + 1)) item.append(element("strong", "wide better", `The ${otherLine().toLowerCase()} line starts here`));
    list.append(item);
  });
  list.append(element("li", "", element("span", ""), element("strong", "wide", line.result)));
}

function drawCue() {
  const [position, move, number] = [line.positions[played], line.moves[played], played + 1];
  const [losing, better] = [isLosingMove(number), inBetterLine() && played >= turningPoint()];
  const suspect = isSuspect(number);
  byId("cue").className = losing ? "losing" : suspect ? "suspect" : better ? "better" : played && !move ? "ended" : "";
  byId("left").textContent = whatIsLeft(position);
  if (move) {
    byId("count").textContent = losing ? `Move ${number} loses` : `Move ${number} of ${line.moves.length}`;
    if (suspect) byId("count").textContent = `Move ${number} is suspect`;
    if (better) byId("count").textContent = `${otherLine()} move ${number}`;
    byId("move").replaceChildren(...instruction(position, move));
  } else {
    byId("count").textContent = played || game.review || line.result === "Won" ? line.result : "No moves to show";
    byId("move").textContent = withSymbols(document.body.matches(".still") ? game.notes.join("\n") : line.ending);
  }
}

function drawControls(scrollList) {
  byId("slider").value = played;
  // Not `disabled`, which would take the keyboard's focus away from the button.
  for (const id of ["first", "back"]) byId(id).setAttribute("aria-disabled", played === 0);
  for (const id of ["forward", "last"]) byId(id).setAttribute("aria-disabled", played === line.moves.length);
  const list = byId("moves");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  list.children[played].setAttribute("aria-current", "step");
  if (scrollList) list.scrollTop = list.children[played].offsetTop - list.clientHeight / 3;
}

function show(wanted, scrollList = true) {
  if (isReasoning()) showReason(false);
  played = Math.max(0, Math.min(line.moves.length, wanted));
  drawPosition(line.positions[played], line.moves[played] ?? "", peeking, namedAt(played));
  drawCue();
  drawControls(scrollList);
  if (game.review) drawCursor(game, line, played);
  revealMove();
}

function revealMove() {
  byId("piles").scrollTop = 0;
  revealCards(".target", ".next", ...(isReasoning() ? [".named"] : []));
}

/** Puts the reason under the board, or back in its place. */
function showReason(wanted) {
  document.body.classList.toggle("reasoning", wanted);
  byId("why").textContent = wanted ? "Hide" : "Why?";
  byId("why").setAttribute("aria-expanded", wanted);
  if (wanted) byId("board").after(byId("note"));
  else document.querySelector("aside").prepend(byId("note"));
}

function toggleReason() {
  if (isReasoning()) return show(played);
  if (inBetterLine()) visit(games.indexOf(game), 0);
  jumpTo(game.review?.firstLost ?? turningPoint()); // the position that the reason speaks of
  showReason(true);
  if (game.review) drawPosition(line.positions[played], "", peeking, namedAt(played));
  revealMove();
}

// ---- The address: #game=2&line=better&move=17, where the move is the one to play next

function address() {
  const fields = new URLSearchParams({ game: games.indexOf(game) + 1 });
  if (inBetterLine()) fields.set("line", "better");
  fields.set("move", played + 1);
  return `${location.href.split("#")[0]}#${fields}`;
}

function writeAddress() {
  clearTimeout(addressTimer);
  const write = () => history.replaceState(null, "", address());
  if (recentAddresses >= ADDRESS.burst) {
    addressTimer = setTimeout(write, ADDRESS.delay);
  } else {
    recentAddresses++;
    setTimeout(() => recentAddresses--, ADDRESS.period);
    write();
  }
}

function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const move = parseInt(fields.get("move"));
  pause();
  clearTimeout(addressTimer);
  open(fields.get("game") - 1, fields.get("line") === "better" ? 1 : 0);
  show(Number.isNaN(move) ? openingMove() : move - 1);
}

const openingMove = () => (game.review?.verdict === "won" ? 0 : turningPoint());

// ---- Controls

function jumpTo(wanted, scrollList = true) {
  pause();
  show(wanted, scrollList);
  writeAddress();
}

/** Another game or line is a new entry in the browser's history, so that its Back returns to this one. */
function visit(gameIndex, lineIndex) {
  pause();
  history.replaceState(null, "", address());
  open(gameIndex, lineIndex);
  show(turningPoint());
  history.pushState(null, "", address());
}

function pause() {
  clearTimeout(autoplayTimer);
  autoplayTimer = undefined;
  byId("autoplay").textContent = "Play";
}

function playOn() {
  pause();
  if (played === line.moves.length) return;
  byId("autoplay").textContent = "Pause";
  autoplayTimer = setTimeout(() => {
    jumpTo(played + 1);
    playOn();
  }, 1000 * byId("speed").value);
}

function toggleAutoplay() {
  if (autoplayTimer) return pause();
  if (played === line.moves.length) jumpTo(0);
  playOn();
}

const KEYS = {
  ArrowLeft: () => jumpTo(played - 1),
  ArrowRight: () => jumpTo(played + 1),
  PageUp: () => jumpTo(played - PAGE),
  PageDown: () => jumpTo(played + PAGE),
  Home: () => jumpTo(0),
  End: () => jumpTo(Infinity),
  " ": toggleAutoplay,
};

// The keys mean the same wherever the focus is, so it is Enter that presses a button.
for (const type of ["keydown", "keyup"]) {
  document.addEventListener(type, (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || !(event.key in KEYS) || document.body.matches(".still")) return;
    event.preventDefault();
    if (type === "keydown" && !(event.repeat && event.key === " ")) KEYS[event.key]();
  });
}
byId("first").onclick = KEYS.Home;
byId("back").onclick = KEYS.ArrowLeft;
byId("forward").onclick = KEYS.ArrowRight;
byId("last").onclick = KEYS.End;
byId("autoplay").onclick = toggleAutoplay;
byId("speed").onchange = () => autoplayTimer && playOn();
byId("slider").oninput = (event) => jumpTo(Number(event.target.value));
byId("game").onchange = (event) => visit(event.target.selectedIndex, 0);
byId("switch").onclick = () => visit(games.indexOf(game), inBetterLine() ? 0 : 1);
byId("turning").onclick = () => (inBetterLine() ? visit(games.indexOf(game), 0) : jumpTo(turningPoint()));
byId("graph").onclick = (event) => jumpTo(moveUnderPointer(game, event));
byId("why").onclick = toggleReason;
byId("peek").onclick = () => {
  peeking = !peeking;
  byId("peek").setAttribute("aria-pressed", peeking);
  show(played, false);
};
// The list stays where it is, or the second click of a double click would land on another move.
byId("moves").onclick = (event) => {
  const item = event.target.closest("li");
  if (item) jumpTo([...byId("moves").children].indexOf(item), false);
};

// Paper gets what copying a game takes: the first position, and the list of all the moves.
addEventListener("beforeprint", () => {
  pause();
  drawPosition(line.positions[0], "", peeking, namedAt(0));
});
addEventListener("afterprint", () => show(played));
addEventListener("hashchange", readAddress);
addEventListener("pageshow", (event) => event.persisted && readAddress());
watchPiles(revealMove);
SIDEWAYS.addEventListener("change", () => scrollTo(0, 0));
WIDE_WINDOW.addEventListener("change", () => showReason(false));
LOW_WINDOW.addEventListener("change", placeGraph);
placeGraph();
readAddress();
