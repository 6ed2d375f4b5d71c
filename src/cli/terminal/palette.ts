export type Paint = (text: string) => string;

export type Palette = Readonly<Record<'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan', Paint>>;

const unpainted: Paint = (text) => text;

function paint(on: number, off: number): Paint {
  return (text) => `\x1b[${on}m${text}\x1b[${off}m`;
}

export const PLAIN: Palette = {
  bold: unpainted,
  dim: unpainted,
  red: unpainted,
  green: unpainted,
  yellow: unpainted,
  cyan: unpainted,
};

const COLOURED: Palette = {
  bold: paint(1, 22),
  dim: paint(2, 22),
  red: paint(31, 39),
  green: paint(32, 39),
  yellow: paint(33, 39),
  cyan: paint(36, 39),
};

/** Node's test honours NO_COLOR and TERM. */
export function paletteOf(stream: NodeJS.WriteStream): Palette {
  return stream.isTTY && stream.hasColors() ? COLOURED : PLAIN;
}
