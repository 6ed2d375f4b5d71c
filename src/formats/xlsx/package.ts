/** The fixed parts of a workbook of one sheet, as it is written. */
import { APPLICATION, escapeText } from './cells.ts';

const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SCHEMAS = 'http://schemas.openxmlformats.org';
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONSHIPS = `${SCHEMAS}/officeDocument/2006/relationships`;
const FIRST_CUSTOM_FORMAT = 164;

export const SHEET_PATH = 'xl/worksheets/sheet1.xml';
export const SHEET_START = `${DECLARATION}<worksheet ${MAIN}>`;

const FORMAT_CODES = ['yyyy\\-mm\\-dd', 'yyyy\\-mm\\-dd\\ hh:mm:ss', 'hh:mm:ss'];

/** Indexes of the styles below. `text` keeps a cell from becoming a formula or a number even when it is edited. */
export const STYLE = { date: 1, timestamp: 2, time: 3, text: 4, name: 5 };

function styles(): string {
  const formats = FORMAT_CODES.map((code, i) => `<numFmt numFmtId="${FIRST_CUSTOM_FORMAT + i}" formatCode="${code}"/>`);
  const font = (weight: string): string => `<font>${weight}<sz val="11"/><name val="Calibri"/></font>`;
  const fills = ['none', 'gray125'].map((pattern) => `<fill><patternFill patternType="${pattern}"/></fill>`);
  const cells = [
    '<xf numFmtId="0" fontId="0" xfId="0"/>',
    ...formats.map((_, i) => `<xf numFmtId="${FIRST_CUSTOM_FORMAT + i}" fontId="0" xfId="0" applyNumberFormat="1"/>`),
    '<xf numFmtId="0" fontId="0" xfId="0" quotePrefix="1"/>',
    '<xf numFmtId="0" fontId="1" xfId="0" quotePrefix="1" applyFont="1"/>',
  ];
  const lists = Object.entries({
    numFmts: formats,
    fonts: [font(''), font('<b/>')],
    fills,
    borders: ['<border><left/><right/><top/><bottom/><diagonal/></border>'],
    cellStyleXfs: ['<xf numFmtId="0" fontId="0"/>'],
    cellXfs: cells,
    cellStyles: ['<cellStyle name="Normal" xfId="0" builtinId="0"/>'],
  }).map(([name, items]) => `<${name} count="${items.length}">${items.join('')}</${name}>`);
  return `<styleSheet ${MAIN}>${lists.join('')}</styleSheet>`;
}

function relationships(targets: Readonly<Record<string, string>>): string {
  const items = Object.entries(targets).map(
    ([type, target], i) => `<Relationship Id="rId${i + 1}" Type="${RELATIONSHIPS}/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${items.join('')}</Relationships>`;
}

function contentTypes(parts: Readonly<Record<string, string>>): string {
  const items = Object.entries(parts).map(
    ([path, type]) =>
      `<Override PartName="/${path}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`,
  );
  return (
    `<Types xmlns="${SCHEMAS}/package/2006/content-types">` +
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>' +
    `<Default Extension="xml" ContentType="application/xml"/>${items.join('')}</Types>`
  );
}

/** All but the sheet, by path. */
export function partsAround(sheetName: string): [path: string, xml: string][] {
  const sheets = `<sheets><sheet name="${escapeText(sheetName)}" sheetId="1" r:id="rId1"/></sheets>`;
  return Object.entries({
    '[Content_Types].xml': contentTypes({
      'xl/workbook.xml': 'sheet.main',
      [SHEET_PATH]: 'worksheet',
      'xl/styles.xml': 'styles',
    }),
    '_rels/.rels': relationships({ officeDocument: 'xl/workbook.xml' }),
    'xl/workbook.xml': `<workbook ${MAIN} xmlns:r="${RELATIONSHIPS}"><fileVersion appName="${APPLICATION}"/>${sheets}</workbook>`,
    'xl/_rels/workbook.xml.rels': relationships({ worksheet: 'worksheets/sheet1.xml', styles: 'styles.xml' }),
    'xl/styles.xml': styles(),
  }).map(([path, xml]) => [path, DECLARATION + xml]);
}
