// The state of one batch's review in this tab. It survives navigation and a reload.
//
// An answer shows the next document at once, and is sent in the background. If that fails, its document comes back.

import { createIdempotencyKey, get, post } from "./api.js";
import { requireChosen, toTarget } from "./domains.js";
import { requestUndo } from "./editing.js";
import { formatError, t } from "./language.js";
import { notify } from "./notices.js";
import { poll, serverState, waitUntilRebuilt } from "./state.js";
import { update } from "./view.js";

// The current document, and those whose analyses are prefetched.
const PIPELINE_LENGTH = 4;
// The length of the server's queue that is requested, besides the results that this tab would leave out.
const QUEUE_LENGTH = 10;

const sessions = new Map();

// An analysis names the domains of its library, so it is valid while those stay.
const getDomainsKey = () => JSON.stringify(serverState.library?.domains.map(({ domain }) => domain));

class ReviewSession {
  // These fields are stored. `pipeline` and `skipped` hold result IDs, and the first of `pipeline` is on display.
  pipeline = [];
  skipped = [];
  answers = [];
  undoneResult = null;

  #storageKey;
  #analyses = new Map();
  #removed = [];
  #lastSave = Promise.resolve();

  constructor(storageKey) {
    this.#storageKey = storageKey;
    Object.assign(this, JSON.parse(sessionStorage.getItem(storageKey)));
    this.answers.filter(({ isSaved }) => !isSaved).forEach((answer) => this.#saveAnswer(answer));
  }

  #change(fields) {
    Object.assign(this, fields);
    sessionStorage.setItem(this.#storageKey, JSON.stringify(this));
    update();
  }

  // Changes whenever the server's queue may offer more than it did.
  getQueueKey() {
    return [this.#removed.length, this.skipped.length].join();
  }

  // The server's queue may list a result that is unsaved at the time of the request, or that leaves the pipeline later.
  async fetchQueue(batchId) {
    const unsaved = this.answers.filter(({ isSaved }) => !isSaved).map(({ result }) => result);
    const [removedCount, limit] = [this.#removed.length, QUEUE_LENGTH + this.skipped.length + unsaved.length];
    const resultIds = await get(`batches/${batchId}/review`, { limit });
    return { resultIds: resultIds.filter((resultId) => !unsaved.includes(resultId)), removedCount };
  }

  fillPipeline({ resultIds, removedCount }) {
    const excluded = new Set([...this.pipeline, ...this.skipped, ...this.#removed.slice(removedCount)]);
    const added = resultIds.filter((resultId) => !excluded.has(resultId));
    if (added.length > 0 && this.pipeline.length < PIPELINE_LENGTH)
      this.#change({ pipeline: [...this.pipeline, ...added].slice(0, PIPELINE_LENGTH) });
  }

  async #fetchAnalysis(resultId) {
    // Until the rebuild, the library in use has learned the undone answer.
    if (resultId === this.undoneResult) await waitUntilRebuilt();
    return { result: resultId, domainsKey: getDomainsKey(), ...(await get(`results/${resultId}/analysis`)) };
  }

  // The analysis stays the same while its document is on display, and when that comes back after an undo.
  async loadAnalysis(resultId) {
    if (this.#analyses.get(resultId)?.domainsKey !== getDomainsKey())
      this.#analyses.set(resultId, await this.#fetchAnalysis(resultId));
    return this.#analyses.get(resultId);
  }

  prefetchAnalyses() {
    const prefetch = async (resultId) => {
      const analysis = await this.#fetchAnalysis(resultId);
      if (this.pipeline.indexOf(resultId) > 0) this.#analyses.set(resultId, analysis);
    };
    return Promise.allSettled(this.pipeline.slice(1).map(prefetch));
  }

  // Moves on from a result, such as one that was deleted or answered elsewhere.
  advance(resultId, fields) {
    this.#removed.push(resultId);
    this.#change({ pipeline: this.pipeline.filter((other) => other !== resultId), ...fields });
  }

  skip(resultId) {
    this.advance(resultId, { skipped: [...this.skipped, resultId] });
  }

  restoreSkipped() {
    this.#change({ skipped: [] });
  }

  submitAnswer({ result, id, domain: verdict }, choice) {
    const answer = { result, id, choice, agrees: choice.domain === verdict, idempotencyKey: createIdempotencyKey() };
    this.advance(result, { answers: [...this.answers, answer] });
    this.#saveAnswer(answer);
  }

  #saveAnswer(answer) {
    const { result, id, choice, idempotencyKey } = answer;
    this.#lastSave = this.#lastSave.then(async () => {
      try {
        const { step, action } = await post(
          `results/${result}/correction`,
          toTarget(choice.domain),
          requireChosen(choice),
          idempotencyKey,
        );
        Object.assign(answer, { isSaved: true, step: action ? step : null });
        this.#change();
      } catch (error) {
        notify(t("answerNotSaved", id, formatError(error)), "bad");
        this.#revertAnswer(answer);
      }
      poll();
    });
  }

  #revertAnswer(answer, fields) {
    const answers = this.answers.filter((other) => other !== answer);
    this.#change({ pipeline: [...new Set([answer.result, ...this.pipeline])], answers, ...fields });
  }

  async undoLastAnswer() {
    const answer = this.answers.at(-1);
    await this.#lastSave;
    if (!answer.isSaved) return;
    // The step is unknown if it was undone or cleared in the history.
    if (answer.step !== null)
      await requestUndo(answer.step).catch((error) => error.error_code === "unknown_step" || Promise.reject(error));
    this.#revertAnswer(answer, { undoneResult: answer.result });
    poll();
  }
}

// The creation time tells apart the batches of different data directories.
export function getReviewSession({ batch, created }) {
  const storageKey = `review ${batch} ${created}`;
  if (!sessions.has(storageKey)) sessions.set(storageKey, new ReviewSession(storageKey));
  return sessions.get(storageKey);
}
