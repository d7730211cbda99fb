// Bounded waiting.

/**
 * Wait for `promise`, but no longer than `ms`.
 * @param {number} ms @param {unknown} promise @returns {Promise<void>}
 */
export function within(ms, promise) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    Promise.allSettled([promise]).then(() => resolve(clearTimeout(timer)));
  });
}
