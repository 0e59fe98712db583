// The address's fragment holds all that the user has chosen, so that a reload, a link and the back button keep it.
//
//   job, task, instance    the job that is open, and whose output is shown
//   queue, span            the queue that is open, and how many seconds of its history
//   q, state               the search
//   before                 for each page of jobs after the first, the id that it begins below

/** @type {() => URLSearchParams} */
const address = () => new URLSearchParams(location.hash.slice(1));

/** @type {(key: string) => string} */
const chosen = (key) => address().get(key) ?? '';

/** The present fragment with these changes. An empty value removes its key. @type {(changes: Record<string, any>) => string} */
function addressWith(changes) {
  const next = address();
  for (const [key, value] of Object.entries(changes)) value === '' ? next.delete(key) : next.set(key, value);
  return `#${next}`;
}

/** @type {(id: number | string) => string} */
const jobAddress = (id) => addressWith({job: id, task: '', instance: ''});

/** @type {(name: string) => Node} */
const queueLink = (name) => element('a', [name], {'href': `#${new URLSearchParams({queue: name})}`, 'data-opens': 'queue'});
