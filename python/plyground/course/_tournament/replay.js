// Steps through the games that _replay.py has put in the page. "#2" in the address is game 2.
"use strict";

const element = (id) => document.getElementById(id);
const { games, board } = JSON.parse(element("data").textContent);
const [choice, slider] = [element("game"), element("ply")];
element("board").innerHTML = board || "<pre></pre>";
const places = [...document.querySelectorAll("#board use")];

function drawPieces(frames) {
  const pieces = places.map(() => 0);
  for (const [, , , ...changes] of frames) {
    for (let at = 0; at < changes.length; at += 2) pieces[changes[at]] = changes[at + 1];
  }
  places.forEach((place, cell) => {
    if (pieces[cell]) place.setAttribute("href", `#piece${pieces[cell]}`);
    else place.removeAttribute("href");
  });
  const [played, ring] = [places[frames.at(-1)[2]], element("played")];
  ring.setAttribute("visibility", played ? "visible" : "hidden");
  for (const axis of played ? "xy" : "") ring.setAttribute(`c${axis}`, played.getAttribute(axis));
}

function show(wanted) {
  const { frames } = games[choice.selectedIndex];
  const last = frames.length - 1;
  const ply = Math.max(0, Math.min(wanted, last));
  const [move, status, text] = frames[ply];
  slider.max = last;
  slider.value = ply;
  element("status").textContent = `${ply ? `Move ${ply} of ${last}: ${move}` : "Start"}. ${status}`;
  if (board) drawPieces(frames.slice(0, ply + 1));
  else element("board").firstChild.textContent = text;
}

function openAddressedGame() {
  const index = Number(location.hash.slice(1)) - 1;
  choice.selectedIndex = games[index] ? index : 0;
  show(Infinity);
}

const steps = { first: -Infinity, back: -1, next: 1, last: Infinity };
const keys = { Home: "first", ArrowLeft: "back", ArrowRight: "next", End: "last" };
const step = (name) => show(Number(slider.value) + steps[name]);

for (const game of games) choice.add(new Option(game.caption));
for (const name in steps) element(name).onclick = () => step(name);
slider.oninput = () => show(Number(slider.value));
choice.onchange = () => show(Infinity);
document.onkeydown = (event) => {
  if (!keys[event.key] || event.altKey || event.metaKey || event.target === choice) return;
  event.preventDefault();
  step(keys[event.key]);
};
window.onhashchange = openAddressedGame;
openAddressedGame();
