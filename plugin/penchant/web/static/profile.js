// Once a typed term has been taken, the field is ready for the next.
const typed = document.getElementById("typed");
addEventListener("swapped", ({ target }) => {
  if (target.id === "corrections" && typed.contains(document.activeElement)) typed.reset();
});
