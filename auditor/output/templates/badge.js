
// A badge is pasted elsewhere, so its Markdown needs the site's address, which only the reader's browser knows.
const badgeMarkdown = document.getElementById("badge");
if (badgeMarkdown && location.protocol.startsWith("http")) {
  const here = location.origin + location.pathname.replace(/[^/]*$/, "").replaceAll("(", "%28").replaceAll(")", "%29");
  badgeMarkdown.textContent = badgeMarkdown.textContent.replaceAll("](", () => `](${here}`);
}
