const pageSize = 1000;

/** One page of a list route. */
export interface Page<T> {
  items: T[];
  next?: string | null;
}

type FetchPage<T> = (paging: { limit: number; cursor: string | undefined }) => Promise<Page<T>>;

/** A list that fetches its pages as they are needed. Each loop over it reads it afresh. */
export class List<T> implements AsyncIterable<T> {
  readonly #fetchPage: FetchPage<T>;
  readonly #limit: number;

  constructor(fetchPage: FetchPage<T>, limit = Infinity) {
    if (!(limit >= 0 && Math.floor(limit) === limit)) {
      throw new RangeError(`limit: must be a whole number from 0, not ${limit}`);
    }
    this.#fetchPage = fetchPage;
    this.#limit = limit;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<T, void, undefined> {
    let cursor: string | undefined;
    for (let left = this.#limit; left > 0;) {
      const page = await this.#fetchPage({ limit: Math.min(left, pageSize), cursor });
      yield* page.items;
      if (!page.next) {
        return;
      }
      left -= page.items.length;
      cursor = page.next;
    }
  }

  /** Reads all of it. */
  async toArray(): Promise<T[]> {
    const all: T[] = [];
    for await (const item of this) {
      all.push(item);
    }
    return all;
  }
}
