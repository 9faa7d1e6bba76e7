/** SQL that each connection prepares once, with the types of its parameters and of the rows that it gives. */
export interface Statement<Values extends unknown[], Row> {
  /** Unique in its service. PostgreSQL's log shows it. */
  name: string;
  text: string;
  writes: boolean;
  indexesOnly: boolean;
  /** Never set: it only carries the types. */
  types?: (...values: Values) => Row;
}

interface Planning {
  /**
   * A statement is planned only once, and always along indexes. A free planner would choose to read whole tables while
   * they are nearly empty, and the connection would keep that plan as they grow. False leaves the planner free.
   */
  indexesOnly?: boolean;
}

const declared = new Map<string, string>();

/** The text of every statement that has been declared, by its name. */
export const declaredStatements: ReadonlyMap<string, string> = declared;

const declarer =
  (writes: boolean) =>
  <Values extends unknown[], Row = never>(
    name: string,
    text: string,
    { indexesOnly = true }: Planning = {},
  ): Statement<Values, Row> => {
    if (declared.has(name)) throw new Error(`Two statements are named ${name}.`);
    declared.set(name, text);
    return { name, text, writes, indexesOnly };
  };

export const readStatement = declarer(false);
/** Its commit may hang, so it never takes one of the connections that are kept for reads. */
export const writeStatement = declarer(true);

/** A time by the database's clock, as the value of a column in one of TypeORM's inserts or updates. */
export function fromNow(milliseconds: number): () => string {
  return () => `now() + ${milliseconds} * interval '1 millisecond'`;
}
