/* global document, addEventListener, matchMedia, getSelection */
// The theme switch and the Copy buttons.
const THEME = 'hermes-check-theme';

/** A CI server may show the page in a sandbox, where touching the storage throws. The theme then lasts for one visit. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const current = dataset.theme ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
  dataset.theme = current === 'dark' ? 'light' : 'dark';
  withStorage((storage) => storage.setItem(THEME, dataset.theme));
}

/** A page that comes over plain HTTP has no clipboard, so the text is selected as well. */
async function copy(button) {
  const lines = button.previousElementSibling;
  getSelection().selectAllChildren(lines);
  try {
    await navigator.clipboard.writeText(lines.textContent);
    button.textContent = 'Copied';
  } catch {
    button.textContent = 'Selected';
  }
  setTimeout(() => (button.textContent = 'Copy'), 2000);
}

const chosenTheme = withStorage((storage) => storage.getItem(THEME));
if (chosenTheme) document.documentElement.dataset.theme = chosenTheme;
addEventListener('click', ({ target }) => {
  if (target.id === 'theme') switchTheme();
  if (target.matches('.copy')) copy(target);
});
