/** Finding and setting values in JSON text, which is never parsed into numbers. */
import { EVERY, parseJsonPath, type Step } from '../../catalog/json-path.ts';
import { jsonElements, jsonKind, jsonMembers, jsonObject, jsonToText, type JsonKind } from '../../data/json-text.ts';

/** A value in valid JSON. It is split into its children once, when they are first wanted. */
export class JsonNode {
  readonly json: string;
  readonly kind: JsonKind;
  #children: ReadonlyMap<string | number, JsonNode> | undefined;

  constructor(json: string) {
    this.json = json;
    this.kind = jsonKind(json);
  }

  /** By key, or in an array by index. */
  get children(): ReadonlyMap<string | number, JsonNode> {
    if (this.#children === undefined) {
      const { kind, json } = this;
      const pairs = kind === 'object' ? jsonMembers(json) : kind === 'array' ? [...jsonElements(json).entries()] : [];
      this.#children = new Map(pairs.map(([key, child]) => [key, new JsonNode(child)]));
    }
    return this.#children;
  }

  /** The spelling of a string or a number. */
  get text(): string | undefined {
    return this.kind === 'string' || this.kind === 'number' ? (jsonToText(this.json) ?? undefined) : undefined;
  }

  /** Undefined if the path leads nowhere. A wildcard over an empty or null list leads to no values, which differs. */
  select([step, ...rest]: readonly Step[]): JsonNode[] | undefined {
    if (step === undefined) return [this];
    const { children } = this;
    if (step !== EVERY)
      return children.get(typeof step === 'number' && step < 0 ? children.size + step : step)?.select(rest);
    if (this.kind !== 'array' && this.kind !== 'object' && this.kind !== 'null') return undefined;
    const found = Array.from(children.values(), (child) => child.select(rest)).filter((nodes) => nodes !== undefined);
    return found.length === 0 && children.size > 0 ? undefined : found.flat();
  }

  /** The last value that a path leads to. */
  at(path: string): JsonNode | undefined {
    return this.select(stepsOf(path))?.at(-1);
  }
}

/** For paths that the catalog has checked. */
export function stepsOf(path: string): Step[] {
  return parseJsonPath(path) ?? [path];
}

/** Sets a value, and makes the objects on the way to it. */
export function withValueAt(json: string | undefined, [step, ...rest]: readonly Step[], value: string): string {
  if (step === undefined) return value;
  const members = new Map(json !== undefined && jsonKind(json) === 'object' ? jsonMembers(json) : []);
  return jsonObject(members.set(String(step), withValueAt(members.get(String(step)), rest, value)));
}
