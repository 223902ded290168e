
// Filtering the items. Without this script all of them show.
for (const box of document.querySelectorAll(".side-by-side")) {
  const form = box.querySelector("form");
  const items = [...box.querySelectorAll("article")].map((card) => ({ card, text: card.textContent.toLowerCase() }));

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    const wanted = form.elements.text.value.trim().toLowerCase();
    const kind = form.elements.kind.value;
    for (const { card, text } of items) {
      card.hidden = !text.includes(wanted) || (kind !== "" && card.dataset.kind !== kind);
    }
    form.querySelector("output").value = `${items.filter(({ card }) => !card.hidden).length} of ${items.length} items`;
  });
  form.hidden = false;
}
