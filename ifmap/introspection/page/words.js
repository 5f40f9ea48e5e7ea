// Numbers and times as the page writes them.

/** @param {number} count */
export const grouped = count => count.toLocaleString('en');

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) => `${grouped(count)} ${count === 1 ? one : many}`;

/** @param {number} seconds */
export function spanOfTime(seconds) {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86_400)} days`;
}

/** @param {string} time As the client gives it, in UTC. */
export const timeOfDay = time => time.slice(11, 19);

/** @param {string} time */
export const dateAndTime = time => `${time.slice(0, 10)} ${timeOfDay(time)} UTC`;
