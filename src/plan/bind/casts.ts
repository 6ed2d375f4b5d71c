/** Type names, and casts to them with their modifiers. */
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import { didYouMean } from '../../data/suggest.ts';
import { TYPE_NAMES, type Type } from '../../data/types.ts';
import { constant, type Expr } from '../../expr/expression.ts';
import type { TypeName } from '../../sql/ast.ts';
import type { PlanContext } from '../context.ts';

const INTEGER_BITS: ReadonlyMap<string, number> = new Map([
  ['int2', 16],
  ['int4', 32],
  ['int8', 64],
]);

/** PostgreSQL's other types. */
const ABSENT_TYPES =
  /^(bytea|bit|varbit|money|xml|inet|cidr|macaddr8?|timetz|oid|reg\w+|\w+range|ts(vector|query)|point|line|box|polygon|circle|(big|small)?serial)$/;

export function typeNamed({ name, array, position }: TypeName): Type {
  const type = TYPE_NAMES.get(name);
  if (type !== undefined) return array ? `${type}[]` : type;
  if (ABSENT_TYPES.test(name)) throw unsupported(`type ${name}`, position);
  const hint = didYouMean(name, TYPE_NAMES.keys());
  throw new EddylineError(SqlState.undefinedObject, `type "${name}" does not exist`, { position, hint });
}

/** An `assignment` refuses text that is too long, where a cast would cut it. */
export function bindCast(operand: Expr, target: TypeName, assignment: boolean, { typer }: PlanContext): Expr {
  const { name, modifiers, intervalUnit, position } = target;
  const type = typeNamed(target);
  const fit = (how: string, value: Expr, ...args: number[]): Expr =>
    typer.call(how, [value, ...args.map((arg) => constant('bigint', arg))]);
  if (intervalUnit !== undefined) {
    if (operand.kind !== 'constant' || operand.type !== 'text' || !/^\s*[+-]?\d+\s*$/.test(operand.value as string)) {
      throw unsupported(
        'an interval with a field qualifier, other than a whole number of that field,',
        position,
        "Write it as in INTERVAL '1 day 2 hours'.",
      );
    }
    return typer.cast({ ...operand, value: `${operand.value as string} ${intervalUnit}` }, type, position);
  }
  const converted = typer.cast(operand, type, position);
  // The value is now of just the type that was asked for.
  const cast = converted.origin === undefined ? converted : { ...converted, origin: undefined };
  const bits = INTEGER_BITS.get(name);
  if (type === 'bigint' && bits !== undefined) return fit('fit_integer', cast, bits);
  if (modifiers.length === 0 || type === 'double precision') return cast;
  if (type === 'numeric') return fit('fit_numeric', cast, modifiers[0], modifiers[1] ?? 0);
  if (type === 'text') return fit(assignment ? 'check_length' : 'fit_text', cast, modifiers[0]);
  if (!target.array && modifiers[0] >= 6) return cast;
  if (type === 'timestamp' || type === 'timestamptz') return fit('fit_timestamp', cast, modifiers[0]);
  throw unsupported(`type ${type} with a precision`, position);
}
