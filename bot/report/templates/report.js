const [search, errors, found] = ["search", "errors", "found"].map((id) => document.getElementById(id));
const entries = [...document.querySelectorAll(".entry")].map((element) => ({
  element,
  text: element.textContent.toLowerCase(),
}));

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const { element, text } of entries) {
    const wanted = !errors.checked || element.classList.contains("error");
    element.hidden = !(wanted && words.every((word) => text.includes(word)));
  }
  found.value = `${entries.filter(({ element }) => !element.hidden).length} of ${entries.length}`;
}

function openLinkedStep() {
  const step = document.querySelector(".entry:target");
  if (!step) return;
  step.hidden = false;
  step.open = true;
  step.scrollIntoView();
}

search.addEventListener("input", filter);
errors.addEventListener("change", filter);
addEventListener("hashchange", openLinkedStep);
addEventListener("load", openLinkedStep);
document.querySelector(".controls").hidden = false;
filter();
