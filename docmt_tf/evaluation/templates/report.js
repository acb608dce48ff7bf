// Shows one document at a time. The address names it, so links and the back button work.
// Without scripts the page shows all documents, and its links still lead to their sentences.
"use strict";

const reader = document.getElementById("reader");
const articles = [...reader.querySelectorAll("article")];
const chooser = document.getElementById("document");
const previous = document.getElementById("previous");
const next = document.getElementById("next");
const onlyDifferences = document.getElementById("only-differences");

function show(index) {
  articles.forEach((article, other) => (article.hidden = other !== index));
  chooser.selectedIndex = index;
  previous.disabled = index === 0;
  next.disabled = index === articles.length - 1;
}

function followAddress() {
  const target = document.getElementById(location.hash.slice(1));
  const article = target?.closest("article");
  if (article) {
    show(articles.indexOf(article));
    target.scrollIntoView();
  } else if (!location.hash) {
    show(0);
  }
}

function goTo(index) {
  location.hash = articles[index].id;
}

function filter() {
  reader.classList.toggle("only-differences", onlyDifferences.checked);
}

chooser.addEventListener("change", () => goTo(chooser.selectedIndex));
previous.addEventListener("click", () => goTo(chooser.selectedIndex - 1));
next.addEventListener("click", () => goTo(chooser.selectedIndex + 1));
onlyDifferences.addEventListener("change", filter);
window.addEventListener("hashchange", followAddress);

reader.querySelector("nav").hidden = false;
show(0);
filter();
followAddress();
