// ---- Another game

async function deal(event) {
  event.preventDefault();
  const reply = await post("new", byId("deal").value);
  setText("deal-problem", reply ? (reply.problem ?? "") : GONE);
  if (reply && !reply.problem) {
    byId("deal").value = "";
    byId("new").close();
  }
}

const TYPING_PAUSE = 200; // milliseconds
let typingTimer;

async function openOwnBoard() {
  byId("new").close();
  fillOwnBoard(await post("board"));
  byId("own").showModal();
}

function fillOwnBoard(reply) {
  if (reply) byId("typed").value = reply.board.text;
  drawFindings(reply);
}

function checkSoon() {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(async () => drawFindings(await post("board/check", byId("typed").value)), TYPING_PAUSE);
}

async function copyTheTable() {
  if (!byId("typed").value.trim() || confirm("Replace what you have typed?")) fillOwnBoard(await post("board/copy"));
}

async function playOwnBoard() {
  clearTimeout(typingTimer);
  const reply = await post("board/play", byId("typed").value);
  drawFindings(reply);
  if (reply?.board.isWhole) byId("own").close();
}

function drawFindings(reply) {
  const { text, message, isWhole, missing, surplus } = reply?.board ?? { text: GONE, message: GONE, missing: [], surplus: [] };
  const card = (name) => element("b", `suit-${name[1]}`, `${withSymbols(name)} `);
  const rows = surplus.map(({ name, copies, piles }) => {
    const times = copies === 3 ? "three" : copies;
    return element("p", "surplus", card(name), `is there ${times} times. `, ...piles.map((pile) => pileButton(pile, name)));
  });
  if (missing.length) rows.unshift(element("p", "missing", "Missing: ", ...missing.map(card)));
  byId("findings").className = isWhole ? "good" : "bad";
  byId("findings").replaceChildren(...(text.trim() ? [...rows, element("p", "", message)] : []));
  byId("play-own").ariaDisabled = !isWhole;
}

/** It selects the card in that pile's line, or the whole line if the card is spelled another way there. */
function pileButton({ pile, line: number }, name) {
  if (!number) return `Pile ${pile}. `;
  const button = element("button", "", `Pile ${pile}`);
  button.onclick = () => {
    const box = byId("typed");
    const lines = box.value.split("\n");
    const line = lines[number - 1] ?? "";
    const start = lines.slice(0, number - 1).reduce((sum, each) => sum + each.length + 1, 0);
    const at = line.toUpperCase().indexOf(name);
    box.focus();
    if (at < 0) box.setSelectionRange(start, start + line.length);
    else box.setSelectionRange(start + at, start + at + name.length);
    box.scrollTop = (box.scrollHeight * (number - 0.5)) / lines.length - box.clientHeight / 2;
  };
  return button;
}

// ---- The guide

async function openGuide() {
  byId("guide").showModal();
  if (byId("guide-text").children.length) return;
  const response = await fetch("guide").catch(() => undefined);
  if (response?.ok) byId("guide-text").innerHTML = await response.text(); // the manual's page, with nobody else's text
  else byId("guide-text").textContent = GONE;
}
