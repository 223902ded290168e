
"use strict";

// Names are matched by their letters and digits alone, so that "llama 3.1" finds Meta-Llama-3_1.
const squashed = (text) => text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

function nameTest(query) {
  const words = query.split(/\s+/).map(squashed).filter(Boolean);
  return (name) => (words.length ? words.every((word) => squashed(name).includes(word)) : name.includes(query));
}

// A number is a rank, if there is such a rank.
function rankIn(query, models) {
  const rank = /^[#=]?\d[\d,]*$/.test(query) ? Number(query.replace(/\D/g, "")) : 0;
  return rank <= models ? rank : 0;
}

for (const box of document.querySelectorAll(".searchable")) {
  const form = box.querySelector("form");
  const rest = box.querySelector(".rest");
  const rows = [...box.querySelectorAll("tr[data-model]")];
  let listed = Number(box.dataset.listed);

  const filter = () => {
    const query = form.elements.text.value.trim();
    const onlyBest = form.elements.best?.checked;
    const [rank, named] = [rankIn(query, rows.length), nameTest(query)];
    const found = ({ model, ranks }) => (rank ? model === query || ranks.split(" ").includes(`${rank}`) : named(model));
    const searching = Boolean(query || onlyBest);
    rows.forEach((row, place) => {
      row.hidden = searching ? !found(row.dataset) || (onlyBest && !("best" in row.dataset)) : place >= listed;
    });
    for (const tier of box.querySelectorAll("tbody")) tier.hidden = !tier.querySelector("[data-model]:not([hidden])");
    const shown = rows.filter((row) => !row.hidden).length;
    form.querySelector("output").value = searching || shown < rows.length ? `${shown} of ${rows.length} shown` : "";
    if (rest) {
      rest.hidden = searching;
      rest.textContent = listed < rows.length ? rest.dataset.all : rest.dataset.top;
    }
  };

  rest?.addEventListener("click", () => {
    listed = listed < rows.length ? rows.length : Number(box.dataset.listed);
    filter();
    if (listed < rows.length) rest.scrollIntoView({ block: "nearest" });
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", filter);
  addEventListener("pageshow", filter);
  form.hidden = false;
  filter();
}
