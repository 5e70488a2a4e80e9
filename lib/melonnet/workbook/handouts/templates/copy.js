// Chromium ends each MathML symbol with a line break, even one that is not selected.
// Hiding the symbols for the moment of the copy leaves each formula's line of text.
addEventListener("copy", () => {
  const place = scrollY;
  document.body.classList.add("copying");
  requestAnimationFrame(() => {
    document.body.classList.remove("copying");
    scrollTo(scrollX, place);
  });
});
