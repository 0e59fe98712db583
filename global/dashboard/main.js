// This script ties the page's controls to the address, and the address to what is shown.

/** The address that the page last followed. */
let followed = new URLSearchParams();

/** The part that the link opens which was last clicked, until the address is followed. */
let clicked = '';

/** @type {(id: string) => void} */
function reveal(id) {
  getSelection().removeAllRanges();
  part(`${id}-title`).focus({preventScroll: true});
  part(`${id}-title`).parentNode.parentNode.scrollIntoView();
}

/**
 * Moves the focus to what has opened, or back to the link of what has closed.
 * @type {(before: URLSearchParams, hasChanged: (key: string) => boolean) => void}
 */
function moveFocus(before, hasChanged) {
  const opened = clicked || ['job', 'queue'].find((key) => hasChanged(key) && chosen(key) !== '');
  clicked = '';
  if (opened) return reveal(opened);
  if (part('search').contains(document.activeElement)) {
    if (hasChanged('state') && chosen('queue') !== '') part('jobs-title').scrollIntoView();
    return;
  }
  if (['before', 'q', 'state'].some(hasChanged)) return reveal('jobs');
  const closed = ['queue', 'job'].find(hasChanged);
  if (!closed) return;
  const link = [...part(`${closed}s`).querySelectorAll('a')].find((each) => each.textContent === before.get(closed));
  link?.checkVisibility() ? link.focus() : reveal('jobs');
}

/** Shows what the address names. @type {() => void} */
function followAddress() {
  const before = followed;
  followed = address();
  /** @type {(key: string) => boolean} */
  const hasChanged = (key) => (before.get(key) ?? '') !== chosen(key);
  part('job').hidden = chosen('job') === '';
  part('queue').hidden = chosen('queue') === '';
  part('overview').hidden = ['queue', 'q', 'state', 'before'].some(chosen);
  part('close-job').href = jobAddress('');
  if (hasChanged('q') && part('words').value.trim() !== chosen('q')) part('words').value = chosen('q');
  part('state').value = chosenState();
  part('span').value = chosenSpan();
  if (hasChanged('job')) clearJob(`Job ${chosen('job')}`);
  if (hasChanged('task') || hasChanged('instance')) pickedStream = '';
  if (hasChanged('queue')) {
    part('queue-title').textContent = `Queue ${chosen('queue')}`;
    part('queue-body').hidden = true;
  }
  moveFocus(before, hasChanged);
  document.title = [chosen('job') && `Job ${chosen('job')}`, chosen('queue'), 'fedsched'].filter(Boolean).join(' · ');
  for (const refresh of [refreshJobs, refreshJob, refreshOutput, refreshQueue, refreshLoad]) refresh();
}

const refreshFederation = repeating(2000, async (isCurrent) => {
  const [identity, status] = await inContact(() => Promise.all([caller ?? get('identity'), get('status', {limit: 0})]));
  if (!isCurrent()) return;
  const isFirst = federation === null;
  [caller, federation] = [identity, status];
  part('content').hidden = false;
  showSession();
  showOverview();
  showJobs();
  showJob();
  if (isFirst) followAddress();
});

/** @type {() => void} */
function navigate() {
  if (address().has('token')) {
    const token = chosen('token');
    history.replaceState(null, '', addressWith({token: ''}));  // so that the browser's history does not keep it
    signIn(token);
  }
  showSession();
  federation ? followAddress() : refreshFederation();
}

/** Typing replaces the last search in the browser's history. @type {(event: Event) => void} */
function search(event) {
  event.preventDefault();
  const q = part('words').value.trim();
  const next = addressWith({q, state: part('state').value, queue: q ? '' : chosen('queue'), before: '', job: '', task: '', instance: ''});
  event.type === 'input' && chosen('q') !== '' ? location.replace(next) : location.assign(next);
}

/** @type {(event: Event) => void} */
function chooseOutput(event) {
  event.preventDefault();
  if (event.target === part('task')) part('instance').value = 0;
  if (part('instance').reportValidity()) location.replace(addressWith({task: part('task').value, instance: part('instance').valueAsNumber}));
}

let typingPause = 0;
part('words').addEventListener('input', (event) => {
  clearTimeout(typingPause);
  typingPause = setTimeout(() => part('words').value.trim() !== chosen('q') && search(event), 300);
});
part('search').addEventListener('submit', search);
part('state').addEventListener('change', search);
part('span').addEventListener('change', () => location.assign(addressWith({span: part('span').value})));
part('output-choice').addEventListener('submit', chooseOutput);
part('task').addEventListener('change', chooseOutput);
part('instance').addEventListener('change', chooseOutput);
part('stream').addEventListener('change', () => {
  pickedStream = part('stream').value;
  refreshOutput();
});
part('log').addEventListener('scroll', noteScroll);
part('content').addEventListener('click', (event) => {
  const link = event.target.closest('a[data-opens]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (link.hash === location.hash) setTimeout(reveal, 0, link.dataset.opens);
  else clicked = link.dataset.opens;
});
part('cancel').addEventListener('click', cancelJob);
part('sign-out').addEventListener('click', () => signOut(''));
part('login').addEventListener('submit', (event) => {
  event.preventDefault();
  signIn(part('token').value.trim());
  navigate();
});
addEventListener('hashchange', navigate);
setInterval(showContact, 500);
navigate();
