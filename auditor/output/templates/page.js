
// Sorting and filtering. Without this script the tables are whole, and in the order of the ranks.
for (const box of document.querySelectorAll(".sortable")) {
  const form = box.querySelector("form");
  const body = box.querySelector("tbody");
  const headers = [...box.querySelectorAll("thead th")];
  const rows = [...body.rows];

  headers.forEach((header, column) => {
    const button = document.createElement("button");
    button.type = "button";
    button.append(...header.childNodes);
    header.append(button);
    button.addEventListener("click", () => {
      const way = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", way > 0 ? "ascending" : "descending");
      const key = (row) => {
        const cell = row.cells[column];
        return "sort" in cell.dataset ? Number(cell.dataset.sort) : cell.textContent.toLowerCase();
      };
      body.append(...[...rows].sort((a, b) => way * ((key(a) > key(b)) - (key(a) < key(b)))));
    });
  });

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    const text = form.elements.text.value.trim().toLowerCase();
    const verdict = form.elements.verdict.value;
    for (const row of rows) {
      const named = [row.dataset.a, row.dataset.b].some((name) => name.toLowerCase().includes(text));
      row.hidden = !named || (verdict !== "" && row.dataset.verdict !== verdict);
    }
    form.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} pairs`;
  });
  form.hidden = false;
}
